"""Whole campaigns against their bare model time, and two ranks against one.

python benchmarks/campaign.py [--ranks 2]
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
from showcase import CONFIG, timed_command

from stratcal.campaign.study import load_study
from stratcal.problem.germs import draw
from stratcal.store.progress import read_progress

MODEL_STAGES = ("screening", "training", "control", "prediction")


def bare_seconds_each(members=400):
    model = load_study(CONFIG).problem.model
    values = model.parameters.values(
        draw(members, model.parameters.bounded, np.random.default_rng(0))
    )
    model.simulate(values[:1], "cpu")
    began = time.perf_counter()
    model.simulate(values, "cpu")
    return (time.perf_counter() - began) / members


def campaign(name, ranks, each, scratch):
    """Prints its figures, and returns the wall time of its model runs."""
    folder = scratch / f"{name}-{ranks}"
    arguments = "run", CONFIG.with_stem(name), "--out", folder, "--device", "cpu"
    wall = timed_command(*arguments, ranks=ranks)
    stages = {stage.name: stage for stage in read_progress(folder).stages}
    runs = sum(stages[stage].done - stages[stage].reused for stage in MODEL_STAGES)
    print(
        f"{name} on {ranks}: {wall:.0f} s, {wall * ranks / (runs * each):.2f}x the bare time of "
        f"{runs:,} runs; fit {stages['fit'].task_seconds:.1f} s; the swarms cost "
        f"{stages['swarms'].task_seconds / each:.0f} runs; "
        f"given again, {timed_command(*arguments, ranks=ranks):.1f} s",
        flush=True,
    )
    return sum(stages[stage].wall_seconds for stage in MODEL_STAGES)


def main(ranks, scratch):
    each = bare_seconds_each()
    print(f"a bare run on one core: {1000 * each:.1f} ms", flush=True)
    alone, together = (campaign("showcase", count, each, scratch) for count in (1, ranks))
    print(f"model runs on {ranks} ranks: {alone / together:.2f}x as fast as on one", flush=True)
    campaign("patani2021", ranks, each, scratch)
    print(f"largest rank: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20:.2f} GB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, default=2)
    with tempfile.TemporaryDirectory() as folder:
        main(parser.parse_args().ranks, Path(folder))
