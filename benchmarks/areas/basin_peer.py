"""The basin against StratigraPy, at equal distance from each program's own converged answer."""

from itertools import pairwise

import numpy as np
from harness.processes import Cost, apart, timed
from harness.routes import study_of, write_config
from harness.rows import Peer, Row, rms

AGES = np.linspace(2, 0, 41)
SEA_LEVEL = np.stack([AGES, 30 * np.sin(np.pi * AGES)])
SAND = {"ks_land": 0.5, "ks_sea": 0.5, "kw_land": 10, "kw_sea": 1}
MUD = {key: 2 * value for key, value in SAND.items()}
CONVERGED_SCALE = 1 / 16


def delta(water, **mix):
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


def stratcal_runs(table, scratch, step_scales, repeats=1):
    """For each scale: the seconds, and the thickness by lithology, y and x."""
    file = scratch / "sea_level.csv"
    np.savetxt(file, SEA_LEVEL.T, delimiter=",", header="age,level", comments="")
    curve = {
        "file": file,
        "age_column": "age",
        "level_column": "level",
        "age_unit": "Ma",
        "level_unit": "m",
    }
    model = study_of(write_config(scratch, model=table | {"sea_level": curve}), {}).problem.model
    model.with_step_scale(10).simulate(np.zeros((1, 0)), "cpu")  # compiles
    runs = [
        timed(model.with_step_scale(s).simulate, np.zeros((repeats, 0)), "cpu") for s in step_scales
    ]
    return [(t / repeats, found["thickness"][0].sum(axis=0, dtype=float)) for t, found in runs]


def peer_runs(bench, table, settings):
    return bench.peer("stratigrapy_basin:runs", table, SEA_LEVEL, settings)


def refine(bench, table, most_steps, rungs, substeps=None):
    """The peer's converged answer, and its (error, seconds) as the step is halved."""
    counts = [most_steps >> halvings for halvings in reversed(range(bench.pick(rungs, 2)))]
    if not (runs := peer_runs(bench, table, [(steps, substeps) for steps in counts])):
        return None
    # Extrapolated as of first order, which flatters the peer where it converges more slowly.
    converged = 2 * runs[-1][1] - runs[-2][1]
    return converged, [(rms(thickness - converged), seconds) for seconds, thickness in runs]


def seconds_to_reach(target, ladder):
    """Interpolated, so that the peer does not pay for the coarseness of the ladder."""
    for (worse, quick), (better, slow) in pairwise([ladder[0], *ladder]):
        if better <= target:
            return np.exp(np.interp(np.log(target), np.log([better, worse]), np.log([slow, quick])))
    return np.inf


def compare(bench, label, table):
    steps = bench.pick(2000, 80)
    if table["sources"]["river"]["water"]:
        # Routing water is most of the peer's cost, so long steps with substeps may serve it better.
        trials = refine(bench, table, steps, 4), refine(bench, table, steps // 2, 5, "adaptive")
    else:
        trials = [refine(bench, table, steps, 6)]
    _, megabytes, runs = apart(stratcal_runs, table, bench.folder(), (CONVERGED_SCALE, 1, 10), 5)
    ours = runs[0][1]
    for scale, (seconds, thickness) in zip((1, 10), runs[1:], strict=True):
        error = rms(thickness - ours)
        peer, words = Peer("StratigraPy", None), f"error {error:.3f} m"
        if all(trials):
            theirs, finest = min(trials, key=lambda trial: trial[1][-1][0])
            peer = Peer("StratigraPy", min(seconds_to_reach(error, ladder) for _, ladder in trials))
            if np.isinf(peer.seconds):
                peer = Peer("StratigraPy's finest run, still less accurate", finest[-1][1])
            words += (
                f"; the converged answers differ by {rms(theirs - ours):.3f} of {rms(ours):.0f} m"
            )
        cost = Cost(seconds, megabytes)
        yield Row(f"{label}; `step_scale = {scale}`", "Kernel", 1, "", cost, peer, words)


def rows(bench):
    yield from compare(bench, "Creep, one lithology", delta(0, mud=1))
    yield from compare(bench, "Creep and river, one lithology", delta(300, mud=1))
    yield from compare(bench, "Creep and river, sand and mud", delta(300, sand=0.4, mud=0.6))
