"""Takes one output from whatever a user's function returned."""

import math
from typing import Any

import numpy as np

from stratcal.arrays import Floats, to_host
from stratcal.errors import InputError, abridged
from stratcal.models.own.series import Series, tidy


def values_of(given: Any, series: Series, batch: tuple[int, ...]) -> Floats:
    """In a row, or in a row for each member of a batch."""
    if given is None:
        raise InputError(
            f"it returned nothing for '{series.name}'; return it, or remove the output"
        )
    array = to_host(given)
    if array.dtype.kind not in "fiub":
        raise InputError(f"it returned '{series.name}' as {array.dtype}; return real numbers")
    if isinstance(given, np.ma.MaskedArray):
        array = np.ma.filled(given.astype(float), np.nan)
    elif not isinstance(given, np.ndarray | float):
        array = _by_labels(array, _labels(given), series, len(batch))
    shape, size = batch + series.shape, math.prod(series.shape)
    # A map may come in its own shape, where only its size was declared.
    is_flat = len(series.shape) < 2 and array.shape[: len(batch)] == batch
    if array.shape != shape and not (is_flat and array.size == math.prod(shape)):
        axes = ["members"] * len(batch) + ["sites"] * bool(series.sites) + [series.axis]
        raise InputError(
            f"it returned '{series.name}' in shape {array.shape}; return "
            f"{f'{shape}, for ' + ' by '.join(filter(None, axes)) if shape else 'one number'}"
        )
    return np.array(array, float).reshape(*batch, size)


def _labels(given: Any) -> list[list[Any]]:
    """Along each axis of an object of pandas or xarray."""
    if hasattr(given, "dims"):
        return [given.get_index(name).tolist() for name in given.dims]
    return [axis.tolist() for axis in getattr(given, "axes", ())]


def _by_labels(array: Floats, labels: list[list[Any]], series: Series, first: int) -> Floats:
    for axis, own in enumerate(labels):
        if series.at and all(isinstance(label, int | float) for label in own):
            points = list(map(tidy, own))
            if sorted(points) == list(series.at):
                array = array.take(np.argsort(points), axis)
    for axis, own in enumerate(labels if series.sites else ()):
        names = {str(label).casefold(): at for at, label in enumerate(own)}
        if all(site.casefold() in names for site in series.sites):
            order = [names[site.casefold()] for site in series.sites]
            return np.moveaxis(array.take(order, axis), axis, min(first, array.ndim - 1))
    for own in labels if series.sites else ():
        if any(isinstance(label, str) for label in own):
            raise InputError(
                f"it labels '{series.name}' with {abridged(list(map(str, own)), 5)}; "
                f"use the sites' names, {abridged(series.sites, 5)}, or return a plain array"
            )
    return array
