"""The paper's calibrations in pyswarms, on stratcal's surrogate."""

import numpy as np
from harness.problems import ERROR
from harness.processes import timed
from pyswarms.single import GlobalBestPSO

import stratcal
from stratcal.methods.calibration.swarm import ATTRACTION, INERTIA

PARTICLES, ITERATIONS = 30, 300


def calibrate(out, model, count):
    """The seconds for one calibration, and the members."""
    surrogate, ones = stratcal.load_surrogate(out), np.ones(model.inputs)
    rng = np.random.default_rng(model.seed)
    options = {"w": INERTIA, "c1": ATTRACTION, "c2": ATTRACTION}

    def objective(points, data):
        return np.sum((surrogate.array(points) - data) ** 2, axis=1)

    def one():
        swarm = GlobalBestPSO(PARTICLES, ones.size, options, (-ones, ones))
        data = rng.normal(model.observed, ERROR)
        return swarm.optimize(objective, ITERATIONS, verbose=False, data=data)[1]

    surrogate.array(model.draw(1))  # loads its compiled code
    seconds, members = timed(lambda: [one() for _ in range(count)])
    return seconds / count, np.array(members)
