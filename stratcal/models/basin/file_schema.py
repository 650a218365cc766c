"""How a basin's config names a map, a curve or wells in a file."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from stratcal.formats.units import unit_in
from stratcal.problem.schema import InputFile, Section

_Spelt = BeforeValidator(lambda given: (isinstance(given, str) and unit_in(given)) or given)
Coordinates = Annotated[Literal["m", "km", "ft", "degrees"], _Spelt]
LengthUnit = Annotated[Literal["m", "ft", "km"], _Spelt]
AgeUnit = Annotated[Literal["Ma", "ka"], _Spelt]
MapUnit = Annotated[
    Literal["m", "ft", "km", "m/My", "ft/My", "m/ky", "cm/ky", "mm/yr", "m/yr"], _Spelt
]


def _files(*suffixes: str) -> BeforeValidator:
    """Lets a list of files be given as one file, or as folders of files with these suffixes."""

    def listed(given: Any, info: ValidationInfo) -> list[Any]:
        data, found = Path((info.context or {}).get("data", "")), []
        for name in given if isinstance(given, list) else [given]:
            if isinstance(name, str | Path) and (folder := data / Path(name).expanduser()).is_dir():
                inside = sorted(
                    file.absolute()
                    for file in folder.iterdir()
                    # Office and macOS leave files of their own beside the user's.
                    if file.suffix.lower() in suffixes and not file.name.startswith((".", "~$"))
                )
                if not inside:
                    raise ValueError(f"{folder} has no {' or '.join(suffixes)} file; add them")
                found += inside
            else:
                found.append(name)
        return found

    return BeforeValidator(listed)


def _whole(mix: dict[str, float]) -> dict[str, float]:
    if mix and abs(sum(mix.values()) - 1) > 1e-3:
        raise ValueError(f"the fractions sum to {sum(mix.values()):g}; make them sum to 1")
    return mix


_Files = Annotated[list[InputFile], Field(min_length=1)]
WellFiles = Annotated[_Files, _files(".csv", ".tsv", ".txt", ".dat", ".xlsx")]
LogFiles = Annotated[_Files, _files(".las")]
# A lithology's name, or fractions of several; {} leaves a rock out.
RockMix = Annotated[
    dict[str, Annotated[float, Field(ge=0)]],
    BeforeValidator(lambda given: {given: 1} if isinstance(given, str) else given),
    AfterValidator(_whole),
]


class MapFile(Section):
    file: InputFile | None = None
    sheet: str | None = None
    column: str | None = None
    # Each of these is needed only if the file does not say.
    coordinates: Coordinates | None = None
    unit: MapUnit | None = None
    positive: Literal["up", "down"] | None = None
    null: float | None = None


class CurveFile(Section):
    file: InputFile
    sheet: str | None = None
    age_column: str | None = None
    level_column: str | None = None
    age_unit: AgeUnit | None = None
    level_unit: LengthUnit | None = None


class Logs(Section):
    file: LogFiles
    depth_unit: LengthUnit | None = None
    least_coverage: Annotated[float, Field(gt=0, le=1)] = 0.5
    lithology_curve: str | None = None
    codes: dict[float, RockMix] | None = None
    shale_curve: str | None = None
    shale: RockMix | None = None
    clean: RockMix | None = None
    shale_range: tuple[float, float] | None = None

    @model_validator(mode="after")
    def _has_one_curve(self) -> Self:
        by_code, by_volume = ["lithology_curve", "codes"], ["shale_curve", "shale", "clean"]
        given = self.given(*by_code, *by_volume, "shale_range")
        if given not in (by_code, by_volume, [*by_volume, "shale_range"]):
            raise ValueError("give lithology_curve and codes, or else shale_curve, shale and clean")
        if self.shale_range and self.shale_range[0] == self.shale_range[1]:
            raise ValueError("give shale_range two different values")
        return self


class WellFile(Section):
    file: WellFiles | None = None
    sheet: str | None = None
    locations: InputFile | None = None  # a table of sites, for wells whose file has no positions
    locations_sheet: str | None = None
    coordinates: Coordinates | None = None
    age_unit: AgeUnit | None = None
    depth_unit: LengthUnit | None = None
    age_column: str | None = None
    depth_column: str | None = None
    positive: Literal["up", "down"] = "down"
    lithology_map: dict[str, RockMix] = {}
    logs: Logs | None = None
