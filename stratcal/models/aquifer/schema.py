"""The `[model]` table of an aquifer's config."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from stratcal.problem.schema import Count, InputFile, Positive, Section

MOST_TERMS = 1000
Stretch = tuple[float, float]  # km along an edge, from its south or west end


class Cells(Section):
    nx: Count
    """Cells to the east."""
    ny: Count
    """Cells to the north."""


class GridSettings(Cells):
    size_km: tuple[Positive, Positive] = (1, 1)
    """`[x, y]`. The south-west corner is at (0, 0)."""


class Well(Section):
    """Stretches of the boundary, which is closed elsewhere. One may cover part of a face."""

    west: Stretch | None = None
    """`[from, to]` in km from the edge's south end."""
    south: Stretch | None = None
    """`[from, to]` in km from the edge's west end."""
    east: Stretch | None = None
    """`[from, to]` in km from the edge's south end."""
    north: Stretch | None = None
    """`[from, to]` in km from the edge's west end."""

    @model_validator(mode="after")
    def _has_a_place(self) -> Self:
        if not self.given(*type(self).model_fields):
            raise ValueError("give a stretch of an edge, such as west = [0, 0.1]")
        return self


class Measurements(Section):
    file: InputFile
    """A table with `x_km`, `y_km` and `ln_k`."""
    error: Annotated[float, Field(ge=0)] = 0
    """Their standard deviation."""


class Expansion(Section):
    covariance: Literal["squared_exponential", "exponential", "matern"] = "squared_exponential"
    """`exp(-r² / 2)`, `exp(-r)`, or Matérn's in `sqrt(2 nu) r`, where `r = sqrt((dx / Lx)² + (dy /
    Ly)²)`."""
    smoothness: Annotated[float, Field(ge=0.1, le=20)] | None = None
    """Matérn's `nu`."""
    variance: Positive
    """Of `ln k`."""
    length_km: tuple[Positive, Positive]
    """`[Lx, Ly]`."""
    terms: Annotated[Count, Field(le=MOST_TERMS)] | None = None
    """How many to keep. The variance of the rest is not restored."""
    share: Annotated[float, Field(gt=0, lt=1)] | None = None
    """In place of `terms`: the share of the variance that they must hold."""
    measurements: Measurements | None = None
    """Of `ln k` at points, on which the field is conditioned."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if len(self.given("terms", "share")) != 1:
            raise ValueError("give either a number of terms or the share of the variance to keep")
        if (self.covariance == "matern") != (self.smoothness is not None):
            raise ValueError('give a smoothness with covariance = "matern", and only then')
        return self


class FieldMap(Section):
    file: InputFile
    """A table of points or a grid, measured from the aquifer's south-west corner."""
    coordinates: Literal["m", "km", "ft"] | None = None
    """The unit of its positions, if the file states none."""
    column: str | None = None
    """Of the values, if there are several."""
    holds: Literal["k", "ln_k"]
    """What the values are."""


class FieldSettings(Section):
    """ln k is a map or a constant mean, plus the expansion if there is one."""

    mean: float | None = None
    """A constant `ln k`; if left out, the measurements' average, or 0."""
    map: FieldMap | None = None
    """In place of the mean."""
    expansion: Expansion | None = None
    """The unknown part, whose terms are the parameters."""

    @model_validator(mode="after")
    def _has_one_mean(self) -> Self:
        if len(self.given("mean", "map")) > 1:
            raise ValueError("give a mean or a map, not both")
        return self


class Times(Section):
    """In pore volumes injected."""

    step: Positive = 0.02
    """Between the times of `simulate`'s table."""
    until: Positive = 1
    """The last of those."""
    forecast: Positive | None = None
    """The curves go on to here, outside that table."""

    @model_validator(mode="after")
    def _are_in_order(self) -> Self:
        if not self.step <= self.until <= (self.forecast or self.until):
            raise ValueError("make step, until and forecast rise in that order")
        return self


class AquiferSettings(Section):
    """See aquifer.md."""

    kind: Literal["aquifer"]
    """Steady flow and a tracer in a rectangle."""
    grid: GridSettings
    """The rectangle and its cells."""
    coarse: Cells | None = None
    """The cells of the coarse model; a quarter each way if left out."""
    porosity: Annotated[float, Field(gt=0, le=1)]
    """With the next two, it converts pore volumes to years."""
    thickness_m: Positive = 1
    """Of the aquifer."""
    rate_m3_per_year: Positive
    """What flows in at the spill."""
    spill: Well
    """Where the tracer enters."""
    wells: Annotated[dict[str, Well], Field(min_length=1, max_length=32)]
    """Where water leaves, by name."""
    field: FieldSettings = FieldSettings()
    """The permeability `k`."""
    times: Times = Times()
    """At which the curves are given."""
    refinement: Annotated[Count, Field(le=8)] | None = None
    """Transport cuts each cell into so many pieces each way, and multiplies the tubes by its
    square; if left out, 4 with a map and else 1."""

    @model_validator(mode="after")
    def _names_no_well_like_the_spill(self) -> Self:
        if "spill" in self.wells:
            raise ValueError("'spill' names the inlet; call that well something else")
        return self

    @property
    def years_per_pore_volume(self) -> float:
        width, height = self.grid.size_km
        return 1e6 * width * height * self.thickness_m * self.porosity / self.rate_m3_per_year
