"""How a basin's config names a map or a curve in a file."""

from typing import Literal

from stratcal.problem.schema import InputFile, Section


class MapFile(Section):
    file: InputFile | None = None
    column: str | None = None
    coordinates: Literal["km", "degrees"] | None = None  # for formats that do not say


class CurveFile(Section):
    file: InputFile
    age_column: str | None = None
    level_column: str | None = None
    age_unit: Literal["Ma", "ka"] = "Ma"
