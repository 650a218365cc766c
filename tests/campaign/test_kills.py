"""kill -9 at random moments, of any rank or of all, with the number of ranks changing."""

import random
import subprocess
import time
from collections import Counter
from contextlib import suppress

import psutil
import pytest

from stratcal.store.progress import read_progress
from tests.campaign.test_chains import short
from tests.campaign.test_run import assert_same_bits


def kill_in(line, stage, seconds, chance):
    """Kills some time after the stage starts, and says whether the job was still running."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(line, **pipes) as job:
        assert any(f" {stage}: started" in printed for printed in job.stdout)
        time.sleep(seconds)
        launcher = psutil.Process(job.pid)
        everyone = [*reversed(launcher.children(recursive=True)), launcher]
        ranks = [one for one in everyone if is_rank(one)] or [launcher]
        running = job.poll() is None
        for victim in chance.choice([everyone, [chance.choice(ranks)]]):
            with suppress(psutil.NoSuchProcess):
                victim.kill()
        job.communicate(timeout=120)
    for _ in range(600):
        if all(map(is_dead, everyone)):
            return running and job.returncode not in (0, 3)
        time.sleep(0.1)
    raise AssertionError("a rank outlived its job")


def is_rank(process):
    with suppress(psutil.NoSuchProcess):
        return process.name() == "stratcal"


def is_dead(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("kills", [2, pytest.param(50, marks=pytest.mark.slow)])
@pytest.mark.parametrize("case", ["showcase", "aquifer"])
def test_killed_campaigns_end_in_the_same_bits(
    command, stratcal, configs, small, tmp_path, case, kills
):
    sets, status = (small, 0) if case == "showcase" else (short(2500), 3)
    arguments, unbroken = ("run", configs / f"{case}.toml", "--out"), tmp_path / "unbroken"
    stratcal(*arguments, unbroken, sets=sets, status=status)
    stages = read_progress(unbroken).stages
    chance, hits = random.Random(kills), Counter()
    while hits.total() < kills:
        folder = tmp_path / f"after{hits.total()}"
        visits = chance.choices(range(len(stages)), k=min(kills - hits.total(), 10))
        for stage in (stages[number] for number in sorted(visits)):
            in_children = ["failures.time_limit_s=600"] * (chance.random() < 0.25)
            ranks = chance.choice([None, 2, 3, 4])
            line = command(*arguments, folder, ranks=ranks, sets=sets + in_children)
            # The last stage's share reaches into the writing of the results.
            seconds = stage.wall_seconds / 2 + (stage is stages[-1]) / 3
            hits[stage.name] += kill_in(line, stage.name, chance.uniform(0, seconds), chance)
        stratcal(*arguments, folder, ranks=2, sets=sets, status=status)
        assert_same_bits(unbroken, folder)
    print(f"{case}: {hits.total()} kills, {dict(hits)}")
