"""Arrays with the names and units that the CF conventions ask for."""

from typing import Any

import numpy as np
import xarray as xr

# Arrays along `parameter` or `output` mix units, which the groups of those names list.
OWN = None


def variable(dimensions: str, values: Any, long_name: str, units: str | None = "1") -> xr.Variable:
    """`units` is None for text, and where the entries have units of their own."""
    attributes = {"long_name": long_name} | ({"units": units} if units else {})
    return xr.Variable(dimensions.split(), np.asarray(values), attributes)
