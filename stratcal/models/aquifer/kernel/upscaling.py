"""Each block's resistance to flow along x and y, with its other two sides closed.

A block is a network of conductances. Its cells are eliminated one by one until only the inlet and
the outlet are left, which needs no subtraction and so is exact to rounding at any contrast.
"""

from stratcal.backends.primitives import Record, at, real, rolled, team

ZERO, ONE, TWO = real(0), real(1), real(2)


def upscale(shared: Record, work: Record) -> None:
    """`work.field` holds the first cell of every block, then the second, and so on."""
    lane, lanes = team()
    blocks = work.resistance.shape[1]
    for axis in range(rolled(2)):
        if work.field.size == blocks:
            for b in range(lane, blocks, lanes):
                work.resistance[axis, b] = work.field[b] * shared.aspect[axis]
        else:
            link_cells(shared, work)
            open_sides(shared, work, axis)
            for cell in range(rolled(work.link.shape[0])):
                eliminate(work, cell, axis)
            for b in range(lane, blocks, lanes):
                work.resistance[axis, b] = ONE / work.resistance[axis, b]


def link_cells(shared: Record, work: Record) -> None:
    """`link[cell, k]` joins a cell to the one `k + 1` later."""
    lane, lanes = team()
    cells, width, blocks = work.link.shape
    for cell in range(rolled(cells)):
        for k in range(rolled(width)):
            east = k == 0 and cell % width < width - 1
            north = k == width - 1 and cell + width < cells
            factor = TWO / shared.aspect[0 if east else 1] if east or north else ZERO
            here, there = cell * blocks, min(cell + k + 1, cells - 1) * blocks
            for b in range(lane, blocks, lanes):
                pair = work.field[at(here + b)] + work.field[at(there + b)]
                work.link[at(cell), at(k), b] = factor / pair


def open_sides(shared: Record, work: Record, axis: int) -> None:
    lane, lanes = team()
    cells, width, blocks = work.link.shape
    for cell in range(rolled(cells)):
        place, last = (
            (cell % width, width - 1) if axis == 0 else (cell // width, cells // width - 1)
        )
        inlet = TWO / shared.aspect[axis] if place == 0 else ZERO
        outlet = TWO / shared.aspect[axis] if place == last else ZERO
        for b in range(lane, blocks, lanes):
            permeability = ONE / work.field[at(cell * blocks + b)]
            work.inlet[cell, b], work.outlet[cell, b] = inlet * permeability, outlet * permeability


def eliminate(work: Record, cell: int, axis: int) -> None:
    """Join the cell's neighbours to each other; `resistance` gathers the block's conductance."""
    lane, lanes = team()
    cells, width, blocks = work.link.shape
    for b in range(lane, blocks, lanes):
        whole = work.inlet[cell, b] + work.outlet[cell, b]
        for k in range(width):
            whole += work.link[cell, k, b]
        work.pivot[b] = ONE / whole
        work.resistance[axis, b] += work.inlet[cell, b] * work.pivot[b] * work.outlet[cell, b]
    for k in range(min(width, cells - 1 - cell)):
        other = at(cell + k + 1)
        for b in range(lane, blocks, lanes):
            work.share[b] = work.link[cell, k, b] * work.pivot[b]
            work.inlet[other, b] += work.share[b] * work.inlet[cell, b]
        for b in range(lane, blocks, lanes):
            work.outlet[other, b] += work.share[b] * work.outlet[cell, b]
        for later in range(width - k - 1):
            for b in range(lane, blocks, lanes):
                work.link[other, later, b] += work.share[b] * work.link[cell, at(k + 1 + later), b]
