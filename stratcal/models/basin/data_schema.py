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
    """One pair of these."""

    x_km: float | None = None
    """To the east."""
    y_km: float | None = None
    """To the north."""
    x_m: float | None = None
    """To the east."""
    y_m: float | None = None
    """To the north."""
    lon: float | None = None
    """In decimal degrees east."""
    lat: float | None = None
    """In decimal degrees north."""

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
    """A table of names and positions; see files.md."""
    sheet: str | None = None
    """Of a workbook, if several hold numbers."""
    coordinates: Coordinates | None = None
    """The unit of the file's positions, if it states none or has two kinds."""
    at: dict[str, Position] = {}
    """Sites by name."""
    lithologies: list[str] | None = None
    """Those whose fractions are reported; all if left out."""


class MapData(MapFile, ErrorSettings):
    """Cells without a value are left out. Without a file, the values come from the truth."""

    kind: Literal["map"]
    """A map, such as one from seismic data."""
    quantity: Literal["thickness", "elevation"]
    """The thickness of the whole pile, or the final elevation."""
    error: Positive
    """The errors' standard deviation, in m."""
    every: Count = 1
    """Takes every nth cell each way."""
    correlation_km: Positive | None = None
    """The errors' correlation length."""

    def places(self, outputs: list[Output]) -> Floats | None:
        length = self.correlation_km
        return np.array([(one.x, one.y) for one in outputs]) / length if length else None


class WellData(WellFile, ErrorSettings):
    """See files.md."""

    kind: Literal["wells"]
    """Dated intervals in wells."""
    sites: list[str] | None = None
    """In place of a file: the sites to observe in the truth."""
    thickness_error: Positive
    """A standard deviation, in m."""
    fraction_error: Positive
    """A standard deviation, as a fraction."""
    water_depth_error: Positive | None = None
    """In m. With it, each interval's range of water depth is fitted."""
    correlation_my: Positive | None = None
    """The errors' correlation length, between the mid-ages of one well's intervals."""
    lithologies: list[str] | None = None
    """The fractions to fit; all in the file if left out."""
    hiatus_m: Annotated[float, Field(ge=0)] = 1
    """An interval no thicker than this has no fractions to fit."""
    deepest_row: Literal["dated", "total_depth"] | None = None
    """`"total_depth"` leaves out each well's deepest row, and `"dated"` fits it. Asked for when it
    matters, unless the last of a well's tops is at the model's oldest age."""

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
