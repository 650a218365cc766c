"""The driver alone: how busy it keeps ranks, how many it can feed, and how it bears long campaigns.

python benchmarks/driver.py
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stratcal.parallel import crew, portions
from stratcal.parallel.job import run_job
from stratcal.store.fingerprint import fingerprint, row_keys
from stratcal.store.index import Index
from stratcal.store.shards import Appender

MPIEXEC = Path(sys.executable).with_name("mpiexec")
SHOWCASE_PARAMETERS, SHOWCASE_OUTPUTS, SHOWCASE_RUN_SECONDS = 94, 531, 0.0155
SLOW_RUNS, SLOW_RANKS, SLOW_JOBS = 144_000, 300, 5  # 15 minutes a run, and a job a day


@dataclass
class Sleep:
    fingerprint = "sleep"

    def __call__(self, rows):
        time.sleep(rows.sum())
        return {"slept": rows}


@dataclass
class Cheap:
    outputs: int
    fingerprint = "cheap"

    def __call__(self, rows):
        return {"y": rows[:, :1] * np.arange(self.outputs)}


def as_showcase_outputs(records):
    return {"outputs": np.zeros((len(records["y"]), SHOWCASE_OUTPUTS))}


def members(count, parameters):
    return np.random.default_rng(0).random((count, parameters))


def busy(driver):
    seconds = np.random.default_rng(0).lognormal(np.log(0.2), 0.7, (10_000, 1))
    driver.map("sleep", Sleep(), seconds)
    stage = driver.progress.stages[0]
    return {"share": seconds.sum() / stage.wall_seconds / driver.progress.ranks}


def feed(driver):
    """Workers that answer at once, with as much as a showcase task sends."""
    crew.ROOT_COMPUTES_UP_TO_RANKS = 0
    portions.MOST_ROWS = round(portions.TASK_SECONDS / SHOWCASE_RUN_SECONDS)
    rows = members(3000 * portions.MOST_ROWS, SHOWCASE_PARAMETERS)
    began = time.process_time()
    driver.map("feed", Cheap(1), rows, as_showcase_outputs)
    return {"seconds": (time.process_time() - began) / 3000}


def cheap(driver, count):
    rows = members(count, 10)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    results = driver.map("cheap", Cheap(50), rows)["y"]
    growth = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * 1024
    reused = driver.progress.stages[0].reused
    return {"memory": growth / results.nbytes, "results": results.nbytes, "reused": reused}


SCENARIOS = {
    "busy": busy,
    "feed": feed,
    "million": lambda driver: cheap(driver, 1_000_000),
    "days": lambda driver: cheap(driver, SLOW_RUNS),
}


def lead(job):
    began = time.perf_counter()
    with job.driver(Path(sys.argv[2])) as driver:
        found = SCENARIOS[sys.argv[1]](driver)
    print(json.dumps(found | {"wall": time.perf_counter() - began}))
    return 0


def launch(scenario, ranks, folder):
    line = [MPIEXEC, "-n", str(ranks), sys.executable, __file__, scenario, folder]
    found = json.loads(subprocess.check_output(line).splitlines()[-1])
    return found | {"files": sum(path.is_file() for path in folder.rglob("*"))}


def store_as_slow_ranks_would(folder):
    folder.mkdir()
    rows, shards, name = members(SLOW_RUNS, 10), Index(folder).folder, fingerprint("cheap")
    for portion in np.array_split(rows, SLOW_RANKS * SLOW_JOBS):
        appender = Appender(shards)
        for row in portion[:, None]:
            appender.append(name, row_keys("cheap", row), Cheap(50)(row))


def report_resume(name, resumed):
    print(
        f"{name}: {resumed['reused']:,} runs resume in {resumed['wall']:.1f} s and leave "
        f"{resumed['files']} files; the root grows by {resumed['memory']:.2f} times its "
        f"{resumed['results'] / 1e6:.0f} MB of results"
    )


def main(scratch):
    share = launch("busy", 32, scratch / "busy")["share"]
    print(f"32 ranks are busy {share:.1%} of the time; the 31 workers {share * 32 / 31:.1%}")
    seconds = launch("feed", 3, scratch / "feed")["seconds"]
    ranks = portions.TASK_SECONDS / seconds
    print(f"A showcase task costs the root {seconds * 1e3:.2f} ms: enough for {ranks:,.0f} ranks")
    first = launch("million", 2, scratch / "million")
    print(f"A million cheap runs take {first['wall']:.1f} s; memory {first['memory']:.2f} times")
    report_resume("Cheap", launch("million", 2, scratch / "million"))
    store_as_slow_ranks_would(scratch / "days")
    report_resume("Five days on 300 ranks", launch("days", 2, scratch / "days"))


if __name__ == "__main__":
    if sys.argv[1:]:
        sys.exit(run_job(lead))
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
