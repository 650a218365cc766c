"""A well as dated intervals, whatever file it came from."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from stratcal.errors import InputError
from stratcal.formats.sites import Site
from stratcal.formats.wells.mixes import Mix


@dataclass(frozen=True)
class Interval:
    base_age: float  # Ma, the older end
    top_age: float
    thickness: float  # m; NaN if unknown
    fractions: dict[str, float]  # only the lithologies that were observed
    place: str
    water_depth: tuple[float, float] | None = None  # a range, in m
    top_depth: float = field(default=math.nan, compare=False)  # m; it places a log's samples
    ends_at_pick: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        if self.base_age <= self.top_age:
            raise InputError(
                f"{self.place}: ages out of order, with the top at {self.top_age:g} Ma "
                f"and the base at {self.base_age:g} Ma; make the base older than the top"
            )
        if self.thickness < 0:
            raise InputError(
                f"{self.place}: the thickness, {self.thickness:g} m, is negative; put the older "
                'end below the younger, or add positive = "up" if the depths count upward'
            )


@dataclass(frozen=True)
class Well:
    site: Site
    intervals: list[Interval]  # oldest first


@dataclass(frozen=True)
class WellKeys:
    """What the config says of a file of wells, under the same names."""

    coordinates: str | None = None
    age_unit: str | None = None
    depth_unit: str | None = None
    age_column: str | None = None
    depth_column: str | None = None
    positive: str = "down"
    lithology_map: Mapping[str, Mix] = field(default_factory=dict)
    locations: list[Site] | None = None


def water_depth_range(low: float, high: float, place: str) -> tuple[float, float] | None:
    if math.isnan(low) != math.isnan(high) or low > high:
        raise InputError(
            f"{place}: water depths from {low:g} to {high:g} m are no range; "
            "give both, positive downward and the shallower first, or leave both blank"
        )
    return None if math.isnan(low) else (low, high)
