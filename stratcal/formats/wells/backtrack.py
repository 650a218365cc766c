"""A well in pyBacktrack's format. That package is under the GPL, so it cannot be a dependency.

Comments set attributes. Then each row gives a layer's bottom age (Ma) and depth (m), perhaps its
least and greatest water depths, and pairs of a lithology and its fraction.
"""

import re
from collections.abc import Sequence
from itertools import takewhile

from stratcal.errors import InputError
from stratcal.formats.decimals import decimal_mark, is_number, parse_number
from stratcal.formats.header import name_key
from stratcal.formats.sites import Site, located
from stratcal.formats.source import Source
from stratcal.formats.text import MAX_LINES_ABOVE_DATA, place, without_comments
from stratcal.formats.wells.mixes import Mix, blend, mixes_by_key
from stratcal.formats.wells.well import Interval, Well, WellKeys, water_depth_range

_ATTRIBUTE = re.compile(r"\s*#+\s*(SiteLongitude|SiteLatitude|SurfaceAge)\s*=\s*(\S*)", re.I)
_HEADER = re.compile(r"\s*#+\s*(bottom_(?:age|depth)\s.*)\blithology\s*$", re.I)
_COLUMNS = ["bottom_age", "bottom_depth", "min_water_depth", "max_water_depth"]


def read_backtrack(source: Source, lithologies: Sequence[str], keys: WellKeys) -> list[Well] | None:
    """The well, named after its file, or None for a file of another kind."""
    path, start = source.path, source.lines[:MAX_LINES_ABOVE_DATA]
    settings = [(line, match) for line in start if (match := _ATTRIBUTE.match(line.text))]
    headers = [match[1].lower().split() for line in start if (match := _HEADER.match(line.text))]
    if not (settings or headers):
        return None
    rows = [(line.number, line.text.split()) for line in without_comments(source.lines)]
    mark = decimal_mark([cell for _, cells in rows for cell in cells], " ")

    def number(line_number: int, cell: str) -> float:
        try:
            return parse_number(cell, mark)
        except ValueError as error:
            raise InputError(f"{place(path, line_number)}: {error}") from None

    attributes = {match[1].lower(): number(line.number, match[2]) for line, match in settings}
    mixes = mixes_by_key(lithologies, keys.lithology_map)
    top_age, top, intervals = attributes.get("surfaceage", 0.0), 0.0, []
    for line_number, cells in rows:
        here = place(path, line_number)
        numbers = [number(line_number, cell) for cell in takewhile(is_number, cells)]
        names = headers[-1] if headers else _COLUMNS[: 4 if len(numbers) > 2 else 2]
        rocks = cells[len(numbers) :]
        if len(numbers) != len(names) or len(rocks) % 2 or not set(_COLUMNS[:2]) <= set(names):
            raise InputError(
                f"{here}: not a layer; give bottom_age, bottom_depth, any water depths, and then "
                "pairs of a lithology and its fraction, or start the line with '# '"
            )
        row = dict(zip(names, numbers, strict=True))
        shares = [number(line_number, cell) for cell in rocks[1::2]]
        fractions = blend(_parts(rocks[::2], shares, mixes, here), lithologies)
        low, high = (row.get(name, float("nan")) for name in _COLUMNS[2:])
        age, depth, water = (
            row["bottom_age"],
            row["bottom_depth"],
            water_depth_range(low, high, here),
        )
        intervals.append(Interval(age, top_age, depth - top, fractions, here, water, top))
        top_age, top = age, depth
    if not intervals:
        raise InputError(f"{path.name}: no layers under the attributes; add the data")
    return [Well(_site(source, attributes, keys), intervals[::-1])]


def _parts(
    rocks: list[str], shares: list[float], mixes: dict[str, Mix], here: str
) -> list[tuple[Mix, float]]:
    if rocks and (abs(sum(shares) - 1) > 0.021 or min(shares) < 0):
        raise InputError(f"{here}: the fractions sum to {sum(shares):g}; make them sum to 1")
    for rock in (rock for rock in rocks if name_key(rock) not in mixes):
        raise InputError(
            f"{here}: the model has no lithology '{rock}'; say which it is, "
            f'as in lithology_map = {{ {rock} = "NAME" }}'
        )
    return [(mixes[name_key(rock)], share) for rock, share in zip(rocks, shares, strict=True)]


def _site(source: Source, attributes: dict[str, float], keys: WellKeys) -> Site:
    name, file = source.path.stem, source.path.name
    if keys.locations:
        return next(located([(name, file)], keys.locations))
    lon, lat = attributes.get("sitelongitude"), attributes.get("sitelatitude")
    if lon is None or lat is None or abs(lon) > 360 or abs(lat) > 90:
        raise InputError(
            f"{file}: no place on the globe; give the lines '# SiteLongitude = ...' and "
            "'# SiteLatitude = ...' in decimal degrees, or add locations = \"FILE\""
        )
    return Site(name, lon, lat, True, file)
