"""The four records of the aquifer kernel.

Cells are numbered row by row from the south-west. The levels of the multigrid lie one after
another in the same arrays, between margins of zeros, so that no loop needs a test for the edge.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from stratcal.backends.kernel import Kernel, record
from stratcal.backends.primitives import MOST_ROWS
from stratcal.models.aquifer.kernel.run import simulate

VECTOR = 16  # float32 values in a cache line
CELLS_TO_A_LANE = 4  # since the coarser levels have few
SKEWED = 2  # cells that are this much longer one way are merged only the other way


class Level(NamedTuple):
    start: int
    row: int  # with a dead cell at the end if pairs would not fill it; likewise `rows`
    rows: int
    wide: int  # how many cells merge into one of the next level
    high: int


@dataclass(frozen=True)
class Sizes:
    nx: int
    ny: int
    block: tuple[int, int]  # the field's cells in one of the flow's, along x and y
    levels: tuple[Level, ...]
    terms: int
    openings: int
    wells: int
    tubes: int
    pieces: int  # into which a cell is cut each way, to share its area among the tubes
    times: int
    points: int


def padded(count: int) -> int:
    return -(-count // VECTOR) * VECTOR


def plan_levels(nx: int, ny: int, dx: float, dy: float) -> tuple[Level, ...]:
    """Down to a single cell."""
    levels, start = [], padded(nx + 1)
    while True:
        wide = 2 if nx > 1 and (dx < SKEWED * dy or ny == 1) else 1
        high = 2 if ny > 1 and (dy < SKEWED * dx or nx == 1) else 1
        row, rows = nx + nx % wide, ny + ny % high
        levels.append(Level(start, row, rows, wide, high))
        if nx == ny == 1 and len(levels) > 1:
            return tuple(levels)
        start += padded(row * rows + row + 1)
        nx, ny, dx, dy = row // wide, rows // high, dx * wide, dy * high


@cache
def aquifer_kernel(sizes: Sizes) -> Kernel:
    real, double, index = np.float32, np.float64, np.int32
    cells, in_block = sizes.nx * sizes.ny, sizes.block[0] * sizes.block[1]
    finest, every_level = sizes.levels[1].start, sizes.levels[-1].start + VECTOR
    strips, upscaled = min(sizes.ny, MOST_ROWS), cells if in_block > 1 else 0
    shared = record(
        patterns=(real, sizes.terms + 1, in_block * cells),  # of ln k; the first is its mean
        paces=(real, sizes.times),  # 1 / time in pore volumes
        aspect=(real, 2),  # a field cell's length over its width, for flow along x and y
        pieces=(np.uint8, sizes.pieces),  # only its size is read: a constant for the compiler
        levels=(index, len(sizes.levels), len(Level._fields)),
        # The wells' faces, anticlockwise from the south-west corner.
        opening_cell=(index, sizes.openings),
        opening_edge=(index, sizes.openings),
        opening_well=(index, sizes.openings),
        opening_share=(real, sizes.openings),
        point_cell=(index, sizes.points, 4),
        point_weight=(real, sizes.points, 4),
    )
    work = record(
        guess=(real, every_level),
        spare=(real, every_level),
        edges=(real, sizes.tubes),
        area=(real, strips, sizes.tubes),
        east=(real, every_level),  # conductances to the neighbours and to wells
        north=(real, every_level),
        leak=(real, every_level),
        inverse=(real, every_level),  # of their sum
        load=(real, every_level),
        direction=(real, finest),
        supply=(real, finest),
        head=(double, finest),
        field=(real, in_block * cells),
        resistance=(real, 2, cells),
        link=(real, in_block, sizes.block[0], upscaled),
        inlet=(real, in_block, upscaled),
        outlet=(real, in_block, upscaled),
        pivot=(real, upscaled),
        share=(real, upscaled),
        knots=(real, strips, 7, sizes.nx),
        stream=(double, sizes.ny + 1, sizes.nx + 1),
        pace=(real, sizes.tubes + 2),
        curve=(real, sizes.times),
        opening=(real, sizes.openings),
        lowest=(double, sizes.wells),
        flow=(double, sizes.wells),
        rate=(double,),
    )
    member = record(weights=(real, sizes.terms + 1))
    result = record(
        curves=(real, sizes.wells, sizes.times), heads=(real, sizes.points), solved=(np.bool_,)
    )
    return Kernel(simulate, member, work, result, lanes=-(-cells // CELLS_TO_A_LANE), shared=shared)
