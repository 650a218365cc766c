"""Morris screening against SALib: the whole job, and its parts on the same candidates and runs."""

from itertools import combinations

import numpy as np
from harness.bench import API, CLI
from harness.problems import Curved
from harness.processes import case, timed
from harness.routes import call, campaign
from harness.rows import Peer, Row, flagged
from scipy.spatial.distance import cdist

from stratcal.methods.screening import elementary_effects, trajectories

COUNT, LEVELS, OUTPUTS = 20, 4, 150
CANDIDATES = 100  # SALib's time grows with their square; the usual 500 take it minutes
ANALYSED = 5


def design(model, count):
    bounded, rng = np.ones(model.inputs, bool), np.random.default_rng(model.seed)
    return timed(trajectories, count, CANDIDATES, LEVELS, bounded, rng)


def analysis(paths, outputs):
    seconds, effects = timed(elementary_effects, paths, outputs)
    return seconds, effects.mu_star.T


def campolongo_spread(paths):
    return np.linalg.norm([cdist(a, b).sum() for a, b in combinations(paths, 2)])


def parts(bench, model):
    cost = case(design, model, COUNT)
    seconds, chosen = bench.peer("salib:choose", design(model, CANDIDATES)[1], COUNT) or (
        None,
        None,
    )
    words = ""
    if seconds:
        spread = campolongo_spread(cost.value) / campolongo_spread(chosen)
        words = flagged(f"{spread:.3f} of the peer's spread", spread < 0.99)
    yield Row("The design", "Method", model.inputs, "inputs", cost, Peer("SALib", seconds), words)

    paths, points = cost.value, cost.value.reshape(-1, model.inputs)
    outputs = model(points)
    cost = case(analysis, paths, outputs.reshape(COUNT, -1, OUTPUTS))
    seconds, mu_star = bench.peer("salib:analyse", points, outputs) or (None, None)
    words = f"μ* differs by {abs(cost.value - mu_star).max():.0e}" if seconds else ""
    yield Row("The analysis", "Method", model.inputs, "inputs", cost, Peer("SALib", seconds), words)


def rows(bench):
    yield from parts(bench, Curved(bench.pick(70, 5), OUTPUTS, bench.seed))
    # The command cannot screen alone, so the rest of its campaign is as small as can be.
    changes = {"screening": {"trajectories": COUNT, "candidates": CANDIDATES, "keep": 2}}
    for inputs in bench.pick((20, 200), (4,)):
        model = Curved(inputs, OUTPUTS, bench.seed)
        config = model.config(bench.folder(), runs=40)
        seconds = bench.peer("salib:screen", model, COUNT, CANDIDATES, ANALYSED)
        peer = Peer(f"SALib, from {ANALYSED} of {OUTPUTS} outputs", seconds)
        cost = case(call, "screen", config, changes, bench.folder(), {})
        yield Row(f"`screen`, with {COUNT} runs an input", API, inputs, "inputs", cost, peer)
        cost = campaign(CLI, config, changes, bench.folder())
        yield Row("`run`, with a token calibration", CLI, inputs, "inputs", cost, peer)
