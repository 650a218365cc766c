import os
import py_compile
import sys

import pytest

from stratcal.errors import InputError
from stratcal.models.own.loading import load_function

LAZY = "def f():\n    import neighbour\n    return neighbour.K\n"


def write(folder, **sources):
    folder.mkdir(exist_ok=True)
    for name, source in sources.items():
        (folder / f"{name}.py").write_text(source)
        os.utime(folder / f"{name}.py", (1e9, 1e9))
    return folder


def test_files_of_one_name_each_keep_their_own_neighbours(tmp_path):
    write(tmp_path / "a", model=LAZY, neighbour="K = 1")
    write(tmp_path / "b", model=LAZY, neighbour="K = 2")
    a, b = (load_function(f"{name}/model.py:f", tmp_path) for name in "ab")
    assert [a(), b(), a()] == [1, 2, 1]


@pytest.mark.parametrize("reference", ["model.py:f", "model:f", "pack.inner:f"])
def test_an_edit_of_the_same_size_and_time_is_seen(tmp_path, reference):
    write(tmp_path, model=LAZY, neighbour="K = 1")
    write(tmp_path / "pack", inner="from .deep import f", deep=LAZY)
    py_compile.compile(tmp_path / "neighbour.py")
    assert load_function(reference, tmp_path)() == 1
    write(tmp_path, neighbour="K = 2")
    assert load_function(reference, tmp_path)() == 2


def test_a_file_named_like_a_library_leaves_the_library_in_place(tmp_path):
    import random

    write(tmp_path, random="def f(): return 4")
    assert load_function("random.py:f", tmp_path)() == 4
    assert sys.modules["random"] is random


def test_an_installed_function_is_the_one_that_python_imports(tmp_path):
    import math
    import statistics

    assert load_function("statistics:mean", tmp_path) is statistics.mean
    assert load_function("math:sin", tmp_path) is math.sin


def test_a_compiled_module_can_be_named(tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "cmath", raising=False)
    assert load_function("cmath:sqrt", tmp_path)(-1) == 1j


def test_dataclasses_work_and_numbas_cache_follows_edits_to_neighbours(tmp_path):
    model = """from __future__ import annotations
import dataclasses, numba
from neighbour import K
@dataclasses.dataclass
class Rock:
    porosity: float
@numba.njit(cache=True)
def f():
    return K
"""
    write(tmp_path, model=model, neighbour="K = 1")
    assert load_function("model.py:f", tmp_path)() == 1
    again = load_function("model.py:f", tmp_path)
    assert again() == 1
    assert again.stats.cache_hits
    write(tmp_path, neighbour="K = 2")
    assert load_function("model.py:f", tmp_path)() == 2


@pytest.mark.parametrize(
    ("reference", "source", "message"),
    [
        ("model.py", "", "write path/to/file.py:name"),
        ("other.py:f", "", "other.py does not exist"),
        ("no.such:f", "", "no module no.such"),
        ("model.py:flow", "def flows(): pass", "did you mean 'flows'"),
        ("model.py:f", "f = 1", "cannot be called"),
        ("model.py:f", "\ndef f(:", "model.py, line 2: .*syntax"),
        ("model.py:f", "\n\n1 / 0", "model.py, line 3: ZeroDivisionError"),
        ("model.py:f", "raise SystemExit", "line 1: SystemExit.*__main__"),
        ("model.py:f", "import absent_library", "line 1: .*absent_library.*install"),
    ],
)
def test_a_fault_names_its_place_and_remedy(tmp_path, reference, source, message):
    with pytest.raises(InputError, match=message):
        load_function(reference, write(tmp_path, model=source))
