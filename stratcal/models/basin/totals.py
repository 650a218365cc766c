"""What a well's intervals say of its whole column."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from stratcal.models.basin.readings import Readings
from stratcal.problem.observations import Observations

LEAST_SHARE = 0.95  # of the thickness, for which a fraction must be known


def whole_columns(
    observations: Observations, readings: Readings
) -> Iterator[tuple[int, dict[int, float]]]:
    """Outputs and their data's weights, for the measured wells that span the model's ages."""
    data, ages = observations.likelihood, readings.basin.timeline.ages
    wells: dict[tuple[str, str, float, float], dict[str, dict[tuple[float, float], int]]] = {}
    for number in np.flatnonzero(~np.isnan(data.observed)).tolist():
        if (one := readings.outputs[data.output[number]]).site and one.quantity != "water_depth":
            well = wells.setdefault(
                (observations.dataset[number], one.site, one.x, one.y), defaultdict(dict)
            )
            well[one.quantity][one.start, one.end] = number
    for (_, site, x, y), well in wells.items():
        beds = {span: data.observed[number] for span, number in well["thickness"].items()}
        total = sum(beds.values())
        if not (total and np.isclose(sum(start - end for start, end in beds), ages[0] - ages[-1])):
            continue
        for quantity, numbers in well.items():
            weights = {number: beds.get(span, 0) / total for span, number in numbers.items()}
            if (share := sum(weights.values())) >= LEAST_SHARE:
                name, whole = f"{site}_total_{quantity}", (ages[0], ages[-1])
                yield (
                    readings.at_site(name, site, (x, y), quantity, whole),
                    {n: 1.0 if quantity == "thickness" else w / share for n, w in weights.items()},
                )
