"""Morris screening in SALib: an optimised design, the runs, and the analysis."""

import numpy as np
from harness.processes import timed
from SALib.analyze.morris import analyze
from SALib.sample.morris import sample
from SALib.sample.morris.local import LocalOptimisation

LEVELS = 4


def _problem(inputs):
    names = [f"x{i}" for i in range(inputs)]
    return {"num_vars": inputs, "names": names, "bounds": [[-1, 1]] * inputs}


def mu_star(points, outputs):
    # The fewest resamples, since stratcal computes no bootstrap interval.
    problem, how = _problem(points.shape[1]), {"num_resamples": 2, "num_levels": LEVELS}
    return np.array([analyze(problem, points, each, **how)["mu_star"] for each in outputs.T])


def screen(model, count, candidates, analysed):
    """Seconds for the whole job, from so many `analysed` outputs."""
    design, points = timed(
        sample, _problem(model.inputs), candidates, LEVELS, count, seed=model.seed
    )
    runs, outputs = timed(model, points)
    return (
        design + runs + timed(mu_star, points, outputs[:, :analysed])[0] * model.outputs / analysed
    )


def choose(candidates, count):
    """The seconds, and the trajectories that it keeps."""
    total, _, inputs = candidates.shape
    search = LocalOptimisation().find_local_maximum
    seconds, chosen = timed(search, candidates.reshape(-1, inputs), total, inputs, count)
    return seconds, candidates[chosen]


def analyse(points, outputs):
    return timed(mu_star, points, outputs)
