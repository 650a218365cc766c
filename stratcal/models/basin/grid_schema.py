"""The `[model.grid]` table of a basin's config."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from stratcal.models.basin.file_schema import MapFile
from stratcal.problem.schema import Count, Positive, Section

MOST_CELLS = 1_000_000
Edge = Literal["east", "west", "north", "south"]


class LonLat(Section):
    lon: Annotated[float, Field(ge=-180, le=360)]
    """In decimal degrees east."""
    lat: Annotated[float, Field(ge=-90, le=90)]
    """In decimal degrees north."""


class GridSettings(Section):
    nx: Count
    """Cells to the east."""
    ny: Count
    """Cells to the north."""
    cell_km: Positive
    """A cell's side."""
    corner_km: tuple[float, float] = (0, 0)
    """x and y of the south-west corner."""
    centre: LonLat | None = None
    """Needed for any input in degrees, which is projected equidistantly from here."""
    open_edges: list[Edge] = []
    """Those over which sediment can leave."""
    mask: MapFile | None = None
    """1 inside the basin, and 0 or a hole outside."""
    outline_km: Annotated[list[tuple[float, float]], Field(min_length=3)] | None = None
    """`[[x, y], ...]`: the basin is the cells whose centres lie in this polygon."""
    coarsening: Annotated[Count, Field(ge=2, le=32)] = 2
    """A sampler's coarse first stage joins so many cells each way."""

    @model_validator(mode="after")
    def _can_be_laid(self) -> Self:
        if self.mask and not self.mask.file:
            raise ValueError("a mask needs its file; or draw the basin with outline_km")
        if (cells := self.nx * self.ny) > MOST_CELLS:
            raise ValueError(
                f"{cells:,} cells are more than the limit of {MOST_CELLS:,}, and would need "
                f"{cells * 4 / 1e6:,.0f} MB for each layer and lithology; use larger cells"
            )
        return self
