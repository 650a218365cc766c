"""Records cut down to the declared intervals, and what a new well would measure of them."""

from dataclasses import dataclass

import numpy as np

from stratcal.arrays import Arrays, Floats, Ints
from stratcal.models.basin.data_schema import WellData
from stratcal.problem.outputs import Output

USUAL_WELL = WellData(kind="wells", sites=[], thickness_error=10, fraction_error=0.05)


@dataclass(frozen=True)
class Sum:
    """A thickness that is summed over some intervals and lithologies."""

    intervals: slice
    lithologies: list[int]

    def __call__(self, columns: Floats) -> Floats:
        """From member, interval, lithology and cell to member and cell."""
        total = np.zeros((len(columns), columns.shape[-1]))
        # In a fixed order, so that a member's bits do not depend on its batch.
        for interval in columns[:, self.intervals].swapaxes(0, 1):
            for lithology in self.lithologies:
                total += interval[:, lithology]
        return total


@dataclass(frozen=True)
class Prediction:
    """A weighted mean of a sum's map."""

    total: Sum
    cells: Ints
    weights: Floats

    def __call__(self, columns: Floats) -> Floats:
        return np.sum(self.total(columns)[:, self.cells] * self.weights, axis=1)


@dataclass(frozen=True)
class ReadColumns:
    """Gives some cells' `columns`, and the `predictions`, which may need every cell."""

    starts: Ints  # each declared interval's first in the record, which wells' picks cut further
    cells: slice
    predictions: list[Prediction]

    def __call__(self, records: Arrays) -> Arrays:
        thickness = records["thickness"]
        columns = np.add.reduceat(thickness.reshape(*thickness.shape[:3], -1), self.starts, axis=1)
        return {
            "columns": columns[..., self.cells],
            "predictions": np.column_stack([one(columns) for one in self.predictions]),
        }


class NewWell:
    """Measures each interval's thickness and fractions, with the errors of a data set."""

    def __init__(
        self, given: WellData, spans: list[tuple[float, float]], lithologies: list[int]
    ) -> None:
        self.given, self.lithologies = given, lithologies
        self._thickness, self._fraction = (
            given.noise(
                list(range(len(spans))), [Output("", "", name, unit, *span, 0, 0) for span in spans]
            )
            for name, unit in (("thickness", "m"), ("fraction", "1"))
        )

    def __call__(self, columns: Floats) -> Floats:
        """By cell, member and datum, in units of independent errors."""
        parts = np.ascontiguousarray(columns.transpose(3, 0, 2, 1), float)
        whole = parts.sum(axis=2, keepdims=True)
        has_rock = whole > self.given.hiatus_m
        fractions = has_rock * parts[:, :, self.lithologies] / np.where(has_rock, whole, 1)
        # A hiatus has no fractions to measure, so they must tell nothing.
        usual = fractions.sum(axis=1, keepdims=True) / has_rock.sum(axis=1, keepdims=True).clip(1)
        fractions = np.where(has_rock, fractions, usual)
        data = [
            noise.whiten(noise.level(values, np.array(error)))
            for noise, values, error in (
                (self._thickness, whole, self.given.thickness_error),
                (self._fraction, fractions, self.given.fraction_error),
            )
        ]
        return np.concatenate(data, axis=2).reshape(*parts.shape[:2], -1)
