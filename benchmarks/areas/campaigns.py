"""Whole basin campaigns against their bare model time; then resumed, and their reports."""

import sys

from harness.bench import CLI
from harness.processes import case, command
from harness.routes import (
    CONFIGS,
    SHOWCASE,
    bare_model,
    basin_grid,
    campaign,
    prior_members,
    stages,
    stratcal_command,
)
from harness.rows import Floor, Row

MODEL_STAGES = r"screening|training|control|prior|ensemble \d+|prediction"
TINY = basin_grid(6) | {
    "screening": {"trajectories": 2, "keep": 3},
    "surrogate": {"runs": 50, "control_runs": 40},
    "calibration.members": 40,
}
READING = "import sys, xarray, matplotlib.figure; xarray.load_datatree(sys.argv[1])"


def whole(bench, name, route, config, changes, ranks):
    """Its rows: the campaign, the same given again, and the report."""
    changes, out = changes | {"seed": bench.seed} | bench.pick({}, TINY), bench.folder()
    members = prior_members(bench, config, changes, bench.pick(100, 2))
    each = case(bare_model, config, changes, members, 50).seconds
    first, again = (
        campaign(route, config, changes, out, ranks=ranks, whole=True) for _ in range(2)
    )
    runs = sum(stage["total"] for stage in stages(out, MODEL_STAGES))
    bare = Floor(f"Its runs alone, on {ranks} core{'s' * (ranks > 1)}", each * runs / ranks)
    reading = Floor(
        "Reading the results", command(sys.executable, "-c", READING, out / "results.nc").seconds
    )
    yield Row(name, route, runs, "runs", first, bare)
    yield Row(f"{name}: given again", route, runs, "runs", again, reading)
    if route == CLI:
        yield Row(
            f"{name}: `report`", CLI, runs, "runs", stratcal_command("report", out, {}), reading
        )
    else:
        drawn = campaign(route, config, changes, out, report=True, ranks=ranks, whole=True)
        yield Row(f"{name}: given again, with the report", route, runs, "runs", drawn, reading)


def rows(bench):
    ranks, smoother = bench.options.ranks, CONFIGS / "showcase_smoother.toml"
    yield from whole(bench, "The showcase", CLI, SHOWCASE, {}, ranks)
    for route, members in bench.cases(250, 40):
        changes = basin_grid(7) | {"calibration.members": members}
        yield from whole(bench, "The smoother on 7 x 7 cells", route, smoother, changes, ranks)
