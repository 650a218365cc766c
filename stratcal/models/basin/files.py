"""Maps and curves from files, on a basin's grid and in its units."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.formats.curves import read_curve
from stratcal.formats.maps import Map, read_map
from stratcal.formats.maps.raster import is_flag
from stratcal.formats.measures import converted
from stratcal.formats.source import Source
from stratcal.formats.units import AGES, COORDINATES, LENGTHS, RAINFALL, RATES, settled_unit
from stratcal.models.basin.file_schema import CurveFile, MapFile
from stratcal.models.basin.resampling import resampled

if TYPE_CHECKING:
    from stratcal.models.basin.grid import Grid

# The units that a quantity can come in, and the way that the model counts it.
_QUANTITIES = {
    "elevation": (LENGTHS, "up"),
    "thickness": (LENGTHS, "down"),
    "later_burial": (LENGTHS, "down"),
    "subsidence": (RATES, "down"),
    "rain": (RAINFALL, "down"),
    "uplift": (RATES, "up"),
}
_LIKE = {"m": "thickness", "m/My": "subsidence", "mm/yr": "rain"}  # any other, by its unit
_USUAL_FLAGS = (-999, -999.25, -9999, -32768, -99999, -999999, 9999, 99999, 999999, 9999900)


def sample_map(
    grid: "Grid", source: MapFile, key: str, quantity: str | None = None, unit: str = ""
) -> Floats:
    """A file's map at every cell, in the model's unit and sign; NaN where it has no value.

    The quantity is the last word of the config's key, unless it is given.
    """
    assert source.file
    quantity = quantity or re.findall(r"[^\W\d]\w*", key)[-1]
    quantity = quantity if quantity in _QUANTITIES else _LIKE.get(unit, quantity)
    where = f"{key}: {source.file.name}"
    found = read_map(Source(source.file, source.sheet), source.column, source.coordinates)
    stated, given = found.coordinates, source.coordinates
    axes = settled_unit(f"{where}: each coordinate", stated, given, "coordinates", COORDINATES)
    found = _without_flags(found.with_coordinates(axes), source.null, where)
    factor = _factor(found, source, quantity, where)
    values = resampled(found, grid, where)
    if np.isnan(values).all():
        (x, y), axes = found.corners, "degrees" if found.geographic else "km"
        raise InputError(
            f"{where} has no value anywhere on the grid, or in half of any cell; it spans "
            f"x = {x.min():.7g} to {x.max():.7g} and y = {y.min():.7g} to {y.max():.7g} {axes}, "
            "so check its coordinates against model.grid and its corner_km"
        )
    return values * factor


def curve_in_ma(given: CurveFile) -> tuple[Floats, Floats]:
    """Rising ages, and levels in m."""
    curve = read_curve(Source(given.file, given.sheet), given.age_column, given.level_column)
    name = given.file.name
    age = settled_unit(f"{name}: the age", curve.age_unit, given.age_unit, "age_unit", AGES)
    level = settled_unit(
        f"{name}: the level", curve.value_unit, given.level_unit, "level_unit", LENGTHS
    )
    return converted(curve.ages, AGES[age]), curve.values * LENGTHS[level]


def _without_flags(found: Map, null: float | None, where: str) -> Map:
    if null is not None:
        return replace(found, values=np.where(is_flag(found.values, null), np.nan, found.values))
    known = found.values[~np.isnan(found.values)]
    for extreme in (known.min(), known.max()) if known.size else ():
        if extreme in _USUAL_FLAGS or abs(extreme) >= 1e20:
            raise InputError(
                f"{where} holds {extreme:.7g}, which looks like the mark of a hole; add "
                f"null = {extreme:.7g}, or if it is a true value, null = any that the map lacks"
            )
    return found


def _factor(found: Map, source: MapFile, quantity: str, where: str) -> float:
    """From the file's unit and sign to the model's."""
    if quantity not in _QUANTITIES:
        for key in source.given("unit", "positive"):
            raise InputError(f"{where}: this map's values are used as they are; remove {key}")
        return 1
    units, direction = _QUANTITIES[quantity]
    unit = settled_unit(f"{where}: each value", found.unit, source.unit, "unit", units)
    is_negative = (found.values < 0).sum() > (found.values >= 0).sum()
    # Some programs export depths and thicknesses as negative numbers, under the same names.
    if quantity == "elevation":
        stated = None if found.positive == "down" and is_negative else found.positive
    else:
        stated = None if units is LENGTHS and is_negative else direction
    if (positive := source.positive or stated) is None:
        raise InputError(
            f'{where} leaves its sign open; add positive = "down" if its values grow with depth, '
            'or positive = "up" if they grow with height'
        )
    return units[unit] * (1 if positive == direction else -1)
