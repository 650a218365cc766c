"""The `[maps]` and `[decisions]` tables of a basin's config."""

from collections.abc import Collection
from typing import Annotated, Literal

from pydantic import Field

from stratcal.errors import InputError, abridged, suggestion
from stratcal.models.basin.schema import BasinSettings
from stratcal.problem.schema import Section

Quantity = Literal["thickness", "net_sand"]


class MapSettings(Section):
    net_sand: list[str] | None = None
    """The lithologies whose thicknesses add up to net sand; if left out, `sand`, if the model has
    it. With none, there are no net sand maps."""

    def sands(self, model: BasinSettings) -> list[str]:
        listed = ["sand"] if self.net_sand is None else self.net_sand
        return [name for name in model.lithologies if name in listed]


class Decision(Section):
    """See decisions.md."""

    quantity: Quantity = "thickness"
    """What is predicted."""
    ages: tuple[float, float] | None = None
    """`[older, younger]` in Ma; the whole column if left out. Each is an edge of `model.intervals`
    (of `model.ages`, without those) or an end of the column."""
    threshold_m: Annotated[float, Field(ge=0)] | None = None
    """Maps the share of members that have more than this."""
    site: str | None = None
    """The site or well at which the prediction is wanted; the mean over the map if left out."""

    def span(self, model: BasinSettings) -> tuple[float, float]:
        return self.ages or (model.ages[0], model.ages[-1])


def declared_edges(model: BasinSettings) -> list[float]:
    """Of the declared intervals and the whole column, from old to young."""
    return sorted({model.ages[0], model.ages[-1], *(model.intervals or model.ages)}, reverse=True)


def check_decisions(
    maps: MapSettings, decisions: dict[str, Decision], model: BasinSettings, sites: Collection[str]
) -> None:
    for name in maps.net_sand or ():
        if name not in model.lithologies:
            remedy = suggestion(name, model.lithologies)
            raise InputError(f"maps.net_sand: the model has no '{name}'; {remedy}")
    edges = declared_edges(model)
    for name, decision in decisions.items():
        key, (older, younger) = f"decisions.{name}", decision.span(model)
        if decision.quantity == "net_sand" and not maps.sands(model):
            raise InputError(
                f"{key}.quantity: no lithology counts as net sand; list those that do in [maps], "
                f'such as net_sand = ["{next(iter(model.lithologies))}"]'
            )
        for age in (older, younger):
            if age not in edges:
                raise InputError(
                    f"{key}.ages: no declared interval ends at {age:.10g} Ma; add that age to "
                    f"model.intervals, or choose from {abridged([f'{e:.10g}' for e in edges])}"
                )
        if older <= younger:
            raise InputError(f"{key}.ages: give two different ages, the older first")
        if decision.site is not None and decision.site not in sites:
            remedy = suggestion(decision.site, sites) if sites else "add it under [sites]"
            raise InputError(f"{key}.site: there is no site or well '{decision.site}'; {remedy}")
