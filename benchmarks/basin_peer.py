"""The basin model's speed and answers, against StratigraPy.

python benchmarks/basin_peer.py [--steps 2000]

Times are CPU times on one thread. They leave out imports, compiling and building the grids.
Errors and gaps are RMS over cells and lithologies of the preserved thickness.
"""

import argparse
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
from basin_stratigrapy import Run, stratigrapy_run
from threadpoolctl import threadpool_limits

from stratcal.models.basin.model import Basin
from stratcal.models.basin.schema import BasinSettings

AGES = np.linspace(2, 0, 41)
SEA_LEVEL = np.stack([AGES, 30 * np.sin(np.pi * AGES)])
SAND = {"ks_land": 0.5, "ks_sea": 0.5, "kw_land": 10, "kw_sea": 1}
MUD = {key: 2 * value for key, value in SAND.items()}
CONVERGED_SCALE = 1 / 16
BOTH_RULES = "discharge", "shore"


def case(water, **mix):
    """A river builds a delta on a subsiding ramp, through a cycle of sea level."""
    # Off the axis: on it, rounding decides to which side the delta leans.
    cells = [(0, iy) for iy in range(7, 10)]
    return {
        "kind": "basin",
        "grid": {"nx": 24, "ny": 24, "cell_km": 10},
        "ages": [2, 0],
        "elevation": {"ramp": {"start": 50, "end": -400, "azimuth": 90}},
        "subsidence": {"ramp": {"start": 20, "end": 60, "azimuth": 90}},
        "basement": mix,
        # The peer's default limit; it applies one to each process, where stratcal has one in all.
        "transport": {"max_erosion": 10_000, "reference_discharge": 10, "nq": 1.5},
        "lithologies": {name: {"sand": SAND, "mud": MUD}[name] for name in mix},
        "sources": {"river": {"cells": cells, "supply": 400, "mix": mix, "water": water}},
    }


def stratcal_run(table, scratch, step_scale=1, repeats=1):
    file = scratch / "sea_level.csv"
    np.savetxt(file, SEA_LEVEL.T, delimiter=",", header="age,level", comments="")
    curve = {
        "file": file,
        "age_column": "age",
        "level_column": "level",
        "age_unit": "Ma",
        "level_unit": "m",
    }
    model = Basin(BasinSettings.model_validate(table | {"sea_level": curve}))
    values = np.zeros((1, 0))
    model.with_step_scale(10).simulate(values, "cpu")  # compiles
    model, began = model.with_step_scale(step_scale), time.process_time()
    for _ in range(repeats):
        thickness = model.simulate(values, "cpu")["thickness"]
    return Run(thickness[0].sum(axis=0, dtype=float), (time.process_time() - began) / repeats)


def distance(one, other):
    return np.sqrt(np.mean((one - other) ** 2))


def refine(table, most_steps, rungs, substeps=None):
    """The peer's converged answer, and its (error, seconds) as the step is halved."""
    counts = [most_steps >> halvings for halvings in reversed(range(rungs))]
    runs = [stratigrapy_run(table, SEA_LEVEL, steps, substeps) for steps in counts]
    # Extrapolated as of first order, which flatters the peer where it converges more slowly.
    converged = 2 * runs[-1].thickness - runs[-2].thickness
    ladder = [(distance(run.thickness, converged), run.seconds) for run in runs]
    for steps, (error, seconds) in zip(counts, ladder, strict=True):
        print(f"  peer, {steps} steps, substeps {substeps}: {seconds:.3f} s, error {error:.3f} m")
    return converged, ladder


def seconds_to_reach(target, ladder):
    """Interpolated, so that the peer does not pay for the coarseness of the ladder."""
    for (worse, quick), (better, slow) in pairwise([ladder[0], *ladder]):
        if better <= target:
            return np.exp(np.interp(np.log(target), np.log([better, worse]), np.log([slow, quick])))
    return np.inf


def compare(label, table, most_steps, scratch, switches=()):
    print(label, flush=True)
    ours = stratcal_run(table, scratch, CONVERGED_SCALE).thickness
    if table["sources"]["river"]["water"]:
        # Routing water is most of the peer's cost, so long steps with substeps may serve it better.
        trials = refine(table, most_steps, 4), refine(table, most_steps // 2, 5, "adaptive")
    else:
        trials = [refine(table, most_steps, 6)]
    theirs, finest = min(trials, key=lambda trial: trial[1][-1][0])
    for scale in 1, 10:
        run = stratcal_run(table, scratch, scale, repeats=20)
        error = distance(run.thickness, ours)
        seconds, bound = min(seconds_to_reach(error, ladder) for _, ladder in trials), ""
        if np.isinf(seconds):
            seconds, bound = finest[-1][1], "over "
        print(
            f"  stratcal, step_scale {scale}: {1000 * run.seconds:.2f} ms, error {error:.3f} m; "
            f"the peer needs {bound}{seconds:.3f} s, {bound}{seconds / run.seconds:.0f}x"
        )
    print(
        f"  converged answers differ by {distance(theirs, ours):.3f} in {distance(ours, 0):.1f} m"
    )
    for rules, steps in switches:
        run = stratigrapy_run(table, SEA_LEVEL, steps, "adaptive", rules)
        gap = distance(run.thickness, ours)
        print(
            f"  with our rule for {' and '.join(rules)}, at {steps} steps: {gap:.3f} m", flush=True
        )


def sand_from_basement(table, thickness):
    """Edges are closed, so all that the river did not bring was eroded from the basement."""
    river, (start, end) = table["sources"]["river"], table["ages"]
    volumes = thickness.sum(axis=(1, 2)) * table["grid"]["cell_km"] ** 2 / 1000
    eroded = volumes - np.array(list(river["mix"].values())) * river["supply"] * (start - end)
    return eroded[0] / eroded.sum()


def winnowing(table, steps, scratch):
    """The peer takes each grain size from the basement by its mobility, and leaves no lag."""
    for sand in table["basement"]["sand"], 0:
        variant = table | {"basement": {"sand": sand, "mud": 1 - sand}}
        ours = stratcal_run(variant, scratch, CONVERGED_SCALE).thickness
        theirs = stratigrapy_run(variant, SEA_LEVEL, steps, "adaptive", BOTH_RULES).thickness
        print(
            f"  with both our rules and {sand:.0%} sand in the basement: "
            f"{distance(theirs, ours):.3f} m; what is eroded from it is "
            f"{sand_from_basement(variant, ours):.0%} sand, "
            f"and {sand_from_basement(variant, theirs):.0%} in the peer"
        )


def main(steps, scratch):
    both = [(BOTH_RULES, steps // 4), (BOTH_RULES, steps // 2)]
    each = [((rule,), steps // 4) for rule in BOTH_RULES]
    compare("Creep, one lithology", case(0, mud=1), steps, scratch)
    compare("Creep and river, one lithology", case(300, mud=1), steps, scratch, each + both)
    full = case(300, sand=0.4, mud=0.6)
    compare("Creep and river, sand and mud", full, steps, scratch)
    winnowing(full, steps // 2, scratch)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=2000, help="of the peer's finest run")
    arguments = parser.parse_args()
    if arguments.steps < 2000:
        parser.error("--steps must be 2000 or more, so that the peer comes near convergence")
    # Landlab's OpenMP threads spin while they wait, which would count against it.
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        main(arguments.steps, Path(folder))
