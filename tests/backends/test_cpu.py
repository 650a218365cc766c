import gc
import runpy

import numba
import numpy as np
import pytest

from stratcal.backends import cpu
from stratcal.backends.kernel import Kernel, record
from stratcal.errors import InputError

SOURCE = """
from stratcal.backends.primitives import rolled

def add_up(_shared, member, _work, result):
    for i in range(rolled(member.values.size)):
        result.values[0] += member.values[i]
"""


@pytest.fixture
def installed_read_only(tmp_path, monkeypatch):
    """A file stands where `__pycache__` would, since permissions do not stop root."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    (tmp_path / "__pycache__").touch()
    (tmp_path / "sums.py").write_text(SOURCE)
    entry = runpy.run_path(tmp_path / "sums.py", run_name=__name__)["add_up"]
    values = record(values=(np.float64, 3))
    return Kernel(entry, values, values, values, lanes=1)


def test_a_read_only_kernel_is_kept_in_the_users_cache(installed_read_only, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    members = np.array([1.0, 2, 4]).view(installed_read_only.member)
    assert cpu.run(installed_read_only, members)["values"][0, 0] == 7
    assert list((tmp_path / "home").rglob("*.nbc"))
    assert gc.isenabled()


def test_with_nowhere_to_keep_a_kernel_the_remedy_is_named(
    installed_read_only, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "__pycache__"))
    with pytest.raises(InputError, match="set NUMBA_CACHE_DIR"):
        cpu.compiled(installed_read_only)
