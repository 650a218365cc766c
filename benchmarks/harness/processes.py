"""Each case runs in a process of its own, so that the peak memory is that of the case."""

import os
import pickle
import pkgutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

BENCHMARKS, BIN = Path(__file__).parents[1], Path(sys.executable).parent
NOT_CONVERGED, NOT_INSTALLED = 3, 77


class NotInstalled(Exception):
    pass


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    value: Any = None


def timed(function, *arguments, **keywords):
    """Its seconds and its value, which is what a case returns."""
    began = time.perf_counter()
    value = function(*arguments, **keywords)
    return time.perf_counter() - began, value


def command(*words, ranks=1, **environment):
    launcher = [BIN / "mpiexec", "-n", ranks] if ranks > 1 else []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "cost")
        line = [sys.executable, BENCHMARKS / "harness" / "watch.py", file, *launcher, *words]
        ended = subprocess.run(
            list(map(str, line)),
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(BENCHMARKS)} | environment,
            capture_output=True,
            text=True,
        )
        if ended.returncode == NOT_INSTALLED:
            raise NotInstalled(ended.stderr)
        if ended.returncode not in (0, NOT_CONVERGED):
            raise RuntimeError(f"{str(words)[:500]} failed:\n{ended.stderr[-3000:]}")
        return Cost(*map(float, file.read_text().split()))


def apart(function, *arguments, python=sys.executable, **how):
    """`function`, or `"module:function"`, in a new process. `value` is what it returns there."""
    name = function if isinstance(function, str) else f"{function.__module__}:{function.__name__}"
    with tempfile.TemporaryDirectory() as folder:
        given, returned = Path(folder, "given"), Path(folder, "returned")
        given.write_bytes(pickle.dumps(arguments))
        cost = command(python, "-m", __name__, name, given, returned, **how)
        return cost._replace(value=pickle.loads(returned.read_bytes()))


def case(function, *arguments, **how):
    """For a function that times its own work, and returns the seconds and a value."""
    _, megabytes, (seconds, value) = apart(function, *arguments, **how)
    return Cost(seconds, megabytes, value)


def _serve(name, given, returned):
    try:
        function = pkgutil.resolve_name(name)
    except ModuleNotFoundError as error:
        print(error, file=sys.stderr)
        sys.exit(NOT_INSTALLED)
    value = function(*pickle.loads(Path(given).read_bytes()))
    if os.environ.get("PMI_RANK", os.environ.get("PMIX_RANK", "0")) == "0":
        Path(returned).write_bytes(pickle.dumps(value))


if __name__ == "__main__":
    _serve(*sys.argv[1:])
