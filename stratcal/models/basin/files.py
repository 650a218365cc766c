"""Maps and curves from files, on a basin's grid and in its units."""

from typing import TYPE_CHECKING

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.formats.curves import read_curve
from stratcal.formats.maps import read_map
from stratcal.models.basin.file_schema import CurveFile, MapFile

if TYPE_CHECKING:
    from stratcal.models.basin.grid import Grid


def sample_map(grid: "Grid", source: MapFile, key: str) -> Floats:
    """A file's map at every cell's centre; NaN where it has no value."""
    assert source.file
    found, (x, y) = read_map(source.file, source.column), grid.centres()
    geographic = found.geographic
    if geographic is None and source.coordinates is None:
        raise InputError(
            f"{key}: {source.file.name} does not say what its coordinates are; "
            'add coordinates = "degrees" or coordinates = "km"'
        )
    if geographic or (geographic is None and source.coordinates == "degrees"):
        x, y = grid.projection(f"{key}: {source.file.name}")(x, y, inverse=True)
        x = (x - found.x.mean() + 180) % 360 - 180 + found.x.mean()
    return found.sample(x, y)


def curve_in_ma(given: CurveFile) -> tuple[Floats, Floats]:
    """Rising ages, and levels in m."""
    ages, levels = read_curve(given.file, given.age_column, given.level_column)
    return ages / (1000 if given.age_unit == "ka" else 1), levels
