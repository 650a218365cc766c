"""Values selected from the tables, JSON, netCDF and HDF5 files that a program writes."""

from collections.abc import Sequence
from pathlib import Path

from stratcal.arrays import Floats
from stratcal.formats.run_outputs.delimited import open_table
from stratcal.formats.run_outputs.hdf5 import open_hdf5
from stratcal.formats.run_outputs.json_file import open_json
from stratcal.formats.run_outputs.names import check_name
from stratcal.formats.run_outputs.netcdf import open_netcdf
from stratcal.formats.run_outputs.picking import picked
from stratcal.formats.run_outputs.selection import Selection

__all__ = ["Selection", "check_name", "read_outputs"]

_READERS = {
    ".json": open_json,
    **dict.fromkeys((".nc", ".nc4", ".cdf"), open_netcdf),
    **dict.fromkeys((".h5", ".hdf5", ".hdf"), open_hdf5),
}


def read_outputs(path: Path, selections: Sequence[Selection], open_end: bool) -> list[Floats]:
    """For each selection, finite values with a row for each site and a column for each point."""
    reader = _READERS.get(path.suffix.lower())
    with reader(path) if reader else open_table(path, selections, open_end) as file:
        return [picked(file, path.name, selection) for selection in selections]
