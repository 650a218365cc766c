"""Checks and times all that runs on a GPU, against one core. `make gpu` runs it.

A failed check gives the exit status 1. An aim of speed that is missed is only marked.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from stratcal.backends import gpu
from stratcal.campaign.running.devices import MATCH
from stratcal.campaign.running.simulation import Simulation
from stratcal.campaign.study import load_study
from stratcal.problem.germs import draw
from stratcal.store.progress import read_progress

ROOT, BIN = Path(__file__).parents[1], Path(sys.executable).parent
SPEED_UP, CAMPAIGN_SECONDS = 200, 30
LONGEST_SECONDS = 280  # of any one command
MOST_RANKS = 8
MODELS = {
    "Basin": ("showcase", "model"),
    "Aquifer": ("aquifer", "model"),
    "Coarse aquifer": ("aquifer", "coarse"),
}
CAMPAIGNS = "patani2021", "showcase"
METHODS = {"fit": ("candidates", "terms", "fit"), "swarms": ("swarms",)}
MOST_SHIFT = 0.25  # of the predictions' medians between devices, in widths of their bands
SAMPLER = ["samplers.walk={method='random_walk', warm_up_steps=100}", "stopping.budget=50000"]
TINY_SAMPLER = ["samplers.walk={method='random_walk', warm_up_steps=0}", "stopping.budget=1"]
TINY_CAMPAIGN = [
    "model.step_scale=8",
    "screening.trajectories=2",
    "screening.keep=4",
    "surrogate.runs=60",
    "surrogate.control_runs=40",
    "calibration.members=50",
]


class Row(NamedTuple):
    check: str
    found: str
    verdict: str = ""


def checked(name, found, sound):
    return Row(name, found, "ok" if sound else "FAILED")


def aimed(name, found, met):
    return Row(name, found, "met" if met else "missed")


def command(*words, statuses=(0,)):
    """Its seconds and its last line."""
    began = time.perf_counter()
    done = subprocess.run(
        words,
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=LONGEST_SECONDS,
    )
    if done.returncode not in statuses:
        raise RuntimeError(f"exit status {done.returncode}\n{done.stdout[-4000:]}")
    return time.perf_counter() - began, done.stdout.strip().splitlines()[-1]


def members_of(name, count):
    config, which = MODELS[name]
    problem = load_study(ROOT / "configs" / f"{config}.toml").problem
    model = getattr(problem, which)
    germs = draw(count, model.parameters.bounded, np.random.default_rng(0))
    return model, problem.observe, model.parameters.values(germs)


def batch_rate(name, options):
    """From values to outputs, so with the host's part of the work."""
    model, observe, values = members_of(name, 8 if options.tiny else 8192)

    def timed(work, batch):
        seconds = []
        for _ in range(3):
            began = time.perf_counter()
            records, failures = work(batch)
            outputs = observe(records)
            seconds.append((time.perf_counter() - began) / len(batch))
        return min(seconds), outputs, failures

    work, few = Simulation.of(model, options.device), values[:64]
    slow, expected, failed = timed(Simulation.of(model, "cpu"), few)
    fast, found, failures = timed(work, values[: max(4 * work.least_batch, len(few))])
    yield aimed(
        f"{name}: {SPEED_UP}x one core",
        f"{slow / fast:.0f}x: {1e6 * fast:.1f} against {1e6 * slow:.0f} microseconds a run",
        slow / fast >= SPEED_UP,
    )
    errors = np.linalg.norm(found[: len(expected)] - expected, axis=1)
    error = np.max(errors / np.linalg.norm(expected, axis=1))
    same_failures = [at for at in sorted(failures) if at < len(few)] == sorted(failed)
    yield checked(f"{name}: agreement", f"{error:.1e} at worst", error < MATCH and same_failures)


def launch_each_kernel(options):
    if options.device == "cuda":
        import cupy

        cupy.cuda.set_allocator(None)  # the pool would hide an access just past an array's end
    for name in MODELS:
        model, _, values = members_of(name, 2)
        model.simulate(values, options.device)
    print("launched")


def sanitized(tool, options):
    if not (sanitizer := shutil.which("compute-sanitizer")) or options.device == "cpu":
        yield Row(tool, "needs a GPU, and compute-sanitizer on the PATH", "skipped")
        return
    flags = "--tool", tool, "--error-exitcode", "1", "--report-api-errors", "no"
    program = sys.executable, __file__, "--device", options.device, "--launch-only"
    yield checked(tool, command(sanitizer, *flags, *program)[1].strip("= "), True)


