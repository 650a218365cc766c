import os
import subprocess
import sys
from pathlib import Path

import pytest

from stratcal.parallel.job import run_job

PROGRAM = Path(__file__).with_name("rank_program.py")


@pytest.fixture
def start(tmp_path, launcher):
    """Starts a scenario of rank_program.py; one rank means no launcher."""
    jobs = []

    def start(scenario, ranks, folder=tmp_path, **variables):
        job = subprocess.Popen(
            [*(launcher(ranks) if ranks > 1 else []), sys.executable, PROGRAM, scenario, folder],
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        jobs.append(job)
        return job

    yield start
    for job in jobs:
        job.terminate()
        job.wait()


@pytest.fixture
def run(start):
    """Runs a scenario to its end, and gives its exit status and all that it printed."""

    def run(*arguments, **variables):
        job = start(*arguments, **variables)
        output, _ = job.communicate(timeout=120)
        return job.returncode, output

    return run


@pytest.fixture
def with_driver(tmp_path):
    """Calls a function with the driver of a new job in this process, and gives its result."""

    def with_driver(function, folder=tmp_path):
        def main(job):
            with job.driver(folder) as driver:
                return function(driver)

        return run_job(main)

    return with_driver
