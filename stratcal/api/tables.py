"""Turns a notebook's values into those that a TOML file would give."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from stratcal.errors import InputError

NAMED = ("values", "parameters")  # keys for which the labels of a Series are names


def plain(given: Any, key: str = "") -> Any:
    """A copy, in dicts, lists, text and numbers. Keys whose value is None are left out."""
    if callable(given) or isinstance(given, str):
        return given
    if isinstance(given, os.PathLike):
        return os.fspath(given)
    if isinstance(given, Mapping | pd.DataFrame) or (_is_by_name(given) and key.endswith(NAMED)):
        table = {str(name): value for name, value in given.items() if value is not None}
        if key.startswith("observations."):
            _check_points(table, key)
        return {name: plain(value, f"{key}.{name}".lstrip(".")) for name, value in table.items()}
    if isinstance(given, list | tuple | range):
        return [plain(item, key) for item in given]
    if not hasattr(given, "__array__"):
        return given
    if (array := np.asanyarray(given)).dtype.kind in "Mm":
        raise InputError(f"{key}: give dates and durations as numbers, such as days from the start")
    return plain(array.tolist(), key) if array.dtype.hasobject else array.tolist()


def _is_by_name(given: Any) -> bool:
    return isinstance(given, pd.Series) and given.index.inferred_type == "string"


def _check_points(data: dict[str, Any], key: str) -> None:
    """Data with an index of their own must not be taken to lie at the output's points."""
    values = data.get("values")
    for one in values.values() if isinstance(values, Mapping) else [values]:
        if "at" in data or not isinstance(one, pd.Series | pd.DataFrame) or _is_by_name(one):
            continue
        if one.index.name or not one.index.equals(pd.RangeIndex(len(one))):
            raise InputError(
                f'{key}.values: they have an index; add "at": values.index if it holds their '
                "points, or else give values.to_numpy()"
            )
