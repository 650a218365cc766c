"""The cost of 500 calibrations, and the paper's swarms against pyswarms on the same objective.

python benchmarks/swarms.py
"""

import contextlib
import pickle
import resource
import tempfile
import time
from functools import partial

import numpy as np
from showcase import TRAINING_RUNS, showcase_runs
from threadpoolctl import threadpool_limits

from stratcal.methods.calibration.model_error import model_error
from stratcal.methods.calibration.paper_swarms import PaperSwarms
from stratcal.methods.calibration.posterior_swarms import posterior_swarms
from stratcal.methods.calibration.surrogate_posterior import SurrogatePosterior
from stratcal.methods.calibration.swarm import ATTRACTION, INERTIA
from stratcal.methods.surrogate.sparse_fit import fit_sparse

CALIBRATIONS, GROUP, PARTICLES, ITERATIONS = 500, 25, 30, 300
PEER_CALIBRATIONS = 10


def time_calibrations(name, swarms, rng):
    swarms(1, PARTICLES, 1, rng)  # compiles
    began = time.process_time()
    groups = [swarms(GROUP, PARTICLES, ITERATIONS, rng) for _ in range(CALIBRATIONS // GROUP)]
    seconds = time.process_time() - began
    misfit, taken = (np.mean([group[key] for group in groups]) for key in ("misfit", "iterations"))
    print(
        f"{name}: {CALIBRATIONS} in {seconds:.1f} s, {taken:.0f} iterations and misfit "
        f"{misfit:.4g} on average, {len(pickle.dumps(swarms)) / 2**20:.1f} MB to send"
    )
    return seconds


def time_pyswarms(expansion, observed, errors, weights, rng):
    """Seconds for `CALIBRATIONS`, from a few, with equation 15 on the whole expansion."""
    ones = np.ones(expansion.bounded.size)
    options = {"w": INERTIA, "c1": ATTRACTION, "c2": ATTRACTION}

    def objective(germs, data):
        return np.sum(((expansion(germs) - data) * weights) ** 2, axis=1)

    # pyswarms writes a log file wherever it is imported.
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        from pyswarms.single import GlobalBestPSO

        began = time.process_time()
        misfits = [
            GlobalBestPSO(PARTICLES, ones.size, options, (-ones, ones)).optimize(
                objective, ITERATIONS, verbose=False, data=rng.normal(observed, errors)
            )[0]
            for _ in range(PEER_CALIBRATIONS)
        ]
    seconds = (time.process_time() - began) * CALIBRATIONS / PEER_CALIBRATIONS
    print(f"pyswarms: {CALIBRATIONS} would take {seconds:.0f} s, misfit {np.mean(misfits):.4g}")
    return seconds


def compare(germs, outputs, truth, errors):
    rng = np.random.default_rng(0)
    train, control = slice(TRAINING_RUNS), slice(TRAINING_RUNS, None)
    expansion, _ = fit_sparse(germs[train], outputs[train], np.ones(germs.shape[1], bool), 4)
    bias, covariance = model_error(outputs[control] - expansion(germs[control]), errors)
    observed = rng.normal(truth, errors)
    quantity = np.unique(errors, return_inverse=True)[1]
    default = SurrogatePosterior.of(expansion, observed - bias, covariance + np.diag(errors**2))
    paper = PaperSwarms.of(expansion, observed, errors, quantity)
    seconds = [
        time_calibrations(*each, rng)
        for each in [("default", partial(posterior_swarms, default)), ("paper", paper.calibrate)]
    ]
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB")
    peer = time_pyswarms(expansion, observed, errors, paper.weights, rng)
    print(f"speed: default {peer / seconds[0]:.0f}x pyswarms, paper {peer / seconds[1]:.1f}x")


def main():
    runs = showcase_runs()
    data = runs.observations
    with threadpool_limits(1):
        compare(runs.germs, runs.outputs[:, data.output], runs.truth[data.output], data.errors)


if __name__ == "__main__":
    main()
