"""Numbers, units and lists as a reader would write them."""

import math
import re
from collections.abc import Iterable

import numpy as np

LONGEST_LABEL = 36
ABSENT = "n/a"
LARGE = 1e6  # from here on, numbers take an exponent
NO_UNIT = "1", ""


def number(value: float, digits: int = 3) -> str:
    """So many significant digits, or all of those before the point if they are few."""
    if 10 ** (digits - 1) <= abs(value) < LARGE:
        return f"{value:,.0f}"
    return _short_exponent(f"{value + 0.0:.{digits}g}")


def compact(value: float) -> str:
    """A round number in full, such as a tick or the end of a prior."""
    if value == 0 or 1e-3 <= abs(value) < LARGE:
        return f"{value + 0.0:.12g}"
    return _short_exponent(re.sub(r"\.?0*e", "e", f"{value:.11e}"))


def band_figures(low: float, median: float, high: float, *more: float) -> list[str]:
    """With the digits that it takes to show the band's width, and at least three."""
    size, width = max(abs(low), abs(high)), high - low
    resolving = math.floor(math.log10(size)) - math.floor(math.log10(width)) + 2 if width else 6
    digits = min(max(resolving, 3), 10)

    def figure(value: float) -> str:
        if not value or not np.isfinite(value):
            return compact(value)
        rounded = f"{value:.{digits - 1}e}"
        if not 1e-3 <= size < LARGE or abs(value) < 1e-4:
            return _short_exponent(rounded)
        return f"{value:,.{max(digits - 1 - int(rounded.partition('e')[2]), 0)}f}"

    return [figure(value) for value in (low, median, high, *more)]


def _short_exponent(figure: str) -> str:
    return re.sub(r"e\+?(-?)0*(?=\d)", r"e\1", figure)


def ratio(value: float) -> str:
    """A diagnostic that should be just above 1, and that stuck chains make infinite or NaN."""
    if not np.isfinite(value):
        return "undefined" if np.isnan(value) else "infinite"
    return f"{value:.3f}" if value < 2 else number(value)


def measure(value: float, unit: str) -> str:
    """An output's value, to the precision that a well could confirm."""
    return f"{value:z.2f}" if unit == "1" else f"{value:z,.{int(0 < abs(value) < 10)}f}"


def error_in(error: float, unit: str) -> str:
    return ABSENT if np.isnan(error) else with_unit(number(error, 2), unit)


def with_unit(figure: str, unit: str) -> str:
    return figure if unit in NO_UNIT else f"{figure} {unit}"


def unit_name(unit: str) -> str:
    if unit == "1":
        return "no unit"
    return re.sub(r"(?<=m)[23](?!\d)", lambda power: "²³"[int(power[0]) - 2], unit)


def labelled(name: str, unit: str, longest: int = LONGEST_LABEL) -> str:
    """For an axis. A user's empty unit may only mean that none was stated."""
    tail = f" ({shortened(unit_name(unit), longest // 2)})" if unit else ""
    return shortened(name, longest - len(tail)) + tail


def point(axis: str, at: float, unit: str) -> str:
    return f"{axis} = {with_unit(compact(at), unit)}"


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
