"""Ages, the layers into which they are cut, and the intervals that a run's record keeps."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from stratcal.arrays import Floats, Ints
from stratcal.errors import InputError
from stratcal.models.basin.files import curve_in_ma
from stratcal.models.basin.schema import BasinSettings, Curve

MOST_LAYERS = 20_000
FEWEST_SPANS = 120  # with compaction or flexure


@dataclass(frozen=True)
class Timeline:
    """Each is a list of edges, in Ma, from old to young."""

    ages: Floats
    intervals: Floats
    layers: Floats
    spans: Floats  # the layers, cut again where the load on them must be measured more often


def holding(edges: Floats, finer: Floats) -> Ints:
    """For each stretch between the finer edges, the one between the others that it lies in."""
    return np.searchsorted(-edges, -finer[:-1], side="right") - 1


def cut_into_layers(settings: BasinSettings, picks: Iterable[float]) -> Timeline:
    """Layers end wherever an age, a declared interval or a well's pick does."""
    start, end = settings.ages[0], settings.ages[-1]
    declared = settings.intervals or settings.ages
    if declared[0] > start or declared[-1] < end:
        raise InputError(
            f"model.intervals: {declared[0]:g} to {declared[-1]:g} Ma reaches outside the model's "
            f"ages; keep within {start:g} to {end:g} Ma"
        )
    if (count := (start - end) / settings.layer_my) > MOST_LAYERS:
        megabytes = 4 * count * settings.grid.nx * settings.grid.ny / 1e6
        raise InputError(
            f"model.layer_my: gives {count:,.0f} layers, more than the limit of {MOST_LAYERS:,}, "
            f"which would need {megabytes:,.0f} MB for each lithology; make it larger"
        )
    intervals = sorted({start, end, *declared, *picks}, reverse=True)
    layers = _cut(sorted({*intervals, *settings.ages}, reverse=True), settings.layer_my)
    is_loaded = settings.flexure or any(rock.porosity for rock in settings.lithologies.values())
    spans = _cut(layers.tolist(), (start - end) / FEWEST_SPANS) if is_loaded else layers
    return Timeline(np.array(settings.ages), np.array(intervals), layers, spans)


def _cut(edges: list[float], longest: float) -> Floats:
    parts = [
        np.linspace(older, younger, max(math.ceil((older - younger) / longest - 1e-9), 1), False)
        for older, younger in pairwise(edges)
    ]
    return np.concatenate([*parts, edges[-1:]])


def sea_level_knots(given: Curve | float, start: float, end: float) -> Floats:
    """Falling ages and their levels, cropped to the model's span."""
    if not isinstance(given, Curve):
        return np.array([[start, end], [given, given]])
    ages, levels = curve_in_ma(given)
    if ages[-1] < start or ages[0] > end:
        raise InputError(
            f"model.sea_level: {given.file.name} runs from {ages[-1]:g} to {ages[0]:g} Ma, but the "
            f"model from {start:g} to {end:g} Ma; extend it, or check age_unit and model.ages"
        )
    first, last = np.searchsorted(ages, end, side="right") - 1, np.searchsorted(ages, start)
    return np.stack([ages, levels])[:, first : last + 1][:, ::-1].copy()


def mean_level(knots: Floats, start: float, end: float) -> float:
    ages = np.clip(knots[0, ::-1], end, start)
    return float(np.trapezoid(np.interp(ages, *knots[:, ::-1]), ages) / (start - end))
