import errno
from unittest import mock

import pytest

from stratcal.errors import InputError
from stratcal.store import lock
from stratcal.store.progress import Progress, write_progress


def test_a_folder_is_refused_while_it_is_held_and_free_afterwards(tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "PATIENCE_SECONDS", 0)
    with (
        lock.locked(tmp_path),
        pytest.raises(InputError, match="another job"),
        lock.locked(tmp_path),
    ):
        pass
    with lock.locked(tmp_path):
        assert [path.name for path in tmp_path.iterdir()] == ["lock"]


def test_without_file_locks_a_live_heartbeat_holds_the_folder(tmp_path):
    with mock.patch("fcntl.flock", side_effect=OSError(errno.ENOSYS, "no locks")):
        with lock.locked(tmp_path):
            write_progress(tmp_path, Progress(ranks=1))
        with pytest.raises(InputError, match="another job"), lock.locked(tmp_path):
            pass
        with mock.patch("stratcal.store.progress.SILENT_SECONDS", -1), lock.locked(tmp_path):
            pass
