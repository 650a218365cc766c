"""Axes that read well whatever the size of the numbers."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import Formatter, LogLocator, MaxNLocator, NullLocator
from numpy.typing import ArrayLike

from stratcal.report.wording import compact

MARGIN = 0.05


class WholeLabels(Formatter):
    """Each tick stands alone, with no factor in a corner."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return compact(x)

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        step = np.abs(np.diff(values)).min(initial=np.inf) if len(values) > 1 else 0
        return [compact(value if abs(value) > 1e-6 * step else 0) for value in values]


def spans_decades(points: ArrayLike) -> bool:
    """And would crowd at one end of a linear axis, as 1, 2, ... 1000 would not."""
    values = np.asarray(points, float)
    low, median, high = np.nanpercentile(values, (0, 50, 100))
    return bool(0 < 100 * low <= high < 1e15 * low and median < 0.2 * high)


def padded(values: ArrayLike, is_log: bool, margin: float = MARGIN) -> tuple[float, float]:
    """Limits that hold the values, and are apart even if those are all one."""
    scaled = np.log(values) if is_log else np.asarray(values, float)
    low, high = float(np.nanmin(scaled)), float(np.nanmax(scaled))
    room = margin * (high - low if high - low > 1e-12 * abs(high) else abs(high) or 1)
    ends = low - room, high + room
    return tuple(np.exp(ends)) if is_log else ends


def scale(axis: Axis, ends: tuple[float, float], is_log: bool = False, ticks: int = 4) -> None:
    name = "x" if axis is axis.axes.xaxis else "y"
    axis.axes.set(**{f"{name}scale": "log" if is_log else "linear", f"{name}lim": ends})
    low, high = ends
    if is_log and high > 6 * low:
        subs = (1, 3) if high < 30 * low else (1,)
        axis.set_major_locator(LogLocator(subs=subs, numticks=ticks + 1))
    else:
        axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(WholeLabels())
    axis.set_minor_locator(NullLocator())
