"""An aquifer and its data, posed as a problem."""

import math

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.errors import InputError, abridged
from stratcal.models.aquifer.data import TIME_DECIMALS, Flow, Head, flows, heads
from stratcal.models.aquifer.data_schema import CurveData, DataSet
from stratcal.models.aquifer.model import Aquifer
from stratcal.models.aquifer.schema import AquiferSettings
from stratcal.problem.model import Problem
from stratcal.problem.observations import Datum, Observations
from stratcal.problem.outputs import Output

MOST_TIMES = 10_000


def aquifer_problem(settings: AquiferSettings, datasets: dict[str, DataSet]) -> Problem:
    """The outputs are each well's curve in turn, then the heads."""
    wells, span = list(settings.wells), settings.times
    regular = _steps(span.step, span.until)
    data = [
        (name, datum)
        for name, given in datasets.items()
        for datum in _read(given, wells, regular, f"observations.{name}")
    ]
    observed_times = [datum.time for _, datum in data if isinstance(datum, Flow)]
    times = np.union1d(_steps(span.step, span.forecast or span.until), observed_times)
    points = _distinct([datum for _, datum in data if isinstance(datum, Head)])
    model = Aquifer(settings, times, np.array([(p.x, p.y) for p in points]).reshape(-1, 2))
    for point in points:
        model.grid.require_inside(point.x, point.y, point.place)

    outputs = [_flow_output(well, time) for well in wells for time in times.tolist()]
    outputs += [Output(f"{p.name}_head", p.name, "head", "1", 0, 0, p.x, p.y) for p in points]
    flow_at = {(o.site, o.end): n for n, o in enumerate(outputs) if o.quantity != "head"}
    head_at = {o.site: n for n, o in enumerate(outputs) if o.quantity == "head"}
    matched: dict[str, list[Datum]] = {name: [] for name in datasets}
    for name, one in data:
        output = flow_at[one.well, one.time] if isinstance(one, Flow) else head_at[one.name]
        matched[name].append(Datum(output, one.value, datasets[name].error))
    observations = Observations.of(matched, datasets, outputs)
    tabled = [*(flow_at[well, time] for well in wells for time in regular), *head_at.values()]
    unobserved = set(wells) - {datum.well for _, datum in data if isinstance(datum, Flow)}
    remarks = [f"Wells with no tracer data: {abridged(sorted(unobserved))}."] if unobserved else []
    every = np.arange(len(outputs))
    return Problem(
        model, outputs, observe, observations, every, np.array(tabled), remarks, model.upscaled()
    )


def observe(records: Arrays) -> Floats:
    members, wells, times = records["curves"].shape
    curves = records["curves"].reshape(members, wells * times)
    return np.concatenate([curves, records["heads"]], axis=1, dtype=float)


def _steps(step: float, until: float) -> Floats:
    if until / step > MOST_TIMES or step < 1e-6:
        raise InputError(
            f"model.times.step: a curve may have {MOST_TIMES:,} times, at least 1e-6 apart; "
            "take a longer step"
        )
    return (step * np.arange(1, int(until / step + 1e-9) + 1)).round(TIME_DECIMALS)


def _read(given: DataSet, wells: list[str], times: Floats, key: str) -> list[Flow | Head]:
    found: list[Flow | Head] = list(
        flows(given, wells, times, key) if isinstance(given, CurveData) else heads(given, key)
    )
    if not found:
        raise InputError(f"{key}: {given.file} holds no values; add some, or remove the data set")
    return found


def _distinct(points: list[Head]) -> list[Head]:
    first_of: dict[str, Head] = {}
    for point in points:
        first = first_of.setdefault(point.name, point)
        if (first.x, first.y) != (point.x, point.y):
            raise InputError(
                f"{point.place}: '{point.name}' is somewhere else at {first.place}; "
                "give both one position, or rename one"
            )
    return list(first_of.values())


def _flow_output(well: str, time: float) -> Output:
    name = f"{well}_{np.format_float_positional(time, min_digits=2)}"
    return Output(name, well, "fractional_flow", "1", time, time, math.nan, math.nan)
