"""Gathers the processes' fields into a basin's kernel, and the record that its members share."""

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stratcal.arrays import Floats
from stratcal.backends.cpu import CACHE_LINE, aligned
from stratcal.backends.kernel import Kernel, record
from stratcal.backends.primitives import double, real
from stratcal.models.basin import layout
from stratcal.models.basin.cost import Cost
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.kernel.history import history_of
from stratcal.models.basin.kernel.pace import STREAM_NUMBER
from stratcal.models.basin.kernel.routing import count_outflow
from stratcal.models.basin.maps import UncertainMap
from stratcal.models.basin.process import Fields, Process, Sizes
from stratcal.models.basin.timeline import Timeline
from stratcal.problem.parameters import Uncertain


class Setting:
    def __init__(
        self, processes: list[Process], grid: Grid, timeline: Timeline, sizes: Sizes, median: Floats
    ) -> None:
        """The `median` member shows the shapes of a member's fields."""
        self._processes, self._grid = processes, grid
        self._precise = {*layout.PRECISE, *(name for one in processes for name in one.precise)}
        spans = timeline.spans(any(hasattr(one, "after_span") for one in processes))
        self.cost = Cost.of(sizes, spans.size - 1, processes)

        frame = layout.grid_fields(grid) | layout.time_fields(timeline, spans)
        shared, self._weights = _with_expansions(
            _joined(frame, *(one.shared(grid) for one in processes)), grid
        )
        self.shared = aligned(self._record_of(shared))
        for name, values in shared.items():
            self.shared[name] = values

        is_open = bool(grid.settings.open_edges)
        member = {name: x[0] for name, x in self._member_fields(median, 1, 1).items()}
        own = ({n: (real, *shape) for n, shape in one.work(sizes).items()} for one in processes)
        work = _record(
            _joined(layout.work_fields(sizes, is_open), *own, layout.layer_fields(sizes))
        )
        kinds = tuple(type(one) for one in processes)
        self.kernel = _kernel(
            kinds, sizes, is_open, self.shared.dtype, self._record_of(member), work
        )

    def members(self, values: Floats, step_scale: float, most_minutes: float) -> NDArray[Any]:
        members = np.zeros(len(values), self.kernel.member)
        for name, field in self._member_fields(values, step_scale, most_minutes).items():
            members[name] = field
        return members

    def _member_fields(self, values: Floats, step_scale: float, most_minutes: float) -> Fields:
        frame = {
            "weights": self._weights(values),
            "step_scale": np.full(len(values), step_scale, float),
            "stream_number": np.full(len(values), step_scale * STREAM_NUMBER),
            "most_steps": np.full(len(values), self.cost.most_steps(most_minutes)),
        }
        return _joined(frame, *(one.member(values, self._grid) for one in self._processes))

    def _record_of(self, fields: Fields) -> np.dtype[Any]:
        def kind(name: str, values: NDArray[Any]) -> Any:
            return (
                np.int32 if values.dtype.kind == "i" else double if name in self._precise else real
            )

        arrays = {name: np.asarray(values) for name, values in fields.items()}
        return _record({name: (kind(name, x), *x.shape) for name, x in arrays.items()})


@cache
def _kernel(processes: tuple[type, ...], sizes: Sizes, is_open: bool, *records: Any) -> Kernel:
    shared, member, work = records
    result, idle = (
        _record(layout.result_fields(sizes)),
        frozenset([] if is_open else [count_outflow]),
    )
    return Kernel(history_of(processes), member, work, result, sizes.cells, shared, idle)


def _joined(*parts: Fields) -> Fields:
    joined: Fields = {}
    for part in parts:
        if twice := joined.keys() & part.keys():
            raise TypeError(f"two processes have a field called '{twice.pop()}'; rename one")
        joined |= part
    return joined


def _record(fields: Fields) -> np.dtype[Any]:
    """Fields that fill whole cache lines come first, and so stay aligned."""

    def is_ragged(name: str) -> bool:
        kind, *shape = fields[name]
        return bool(np.dtype(kind).itemsize * math.prod(shape) % CACHE_LINE)

    return record(**{name: fields[name] for name in sorted(fields, key=is_ragged)})


def _with_expansions(fields: Fields, grid: Grid) -> tuple[Fields, Uncertain]:
    """Piles up the patterns of all maps, and gives their weights. A map becomes its range there."""
    maps: list[UncertainMap] = []
    ranges: dict[int, tuple[int, int]] = {}

    def placed(value: Any) -> Any:
        if isinstance(value, UncertainMap):
            if id(value) not in ranges:  # one map may serve every age
                first = sum(len(one.patterns) for one in maps)
                ranges[id(value)] = first, first + len(value.patterns)
                maps.append(value)
            return ranges[id(value)]
        return [placed(one) for one in value] if isinstance(value, list) else value

    fields = {name: placed(value) for name, value in fields.items()}
    fields["patterns"] = np.concatenate([layout.as_map(one.patterns * grid.inside) for one in maps])
    fixed, columns = zip(*((one.weights.fixed, one.weights.column) for one in maps), strict=True)
    return fields, Uncertain(np.concatenate(fixed), np.concatenate(columns))
