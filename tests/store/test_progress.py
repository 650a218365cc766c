import pytest

from stratcal.errors import InputError
from stratcal.store.progress import Progress, Stage, read_progress, write_progress


def test_progress_reads_back_as_it_was_written(tmp_path):
    progress = Progress(3, "failed", "why", stages=[Stage("runs", "started", 9, 4, 1, 2.0, 5.0)])
    write_progress(tmp_path, progress)
    assert read_progress(tmp_path) == progress


def test_only_a_running_job_that_has_fallen_silent_counts_as_killed():
    assert Progress(1, written=0).killed
    assert not Progress(1).killed
    assert not Progress(1, "finished", written=0).killed


def test_reused_rows_do_not_speed_up_the_estimate():
    assert Stage("runs", total=100, done=60, reused=50, wall_seconds=5).seconds_left == 20
    assert Stage("runs", total=100, done=50, reused=50, wall_seconds=5).seconds_left is None


@pytest.mark.parametrize(
    ("text", "remedy"),
    [(None, "name the folder"), ("{", "writes it anew"), ('{"format": 2}', "upgrade")],
)
def test_a_missing_broken_or_newer_file_is_refused_with_the_remedy(tmp_path, text, remedy):
    if text:
        (tmp_path / "progress.json").write_text(text)
    with pytest.raises(InputError, match=remedy):
        read_progress(tmp_path)
