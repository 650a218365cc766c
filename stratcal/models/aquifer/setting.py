"""What all members share, packed for the kernel."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stratcal.arrays import Floats, Ints
from stratcal.backends.cpu import aligned
from stratcal.backends.kernel import Kernel
from stratcal.models.aquifer.field import LogField
from stratcal.models.aquifer.grid import Grid
from stratcal.models.aquifer.layout import Sizes, aquifer_kernel, padded, plan_levels
from stratcal.models.aquifer.wells import Stretch, openings

FEWEST_TUBES, MOST_TUBES = 64, 256  # to each well, before refinement


@dataclass(frozen=True)
class Setting:
    sizes: Sizes
    kernel: Kernel
    shared: NDArray[Any]


def pack(
    field: LogField,
    fine: Grid,
    grid: Grid,
    wells: list[Stretch],
    times: Floats,
    points: Floats,
    refinement: int,
) -> Setting:
    """For flow on `grid`, through a field that is given on `fine`."""
    j, i, edge, well, share = map(np.array, zip(*openings(wells, grid), strict=True))
    block = round(fine.nx / grid.nx), round(fine.ny / grid.ny)
    sizes = Sizes(
        nx=grid.nx,
        ny=grid.ny,
        block=block,
        levels=plan_levels(grid.nx, grid.ny, grid.dx, grid.dy),
        terms=len(field.patterns),
        openings=well.size,
        wells=int(well.max()),
        tubes=min(max(padded(grid.nx + grid.ny), FEWEST_TUBES), MOST_TUBES) * refinement**2,
        pieces=refinement,
        times=times.size,
        points=len(points),
    )
    kernel = aquifer_kernel(sizes)
    shared, (start, row, *_) = aligned(kernel.shared), sizes.levels[0]
    parts = Grid(grid.nx * block[0], grid.ny * block[1], grid.width, grid.height)
    order = _by_place_in_block(fine, parts, block)
    # Only ratios of permeability matter, so its level is taken out to keep float32 in range.
    shared["patterns"][0, 0] = (field.mean - field.mean.mean()).ravel()[order]
    for term, pattern in enumerate(field.patterns, 1):
        shared["patterns"][0, term] = pattern.ravel()[order]
    shared["paces"] = 1 / times
    shared["aspect"] = parts.dx / parts.dy, parts.dy / parts.dx
    shared["levels"] = sizes.levels
    shared["opening_cell"], shared["opening_edge"] = start + j * row + i, edge
    shared["opening_well"], shared["opening_share"] = well, share
    j, i, shared["point_weight"] = grid.around(points)
    shared["point_cell"] = start + j * row + i
    return Setting(sizes, kernel, shared)


def _by_place_in_block(fine: Grid, parts: Grid, block: tuple[int, int]) -> Ints:
    """The fine cell under each part of each block; they are the same if blocks fit the grid."""
    j, i = fine.holding(parts.x, parts.y)
    cells = (j[:, None] * fine.nx + i).reshape(-1, block[1], parts.nx // block[0], block[0])
    return cells.transpose(1, 3, 0, 2).ravel()
