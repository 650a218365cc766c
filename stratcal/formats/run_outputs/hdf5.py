"""HDF5, with the attributes for filling and packing that it shares with netCDF."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stratcal.errors import InputError, abridged
from stratcal.formats.run_outputs.names import Index, Name, kept, matching
from stratcal.formats.run_outputs.selection import Array, OutputFile
from stratcal.formats.run_outputs.stored_arrays import as_numbers, bounded_index, reading


@contextmanager
def open_hdf5(path: Path) -> Iterator[OutputFile]:
    import h5py

    # The writer has ended, and many clusters' file systems have no locks.
    with reading(path, "HDF5"), h5py.File(path, "r", locking=False) as root:
        yield _Hdf5(path.name, root)


class _Hdf5:
    def __init__(self, file: str, root: Any) -> None:
        self._file, self._root = file, root

    def numbers(self, name: Name) -> Array:
        dataset = self._dataset(name)
        stored = self._stored(name, dataset)
        if stored.values.dtype.kind in "iuf":
            stored = stored._replace(values=_decoded(dataset, stored.values))
        return as_numbers(self._file, name, stored)

    def labels(self, name: Name) -> Array:
        return self._stored(name, self._dataset(name))

    def _dataset(self, name: Name) -> Any:
        import h5py

        node = self._root
        for key in name.keys:
            if not isinstance(node, h5py.Group):
                raise InputError(f"{self._file}: '{node.name}' is not a group; shorten the name")
            node = node[key if key in node else matching(self._file, "dataset or group", key, node)]
        if not isinstance(node, h5py.Dataset):
            raise InputError(
                f"{self._file}: '{name.path}' is a group; add '/' and one of {abridged(list(node))}"
            )
        # Such a dataset would be read as zeros.
        if not (node.is_virtual or node.id.get_storage_size()):
            raise InputError(
                f"{self._file}: '{name.path}' was never written; the run may have stopped early"
            )
        return node

    def _stored(self, name: Name, dataset: Any) -> Array:
        index = bounded_index(self._file, name, dataset.shape)
        if dataset.is_scale and dataset.ndim == 1:
            dimensions = [dataset.name]
        else:
            dimensions = [scales[0].name if len(scales) else "" for scales in dataset.dims]
        values = np.ma.array(_read(dataset, index), mask=_unwritten(dataset, index))
        return Array(values, kept(dimensions, index), str)


def _read(dataset: Any, index: Index) -> NDArray[Any]:
    # h5py takes no negative steps.
    forward = tuple(
        _forward(range(size)[at]) if isinstance(at, slice) else at
        for at, size in zip(index, dataset.shape, strict=True)
    )
    steps = [at.step or 1 for at in index if isinstance(at, slice)]
    backward = [dimension for dimension, step in enumerate(steps) if step < 0]
    return np.asarray(np.flip(dataset[forward], tuple(backward)))


def _forward(rows: range) -> slice:
    if not rows:
        return slice(0)
    return slice(min(rows[0], rows[-1]), max(rows[0], rows[-1]) + 1, abs(rows.step))


def _unwritten(dataset: Any, index: Index) -> NDArray[Any]:
    """Whether each selected entry is in a chunk that was never written, and so reads as a fill."""
    if not dataset.chunks:
        return np.array(False)
    chunks = np.array(dataset.chunks)
    missing = np.ones(-(-np.array(dataset.shape) // chunks), bool)
    if dataset.id.get_num_chunks() == missing.size:
        return np.array(False)
    written: list[Any] = []
    dataset.id.chunk_iter(written.append)
    for chunk in written:
        missing[tuple(chunk.chunk_offset // chunks)] = False
    for dimension in reversed(range(dataset.ndim)):
        rows = np.array(range(dataset.shape[dimension])[index[dimension]], int)
        missing = missing.take(rows // chunks[dimension], dimension)
    return missing


def _decoded(dataset: Any, values: NDArray[Any]) -> NDArray[Any]:
    attributes = dataset.attrs
    fills = [attributes[key] for key in ("_FillValue", "missing_value") if key in attributes]
    # Zero is the library's default, and also an ordinary value.
    if dataset.fillvalue:
        fills.append(dataset.fillvalue)
    mask = np.ma.getmaskarray(values)
    for fill in fills:
        mask = mask | np.isin(np.ma.getdata(values), np.asarray(fill).astype(values.dtype))
    scale, offset = attributes.get("scale_factor", 1), attributes.get("add_offset", 0)
    return np.ma.array(
        np.asarray(values, float) * np.squeeze(scale) + np.squeeze(offset), mask=mask
    )
