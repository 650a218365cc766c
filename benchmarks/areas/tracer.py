"""The whole tracer example on a fresh curve, against an emcee script at the same ESS."""

import runpy
import shutil

import numpy as np
from harness.bench import CLI
from harness.routes import CONFIGS, campaign, chains
from harness.rows import Floor, Peer, Row

from stratcal.methods.mcmc.effective_size import bulk_ess, tail_ess

PILOT_STEPS = 500


def fresh_curve(bench, points):
    folder, rng = bench.folder(), bench.rng()
    breakthrough = runpy.run_path(shutil.copy(CONFIGS / "tracer" / "column.py", folder))[
        "breakthrough"
    ]
    velocity, dispersion = rng.uniform([[1], [0.1]], [[3], [0.6]])
    time = (np.linspace(0.4, 1.8, points) * 11 / velocity).round(4)
    curve = rng.normal(breakthrough(velocity, dispersion, 11, time)[0], 0.015)
    file = folder / "breakthrough.csv"
    np.savetxt(file, np.c_[time, curve], "%.4f", ",", header="time,c_rel", comments="")
    return folder


def script(bench, folder, size):
    """Its seconds and draws. A pilot, which is not timed, finds how many steps give that ESS."""
    if (pilot := bench.peer("tracer_script:fit", folder, PILOT_STEPS, bench.seed)) is None:
        return None, None
    steps = int(PILOT_STEPS * size / min(bulk_ess(pilot).min(), tail_ess(pilot).min()))
    cost = bench.whole_peer("tracer_script:fit", folder, max(steps, 20), bench.seed)
    return cost.seconds, cost.value.reshape(-1, 2)


def rows(bench):
    for route, points in bench.cases(45, 20):
        folder, out = fresh_curve(bench, points), bench.folder()
        given = CONFIGS / "tracer.toml", {"data": folder, "seed": bench.seed}
        cost = campaign(route, *given, out, whole=True)
        size, _, draws = chains(out)
        seconds, theirs = script(bench, folder, size)
        words = f"ESS {size:,.0f}"
        if seconds:
            gap = np.max(abs(draws.mean(0) - theirs.mean(0)) / theirs.std(0))
            width = np.max(abs(draws.std(0) / theirs.std(0) - 1))
            words += f"; means within {gap:.2f} deviations of the peer's, widths within {width:.0%}"
        yield Row("No report", route, points, "data", cost, Peer("An emcee script", seconds), words)
        if route == CLI:
            drawn = campaign(route, *given, bench.folder(), report=True)
            yield Row(
                "With the report", route, points, "data", drawn, Floor("No report", cost.seconds)
            )
