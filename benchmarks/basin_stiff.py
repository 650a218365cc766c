"""Stiff basins: the two large cases, and a sweep over the field's range against shorter steps.

python benchmarks/basin_stiff.py [sweep] [rivers] [fine]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from showcase import CONFIG

from stratcal.campaign.study import load_study
from stratcal.errors import InputError
from stratcal.models.basin.accuracy import TRIAL_FACTORS, step_findings, trial_map
from stratcal.models.basin.model import Basin
from stratcal.models.basin.schema import BasinSettings

CASES, CELLS = 60, 12
KW_LAND = {
    "sand": 25,
    "shale": 50,
    "compact_carbonate": 20,
    "porous_carbonate": 15,
    "evaporite": 10,
}


def timed_map(model, values, step_scale=1.0):
    model = model.with_step_scale(step_scale)
    model.simulate(values[:0], "cpu")
    began = time.process_time()
    thickness = model.simulate(values, "cpu")["thickness"][0].sum(axis=(0, 1))
    return thickness, time.process_time() - began


def gap(first, second):
    return np.sqrt(np.mean((first - second) ** 2))


def showcase_with(name, settings, shorter):
    study = load_study(CONFIG, [*settings, "observations={}", "decisions={}"])
    (usual, seconds), (finer, _) = (
        timed_map(study.problem.model, study.truth, s) for s in (1, shorter)
    )
    print(
        f"{name}: {seconds:.2f} s; a step of {shorter:g} times moves the map by "
        f"{gap(usual, finer):.1f} m of {finer.mean():,.0f}",
        flush=True,
    )


def random_basin(rng, folder):
    """A shelf that ends in a scarp, and a river that would fill a third of the hole."""

    def between(low, high):
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    cell, kw, scarp, ks = between(1, 10), between(10, 1000), between(100, 2000), between(0.01, 1)
    y, x = (np.indices((CELLS, CELLS)).reshape(2, -1) + 0.5) * cell
    heights = (
        30 - 10 * x / cell - scarp * (x + 0.3 * y > 0.6 * CELLS * cell) + rng.normal(0, 3, x.size)
    )
    header = "x_km,y_km,elevation_m"
    np.savetxt(folder / "map.csv", np.c_[x, y, heights], "%.9f", ",", header=header, comments="")
    supply = (CELLS * cell) ** 2 * (scarp / 6 + 100) / 1000
    river = {"cells": [[0, 4]], "supply": supply, "water": between(1, 5) * cell * 10}
    settings = {
        "kind": "basin",
        "grid": {"nx": CELLS, "ny": CELLS, "cell_km": cell},
        "ages": [1, 0],
        "layer_my": 0.02,
        "elevation": {"file": folder / "map.csv", "column": "elevation_m"},
        "subsidence": 100,
        "basement": {"sand": 1},
        "lithologies": {
            "sand": {"kw_land": kw / 2, "kw_sea": kw / 80, "ks_sea": ks / 20},
            "mud": {"kw_land": kw, "kw_sea": kw / 20, "ks_sea": ks / 5},
        },
        "sources": {"river": river | {"mix": {"sand": 0.4, "mud": 0.6}}},
        "transport": {
            "ks_land": ks,
            "max_erosion": between(10, 3000),
            "reference_discharge": 10,
            "k_failure": 2 * ks,
            "critical_slope": 20,
        },
    }
    return Basin(BasinSettings.model_validate(settings)), f"{cell:4.1f} km, Kw {kw:4.0f}"


def sweep():
    """A slight change in the shorter step shows how much of a gap is chaos."""
    rng, shares = np.random.default_rng(0), []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(CASES):
            model, name = random_basin(rng, Path(folder))
            member = model.parameters.median()[0]
            maps = np.array(
                [trial_map(model, member, f)["thickness"] for f in (*TRIAL_FACTORS, 0.1)]
            )
            try:
                verdict = "flagged" if any(step_findings(model, maps[None, :3], True)) else "silent"
            except InputError:
                verdict = "refused"
            error, chaos = (gap(*maps[pair]) / maps.mean() for pair in ([0, 3], [1, 2]))
            shares.append((verdict, error))
            print(f"{name}: {error:.1%} from a tenth of the step, chaos {chaos:.1%}; {verdict}")
    for verdict in ("silent", "flagged", "refused"):
        errors = [error for said, error in shares if said == verdict]
        print(f"{verdict}: {len(errors)} cases, off by at most {max(errors, default=0):.1%}")


def rivers():
    strong = [f"model.lithologies.{name}.kw_land={20 * kw}" for name, kw in KW_LAND.items()]
    showcase_with("Land Kw times 20", strong, 0.02)


def fine():
    showcase_with("100 x 100", ["model.grid={nx=100, ny=100, cell_km=2.4}"], 0.5)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("sweep", "rivers", "fine"):
        {"sweep": sweep, "rivers": rivers, "fine": fine}[part]()
