import subprocess
import sys
from pathlib import Path

import pytest

BIN = Path(sys.executable).parent


@pytest.fixture(scope="session")
def command(launcher):
    """The command line for `stratcal ...`, under a launcher if ranks are given."""

    def build(*arguments, ranks=None, sets=()):
        start = launcher(ranks) if ranks else []
        overrides = [word for setting in sets for word in ("--set", setting)]
        return [str(word) for word in (*start, BIN / "stratcal", *arguments, *overrides)]

    return build


@pytest.fixture(scope="session")
def stratcal(command):
    def run(*arguments, status=0, cwd=None, **options):
        line = command(*arguments, **options)
        done = subprocess.run(line, capture_output=True, text=True, timeout=600, cwd=cwd)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run
