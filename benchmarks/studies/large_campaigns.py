"""The showcase on one rank, through Python, and at ten times its size; and the paper's campaign."""

from areas.campaigns import whole
from harness.bench import API, CLI
from harness.routes import CONFIGS, SHOWCASE

TENFOLD = {
    "screening.trajectories": 200,
    "surrogate.runs": 20_000,
    "surrogate.control_runs": 5000,
    "calibration.members": 5000,
}


def rows(bench):
    ranks = bench.options.ranks
    yield from whole(bench, "The showcase on one rank", CLI, SHOWCASE, {}, 1)
    for changes in bench.pick(({}, TENFOLD), ({},)):
        yield from whole(bench, "The showcase", API, SHOWCASE, changes, ranks)
    yield from whole(bench, "Patani et al.", CLI, CONFIGS / "patani2021.toml", {}, ranks)
