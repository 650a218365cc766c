"""What the driver adds to a run of a user's own model, storing included.

python benchmarks/own_models.py
"""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from stratcal.campaign.failures import Failures
from stratcal.campaign.runs import Runner
from stratcal.campaign.simulation import Simulation
from stratcal.campaign.study import load_study
from stratcal.models.own.program import Program
from stratcal.parallel.job import run_job
from stratcal.problem.germs import draw

NAMES = [f"k{number}" for number in range(10)]
PRIORS = "\n".join(f"parameters.{name} = {{ uniform = [1, 2] }}" for name in NAMES)
PROGRAM = f"""[model]
kind = "program"
command = ["cp", "in.csv", "out.csv"]
templates = {{ "in.csv" = "in.tpl" }}
outputs.y = {{ file = "out.csv", sites = {NAMES} }}
{PRIORS}"""
FUNCTION = f"""[model]
kind = "function"
function = "model.py:model"
outputs.y.size = 50
{PRIORS}"""
SOURCE = """import numpy as np
def model(k0, **others):
    return np.multiply.outer(k0, np.arange(50.0))
"""


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def through_the_driver(problem, values, folder):
    found = []

    def lead(job):
        with job.driver(folder) as driver:
            failures = Failures(problem.model.parameters, most_share=0)
            runner = Runner(driver, problem, Simulation.of(problem.model, "cpu"), failures)
            found.append(seconds(lambda: runner.at_values("runs", values)))
        return 0

    run_job(lead)
    return found[0]


def alone(model, values, folder):
    if isinstance(model, Program):
        for _ in values:
            subprocess.run(["cp", "in.tpl", "bare.csv"], cwd=folder, check=True)
    elif model.batch:
        model.code.function(**dict(zip(NAMES, values.T, strict=True)))
    else:
        for member in values.tolist():
            model.code.function(**dict(zip(NAMES, member, strict=True)))


def overhead(folder, config, members, *sets):
    """Seconds for a member: through the driver, and alone."""
    (folder / "model.toml").write_text(config)
    problem = load_study(folder / "model.toml", sets).problem
    model, out = problem.model, Path(tempfile.mkdtemp(dir=folder))
    if isinstance(model, Program):
        model.work_in(out)
    values = model.parameters.values(
        draw(members, model.parameters.bounded, np.random.default_rng(0))
    )
    whole, bare = (
        through_the_driver(problem, values, out),
        seconds(lambda: alone(model, values, folder)),
    )
    return whole / members, bare / members


def main(folder):
    (folder / "model.py").write_text(SOURCE)
    fields = ",".join(f"{{{{ {name} }}}}" for name in NAMES)
    (folder / "in.tpl").write_text(f"{','.join(NAMES)}\n{fields}\n")
    cases = [
        ("a program", PROGRAM, (200, 2000), ()),
        ("a batched function", FUNCTION, (2000, 200_000), ("model.batch=true",)),
        ("a function of one member", FUNCTION, (2000, 200_000), ()),
    ]
    for name, config, sizes, sets in cases:
        for members in sizes:
            whole, bare = overhead(folder, config, members, *sets)
            print(f"{name}, {members:,} runs: {1e6 * bare:,.1f} us + {1e6 * (whole - bare):,.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
