"""Random stiff basins against shorter steps, and what the trial of the step says of them."""

import numpy as np
from harness.rows import rms

from stratcal.errors import InputError
from stratcal.models.basin.accuracy import TRIAL_FACTORS, step_findings, trial_map
from stratcal.models.basin.model import Basin
from stratcal.models.basin.schema import BasinSettings

CELLS = 12
SILENT, CHAOTIC, REFUSED = "Says nothing", "Says that they are chaotic", "Refuses the default step"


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
    return Basin(BasinSettings.model_validate(settings))


def rows(bench):
    rng, errors = bench.rng(), {SILENT: [], CHAOTIC: [], REFUSED: []}
    for _ in range(bench.pick(60, 1)):
        model = random_basin(rng, bench.scratch)
        member = model.parameters.median()[0]
        maps = np.array([trial_map(model, member, f)["thickness"] for f in (*TRIAL_FACTORS, 0.1)])
        try:
            verdict = CHAOTIC if any(step_findings(model, maps[None, :-1], True)) else SILENT
        except InputError:
            verdict = REFUSED
        errors[verdict].append(rms(maps[0] - maps[-1]) / maps.mean())
    for verdict, found in errors.items():
        largest = f"{max(found):.1%}" if found else ""
        yield {
            "The trial": verdict,
            "Basins": len(found),
            "Their largest difference from a tenth of the step, over the mean thickness": largest,
        }
