"""Some of an array's values, in order."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.formats.run_outputs.selection import Array


class Series(NamedTuple):
    array: Array
    positions: NDArray[Any]  # in the flattened array

    def finite(self, chosen: NDArray[Any] | slice = slice(None)) -> Floats:
        """The chosen values. A fault in any other does no harm."""
        positions = self.positions[chosen]
        values = self.array.values.take(positions)
        if not (good := np.isfinite(values)).all():
            raise InputError(self.array.fault(int(positions[good.argmin()])))
        return values
