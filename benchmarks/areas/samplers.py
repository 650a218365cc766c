"""A 20-dimensional Gaussian of condition 100, against emcee at the same effective sample size."""

import numpy as np
from harness.bench import CLI
from harness.functions import VARIANCES, axes
from harness.problems import function_config
from harness.routes import campaign, chains, in_stages
from harness.rows import Peer, Row, flagged

WIDE = {"groups": 2, "chains": 256, "warm_up_steps": 1000}


def miss(draws, seed):
    return abs((draws @ axes(seed)).var(axis=0) / VARIANCES - 1).max()


def rows(bench):
    priors, data = [{"normal": {"mean": 0, "sd": 1}}] * VARIANCES.size, np.zeros(VARIANCES.size)
    config = function_config(bench.folder(), "linear_model", priors, bench.seed, data, 1)
    sizes = bench.pick(((64, 128, 512), 1000, 4000), ((64,), 20, 100))
    trials = bench.peer("walkers:gaussian", bench.seed, *sizes)

    def measure(name, route, target, changes):
        out, stopping = bench.folder(), {"ess": target, "budget": bench.pick(3_000_000, 1000)}
        whole = campaign(route, config, changes | {"stopping": stopping}, out)
        size, converged, draws = chains(out)
        seconds = trials and min(warming + each * size for warming, each, _ in trials)
        words = f"variances within {miss(draws, bench.seed):.0%}"
        words = flagged(words + ", not converged" * (not converged), not converged)
        cost, peer = in_stages(whole, out, ".* chains"), Peer("emcee at its best", seconds)
        return Row(name, route, size, "effective samples", cost, peer, words)

    for route, target in bench.cases(4000, 50):
        yield measure("Tempering, the default", route, target, {})
    for name, method in ("DREAM", "dream"), ("Random walk", "random_walk"):
        sampler = {"method": method} | bench.pick(WIDE, {"warm_up_steps": 10})
        yield measure(
            f"{name}, 512 chains", CLI, bench.pick(4000, 50), {"samplers": {method: sampler}}
        )
