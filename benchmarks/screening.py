"""Morris design and analysis against SALib, on the same candidates and the same runs."""

from itertools import combinations
from time import perf_counter

import numpy as np
from SALib.analyze import morris
from SALib.sample.morris.local import LocalOptimisation
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from stratcal.methods.screening import elementary_effects, trajectories

INPUTS, OUTPUTS, COUNT, LEVELS = 94, 506, 20, 4
# SALib's time grows with the square of the candidates; the usual 500 take it about a minute.
CANDIDATES = 300


def timed(function, *arguments):
    start = perf_counter()
    result = function(*arguments)
    return result, perf_counter() - start


def design(count, candidates):
    return trajectories(count, candidates, LEVELS, np.ones(INPUTS, bool), np.random.default_rng(0))


def campolongo_spread(paths):
    return np.linalg.norm([cdist(a, b).sum() for a, b in combinations(paths, 2)])


def report(job, ours, salibs):
    print(f"{job}: {ours * 1e3:.1f} ms, SALib {salibs:.2f} s, {salibs / ours:.0f}x")


def compare_designs():
    candidates = design(CANDIDATES, CANDIDATES)
    paths, ours = timed(design, COUNT, CANDIDATES)
    choose = LocalOptimisation().find_local_maximum
    chosen, salibs = timed(choose, candidates.reshape(-1, INPUTS), CANDIDATES, INPUTS, COUNT)
    report(f"design, {COUNT} of {CANDIDATES} in {INPUTS} inputs", ours, salibs)
    spread = campolongo_spread(candidates[chosen])
    print(f"  Campolongo's spread over SALib's: {campolongo_spread(paths) / spread:.4f}")
    print(f"  with no choice made: {campolongo_spread(candidates[:COUNT]) / spread:.4f}")
    print(f"design, {COUNT} of 500: {timed(design, COUNT, 500)[1] * 1e3:.1f} ms")


def salib_mu_star(paths, outputs):
    names = [f"p{i}" for i in range(INPUTS)]
    problem = {"num_vars": INPUTS, "names": names, "bounds": [[0, 1]] * INPUTS}
    points = paths.reshape(-1, INPUTS)
    # The fewest resamples, since we compute no bootstrap interval.
    return [
        morris.analyze(problem, points, output, num_resamples=2, num_levels=LEVELS)["mu_star"]
        for output in outputs.reshape(-1, OUTPUTS).T
    ]


def compare_analyses():
    paths = design(COUNT, CANDIDATES)
    outputs = np.sin(paths @ np.random.default_rng(1).normal(size=(INPUTS, OUTPUTS)))
    effects, ours = timed(elementary_effects, paths, outputs)
    mu_star, salibs = timed(salib_mu_star, paths, outputs)
    report(f"analysis, {OUTPUTS} outputs", ours, salibs)
    print(f"  largest difference in mu*: {np.abs(effects.mu_star.T - mu_star).max():.1e}")


if __name__ == "__main__":
    with threadpool_limits(1):
        compare_designs()
        compare_analyses()
