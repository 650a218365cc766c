"""What netCDF and HDF5 share: arrays in groups, read in part, with fill values."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from stratcal.errors import InputError
from stratcal.formats.decimals import why_not
from stratcal.formats.field_numbers import fortran_number
from stratcal.formats.limits import MAX_NODES
from stratcal.formats.run_files import require_written
from stratcal.formats.run_outputs.names import Index, Name
from stratcal.formats.run_outputs.selection import Array


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    require_written(path)
    try:
        yield
    except (OSError, RuntimeError, KeyError, UnicodeError) as error:
        raise InputError(
            f"{path.name}: not a complete {kind} file ({error}); the run may have stopped early"
        ) from None


def bounded_index(file: str, name: Name, shape: Sequence[int]) -> Index:
    index = name.index_for(file, shape)
    pairs = zip(index, shape, strict=True)
    count = math.prod(len(range(size)[at]) for at, size in pairs if isinstance(at, slice))
    if count > MAX_NODES:
        raise InputError(
            f"{file}: '{name.text}' has {count:,} values, over the limit of {MAX_NODES:,}; "
            "pick fewer with an index"
        )
    return index


def as_numbers(file: str, name: Name, stored: Array) -> Array:
    """Floats, with NaN for each masked entry."""
    if stored.values.dtype.kind not in "biuf":
        raise InputError(f"{file}: '{name.text}' does not hold real numbers; name one that does")
    values = np.ma.filled(stored.values.astype(float), np.nan)

    def fault(position: int) -> str:
        cause = why_not(fortran_number, str(values.take(position)))
        if np.ma.getmaskarray(stored.values).take(position):
            cause = "a fill value, or masked; the run may have stopped early, or left it inactive"
        at = [int(one) for one in np.unravel_index(position, values.shape)]
        return f"{file}, '{name.text}'{f', position {at}' if at else ''}: {cause}"

    return Array(values, stored.dimensions, fault)
