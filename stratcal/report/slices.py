"""Where the cross-sections run, and the basin's values along them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from stratcal.arrays import Floats
from stratcal.report.maps import cell_km
from stratcal.report.view import Results, thinned

MOST_WELLS = 10


@dataclass(frozen=True)
class Line:
    along: str
    across: str
    at: float  # km
    wells: pd.DataFrame  # within a cell of it, in order along it


def section_lines(results: Results) -> list[Line]:
    """One each way, except across a grid that is one cell wide."""
    lines = [_line(results, "x", "y"), _line(results, "y", "x")]
    return [line for line in lines if results[f"basin/{line.along}"].size > 1] or lines[:1]


def sampled(results: Results, name: str, line: Line, distance: Floats) -> Floats:
    """Linear between cell centres, as wells are read."""

    def weights(axis: str, places: ArrayLike) -> Floats:
        centres = results[f"basin/{axis}"]
        return np.array(
            [np.interp(np.asarray(places), centres, row) for row in np.eye(centres.size)]
        )

    values = results.tree["basin"][name].transpose(..., line.along, line.across).values
    return values @ weights(line.across, line.at) @ weights(line.along, distance)


def sea_level_at(results: Results, age: ArrayLike) -> Floats:
    ages, levels = results["basin/sea_level_age"], results["basin/sea_level"]
    order = np.argsort(ages)
    return np.interp(np.asarray(age), ages[order], levels[order])


def _line(results: Results, along: str, across: str) -> Line:
    """Through the well that brings most others near, and among those the most central."""
    sites, middle = results.sites, results[f"basin/{across}"].mean()
    if not len(sites):
        return Line(along, across, middle, sites)
    places = sites[across].to_numpy()
    near = np.abs(places[:, None] - places) <= cell_km(results)
    best = np.lexsort((np.abs(places - middle), -near.sum(axis=1)))[0]
    wells = sites[near[best]].sort_values(along)
    return Line(along, across, places[best], thinned(wells, MOST_WELLS))
