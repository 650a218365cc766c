"""The `[model]` table of an aquifer's config."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from stratcal.problem.schema import Count, InputFile, Positive, Section

MOST_TERMS = 1000
Stretch = tuple[float, float]  # km along an edge, from its south or west end


class Cells(Section):
    nx: Count
    ny: Count


class GridSettings(Cells):
    size_km: tuple[Positive, Positive] = (1, 1)


class Well(Section):
    """Stretches of the boundary, which is closed elsewhere."""

    west: Stretch | None = None
    south: Stretch | None = None
    east: Stretch | None = None
    north: Stretch | None = None

    @model_validator(mode="after")
    def _has_a_place(self) -> Self:
        if not self.given(*type(self).model_fields):
            raise ValueError("give a stretch of an edge, such as west = [0, 0.1]")
        return self


class Measurements(Section):
    file: InputFile  # x_km, y_km, ln_k
    error: Annotated[float, Field(ge=0)] = 0


class Expansion(Section):
    covariance: Literal["squared_exponential", "exponential", "matern"] = "squared_exponential"
    smoothness: Annotated[float, Field(ge=0.1, le=20)] | None = None
    variance: Positive
    length_km: tuple[Positive, Positive]
    terms: Annotated[Count, Field(le=MOST_TERMS)] | None = None
    share: Annotated[float, Field(gt=0, lt=1)] | None = None
    measurements: Measurements | None = None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if len(self.given("terms", "share")) != 1:
            raise ValueError("give either a number of terms or the share of the variance to keep")
        if (self.covariance == "matern") != (self.smoothness is not None):
            raise ValueError('give a smoothness with covariance = "matern", and only then')
        return self


class FieldMap(Section):
    file: InputFile
    column: str | None = None
    holds: Literal["k", "ln_k"]


class FieldSettings(Section):
    """ln k is a map or a constant mean, plus the expansion if there is one."""

    mean: float | None = None
    map: FieldMap | None = None
    expansion: Expansion | None = None

    @model_validator(mode="after")
    def _has_one_mean(self) -> Self:
        if len(self.given("mean", "map")) > 1:
            raise ValueError("give a mean or a map, not both")
        return self


class Times(Section):
    """In pore volumes injected."""

    step: Positive = 0.02
    until: Positive = 1
    forecast: Positive | None = None  # the curves go on to here, outside `simulate`'s table

    @model_validator(mode="after")
    def _are_in_order(self) -> Self:
        if not self.step <= self.until <= (self.forecast or self.until):
            raise ValueError("make step, until and forecast rise in that order")
        return self


class AquiferSettings(Section):
    kind: Literal["aquifer"]
    grid: GridSettings
    coarse: Cells | None = None  # a quarter each way if left out
    porosity: Annotated[float, Field(gt=0, le=1)]
    thickness_m: Positive = 1
    rate_m3_per_year: Positive
    spill: Well
    wells: Annotated[dict[str, Well], Field(min_length=1, max_length=32)]
    field: FieldSettings = FieldSettings()
    times: Times = Times()
    refinement: Annotated[Count, Field(le=8)] | None = None  # of transport; more for a rough field

    @model_validator(mode="after")
    def _names_no_well_like_the_spill(self) -> Self:
        if "spill" in self.wells:
            raise ValueError("'spill' names the inlet; call that well something else")
        return self

    @property
    def years_per_pore_volume(self) -> float:
        width, height = self.grid.size_km
        return 1e6 * width * height * self.thickness_m * self.porosity / self.rate_m3_per_year
