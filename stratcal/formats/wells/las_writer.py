"""Well logs as LAS 2.0."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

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
        las.append_curve(curve.mnemonic, curve.value[:1], curve.unit, curve.description)
    rows = np.column_stack([curve.value for curve in curves])
    first, last = (f"{depth:.4f}" for depth in rows[[0, -1], 0])
    with replacing(path) as partial, partial.open("w", encoding="utf-8") as file:
        las.write(file, version=2, wrap=False, STRT=first, STOP=last, STEP=step, fmt="%.4f")
        # lasio has written the first row. It is six times as slow as NumPy.
        np.savetxt(file, np.where(np.isnan(rows), NULL, rows)[1:], " %10.4f", delimiter="")


def _plain(item: Item) -> Item:
    """A line break would start another item, and the last colon ends a value."""
    value = one_line(item.value) if isinstance(item.value, str) else item.value
    return item._replace(value=value, description=one_line(item.description).replace(":", " "))
