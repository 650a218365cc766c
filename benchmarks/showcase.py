"""The showcase's members and runs, for the other benchmarks."""

import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from stratcal.campaign.failures import Failures
from stratcal.campaign.runs import Runner
from stratcal.campaign.screening import screen
from stratcal.campaign.simulation import Simulation
from stratcal.campaign.study import load_study
from stratcal.formats.table import write_table
from stratcal.methods.surrogate.designs import sobol_design
from stratcal.parallel.job import run_job
from stratcal.problem.germs import draw

ROOT = Path(__file__).parents[1]
CONFIG = ROOT / "configs" / "showcase.toml"
BIN = Path(sys.executable).parent
TRAINING_RUNS, CONTROL_RUNS, INPUTS = 2000, 500, 20


def write_members(path, count, seed):
    parameters = load_study(CONFIG).problem.model.parameters
    values = parameters.values(draw(count, parameters.bounded, np.random.default_rng(seed)))
    write_table(path, parameters.names, values.tolist())
    return values


def timed_command(*arguments, ranks=None):
    launcher = [BIN / "mpiexec", "-n", str(ranks)] if ranks else []
    began = time.perf_counter()
    subprocess.run([*launcher, BIN / "stratcal", *arguments], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def showcase_runs():
    """Training runs, then control runs, in the leading parameters. They are kept under runs/."""
    study, rng = load_study(CONFIG), np.random.default_rng(1)
    problem, runs = (
        study.problem,
        SimpleNamespace(observations=study.problem.observations.likelihood),
    )
    bounded = problem.model.parameters.bounded

    def lead(job):
        with job.driver(ROOT / "runs" / "benchmarks") as driver:
            failures = Failures(problem.model.parameters, most_share=0)
            runner = Runner(driver, problem, Simulation.of(problem.model, "cpu"), failures)
            kept = screen(runner, study.config.screening, study.config.seed).kept[:INPUTS]
            parts = (
                sobol_design(TRAINING_RUNS, bounded[kept], rng),
                draw(CONTROL_RUNS, bounded[kept], rng),
            )
            runs.germs = np.vstack(parts)
            germs = np.zeros((len(runs.germs), bounded.size))
            germs[:, kept] = runs.germs
            runs.outputs = runner.at_germs("training", germs)[:, problem.tabled]
            runs.truth = runner.at_values("truth", study.truth)[0]
        return 0

    run_job(lead)
    return runs
