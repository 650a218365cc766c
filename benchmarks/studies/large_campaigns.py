"""The showcase through Python on one rank, and the paper's campaign."""

from areas.campaigns import whole
from harness.bench import API, CLI
from harness.routes import CONFIGS, SHOWCASE


def rows(bench):
    yield from whole(bench, "The showcase on one rank", API, SHOWCASE, {}, 1)
    paper = CONFIGS / "patani2021.toml"
    yield from whole(bench, "Patani et al.", CLI, paper, {}, bench.options.ranks)
