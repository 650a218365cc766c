"""Parameter values in the forms that a notebook has them."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from stratcal.arrays import Floats
from stratcal.campaign.members import RUN
from stratcal.errors import InputError, abridged, suggestion

Members: TypeAlias = Mapping[Any, ArrayLike] | pd.DataFrame | ArrayLike


def columns_of(members: Members, names: Sequence[str], needed: Sequence[str]) -> dict[str, Floats]:
    """Finite numbers by name, all of one shape: that of a number, or of a row of members."""
    given = _by_name(members, names)
    for name in given.keys() - {*names, RUN}:
        raise InputError(f"members: '{name}' is no parameter; {suggestion(name, names)}")
    if missing := [name for name in needed if name not in given]:
        raise InputError(f"members: no value for {abridged(missing, 5)}; give one for each")
    columns = {name: _numbers(given[name], name) for name in names if name in given}
    shapes = {column.shape for column in columns.values()} - {()}
    if len(shapes) > 1 or any(len(shape) > 1 or shape == (0,) for shape in shapes):
        raise InputError(
            f"members: the values have shapes {abridged(sorted(map(str, shapes)))}; give each "
            "parameter one number, or a flat array with a number for each member"
        )
    return dict(zip(columns, np.broadcast_arrays(*columns.values()), strict=True))


def _by_name(members: Members, names: Sequence[str]) -> dict[str, Any]:
    if isinstance(members, xr.DataArray) and "parameter" in members.dims:
        members = members.to_dataset("parameter")
    if isinstance(members, Mapping | pd.DataFrame | pd.Series):
        return {str(name): values for name, values in members.items()}
    array = _numbers(members, "the array")
    if array.ndim not in (1, 2) or array.shape[-1] != len(names):
        raise InputError(
            f"members: the array has shape {array.shape}; give it a row for each member and a "
            f"column for each of {abridged(names)}"
        )
    return dict(zip(names, array.T, strict=True))


def _numbers(given: Any, name: str) -> Floats:
    try:
        values = np.ma.filled(np.ma.asarray(given).astype(float, casting="same_kind"), np.nan)
    except (TypeError, ValueError):
        raise InputError(f"members: {name} is {given!r:.60}; give real numbers") from None
    if not np.isfinite(values).all():
        raise InputError(f"members: {name} holds NaN or infinity; give finite numbers")
    return np.asarray(values)


def check_range(name: str, values: Floats, low: float, high: float, remedy: str) -> None:
    if (outside := values[(values < low) | (values > high)]).size:
        raise InputError(f"members: {name} is {outside[0]:.10g}; {remedy}")
