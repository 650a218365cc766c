"""Names for the array types in signatures, and what every layer does with them.

NumPy's functions hand an array that is on a GPU to CuPy's functions of the same name. So code for
both calls `np`, and needs `library` only to make a new array beside one that it has.
"""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Arrays = dict[str, NDArray[Any]]

# Values in a temporary array. Neither depends on the hardware, since rounding depends on them.
FITS_A_CACHE = 1 << 16
FILLS_A_GPU = 1 << 27


def stacked(parts: Sequence[Arrays]) -> Arrays:
    """Each name's arrays along a new first axis."""
    return {name: np.stack([part[name] for part in parts]) for name in parts[0]}


def on_gpu(array: Any) -> bool:
    return hasattr(array, "__cuda_array_interface__")


def library(array: Any) -> Any:
    """NumPy or CuPy, whichever holds this array."""
    return import_module("cupy") if on_gpu(array) else np


def to_host(array: Any) -> NDArray[Any]:
    return library(array).asnumpy(array) if on_gpu(array) else np.asarray(array)


def batches(count: int, each: int, beside: Any, on_cpu: int = FITS_A_CACHE) -> list[slice]:
    """Cuts items of `each` values into as many at once as suit the device of `beside`."""
    step = max(1, (FILLS_A_GPU if on_gpu(beside) else on_cpu) // max(1, each))
    return [slice(first, min(first + step, count)) for first in range(0, count, step)]


def solve_lower(lower: Floats, right: Floats, transposed: bool = False) -> Floats:
    """Solves with lower triangles (..., n, n), or their transposes, for `right` (..., n, k)."""
    linalg = import_module("cupyx.scipy.linalg" if on_gpu(lower) else "scipy.linalg")
    trans = "T" if transposed else "N"
    return linalg.solve_triangular(lower, right, trans=trans, lower=True, check_finite=False)


def as_slice(indices: Ints) -> Ints | slice:
    """Consecutive indices as a slice, which selects without a copy."""
    is_a_run = indices.size and (np.diff(indices) == 1).all()
    return slice(int(indices[0]), int(indices[-1]) + 1) if is_a_run else indices
