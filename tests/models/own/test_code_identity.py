import os
import shutil
import subprocess
import sys
import threading

import pytest

from stratcal.errors import InputError
from stratcal.models.own.code_identity import digest_of_files, of_callable, of_reference
from stratcal.models.own.loading import load_function

PROJECT = {
    "model.py": """from pathlib import Path
import near
DATA = Path(__file__).parent / "data"
def f():
    from pack import inner
    return near.g() + inner.K + float((DATA / "k.csv").read_text())
""",
    "near.py": "def g(): return 1",
    "pack/__init__.py": "",
    "pack/inner.py": "from .deep import K",
    "pack/deep.py": "K = 1",
    "data/k.csv": "1",
    "unused.py": "K = 1",
}
NOTEBOOK = """
import dataclasses, enum, functools, logging, re, typing
import numba, numpy as np, pandas as pd, pydantic, scipy.interpolate, scipy.stats, xarray
from numpy.random import normal
NAMES = {"sand", "shale", "lime", ("silt", 101)}
GRID = np.arange(5000.0)
GRID[2500] = 102
TABLE = pd.DataFrame({"a": [103, 0], "b": ["x", "104"], "c": pd.Categorical(["105", "y"])})
TOOLS = [scipy.stats.norm(106), scipy.interpolate.CubicSpline([0, 1], [0, 107]), re.compile("108"),
    xarray.DataArray([109], coords={"x": [0]}), logging.getLogger("a"), normal, np.exp]
class Kind(enum.Enum):
    SAND = 110
class Point(typing.NamedTuple):
    x: float = 111
class Settings(pydantic.BaseModel):
    k: float = 112
@numba.njit
def fast(x): return x + 113
@numba.vectorize
def each(x): return x + 114
@functools.lru_cache
def even(n): return n == 0 or odd(n - 115)
def odd(n): return even(n - 1) or n in {"a", "b", "c"}
def make(k): return lambda x=116: [k * x * GRID for _ in NAMES]
@dataclasses.dataclass
class Model:
    k: float
    more: list = dataclasses.field(default_factory=list)
    @property
    def tools(self): return TOOLS, TABLE, Kind.SAND, Point(), Settings(), 117
    def run(self, g): return g(), fast(1), each(1), even(2), self.tools
f = functools.partial(Model(118).run, make(119))
"""


@pytest.fixture
def project(tmp_path):
    for name, text in PROJECT.items():
        (tmp_path / "a" / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / "a" / name).write_text(text)
    return tmp_path / "a"


@pytest.fixture(params=["reference", "callable"])
def identity(request):
    if request.param == "reference":
        return lambda folder, on=None: of_reference("model.py:f", folder, on)
    return lambda folder, on=None: of_callable(load_function("model.py:f", folder), on)


def in_notebook(source, cell="<cell 1>", **options):
    scope = {"__name__": "__main__"}
    exec(compile(source, cell, "exec"), scope)
    return of_callable(scope["f"], None, **options).digest


@pytest.mark.parametrize("name", ["near.py", "pack/deep.py", "data/k.csv"])
def test_an_edit_to_what_is_imported_or_named_counts(project, identity, name):
    before = identity(project)
    (project / name).write_text(PROJECT[name].replace("1", "2"))
    assert identity(project).digest != before.digest
    assert project / name in before.files


def test_moves_comments_unused_files_and_the_current_folder_do_not(project, identity, monkeypatch):
    before = identity(project).digest
    moved = shutil.move(project, project.with_name("b"))
    (moved / "model.py").write_text("# note\n\n" + PROJECT["model.py"])
    (moved / "unused.py").write_text("K = 2")
    monkeypatch.chdir(moved)
    assert identity(moved).digest == before


def test_depends_on_replaces_the_named_files(project, identity):
    listed = [project / "unused.py"]
    before = identity(project, listed).digest
    (project / "data/k.csv").write_text("2")
    assert identity(project, listed).digest == before
    listed[0].write_text("")
    assert identity(project, listed).digest != before


def test_modules_on_a_path_that_the_file_adds_count(project):
    source = f"import sys\nsys.path.append({str(project / 'pack')!r})\nimport deep\nf = print"
    (project / "model.py").write_text(source)
    assert project / "pack/deep.py" in of_reference("model.py:f", project, None).files


def test_an_installed_function_counts_by_its_file_and_version(tmp_path, monkeypatch):
    monkeypatch.setattr("importlib.metadata.packages_distributions", lambda: {"numpy": ["numpy"]})
    before = of_reference("numpy.linalg:norm", tmp_path, None)
    monkeypatch.setattr("importlib.metadata.version", lambda name: "0")
    assert of_reference("numpy.linalg:norm", tmp_path, None).digest != before.digest
    assert len(before.files) == 1


def test_every_number_that_a_callable_reaches_counts():
    edits = [NOTEBOOK.replace(str(number), "200") for number in range(101, 120)]
    assert len({in_notebook(source) for source in [NOTEBOOK, *edits]}) == 20


def test_cells_lines_and_unused_variables_do_not_count():
    assert in_notebook(NOTEBOOK) == in_notebook(f"x = 1\n\n{NOTEBOOK}", "<cell 9>")


@pytest.mark.slow
def test_the_process_and_its_hash_seed_do_not_count():
    code = f"{NOTEBOOK}\nfrom {of_callable.__module__} import *\nprint(of_callable(f, []).digest)"
    digests = {
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "123"
    }
    assert len(digests) == 1


def test_what_cannot_be_named_is_refused_unless_lenient(project):
    lock = threading.Lock()
    with pytest.raises(InputError, match=r"'lock' in .*model\.version"):
        of_callable(lambda: lock, None)
    one, two = (of_callable(f, None, lenient=True) for f in (lambda: (lock, 1), lambda: (lock, 2)))
    assert one != two
    (project / "near.py").write_text("def g(name): return __import__(name)")
    with pytest.raises(InputError, match=r"near\.py, line 1.*model\.version"):
        of_reference("model.py:f", project, None)
    assert project / "near.py" in of_reference("model.py:f", project, None, lenient=True).files


def test_a_folder_counts_by_names_and_content_but_not_by_place(project, tmp_path):
    before = digest_of_files([project])
    copy = shutil.copytree(project, tmp_path / "elsewhere/a")
    assert digest_of_files([copy]) == before
    (copy / "near.py").rename(copy / "nearer.py")
    (project / "data/k.csv").write_text("2")
    assert len({before, digest_of_files([copy]), digest_of_files([project])}) == 3
    with pytest.raises(InputError, match="absent"):
        digest_of_files([tmp_path / "absent"])