def marked_tests(options):
    _, summary = command(BIN / "pytest", "-q", "-m", "gpu", "-p", "no:cacheprovider")
    if options.device == "cpu":
        yield Row("Tests marked gpu", summary, "skipped")
    else:
        yield checked("Tests marked gpu", summary, "skipped" not in summary)


def campaign(config, device, out, sets, launcher=()):
    words = (
        *launcher,
        BIN / "stratcal",
        "run",
        f"configs/{config}.toml",
        "--device",
        device,
        "--out",
        out,
    )
    changes = (word for setting in sets for word in ("--set", setting))
    return command(*words, "--no-report", *changes, statuses=(0, 3))[0]


def stage_seconds(out, starts):
    stages = read_progress(out).stages
    return sum(stage.task_seconds for stage in stages if stage.name.startswith(starts))


def on_the_cores(config, options):
    """One core would take longer than the whole check may. Tasks' seconds are still a core's."""
    launcher = BIN / "mpiexec", "-n", str(min(len(os.sched_getaffinity(0)), MOST_RANKS))
    out = options.scratch / f"{config}-core"
    campaign(config, "cpu", out, TINY_CAMPAIGN * options.tiny, launcher)
    yield from ()


def against_one_core(config, options):
    core, out = options.scratch / f"{config}-core", options.scratch / config
    seconds = campaign(config, options.device, out, TINY_CAMPAIGN * options.tiny)
    found = f"{seconds:.1f} s, with start-up and without the report"
    if config == "patani2021":
        yield aimed(f"{config}: under {CAMPAIGN_SECONDS} s", found, seconds < CAMPAIGN_SECONDS)
    else:
        yield Row(config, found)
    for method, stages in METHODS.items():
        slow, fast = (stage_seconds(folder, stages) for folder in (core, out))
        yield Row(f"{config}: {method}", f"{fast:.2f} s against {slow:.2f} s")
    expected, bands = (pd.read_csv(folder / "predictions.csv") for folder in (core, out))
    shift = np.linalg.norm(bands.p50 - expected.p50) / np.linalg.norm(expected.p95 - expected.p05)
    yield checked(f"{config}: agreement", f"{shift:.3f} of a band's width", shift < MOST_SHIFT)


def sampler(options):
    out = options.scratch / "sampler"
    campaign("aquifer", options.device, out, TINY_SAMPLER if options.tiny else SAMPLER)
    [stage] = (stage for stage in read_progress(out).stages if stage.name == "walk chains")
    runs = stage.note.partition(", R-hat")[0]
    found = f"{runs} in {stage.wall_seconds:.1f} s"
    yield checked("Aquifer's random walk", found, "failed" not in stage.note)


def attempt(check, options):
    """One that breaks must not cost the others."""
    name, rows = " ".join([check.func.__name__, *check.args]), []
    print(f"{name} ...", flush=True)
    try:
        rows.extend(check(options))
    except Exception as error:
        print(f"{name}: {type(error).__name__}: {error}", file=sys.stderr)
        rows.append(checked(name, f"{type(error).__name__}; see above", False))
    return rows


def main(options):
    began, run = time.perf_counter(), partial(attempt, options=options)
    # The first ones also compile, and only those that time nothing share the card.
    found = [run(partial(batch_rate, name)) for name in MODELS]
    together = [
        *(partial(on_the_cores, config) for config in CAMPAIGNS),
        *(partial(sanitized, tool) for tool in ("memcheck", "racecheck", "synccheck")),
        partial(marked_tests),
    ]
    with ThreadPoolExecutor(max(len(os.sched_getaffinity(0)) - 1, 1)) as pool:
        found += pool.map(run, together)
    found += [run(partial(against_one_core, config)) for config in CAMPAIGNS]
    found.append(run(partial(sampler)))
    rows = [row for each in found for row in each]
    print()
    for row in rows:
        is_moot = row.verdict in ("met", "missed") and (options.tiny or options.device == "cpu")
        print(f"{row.check:<30} {'' if is_moot else row.verdict:<8} {row.found}")
    print(f"\nOn {options.device}, in {time.perf_counter() - began:.0f} s.")
    return int(any(row.verdict == "FAILED" for row in rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--tiny", action="store_true", help="with --device cpu, a quick rehearsal")
    parser.add_argument("--launch-only", action="store_true", help="for a sanitizer or a profiler")
    arguments = parser.parse_args()
    if arguments.device == "cuda" and not gpu.count():
        sys.exit("No GPU was found: check nvidia-smi, and that the driver offers CUDA 13.")
    if arguments.launch_only:
        sys.exit(launch_each_kernel(arguments))
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        arguments.scratch = Path(folder)
        sys.exit(main(arguments))
