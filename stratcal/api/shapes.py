"""Gives rows of outputs their names and their natural shapes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from stratcal.arrays import Floats, Ints

RESERVED = ("member", "percentile", "parameter")


@dataclass(frozen=True)
class _Quantity:
    columns: Ints  # in its own shape
    dimensions: tuple[str, ...]
    unit: str


class Layout:
    """An own model's quantities lie over their sites and axis. Other models have `outputs`."""

    def __init__(self, outputs: xr.Dataset) -> None:
        """`outputs` is that group of `results.nc`, or some of its rows."""
        self._coordinates: dict[str, xr.Variable] = {}
        self._quantities: dict[str, _Quantity] = {}
        if "axis" not in outputs:
            labels = ("output", "site", "quantity", "unit")
            self._coordinates = {name: outputs[name].variable for name in labels}
            columns = np.arange(outputs.sizes["output"])
            self._quantities = {"outputs": _Quantity(columns, ("output",), "")}
            return
        table = {str(name): values.values for name, values in outputs.items()}
        self._names = list(dict.fromkeys(table["quantity"].tolist()))
        for name in self._names:
            columns = np.flatnonzero(table["quantity"] == name)
            first, dimensions = columns[0], []
            if (sites := list(dict.fromkeys(table["site"][columns].tolist()))) != [name]:
                dimensions.append(self._dimension("site", name, sites, ""))
            if axis := str(table["axis"][first]):
                points = table["from"][columns[: columns.size // len(sites)]]
                dimensions.append(self._dimension(axis, name, points, table["axis_unit"][first]))
            shaped = columns.reshape([self._coordinates[one].size for one in dimensions])
            self._quantities[name] = _Quantity(shaped, tuple(dimensions), table["unit"][first])

    def __call__(self, values: Floats, leading: Sequence[str] = ()) -> xr.Dataset:
        """The outputs lie along the last axis, and `leading` names the others."""
        variables = {
            name: ((*leading, *one.dimensions), values[..., one.columns], _units(one.unit))
            for name, one in self._quantities.items()
        }
        return xr.Dataset(variables, self._coordinates)

    def _dimension(self, name: str, quantity: str, labels: Any, unit: str) -> str:
        """Quantities share a dimension only if they have the same labels on it."""
        taken = {*self._names, *RESERVED}
        known = self._coordinates.get(name)
        if name in taken or (known is not None and not np.array_equal(known, labels)):
            name = unused(f"{quantity}_{name}", taken | set(self._coordinates))
        self._coordinates[name] = xr.Variable(name, labels, _units(unit))
        return name


def unused(name: str, taken: Collection[Any]) -> str:
    return unused(f"{name}_", taken) if name in taken else name


def _units(unit: str) -> dict[str, str]:
    return {"units": str(unit)} if unit else {}
