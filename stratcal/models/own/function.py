"""A Python function as a model. It is given its parameters and its axes by name."""

import traceback
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.backends import gpu
from stratcal.backends.devices import Device
from stratcal.errors import InputError, abridged, is_the_machines
from stratcal.models.own.code import Code
from stratcal.models.own.model import OwnModel
from stratcal.models.own.returned import values_of
from stratcal.models.own.schema import FunctionSettings
from stratcal.models.own.series import Series

DEVICES: dict[str, tuple[Device, ...]] = {
    "numpy": ("cpu",),
    "cupy": ("cuda",),
    "either": ("cpu", "cuda"),
}


class Function(OwnModel):
    def __init__(self, settings: FunctionSettings, code: Code, series: Sequence[Series]) -> None:
        points: dict[str, set[float]] = {}
        for one in series:
            if one.axis and one.is_sampled:  # one argument serves all outputs along that axis
                points.setdefault(one.axis, set()).update(one.at)
        shared = [one.with_points(points.get(one.axis or "", ())) for one in series]
        super().__init__(settings, shared)
        self.axes = {axis: np.array(sorted(own)) for axis, own in points.items()}
        self.code, self.batch, self.devices = code, settings.batch, DEVICES[settings.arrays]
        if both := self.axes.keys() & settings.parameters.keys():
            raise InputError(f"model.parameters.{both.pop()}: an axis has this name; rename one")
        code.check_arguments([*settings.parameters, *self.axes])

    @property
    def identity(self) -> Any:
        return super().identity, self.code.identity.digest, self.batch

    def simulate(self, values: Floats, device: Device) -> Arrays:
        function = self.code.function
        if not len(values):
            return {"outputs": np.empty((0, self.width))}
        with self.code.reading_only_what_counts():
            if self.batch:
                return self._batch(function, values, device)
            return self.one_by_one(partial(self._member, function), values)

    def _batch(self, function: Any, values: Floats, device: Device) -> Arrays:
        count = len(values)
        # Were the batch as long as another axis, a transposed result would pass for a right one.
        while len(values) > 1 and any(len(values) in one.shape for one in self.series):
            values = np.vstack([values, values[-1]])
        array = gpu.array if device == "cuda" else partial(np.array, order="C")
        arguments = dict(zip(self.names, array(values.T), strict=True))
        arguments |= {axis: array(points) for axis, points in self.axes.items()}
        return {"outputs": self._call(function, arguments, (len(values),))[:count]}

    def _member(self, function: Any, member: list[float]) -> Floats:
        arguments: dict[str, Any] = dict(zip(self.names, member, strict=True))
        for axis, points in self.axes.items():
            arguments[axis] = points.copy()  # which the function may then change
        return self._call(function, arguments, ())

    def _call(self, function: Any, arguments: dict[str, Any], batch: tuple[int, ...]) -> Floats:
        try:
            returned = function(**arguments, **self.fixed)
        except (Exception, SystemExit) as error:
            if is_the_machines(error):
                raise
            raise InputError(f"{type(error).__name__}: {error}{self._place_of(error)}") from None
        if isinstance(returned, Mapping):
            parts = [values_of(returned.get(one.name), one, batch) for one in self.series]
            return np.concatenate(parts, axis=-1)
        if len(self.series) > 1:
            names = abridged([one.name for one in self.series])
            raise InputError(f"it returned a {type(returned).__name__}; return a dict of {names}")
        return values_of(returned, self.series[0], batch)

    def _place_of(self, error: BaseException) -> str:
        """The last line of the user's own, which says more than one in a library."""
        frames = traceback.extract_tb(error.__traceback__)[1:]
        own = [frame for frame in frames if frame.filename == frames[0].filename]
        return f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
