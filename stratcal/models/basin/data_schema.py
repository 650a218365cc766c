"""The `[sites]` and `[observations]` tables of a basin's config."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from stratcal.models.basin.schema import MapFile
from stratcal.problem.schema import Count, InputFile, Positive, Section


class Position(Section):
    x_km: float | None = None
    y_km: float | None = None
    lon: float | None = None
    lat: float | None = None

    @model_validator(mode="after")
    def _is_one_pair(self) -> Self:
        if self.given("x_km", "y_km", "lon", "lat") not in (["x_km", "y_km"], ["lon", "lat"]):
            raise ValueError("give x_km and y_km, or else lon and lat")
        return self


class Sites(Section):
    """Where predictions are wanted."""

    file: InputFile | None = None
    at: dict[str, Position] = {}
    lithologies: list[str] | None = None  # whose fractions are reported; all if left out


class MapData(MapFile):
    """Without a file, the values come from the synthetic truth."""

    kind: Literal["map"]
    quantity: Literal["thickness", "elevation"]
    error: Positive
    every: Count = 1  # take every nth cell each way, since a map's errors are correlated


class WellData(Section):
    kind: Literal["wells"]
    file: InputFile | None = None
    sites: list[str] | None = None  # observed in the synthetic truth
    thickness_error: Positive
    fraction_error: Positive
    lithologies: list[str] | None = None
    hiatus_m: Annotated[float, Field(ge=0)] = 1  # an interval this thin has no fractions to fit
    deepest_row: Literal["dated", "total_depth"] | None = None

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if len(self.given("file", "sites")) != 1:
            raise ValueError("give a file of wells, or else the sites to observe in the truth")
        return self


DataSet = Annotated[MapData | WellData, Field(discriminator="kind")]
