import re

import numpy as np
import pytest

from stratcal.errors import InputError
from stratcal.parallel import display
from stratcal.parallel.driver import Tolerance
from stratcal.parallel.portions import Pace, spans
from stratcal.parallel.tasks import Partial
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

    def computed(values, work=None, **options):
        work, rows = work or Square(), np.array(values, dtype=float)[:, None]
        results = with_driver(lambda driver: driver.map("squares", work, rows), **options)
        assert np.array_equal(results["square"], rows**2)
        return work.computed

    return computed


def test_a_larger_design_runs_only_the_added_rows_whatever_the_order(computed):
    computed([1, 2, 3])
    assert computed([5, 3, 4, 1]) == [5, 4]
    assert computed([4, 2]) == []


def test_duplicate_rows_run_once(computed):
    assert computed([2, 1, 2, 2, 1]) == [2, 1]


def test_a_changed_fingerprint_recomputes_and_loses_nothing(computed):
    computed([1, 2])
    assert computed([1, 2], Square("edited")) == [1, 2]
    assert computed([1, 2]) == []


def test_the_rows_of_a_damaged_shard_are_computed_again(computed, tmp_path):
    computed([1, 2])
    next(tmp_path.glob("shards/*.tar")).write_bytes(b"")
    assert computed([1, 2]) == [1, 2]


def test_a_fault_keeps_the_rows_finished_before_it(computed):
    with pytest.raises(InputError, match="a bad row"):
        computed([1, 2, 3, 4], Square(fails_at=2))
    assert 1 not in computed([1, 2, 3, 4])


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
        results = with_driver(lambda d: d.map("s", Square(), np.c_[[1, 2, 3]], negated))
        assert {name: list(values) for name, values in results.items()} == {"negated": [-1, -4, -9]}
    assert sizes == [1, 1, 1, 3]
    assert computed([1, 2, 3]) == []


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (lambda rows: np.ones(7), "for 1 rows"),
        (lambda rows: np.ones((1, int(rows[0, 0]))), "like results"),
    ],
)
def test_results_that_do_not_fit_the_rows_are_refused(with_driver, result, message):
    def work(rows):
        return {"x": result(rows)}

    work.fingerprint = "misshapen"
    with pytest.raises(ValueError, match=message):
        with_driver(lambda driver: driver.map("s", work, np.c_[[1, 2, 3]]), folder=None)


@pytest.mark.parametrize(("count", "ranks"), [(1000, 2), (1000, 300), (5, 8)])
def test_tasks_cover_the_rows_and_shrink_until_every_rank_ends_on_one_row(count, ranks):
    pace = Pace()
    pace.rows = 16
    tasks = [list(range(count))[span] for span in spans(count, pace, 1, ranks)]
    assert [row for task in tasks for row in task] == list(range(count))
    assert max(map(len, tasks)) <= 16
    assert {len(task) for task in tasks[-ranks:]} == {1}


def test_progress_has_counts_for_each_stage_and_those_still_waiting(with_driver, tmp_path):
    def campaign(driver):
        driver.plan(["first", "second", "third"])
        driver.map("first", Square(), np.c_[[1, 2]])
        driver.map("second", Square(), np.c_[[1, 2, 3]])
        driver.map("second", Square(), np.c_[[4, 4]])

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


def test_tasks_grow_by_steps_to_a_second_and_shrink_at_once():
    pace, sizes = Pace(), []
    for seconds_each in [1e-3] * 5 + [0.5]:
        pace.learn(pace.rows, pace.rows * seconds_each, size=0)
        sizes.append(pace.rows)
    assert sizes == [8, 64, 512, 1000, 1000, 2]


def test_a_gpu_gets_full_batches_unless_that_would_leave_ranks_idle():
    assert [span.start for span in spans(3000, Pace(), 1024, 2)] == [0, 1024, 2048]
    assert [span.start for span in spans(500, Pace(), 1024, 2)] == [0, 250]
    assert [span.start for span in spans(100, Pace(), 1, 16, unit=40)] == [0, 40, 80]


class Picky(Square):
    def __init__(self, refused):
        super().__init__()
        self.refused = refused

    def __call__(self, rows):
        bad = np.isin(rows[:, 0], self.refused)
        results = {name: values[~bad] for name, values in super().__call__(rows).items()}
        return Partial(
            results, {int(at): f"no {rows[at, 0]:g} \u00e9" for at in np.flatnonzero(bad)}
        )


@pytest.fixture
def attempt(with_driver):
    def attempt(refused, rows=(1, 2, 3, 2), **tolerance):
        work, rows = Picky(refused), np.c_[list(rows)]
        found = with_driver(lambda d: d.attempt("s", work, rows, None, Tolerance(**tolerance)))
        return found, work.computed

    return attempt


def test_failures_are_stored_with_their_reasons_until_they_are_tried_again(attempt):
    for refused, expected in [([2], [1, 2, 3]), ([], [])]:
        found, computed = attempt(refused)
        assert (computed, found.failures) == (expected, {1: "no 2 \u00e9", 3: "no 2 \u00e9"})
        np.testing.assert_array_equal(found.results["square"][:, 0], [1, np.nan, 9, np.nan])
    assert attempt([], retry=True)[1] == [2]
    found, computed = attempt([])
    assert (computed, found.failures, found.results["square"].sum()) == ([], {}, 18)


def test_other_conditions_try_the_failures_again_and_keep_the_rest(attempt):
    attempt([2], conditions="10 s")
    assert attempt([], conditions="100 s")[1] == [2]


def test_a_map_gives_up_once_too_many_fail(attempt):
    found, computed = attempt(range(1000), range(1000), most=5)
    assert len(found.failures) == 6
    assert len(computed) < 20
