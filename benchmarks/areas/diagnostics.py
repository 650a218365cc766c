"""R-hat and effective sample sizes, against ArviZ on the same draws."""

import numpy as np
from harness.processes import case, timed
from harness.rows import Peer, Row, flagged
from scipy.signal import lfilter

from stratcal.methods.mcmc.effective_size import by_parameter

CHAINS, PARAMETERS = 24, 15


def diagnose(draws):
    return timed(lambda: np.array(list(by_parameter(draws).values())))


def rows(bench):
    for length in bench.sizes(1500, 50):
        noise = bench.rng().standard_t(5, (CHAINS, length, PARAMETERS))
        draws = lfilter([1], [1, -0.9], noise, axis=1)
        cost, words = case(diagnose, draws), ""
        seconds, theirs = bench.peer("arviz_diagnostics:diagnose", draws) or (None, None)
        if seconds:
            gap = abs(cost.value / theirs - 1).max()
            words = flagged(f"they differ by {gap:.0e} of their values", gap > 0.01)
        name = f"R-hat and ESS of {PARAMETERS} parameters"
        yield Row(name, "Method", CHAINS * length, "draws", cost, Peer("ArviZ", seconds), words)
