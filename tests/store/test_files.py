import errno
import shutil
from types import SimpleNamespace

import pytest

from stratcal.errors import InputError
from stratcal.files import replacing


def test_the_old_file_stays_until_the_new_one_is_whole(tmp_path):
    path = tmp_path / "results.nc"
    path.write_text("old")
    with replacing(path) as partial:
        partial.write_text("new")
        assert (path.read_text(), partial.suffix) == ("old", ".nc")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("new", [path])


@pytest.mark.parametrize(
    ("fault", "raised", "message"),
    [
        (OSError(errno.ENOSPC, "No space left"), InputError, "full; free some space"),
        (RuntimeError("a bug"), RuntimeError, "a bug"),
    ],
)
def test_a_failed_write_leaves_only_the_old_file(tmp_path, fault, raised, message):
    path = tmp_path / "results.nc"
    path.write_text("old")
    with pytest.raises(raised, match=message), replacing(path) as partial:
        partial.write_text("half")
        raise fault
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_a_folder_that_cannot_be_made_is_refused_with_the_remedy(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="choose a folder"), replacing(tmp_path / "file" / "x"):
        pass


def test_a_vague_library_error_on_a_full_disk_is_named_for_what_it_is(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=0))
    with pytest.raises(InputError, match="free some space"), replacing(tmp_path / "results.nc"):
        raise RuntimeError("NetCDF: HDF error")
