"""Where the sections run."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from stratcal.arrays import Floats, Ints
from stratcal.report.basin.maps import cell_km, grid_extent
from stratcal.report.view.results import Results, thinned

MOST_WELLS = 10


@dataclass(frozen=True)
class Line:
    title: str
    axis: str  # what distances along it are
    corners: Floats  # rows of x and y, in km
    distances: Floats  # of the corners
    wells: pd.DataFrame  # within a cell of it, in order of their `distance`
    is_named: bool = False

    def spaced(self, count: int) -> Floats:
        """The middles of so many equal stretches."""
        return np.interp(np.arange(0.5, count), [0, count], self.distances[[0, -1]])

    def places(self, distance: Floats) -> tuple[Floats, Floats]:
        x, y = (np.interp(distance, self.distances, along) for along in self.corners.T)
        return x, y


def section_lines(results: Results) -> list[Line]:
    """The config's, or else one each way, except across a grid that is one cell wide."""
    if routes := results.config.get("figures", {}).get("sections"):
        return [_named(results, name, route) for name, route in routes.items()]
    lines = [_usual(results, "x", "y"), _usual(results, "y", "x")]
    sizes = results.grid.shape[::-1]
    return [line for line, size in zip(lines, sizes, strict=True) if size > 1] or lines[:1]


def sea_level_at(results: Results, age: ArrayLike) -> Floats:
    ages, levels = results["basin/sea_level_age"], results["basin/sea_level"]
    order = np.argsort(ages)
    return np.interp(np.asarray(age), ages[order], levels[order])


def holding(edges: Floats, ages: Floats) -> Ints:
    """The layer of each age."""
    return np.searchsorted(-edges[1:-1], -ages)


def _named(results: Results, name: str, route: list[str | list[float]]) -> Line:
    sites = results.sites.set_index("site")[["x", "y"]]
    corners = np.array([sites.loc[at] if isinstance(at, str) else at for at in route], float)
    corners = corners[np.r_[True, np.diff(corners, axis=0).any(axis=1)]]
    distances = np.r_[0, np.hypot(*np.diff(corners, axis=0).T).cumsum()]
    wells = _near(results, corners, distances)
    # Its own wells must not lose their place to those that are only near.
    listed = wells.site.isin([at for at in route if isinstance(at, str)])
    wells = pd.concat([wells[listed], _few(wells[~listed])])
    return Line(name, "distance along the line", corners, distances, wells, True)


def _usual(results: Results, along: str, across: str) -> Line:
    """Through the well that brings most others near, and among those the most central."""
    at = results[f"basin/{across}"][np.nonzero(results.inside)[across == "x"]].mean()
    if (places := results.sites[across].to_numpy()).size:
        near = np.abs(places[:, None] - places) <= cell_km(results)
        at = places[np.lexsort((np.abs(places - at), -near.sum(axis=1)))[0]]
    west, east, south, north = grid_extent(results)
    if along == "x":
        corners, title = np.array([[west, at], [east, at]]), f"West to east, at {at:.0f} km north"
    else:
        corners, title = (
            np.array([[at, south], [at, north]]),
            f"South to north, at {at:.0f} km east",
        )
    distances = corners[:, int(along == "y")]
    axis = f"distance {'east' if along == 'x' else 'north'}"
    return Line(title, axis, corners, distances, _few(_near(results, corners, distances)))


def _near(results: Results, corners: Floats, distances: Floats) -> pd.DataFrame:
    """The sites within a cell of the line, each projected onto its nearest leg."""
    sites, legs = results.sites, np.diff(corners, axis=0)
    offsets = sites[["x", "y"]].to_numpy()[:, None] - corners[:-1]
    shares = np.clip((offsets * legs).sum(axis=2) / (legs**2).sum(axis=1), 0, 1)
    gaps = np.linalg.norm(offsets - shares[..., None] * legs, axis=2)
    nearest = np.arange(len(sites)), gaps.argmin(axis=1)
    along = (distances[:-1] + shares * np.diff(distances))[nearest]
    return sites.assign(distance=along)[gaps[nearest] <= cell_km(results)].sort_values("distance")


def _few(wells: pd.DataFrame) -> pd.DataFrame:
    return thinned(wells, MOST_WELLS) if len(wells) else wells
