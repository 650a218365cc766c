"""What a user waits for before any work: imports, reading a config, and compiling."""

import sys

from harness.bench import API, CLI
from harness.processes import BIN, command
from harness.routes import AQUIFER, CONFIGS, SHOWCASE, basin_grid, stratcal_command
from harness.rows import Floor, Row


def one_member(config, changes, cache):
    words = "--table=out.csv", "--device=cpu"
    return stratcal_command("simulate", config, changes, *words, NUMBA_CACHE_DIR=str(cache))


def rows(bench):
    def best(*words):
        return min(command(*words) for _ in range(bench.pick(3, 1)))

    def python(code):
        return best(sys.executable, "-c", code)

    bare = Floor("Python alone", python("pass").seconds)
    libraries = Floor("Importing SciPy and xarray", python("import scipy.special, xarray").seconds)
    tracer = CONFIGS / "tracer.toml"
    yield Row("`--help`", CLI, 1, "", best(BIN / "stratcal", "--help"), bare)
    yield Row("`init`", CLI, 1, "", best(BIN / "stratcal", "init", "showcase"), bare)
    yield Row("`check` a function", CLI, 1, "", best(BIN / "stratcal", "check", tracer), libraries)
    yield Row("`import stratcal`", API, 1, "", python("import stratcal"), bare)
    for name, config in ("a function", tracer), ("the showcase", SHOWCASE):
        cost = python(f"import stratcal; stratcal.load({str(config)!r})")
        yield Row(f"Import, and `load` {name}", API, 1, "", cost, libraries)

    numba = Floor("Importing numba", python("import numba").seconds)
    shapes = [("basin", SHOWCASE, n * n, basin_grid(n)) for n in bench.pick((9, 29), (6,))]
    for nx, ny in bench.pick([(96, 160), (320, 480)], [(32, 96)]):
        shapes.append(("aquifer", AQUIFER, nx * ny, {"model.grid.nx": nx, "model.grid.ny": ny}))
    for name, config, cells, changes in shapes:
        cache = bench.folder()
        cold, warm = (one_member(config, changes, cache) for _ in range(2))
        compiling = cold._replace(seconds=cold.seconds - warm.seconds)
        yield Row(f"Compiling a new {name}", CLI, cells, "cells", compiling)
        yield Row(f"`simulate` one {name}, once compiled", CLI, cells, "cells", warm, numba)
