"""The stretches of the boundary that are open, and the faces that they cover."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from stratcal.errors import InputError
from stratcal.models.aquifer.grid import Grid
from stratcal.models.aquifer.schema import AquiferSettings

EDGES = ("west", "south", "east", "north")  # in the kernel's order
ANTICLOCKWISE = {"south": 1, "east": 1, "north": -1, "west": -1}  # and which way each is walked
SLIVER = 1e-9


class Stretch(NamedTuple):
    key: str
    well: int  # the spill comes after the wells
    edge: str
    low: float
    high: float

    @property
    def upright(self) -> bool:
        return self.edge in ("west", "east")


class Opening(NamedTuple):
    j: int
    i: int
    edge: int
    well: int
    share: float  # of the face


def stretches(settings: AquiferSettings) -> list[Stretch]:
    """Anticlockwise from the south-west corner."""
    wells = {f"model.wells.{name}": well for name, well in settings.wells.items()}
    found = [
        Stretch(f"{key}.{edge}", number, edge, *getattr(well, edge))
        for number, (key, well) in enumerate((wells | {"model.spill": settings.spill}).items())
        for edge in well.given(*EDGES)
    ]
    found.sort(key=lambda s: (list(ANTICLOCKWISE).index(s.edge), ANTICLOCKWISE[s.edge] * s.low))
    for one in found:
        length = settings.grid.size_km[one.upright]
        if not (one.low >= 0 and one.low + 1e-6 * length < one.high <= length):
            raise InputError(
                f"{one.key}: {one.low:g} to {one.high:g} km is no stretch of that edge; "
                f"give two rising distances between 0 and {length:g}"
            )
    for one, other in pairwise(found):
        if one.edge == other.edge and max(one.low, other.low) < min(one.high, other.high):
            raise InputError(f"{other.key}: overlaps {one.key}; shorten or move one of them")
    _require_neighbours(found)
    return found


def _require_neighbours(found: list[Stretch]) -> None:
    """Only then is each value of the stream function one streamline, to one well."""
    runs = [next(run) for _, run in groupby(found, lambda one: one.well)]
    runs = runs[:-1] if runs[0].well == runs[-1].well else runs
    for number, one in enumerate(runs):
        if any(one.well == other.well for other in runs[:number]):
            raise InputError(
                f"{one.key}: other wells lie on both sides between this and the well's other "
                "stretch; keep a well's stretches together along the boundary"
            )


def openings(found: list[Stretch], grid: Grid) -> Iterator[Opening]:
    for one in found:
        count, length = (grid.ny, grid.dy) if one.upright else (grid.nx, grid.dx)
        shares = np.diff(np.clip(np.arange(count + 1.0), one.low / length, one.high / length))
        across = {"east": grid.nx - 1, "north": grid.ny - 1}.get(one.edge, 0)
        for along in np.flatnonzero(shares > SLIVER)[:: ANTICLOCKWISE[one.edge]].tolist():
            j, i = (along, across) if one.upright else (across, along)
            yield Opening(j, i, EDGES.index(one.edge), one.well, shares[along])


def ends(one: Stretch, grid: Grid) -> tuple[list[float], list[float]]:
    """The x of both ends, and their y."""
    across = [{"east": grid.width, "north": grid.height}.get(one.edge, 0)] * 2
    return (across, [one.low, one.high]) if one.upright else ([one.low, one.high], across)
