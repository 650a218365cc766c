"""Maps in any known format, told apart by their content."""

from pathlib import Path

from stratcal.formats.esri import read_esri
from stratcal.formats.points import read_points
from stratcal.formats.raster import Map
from stratcal.formats.text import read_lines

__all__ = ["Map", "read_map"]

# A format is one function of (path, lines, column) that returns None for a file of another kind.
_GRID_FORMATS = (read_esri,)


def read_map(path: Path | str, column: str | None = None) -> Map:
    """The map in a grid file, or in a table of points; `column` chooses among a table's values."""
    path = Path(path)
    lines = read_lines(path)
    for read in _GRID_FORMATS:
        if grid := read(path, lines, column):
            return grid
    return read_points(path, lines, column)
