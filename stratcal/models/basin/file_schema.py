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
    """The units and the sign are needed only if the file does not say. See files.md."""

    file: InputFile | None = None
    """It is resampled to the grid."""
    sheet: str | None = None
    """Of a workbook, if several hold numbers."""
    column: str | None = None
    """A table's column or a netCDF variable, if there are several."""
    coordinates: Coordinates | None = None
    """The unit of its positions."""
    unit: MapUnit | None = None
    """Of its values: a length for elevation, thickness and later burial, and a rate for subsidence,
    uplift and rain. Zones and masks have none."""
    positive: Literal["up", "down"] | None = None
    """`"down"` for depths and `"up"` for elevations. Subsidence counts down, and uplift up, unless
    this says otherwise."""
    null: float | None = None
    """A value that marks a hole. Asked for if the map's least or greatest value is a usual mark,
    such as -9999."""


class CurveFile(Section):
    file: InputFile
    """A table of ages and levels; see files.md."""
    sheet: str | None = None
    """Of a workbook, if several hold numbers."""
    age_column: str | None = None
    """In a wider table. The remark after a unit may be left out: `Age [ka BP]` finds `Age [ka BP]
    (GTS2012)`."""
    level_column: str | None = None
    """In a wider table."""
    age_unit: AgeUnit | None = None
    """Unless the header says."""
    level_unit: LengthUnit | None = None
    """Unless the header says."""


class Logs(Section):
    """Give `lithology_curve` and `codes`, or else `shale_curve`, `shale` and `clean`."""

    file: LogFiles
    """A LAS file, a folder of `.las` files, or a list of either."""
    depth_unit: LengthUnit | None = None
    """If the header states none, or two."""
    least_coverage: Annotated[float, Field(gt=0, le=1)] = 0.5
    """The share of an interval that must have values. `check` names those with less."""
    lithology_curve: str | None = None
    """A curve of codes."""
    codes: dict[float, RockMix] | None = None
    """The rock for each code in a fitted interval."""
    shale_curve: str | None = None
    """A curve of shale volume."""
    shale: RockMix | None = None
    """The rock that a volume of 1 stands for."""
    clean: RockMix | None = None
    """The rock that a volume of 0 stands for."""
    shale_range: tuple[float, float] | None = None
    """The curve's values in clean rock and in shale; if left out, `[0, 1]`, or `[0, 100]` if its
    unit is `%`. A range such as `[20, 120]` scales a gamma-ray curve linearly."""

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
    """A file, a folder, or a list of either. A folder gives its `.csv`, `.tsv`, `.txt`, `.dat` and
    `.xlsx` files."""
    sheet: str | None = None
    """Of a workbook, if several hold numbers."""
    locations: InputFile | None = None
    """A table of sites that gives the wells' positions, by name."""
    locations_sheet: str | None = None
    """That table's sheet."""
    coordinates: Coordinates | None = None
    """The unit of the positions, if the table states none or has two kinds."""
    age_unit: AgeUnit | None = None
    """For columns that state none."""
    depth_unit: LengthUnit | None = None
    """For columns that state none."""
    age_column: str | None = None
    """In a table of tops, if there are several or it has another name."""
    depth_column: str | None = None
    """In a table of tops, if there are several or it has another name."""
    positive: Literal["up", "down"] = "down"
    """Which way the depths count. Those that count upward are refused without `"up"`."""
    lithology_map: dict[str, RockMix] = {}
    """The file's rocks as the model's lithologies."""
    logs: Logs | None = None
    """They give the fractions, in place of the table's."""
