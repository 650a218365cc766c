import re

import numpy as np
import pytest

from stratcal.errors import InputError
from stratcal.parallel import display
from stratcal.parallel.tasks import spans
from stratcal.store.progress import read_progress


class Square:
    def __init__(self, fingerprint="square", fails_at=None):
        self.fingerprint, self.fails_at, self.computed = fingerprint, fails_at, []

    def __call__(self, rows):
        if self.fails_at in rows:
            raise InputError("a bad row")
        self.computed += rows[:, 0].tolist()
        return {"square": rows**2}


@pytest.fixture
def computed(with_driver):
    """Maps in a new job, checks the results, and gives the rows that were computed."""

    def computed(values, work=None, batch=2, **options):
        work, rows = work or Square(), np.array(values, dtype=float)[:, None]
        results = with_driver(lambda driver: driver.map("squares", work, rows, batch), **options)
        assert np.array_equal(results["square"], rows**2)
        return work.computed

    return computed


def test_a_larger_design_runs_only_the_added_rows_whatever_the_order_and_batch(computed):
    computed([1, 2, 3])
    assert computed([5, 3, 4, 1], batch=3) == [5, 4]
    assert computed([4, 2]) == []


def test_duplicate_rows_run_once(computed):
    assert computed([2, 1, 2, 2, 1]) == [2, 1]


def test_a_changed_fingerprint_recomputes_and_loses_nothing(computed):
    computed([1, 2])
    assert computed([1, 2], Square("edited")) == [1, 2]
    assert computed([1, 2]) == []


def test_the_rows_of_a_damaged_shard_are_computed_again(computed, tmp_path):
    computed([1, 2])
    next(tmp_path.glob("shards/*.h5")).write_bytes(b"")
    assert computed([1, 2]) == [1, 2]


def test_a_fault_keeps_the_rows_finished_before_it(computed):
    with pytest.raises(InputError, match="a bad row"):
        computed([1, 2, 3, 4], Square(fails_at=3))
    assert computed([1, 2, 3, 4]) == [3, 4]


def test_without_a_folder_nothing_is_stored(computed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert computed([1, 2, 3], folder=None) == [1, 2, 3]
    assert not list(tmp_path.iterdir())


def test_read_sees_each_piece_and_cannot_alter_what_is_stored(with_driver, computed):
    sizes = []

    def negated(piece):
        sizes.append(len(piece["square"]))
        piece["square"] *= -1
        return {"negated": piece["square"][:, 0]}

    for _ in ["computed", "loaded"]:
        results = with_driver(lambda d: d.map("s", Square(), np.c_[[1, 2, 3]], 2, negated))
        assert {name: list(values) for name, values in results.items()} == {"negated": [-1, -4, -9]}
    assert sizes == [2, 1, 3]
    assert computed([1, 2, 3]) == []


@pytest.mark.parametrize(
    ("result", "message"),
    [(lambda rows: np.ones(7), "for 2 rows"), (lambda rows: rows @ rows.T, "like results")],
)
def test_results_that_do_not_fit_the_rows_are_refused(with_driver, result, message):
    def work(rows):
        return {"x": result(rows)}

    work.fingerprint = "misshapen"
    with pytest.raises(ValueError, match=message):
        with_driver(lambda driver: driver.map("s", work, np.c_[[1, 2, 3]], 2), folder=None)


@pytest.mark.parametrize(("count", "ranks"), [(1000, 2), (1000, 300), (5, 8)])
def test_tasks_cover_the_rows_and_shrink_until_every_rank_ends_on_one_row(count, ranks):
    tasks = [list(range(count))[span] for span in spans(count, 16, ranks)]
    assert [row for task in tasks for row in task] == list(range(count))
    assert max(map(len, tasks)) <= 16
    assert {len(task) for task in tasks[-ranks:]} == {1}


def test_progress_has_counts_for_each_stage_and_those_still_waiting(with_driver, tmp_path):
    def campaign(driver):
        driver.plan(["first", "second", "third"])
        driver.map("first", Square(), np.c_[[1, 2]], 2)
        driver.map("second", Square(), np.c_[[1, 2, 3]], 2)
        driver.map("second", Square(), np.c_[[4, 4]], 2)

    with_driver(campaign)
    progress = read_progress(tmp_path)
    assert progress.state == "finished"
    assert [(s.name, s.state, s.total, s.done, s.reused) for s in progress.stages] == [
        ("first", "finished", 2, 2, 0),
        ("second", "finished", 5, 5, 3),
        ("third", "waiting", 0, 0, 0),
    ]
    assert 0 < progress.stages[0].task_seconds < progress.stages[0].wall_seconds


def test_a_batch_log_gets_plain_timestamped_lines(computed, capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "0")
    computed([1, 2, 3, 1])
    start, end = capsys.readouterr().out.splitlines()
    assert re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d squares: started, 0/4", start)
    assert re.search(r"squares: finished, 4/4 in [\d:]+, 1 reused$", end)

    monkeypatch.setattr(display, "LINE_SECONDS", 0)
    computed([5, 6, 7])
    assert re.search(r"squares: 2/3 in [\d:]+, [\d:]+ left\n", capsys.readouterr().out)


@pytest.mark.parametrize("override", ["FORCE_COLOR", "TTY_COMPATIBLE"])
def test_a_pipe_declared_a_terminal_gets_a_bar(computed, capsys, monkeypatch, override):
    monkeypatch.setenv(override, "1")
    monkeypatch.setenv("TERM", "xterm")
    computed([1, 2, 3])
    assert re.search(r"squares .*━.*3/3", capsys.readouterr().out)
