"""The `[sites]` and `[observations]` tables of a basin's config."""

from dataclasses import replace
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from stratcal.arrays import Floats
from stratcal.formats.sites import Site
from stratcal.models.basin.file_schema import Coordinates, MapFile, WellFile
from stratcal.problem.noise import Noise
from stratcal.problem.observations import ErrorSettings, along_each_site
from stratcal.problem.outputs import Output
from stratcal.problem.schema import Count, InputFile, Positive, Section


class Position(Section):
    x_km: float | None = None
    y_km: float | None = None
    x_m: float | None = None
    y_m: float | None = None
    lon: float | None = None
    lat: float | None = None

    @model_validator(mode="after")
    def _is_one_pair(self) -> Self:
        if self._keys() not in (["x_km", "y_km"], ["x_m", "y_m"], ["lon", "lat"]):
            raise ValueError("give x_km and y_km, or x_m and y_m, or else lon and lat")
        return self

    def _keys(self) -> list[str]:
        return self.given(*type(self).model_fields)

    def site(self, name: str, place: str) -> Site:
        x, y = (getattr(self, key) / (1000 if key.endswith("_m") else 1) for key in self._keys())
        return Site(name, x, y, self.lon is not None, place)


class Sites(Section):
    """Where predictions are wanted."""

    file: InputFile | None = None
    sheet: str | None = None
    coordinates: Coordinates | None = None
    at: dict[str, Position] = {}
    lithologies: list[str] | None = None  # whose fractions are reported; all if left out


class MapData(MapFile, ErrorSettings):
    """Without a file, the values come from the synthetic truth."""

    kind: Literal["map"]
    quantity: Literal["thickness", "elevation"]
    error: Positive
    every: Count = 1  # take every nth cell each way
    correlation_km: Positive | None = None

    def places(self, outputs: list[Output]) -> Floats | None:
        length = self.correlation_km
        return np.array([(one.x, one.y) for one in outputs]) / length if length else None


class WellData(WellFile, ErrorSettings):
    kind: Literal["wells"]
    sites: list[str] | None = None  # observed in the synthetic truth
    thickness_error: Positive
    fraction_error: Positive
    water_depth_error: Positive | None = None  # with it, the file's water depths are fitted
    correlation_my: Positive | None = None
    lithologies: list[str] | None = None
    hiatus_m: Annotated[float, Field(ge=0)] = 1  # an interval this thin has no fractions to fit
    deepest_row: Literal["dated", "total_depth"] | None = None

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if len(self.given("file", "sites")) != 1:
            raise ValueError("give a file of wells, or else the sites to observe in the truth")
        return self

    def places(self, outputs: list[Output]) -> Floats | None:
        return along_each_site(outputs, self.correlation_my)

    def noise(self, data: list[int], outputs: list[Output]) -> Noise:
        noise, quantity = super().noise(data, outputs), outputs[0].quantity
        if quantity == "water_depth":  # ranges state their own doubt
            return Noise(noise.data, weight=self.weight)
        return noise if quantity == "thickness" else replace(noise, relative=0.0)


DataSet = Annotated[MapData | WellData, Field(discriminator="kind")]
