"""Reading tables, maps and logs, against libraries that read the same numbers and check less."""

import lasio
import numpy as np
import pandas as pd
from harness.bench import CLI
from harness.processes import case, timed
from harness.routes import SHOWCASE, stratcal_command
from harness.rows import Floor, Peer, Row, flagged

import stratcal
from stratcal.formats.maps import read_map
from stratcal.formats.table import read_table
from stratcal.formats.wells.las import read_log

COLUMNS = list("abcdef")
LAS_HEAD = "~V\nVERS. 2.0 :\nWRAP. NO :\n~W\nNULL. -999.25 :\n~C\nDEPT.M :\n"


def write(path, numbers, header, delimiter=" "):
    np.savetxt(path, numbers, "%.4f", delimiter, header=header, comments="")


def write_table(path, count, rng):
    write(path, rng.normal(0, 100, (count // len(COLUMNS), len(COLUMNS))), ",".join(COLUMNS), ",")


def write_log(path, count, rng):
    curves = rng.uniform(0, 150, (count // len(COLUMNS), len(COLUMNS)))
    header = LAS_HEAD + "".join(f"{name.upper()}.GAPI :\n" for name in COLUMNS) + "~A"
    write(path, np.c_[0.15 * np.arange(len(curves)), curves], header)


def surface(count, rng):
    """Heights over the showcase's area and a margin, and the nodes' spacing in km."""
    side = round(count**0.5)
    return rng.normal(-50, 5, (side, side)), round(260 / side, 3)


def write_points(path, count, rng):
    heights, step = surface(count, rng)
    y, x = np.indices(heights.shape).reshape(2, -1) * step - 5
    write(path, np.c_[x, y, heights.ravel()], "x_km,y_km,elevation_m", ",")


def write_grid(path, count, rng):
    heights, step = surface(count, rng)
    side = len(heights)
    write(path, heights, f"ncols {side}\nnrows {side}\nxllcorner 0\nyllcorner 0\ncellsize {step}")


def our_table(path):
    table = read_table(path, COLUMNS)
    return np.column_stack([table.numbers(name) for name in COLUMNS])


# How each is written, how stratcal reads it, and its peer.
FORMATS = {
    "A CSV table": (write_table, our_table, "pandas", lambda path: pd.read_csv(path).to_numpy()),
    "A map as points": (
        write_points,
        lambda path: read_map(path, "elevation_m").values,
        "pandas",
        lambda path: pd.read_csv(path).pivot(index="y_km", columns="x_km").to_numpy(),
    ),
    "An ESRI grid": (
        write_grid,
        lambda path: read_map(path).values,
        "NumPy",
        lambda path: np.loadtxt(path, skiprows=5)[::-1],
    ),
    "A LAS log": (
        write_log,
        lambda path: read_log(path, "A").values,
        "lasio",
        lambda path: lasio.read(path)["A"],
    ),
}


def read(name, path, tiny):
    FORMATS[name][1](tiny)  # imports
    return timed(FORMATS[name][1], path)


def load(changes):
    stratcal.load(SHOWCASE)  # imports
    return timed(stratcal.load, SHOWCASE, changes)[0], None


def open_basin(route, changes):
    if route == CLI:
        return stratcal_command("simulate", SHOWCASE, changes, "--table=out.csv", "--device=cpu")
    return case(load, changes)


def rows(bench):
    path, tiny = bench.scratch / "numbers.txt", bench.scratch / "tiny.txt"
    for name, (make, _, library, theirs) in FORMATS.items():
        make(tiny, 100, bench.rng())
        theirs(tiny)
        for count in bench.pick((100_000, 1_000_000), (900,)):
            make(path, count, bench.rng())
            cost, (seconds, expected) = case(read, name, path, tiny), timed(theirs, path)
            same = np.allclose(cost.value, expected, rtol=1e-12)
            words = flagged("the same numbers" if same else "other numbers", not same)
            yield Row(name, "Reader", count, "values", cost, Peer(library, seconds), words)

    for route, count in bench.cases(100_000, 900):
        write_points(path, count, bench.rng())
        fine = {"model.elevation": {"file": path, "column": "elevation_m"}}
        cost, usual = (open_basin(route, changes) for changes in (fine, {}))
        name = "`simulate` a member" if route == CLI else "`load` a basin"
        floor = Floor("The same on 256 points", usual.seconds)
        yield Row(f"{name} on a fine map", route, count, "points", cost, floor)
