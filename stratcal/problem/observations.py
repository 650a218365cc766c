"""Data sets, and the keys that say what their errors are like."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from stratcal.arrays import Floats
from stratcal.problem.likelihood import Likelihood
from stratcal.problem.noise import Noise
from stratcal.problem.outputs import Output
from stratcal.problem.schema import Positive, Section

APART = 1e3  # correlation lengths, between the series of two sites


class Datum(NamedTuple):
    output: int
    value: float  # NaN where a synthetic truth has yet to supply it
    error: float
    half_width: float = 0.0


class ErrorSettings(Section):
    """What every kind of data set shares. See errors.md."""

    relative_error: Annotated[float, Field(ge=0, le=2)] = 0
    """The error of a value `y` is `sqrt(error² + (relative_error y)²)`. In a well, it applies only
    to thicknesses."""
    heavy_tails: Annotated[float, Field(gt=2, le=100)] | None = None
    """Student's degrees of freedom, such as 4, so that an outlier has little pull. `error` is then
    its scale."""
    unknown_size: bool = False
    """The errors are the stated ones times one factor, log-uniform from 0.25 to 10."""
    weight: Positive = 1
    """Divides the errors' variance."""

    @property
    def is_synthetic(self) -> bool:
        """Whether the values are to be made from the truth."""
        return not self.given("file")

    def places(self, outputs: list[Output]) -> Floats | None:
        """Where these data lie, in correlation lengths, if their errors are correlated."""
        return None

    def noise(self, data: list[int], outputs: list[Output]) -> Noise:
        """For the data of one quantity."""
        shape = self.heavy_tails, self.unknown_size, self.weight
        return Noise(np.array(data), self.relative_error, self.places(outputs), *shape)


def along_each_site(outputs: list[Output], length: float | None) -> Floats | None:
    if length is None:
        return None
    site = np.unique([output.site for output in outputs], return_inverse=True)[1]
    return np.column_stack([[(o.start + o.end) / 2 / length for o in outputs], APART * site])


@dataclass(frozen=True)
class Observations:
    likelihood: Likelihood
    dataset: list[str]  # of each datum

    @staticmethod
    def of(
        datasets: Mapping[str, Sequence[Datum]],
        settings: Mapping[str, ErrorSettings],
        outputs: list[Output],
    ) -> "Observations":
        labels = [name for name, data in datasets.items() for _ in data]
        data = [datum for each in datasets.values() for datum in each]
        groups = defaultdict(list)
        for number, (name, datum) in enumerate(zip(labels, data, strict=True)):
            groups[name, outputs[datum.output].quantity].append(number)
        noises = tuple(
            noise
            for (name, _), own in groups.items()
            if not (
                noise := settings[name].noise(own, [outputs[data[n].output] for n in own])
            ).plain
        )
        output, values, errors, widths = np.array(data, float).reshape(-1, 4).T
        ranges = widths if widths.any() else None
        return Observations(Likelihood(output.astype(int), values, errors, noises, ranges), labels)
