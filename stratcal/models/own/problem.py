"""A user's own model and its data, posed as a problem."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np

from stratcal.errors import InputError, abridged
from stratcal.models.own.code import Code
from stratcal.models.own.data import DataSet
from stratcal.models.own.data_schema import OwnData
from stratcal.models.own.elsewhere import Elsewhere
from stratcal.models.own.function import Function
from stratcal.models.own.model import OwnModel, fixed_numbers
from stratcal.models.own.output_files import program_series
from stratcal.models.own.output_schema import MOST_OUTPUTS
from stratcal.models.own.program import Program
from stratcal.models.own.schema import (
    ElsewhereSettings,
    FunctionSettings,
    OwnSettings,
    ProgramSettings,
)
from stratcal.models.own.series import Series, observe, width
from stratcal.problem.model import Problem
from stratcal.problem.observations import Datum, Observations

Data = Mapping[str, OwnData]


def function_problem(settings: FunctionSettings, datasets: Data, folder: Path) -> Problem:
    code = Code(settings, folder)
    series = [
        Series.of(name, given, is_sampled=code.takes(given.axis or ""))
        for name, given in settings.outputs.items()
    ]
    problem = _posed(settings, series, datasets, partial(Function, settings, code))
    if data := [path.name for path in code.identity.files if path.suffix != ".py"]:
        problem.remarks.append(f"Stored runs also depend on {abridged(data, 5)}.")
    return problem


def program_problem(
    settings: ProgramSettings, datasets: Data, folder: Path, time_limit: float | None
) -> Problem:
    build = partial(Program, settings, data=folder, time_limit=time_limit)
    return _posed(settings, program_series(settings), datasets, build)


def elsewhere_problem(settings: ElsewhereSettings, datasets: Data) -> Problem:
    series = [Series.of(name, given, is_sampled=True) for name, given in settings.outputs.items()]
    return _posed(settings, series, datasets, partial(Elsewhere, settings))


def _posed(
    settings: OwnSettings,
    declared: list[Series],
    datasets: Data,
    build: Callable[[list[Series]], OwnModel],
) -> Problem:
    read = {}
    for name, given in datasets.items():
        try:
            read[name] = DataSet(name, given, declared, fixed_numbers(settings))
        except InputError as error:
            raise InputError(f"observations.{name}: {error}") from None
    readings = [one for each in read.values() for one in each.readings if one.point is not None]
    series = [
        one.with_points(r.point or 0.0 for r in readings if r.series == one.name)
        for one in declared
    ]
    if (count := width(series)) > MOST_OUTPUTS:
        raise InputError(
            f"model.outputs: {count:,} values are over the limit of {MOST_OUTPUTS:,}; ask for fewer"
        )
    model = build(series)
    if empty := [one.name for one in model.series if one.axis and not one.at]:
        raise InputError(f"model.outputs.{empty[0]}: has no data, so give its points with `at`")
    outputs = [output for one in model.series for output in one.outputs()]
    names = Counter([*(output.name for output in outputs), *model.names])
    if twice := [name for name, count in names.items() if count > 1]:
        raise InputError(f"model.outputs: two outputs or parameters are '{twice[0]}'; rename one")

    places = [(one.name, *place) for one in model.series for place in one.places()]
    number = {place: index for index, place in enumerate(places)}
    data = {
        name: [Datum(number[r.series, r.site, r.point], r.value, r.error) for r in each.readings]
        for name, each in read.items()
    }
    every, remarks = np.arange(len(outputs)), [r for each in read.values() for r in each.remarks]
    observations = Observations.of(data, datasets, outputs)
    return Problem(model, outputs, observe, observations, every, every, remarks)
