"""What every rank runs in the tests: `rank_program.py SCENARIO FOLDER`."""

import os
import signal
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info

from stratcal.backends import gpu
from stratcal.errors import InputError, Stopped
from stratcal.parallel import crew, portions
from stratcal.parallel.job import run_job

SCENARIO, FOLDER = sys.argv[1], Path(sys.argv[2])
RANK = int(os.environ.get("PMI_RANK", os.environ.get("OMPI_COMM_WORLD_RANK", 0)))
ROWS = np.arange(40.0)[:, None]
bound_gpus = []


@dataclass
class Noise:
    """Replies are large. Rows from `stalls_at` on never finish."""

    stalls_at: float = np.inf
    fingerprint = "noise"

    def __call__(self, rows):
        time.sleep(600 if rows.max() >= self.stalls_at else 0.01)
        with (FOLDER / "computed.txt").open("a") as log:
            log.write("".join(f"{row:.0f}\n" for row in rows[:, 0]))
        return {"x": np.array([np.random.default_rng(int(r)).random(9000) for r in rows[:, 0]])}


@dataclass
class Surroundings:
    """No rank finishes a task until `ranks` of them have begun one."""

    ranks: int
    fingerprint = "surroundings"

    def __call__(self, rows):
        (FOLDER / f"{RANK}.arrived").touch()
        while len(list(FOLDER.glob("*.arrived"))) < self.ranks:
            time.sleep(0.01)
        blas = [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]
        facts = {"rank": RANK, "blas": max(blas), "gpu": bound_gpus[-1] if bound_gpus else -1}
        return {name: np.full(len(rows), value) for name, value in facts.items()}


@dataclass
class Faulty:
    """Raises on one rank while all the others are deep in a task."""

    rank: int
    error: Exception
    fingerprint = "faulty"

    def __call__(self, rows):
        time.sleep(0.2 if self.rank == RANK else 600)
        raise self.error


class Unloadable:
    fingerprint = "unloadable"

    def __reduce__(self):
        return int, ("not a number",)

    def __call__(self, rows):
        time.sleep(600)


def bind(index):
    if SCENARIO == "busy_gpu" and RANK == 1:
        raise RuntimeError("the GPU is busy")
    bound_gpus.append(index)


def main(job):
    with job.driver(FOLDER) as driver:
        match SCENARIO:
            case "noise":
                results = driver.map("noise", Noise(), ROWS)
            case "stall":
                portions.MOST_ROWS = 1
                print("root", os.getpid(), flush=True)
                driver.map("noise", Noise(stalls_at=20), ROWS)
            case "surroundings" | "one_gpu_missing" | "busy_gpu":
                results = driver.map("all", Surroundings(job.ranks), ROWS)
                results["lone"] = driver.map("one", Surroundings(1), ROWS[:1] - 1)["rank"]
            case "large_job":
                crew.ROOT_COMPUTES_UP_TO_RANKS = 2
                results = driver.map("all", Surroundings(job.ranks - 1), ROWS)
            case "input_error_on_worker":
                driver.map("fault", Faulty(1, InputError("mend the input")), ROWS)
            case "input_error_in_main":
                raise InputError("mend the input")
            case "bug_on_root":
                driver.map("fault", Faulty(0, ZeroDivisionError("a bug")), ROWS)
            case "unloadable":
                driver.map("noise", Noise(), ROWS)
                driver.map("fault", Unloadable(), ROWS)
            case "idle":
                driver.map("all", Surroundings(job.ranks), ROWS)
                print("idle", flush=True)
                time.sleep(600)
            case "status":
                return 3
    np.savez(FOLDER / "results.npz", job_gpu=job.gpu, **results)
    return 0


# A shell starts its background jobs, and so perhaps these tests, with Ctrl-C ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
gpu.count = lambda: 0 if SCENARIO == "one_gpu_missing" and RANK == 1 else 2
gpu.bind = bind
try:
    sys.exit(run_job(main, use_gpu=SCENARIO != "large_job"))
except InputError as error:
    print(f"refused: {error}", file=sys.stderr)
    sys.exit(2)
except Stopped:  # Open MPI passes Ctrl-C on as SIGTERM
    sys.exit(75)
except KeyboardInterrupt:
    sys.exit(130)
