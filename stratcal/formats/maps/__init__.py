"""Maps in any known format, told apart by their content."""

from pathlib import Path

from stratcal.errors import InputError
from stratcal.formats.maps.esri import read_esri
from stratcal.formats.maps.irap import read_irap_binary, read_irap_text
from stratcal.formats.maps.netcdf import read_netcdf
from stratcal.formats.maps.points import read_points
from stratcal.formats.maps.raster import Map
from stratcal.formats.maps.zmap import read_zmap
from stratcal.formats.source import Source, as_source

__all__ = ["Map", "read_map"]

# A format is one function of (source, column) that returns None for a file of another kind.
# Binary ones come first, since asking for a source's lines refuses what is not text.
_GRID_FORMATS = (read_netcdf, read_irap_binary, read_irap_text, read_zmap, read_esri)


def read_map(
    file: Source | Path | str, column: str | None = None, coordinates: str | None = None
) -> Map:
    """The map in a grid file or a table of points, with what the file itself says of its units.

    `column` chooses among several values, and `coordinates` between two pairs of position columns.
    """
    source = as_source(file)
    for read in _GRID_FORMATS:
        if grid := read(source, column):
            if column and read is not read_netcdf:
                raise InputError(f"{source.path.name}: a grid has no columns; leave out '{column}'")
            return grid
    return read_points(source, column, coordinates)
