"""netCDF, classic or in groups."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from stratcal.errors import InputError, abridged
from stratcal.formats.run_outputs.classic_netcdf import require_whole
from stratcal.formats.run_outputs.names import Name, kept, matching
from stratcal.formats.run_outputs.selection import Array, OutputFile
from stratcal.formats.run_outputs.stored_arrays import as_numbers, bounded_index, reading


@contextmanager
def open_netcdf(path: Path) -> Iterator[OutputFile]:
    import netCDF4

    with reading(path, "netCDF"):
        require_whole(path)
        with netCDF4.Dataset(path) as dataset:
            yield _NetCdf(path.name, dataset)


class _NetCdf:
    def __init__(self, file: str, root: Any) -> None:
        self._file, self._root = file, root

    def numbers(self, name: Name) -> Array:
        return as_numbers(self._file, name, self._stored(name))

    def labels(self, name: Name) -> Array:
        stored = self._stored(name)
        values = stored.values
        if values.dtype != "S1" or values.ndim < 2:
            return stored
        # Classic files hold strings as rows of characters.
        rows = np.ascontiguousarray(np.ma.filled(values, b"")).view(f"S{values.shape[-1]}")
        return stored._replace(values=rows[..., 0], dimensions=stored.dimensions[:-1])

    def _stored(self, name: Name) -> Array:
        node = self._root
        *groups, key = name.keys
        for group in groups:
            node = node.groups[matching(self._file, "group", group, node.groups)]
        if key in node.groups or (node.groups and not node.variables):
            raise InputError(
                f"{self._file}: no variable '{name.path}'; write 'group/variable', with a group "
                f"from {abridged(list(node.groups))}"
            )
        variable = node.variables[matching(self._file, "variable", key, node.variables)]
        variable.set_auto_chartostring(False)
        index = bounded_index(self._file, name, variable.shape)
        return Array(np.ma.asarray(variable[index or ...]), kept(variable.dimensions, index), str)
