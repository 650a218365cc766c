"""Names for the array types in signatures, and what every layer does with them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Arrays = dict[str, NDArray[Any]]


def stacked(parts: Sequence[Arrays]) -> Arrays:
    """Each name's arrays along a new first axis."""
    return {name: np.stack([part[name] for part in parts]) for name in parts[0]}
