"""The `[figures]` and `[facies]` tables of a basin's config."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from stratcal.errors import InputError, suggestion
from stratcal.formats.sites import Site
from stratcal.models.basin.grid import Grid
from stratcal.problem.schema import Section

MOST_SECTIONS, MOST_FACIES = 12, 24
Point = tuple[float, float]  # km


def _at_least_two(points: list[Any]) -> list[Any]:
    if len(points) < 2:
        raise ValueError('give two or more sites or points in km, such as ["W1", [30, 45]]')
    return points


def _hexadecimal(colour: str) -> str:
    if not re.fullmatch(r"#[0-9a-fA-F]{6}", colour):
        raise ValueError('write it as red, green and blue, such as "#f7d44a"')
    return colour


SiteOrPoint = Annotated[
    Annotated[str, Tag("<site>")] | Annotated[Point, Tag("<point>")],
    Discriminator(lambda value: "<site>" if isinstance(value, str) else "<point>"),
]
Route = Annotated[list[SiteOrPoint], Field(max_length=200), AfterValidator(_at_least_two)]


class FigureSettings(Section):
    """See outputs.md."""

    sections: Annotated[dict[str, Route], Field(max_length=MOST_SECTIONS)] = {}
    """Lines by name, each through two or more sites, wells and `[x, y]` points in km."""


class Range(Section):
    """Both ends belong to it."""

    min: float | None = None
    """The least value."""
    max: float | None = None
    """The greatest value."""

    @model_validator(mode="before")
    @classmethod
    def _is_a_table(cls, given: Any) -> Any:
        if not (isinstance(given, dict | Range) and given):
            raise ValueError("give min, max or both, such as { min = 0, max = 0.5 }")
        return given

    @model_validator(mode="after")
    def _holds_something(self) -> Self:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is more than max; swap them")
        return self


class Share(Range):
    min: Annotated[float, Field(ge=0, le=1)] | None = None
    """The least fraction."""
    max: Annotated[float, Field(ge=0, le=1)] | None = None
    """The greatest fraction."""


class Facies(Section):
    """See outputs.md."""

    water_depth_m: Range | None = None
    """Negative on land."""
    fractions: dict[str, Share] = {}
    """A range for any of the lithologies."""
    colour: Annotated[str, AfterValidator(_hexadecimal)] | None = None
    """Such as `"#f7d44a"`."""


FaciesRules = Annotated[dict[str, Facies], Field(max_length=MOST_FACIES)]


def check_sections(figures: FigureSettings, grid: Grid, sites: Mapping[str, Point]) -> None:
    whole = Grid(grid.settings, grid.inside | True)  # a line may leave the outline
    for name, route in figures.sections.items():
        key, points = f"figures.sections.{name}", set()
        for stop in route:
            if not isinstance(stop, str):
                points.add(whole.locate(Site(f"[{stop[0]:g}, {stop[1]:g}]", *stop, False, key)))
            elif stop in sites:
                points.add(sites[stop])
            else:
                remedy = suggestion(stop, sites) if sites else "add it under [sites]"
                raise InputError(f"{key}: there is no site or well '{stop}'; {remedy}")
        if len(points) < 2:
            raise InputError(f"{key}: all its points are in one place; add another")


def check_facies(rules: Mapping[str, Facies], lithologies: list[str]) -> None:
    takes_all = None
    for name, rule in rules.items():
        if takes_all is not None:
            raise InputError(
                f"facies.{takes_all}: has no conditions, so it leaves nothing for '{name}'; "
                "put it last, or give it water_depth_m or fractions"
            )
        takes_all = None if rule.water_depth_m or rule.fractions else name
        for rock in rule.fractions:
            if rock not in lithologies:
                remedy = suggestion(rock, lithologies)
                raise InputError(f"facies.{name}.fractions: the model has no '{rock}'; {remedy}")
