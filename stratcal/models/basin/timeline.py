"""Ages, the layers into which they are cut, and the intervals that a run's record keeps."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from stratcal.arrays import Floats, Ints
from stratcal.errors import InputError
from stratcal.models.basin.schema import BasinSettings

MOST_LAYERS = 20_000
FEWEST_SPANS = 120  # with a process that acts after each


@dataclass(frozen=True)
class Timeline:
    """Each is a list of edges, in Ma, from old to young."""

    ages: Floats
    intervals: Floats
    layers: Floats

    def spans(self, measured: bool) -> Floats:
        """The layers, cut again if something is `measured` after each span and they are few."""
        longest = (self.ages[0] - self.ages[-1]) / FEWEST_SPANS
        return _cut(self.layers.tolist(), longest) if measured else self.layers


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
    return Timeline(np.array(settings.ages), np.array(intervals), layers)


def _cut(edges: list[float], longest: float) -> Floats:
    parts = [
        np.linspace(older, younger, max(math.ceil((older - younger) / longest - 1e-9), 1), False)
        for older, younger in pairwise(edges)
    ]
    return np.concatenate([*parts, edges[-1:]])
