"""How busy the driver keeps ranks, and how many it can feed."""

import time
from dataclasses import dataclass

import numpy as np
from harness.driving import Cheap, driven, members
from harness.processes import case
from harness.rows import duration

from stratcal.parallel import crew, portions

SHOWCASE_PARAMETERS, SHOWCASE_OUTPUTS, SHOWCASE_RUN_SECONDS = 94, 531, 0.0155


@dataclass
class Sleep:
    fingerprint = "sleep"

    def __call__(self, rows):
        time.sleep(rows.sum())
        return {"slept": rows}


def as_showcase_outputs(records):
    return {"outputs": np.zeros((len(records["y"]), SHOWCASE_OUTPUTS))}


def busy(driver, runs, seed):
    seconds = np.random.default_rng(seed).lognormal(np.log(0.2), 0.7, (runs, 1))
    driver.map("sleep", Sleep(), seconds)
    return seconds.sum() / driver.progress.stages[0].wall_seconds


def feed(driver, tasks):
    """Workers that answer at once, with as much as a showcase task sends."""
    crew.ROOT_COMPUTES_UP_TO_RANKS = 0
    portions.MOST_ROWS = round(portions.TASK_SECONDS / SHOWCASE_RUN_SECONDS)
    given = members(tasks * portions.MOST_ROWS, SHOWCASE_PARAMETERS)
    began = time.process_time()
    driver.map("feed", Cheap(1), given, as_showcase_outputs)
    return (time.process_time() - began) / tasks


def rows(bench):
    ranks, runs = bench.pick((32, 4000), (2, 10))
    share = case(driven, busy, bench.folder(), runs, bench.seed, ranks=ranks).value / ranks
    yield {
        "Case": f"{ranks} ranks, and {runs:,} runs that sleep for uneven times around 0.2 s",
        "Measured": f"Ranks are busy {share:.1%} of the time, the idle root included",
    }
    seconds = case(driven, feed, bench.folder(), bench.pick(3000, 20), ranks=3).value
    fed = portions.TASK_SECONDS / seconds
    yield {
        "Case": "The root's CPU time for a showcase task",
        "Measured": f"{duration(seconds)}, so it can feed {fed:,.0f} ranks",
    }
