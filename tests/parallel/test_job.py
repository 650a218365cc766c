import os
import signal
import time

import numpy as np
import psutil
import pytest

from stratcal.store import pieces
from stratcal.store.fingerprint import fingerprint
from stratcal.store.progress import read_progress

NOISE = np.array([np.random.default_rng(row).random(9000) for row in range(40)])


def results(folder):
    with np.load(folder / "results.npz") as file:
        return dict(file)


def stored_rows(folder, work):
    places = (place for shard in folder.glob("shards/*.tar") for place, _ in pieces.scan(shard))
    return sum(place.rows for place in places if place.work == fingerprint(work))


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    raise TimeoutError


def computed_on_resuming(run, folder, ranks):
    (folder / "computed.txt").unlink()
    assert run("noise", ranks)[0] == 0
    assert results(folder)["x"].tobytes() == NOISE.tobytes()
    return sorted(map(int, (folder / "computed.txt").read_text().split()))


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_results_are_the_same_bits_on_any_number_of_ranks(run, tmp_path, ranks):
    assert run("noise", ranks)[0] == 0
    assert results(tmp_path)["x"].tobytes() == NOISE.tobytes()
    assert len((tmp_path / "computed.txt").read_text().split()) == 40
    assert read_progress(tmp_path).ranks == ranks


def test_after_a_kill_other_ranks_compute_only_what_was_not_stored(start, run, tmp_path):
    job = start("stall", 2)
    root = int(job.stdout.readline().split()[1])
    wait_until(lambda: stored_rows(tmp_path, "noise") == 20)
    os.kill(root, signal.SIGKILL)
    job.communicate(timeout=120)
    assert read_progress(tmp_path).state == "running"
    assert computed_on_resuming(run, tmp_path, 3) == list(range(20, 40))


@pytest.mark.parametrize("ranks", [1, 2])
def test_ctrl_c_keeps_what_has_finished(start, run, tmp_path, ranks):
    job = start("stall", ranks)
    job.stdout.readline()
    wait_until(lambda: [stage.done for stage in read_progress(tmp_path).stages] == [20])
    job.send_signal(signal.SIGINT)
    assert "Traceback" not in job.communicate(timeout=120)[0]
    assert read_progress(tmp_path).state == "stopped"
    assert computed_on_resuming(run, tmp_path, 1) == list(range(20, 40))


def test_every_rank_computes_with_one_blas_thread_and_a_gpu_by_node_rank(run, tmp_path):
    assert run("surroundings", 3, OPENBLAS_NUM_THREADS="2")[0] == 0
    seen = results(tmp_path)
    assert set(zip(seen["rank"], seen["gpu"], strict=True)) == {(0, 0), (1, 1), (2, 0)}
    assert set(seen["blas"]) == {1}
    assert seen["job_gpu"]
    assert seen["lone"] == [0]


def test_a_job_has_no_gpu_unless_every_rank_has_one(run, tmp_path):
    assert run("one_gpu_missing", 2)[0] == 0
    assert not results(tmp_path)["job_gpu"]


def test_the_root_of_a_large_job_takes_no_tasks_and_no_gpu_is_bound_unasked(run, tmp_path):
    assert run("large_job", 3)[0] == 0
    assert set(results(tmp_path)["rank"]) == {1, 2}
    assert set(results(tmp_path)["gpu"]) == {-1}


def test_ranks_with_nothing_to_do_mostly_sleep(start):
    job = start("idle", 3)
    assert "idle\n" in job.stdout
    ranks = psutil.Process(job.pid).children(recursive=True)
    for rank in ranks:
        rank.cpu_percent()
    time.sleep(1)
    # Ranks that spin would take all the cores that there are.
    assert sum(rank.cpu_percent() for rank in ranks) < 50


def test_the_exit_status_is_the_roots(run):
    assert run("status", 2) == (3, "")


def test_an_input_error_is_all_that_an_idle_job_prints(run):
    assert run("input_error_in_main", 2) == (2, "refused: mend the input\n")


def test_a_gpu_that_cannot_be_bound_is_named_and_not_used(run, tmp_path):
    status, output = run("busy_gpu", 2)
    assert (status, output.count("GPU 1 cannot be used: the GPU is busy")) == (0, 1)
    assert not results(tmp_path)["job_gpu"]


def test_an_input_error_on_a_worker_ends_busy_ranks_and_is_printed_once(run, tmp_path):
    status, output = run("input_error_on_worker", 3)
    assert (status, output.count("refused: mend the input")) == (2, 1)
    assert "Traceback" not in output
    assert read_progress(tmp_path).reason == "mend the input"


def test_a_bug_on_the_root_ends_busy_ranks(run, tmp_path):
    status, output = run("bug_on_root", 2)
    assert (status, output.count("ZeroDivisionError: a bug")) == (1, 1)
    assert read_progress(tmp_path).state == "failed"


def test_work_that_a_worker_cannot_load_is_not_answered_by_the_last_work(run, tmp_path):
    status, output = run("unloadable", 2)
    assert status == 1
    assert "not a number" in output
    assert stored_rows(tmp_path, "unloadable") == 0
