"""Numbers, units and lists as a reader would write them."""

from collections.abc import Iterable

import numpy as np

LONGEST_LABEL = 36
ABSENT = "n/a"


def number(value: float, digits: int = 3) -> str:
    """So many significant digits, or all of those before the point."""
    return f"{value:,.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value + 0.0:.{digits}g}"


def ratio(value: float) -> str:
    """A diagnostic that should be just above 1, and that stuck chains make infinite or NaN."""
    if not np.isfinite(value):
        return "undefined" if np.isnan(value) else "infinite"
    return f"{value:.3f}" if value < 2 else number(value)


def measure(value: float, unit: str) -> str:
    """An output's value, to the precision that a well could confirm."""
    return f"{value:z.2f}" if unit == "1" else f"{value:z,.{int(0 < abs(value) < 10)}f}"


def error_in(error: float, unit: str) -> str:
    return ABSENT if np.isnan(error) else with_unit(number(round(error, 6), 2), unit)


def with_unit(figure: str, unit: str) -> str:
    return figure if unit == "1" else f"{figure} {unit}"


def unit_name(unit: str) -> str:
    return "no unit" if unit == "1" else unit.replace("m2", "m²").replace("m3", "m³")


def quantity_name(quantity: str, unit: str) -> str:
    return f"{quantity} fraction" if unit == "1" else f"{quantity} ({unit})"


def span(older: float, younger: float) -> str:
    return f"{older:g} Ma" if older == younger else f"{older:g} to {younger:g} Ma"


def count(how_many: int | np.integer, noun: str) -> str:
    return f"{how_many:,} {noun}{'' if how_many == 1 else 's'}"


def listing(items: Iterable[str]) -> str:
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else last


def some(items: list[str], most: int) -> str:
    return listing(items if len(items) <= most else [*items[:most], f"{len(items) - most:,} more"])


def shortened(name: str, longest: int = LONGEST_LABEL) -> str:
    """Cut in the middle, since names tend to differ at their ends."""
    half = (longest - 1) // 2
    return name if len(name) <= longest else f"{name[:half]}…{name[-half:]}"


def capped(most: int, total: int, things: str, where: str = "results.nc") -> str:
    """The sentence that a caption needs when something is left out."""
    if total <= most:
        return ""
    return f" Only the first {most} of {total:,} {things} are shown; {where} has them all."
