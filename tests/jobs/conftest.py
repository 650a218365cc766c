import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def jobs():
    return Path(__file__).parents[2] / "jobs"


@pytest.fixture
def home(tmp_path, configs, monkeypatch):
    """The working folder, with a copy of the showcase. Both have a space in their names."""
    home = tmp_path / "my work"
    shutil.copytree(configs / "showcase", home / "showcase")
    shutil.copy(configs / "showcase.toml", home / "my basin.toml")
    monkeypatch.chdir(home)
    return home


@pytest.fixture
def program(tmp_path, launcher, monkeypatch):
    """Puts stratcal and the chosen launcher on the path, and gives a way to put scripts first."""
    folder = tmp_path / "bin"
    folder.mkdir()
    path = [str(folder), str(Path(sys.executable).parent), os.environ["PATH"]]
    monkeypatch.setenv("PATH", os.pathsep.join(path))

    def program(name, body):
        (folder / name).write_text(f"#!/bin/bash\n{body}\n")
        (folder / name).chmod(0o755)

    for name in ("mpirun", "mpiexec"):
        program(name, f'exec {shlex.quote(launcher(1)[0])} "$@"')
    return program
