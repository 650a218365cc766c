"""Well logs as LAS 2.0."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from stratcal.files import replacing
from stratcal.formats.safe_names import one_line

NULL = -999.25


class Item(NamedTuple):
    """A line of the header, or a curve."""

    mnemonic: str
    unit: str
    value: Any
    description: str


def write_las(
    path: Path,
    step: float,
    well: Sequence[Item],
    curves: Sequence[Item],
    parameters: Sequence[Item],
) -> None:
    """The first curve is the depth in m."""
    import lasio

    las = lasio.LASFile()
    del las.version["DLM"]  # which only LAS 3.0 has
    las.well["NULL"].value = NULL
    for section, items in ((las.well, well), (las.params, parameters)):
        for item in map(_plain, items):
            section[item.mnemonic] = lasio.HeaderItem(*item)
    for curve in map(_plain, curves):
        las.append_curve(curve.mnemonic, curve.value, curve.unit, curve.description)
    with replacing(path) as partial, partial.open("w", encoding="utf-8") as file:
        las.write(file, version=2, wrap=False, STEP=step, fmt="%.4f")


def _plain(item: Item) -> Item:
    """A line break would start another item, and the last colon ends a value."""
    value = one_line(item.value) if isinstance(item.value, str) else item.value
    return item._replace(value=value, description=one_line(item.description).replace(":", " "))
