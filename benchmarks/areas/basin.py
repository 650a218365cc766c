"""The basin on fresh members, against a plain program of the same equations."""

import numpy as np
from harness.bench import API
from harness.processes import case
from harness.routes import SHOWCASE, bare_model, basin_grid, prior_members, simulate
from harness.rows import Peer, Row, flagged

BASELINE_STEPS, CONVERGED_STEPS = 64, 1024
BASELINE = f"Plain numba, {BASELINE_STEPS} steps a layer"


def errors(found, converged):
    """Each member's RMS, averaged: of the map, the wells' intervals, and their fractions."""
    squares = (found[: len(converged)] - converged) ** 2
    wells = squares[:, 256:].reshape(len(converged), -1, 5)
    means = squares[:, :256].mean(1), wells[..., 0].mean(1), wells[..., 1:].mean((1, 2))
    return np.sqrt(means).mean(1)


def accuracy(found, baseline, converged):
    ours, theirs = errors(found, converged), errors(baseline, converged)
    text = "map {:.1f} m, intervals {:.1f} m, fractions {:.4f}".format
    return flagged(f"{text(*ours)}; the peer: {text(*theirs)}", any(ours > 1.1 * theirs))


def rows(bench):
    members = prior_members(bench, SHOWCASE, {}, 1000)
    judged = members[: bench.pick(32, 1)].to_numpy()
    reference = bench.reference("basin", judged, (BASELINE_STEPS, bench.pick(CONVERGED_STEPS, 128)))

    def row(feature, route, count, unit, cost):
        peer, words = Peer(BASELINE, None), ""
        if reference:
            (each, baseline), (_, converged) = reference
            peer = Peer(BASELINE, each * count)
            words = "" if cost.value is None else accuracy(cost.value, baseline, converged)
        return Row(feature, route, count, unit, cost, peer, words)

    bare = case(bare_model, SHOWCASE, {}, members[: bench.pick(200, 2)], 50)
    yield row("A member of the showcase", "Kernel", 1, "", bare)
    for route, count in bench.cases(100, 2):
        cost = simulate(bench, route, SHOWCASE, {}, members[:count])
        yield row("`simulate`", route, count, "members", cost)
    for cells in bench.pick((15, 48), (8,)):
        cost = simulate(bench, API, SHOWCASE, basin_grid(cells), members[:2])
        yield Row("Two members on another grid", API, cells**2, "cells", cost)
