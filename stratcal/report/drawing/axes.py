"""Matplotlib's axes with rulers in place of its ticks, colour bars and second axes."""

import io
from base64 import b64encode
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import XAxis, YAxis
from matplotlib.cm import ScalarMappable
from matplotlib.image import imsave
from matplotlib.ticker import Locator, MaxNLocator, ScalarFormatter
from numpy.typing import ArrayLike

from stratcal.arrays import Floats
from stratcal.report.drawing.colours import GREY
from stratcal.report.drawing.rulers import Ruler, Side, marked

POINTS = 72  # in an inch
BAR = 0.1 * POINTS  # a colour bar's width, and its distance from the map


class _Tickless:
    """Keeps its limits, scale, locator, formatter and label, and draws nothing."""

    majorTicks = minorTicks = ()

    def get_major_ticks(self, numticks: int | None = None) -> list[Any]:
        return []

    def draw(self, renderer: Any) -> None:
        pass


class _XAxis(_Tickless, XAxis):  # type: ignore[misc]
    pass


class _YAxis(_Tickless, YAxis):  # type: ignore[misc]
    pass


class RuledAxes(Axes):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for spine in self.spines.values():  # which their first ticks would have done
            spine.set_position(("outward", 0))
        self.beside: list[str] = []  # SVG for the margins

    def _init_axis(self) -> None:  # as in Matplotlib's guide to custom projections
        self.xaxis, self.yaxis = _XAxis(self, clear=False), _YAxis(self, clear=False)

    @property
    def box(self) -> tuple[float, float, float, float]:
        """Left, right, bottom and top, in points from the panel's top left corner."""
        left, bottom, right, top = np.array(self.bbox.extents) * POINTS / self.figure.dpi
        height = self.figure.bbox.height * POINTS / self.figure.dpi
        return left, right, height - bottom, height - top

    def margins_as_svg(self) -> str:
        left, right, bottom, top = self.box
        sides: tuple[tuple[Any, Side, float, tuple[float, float]], ...] = (
            (self.xaxis, "bottom", bottom, (left, right)),
            (self.yaxis, "left", left, (bottom, top)),
        )
        parts = []
        for axis, side, edge, ends in sides:
            values, scaled = axis.get_majorticklocs(), axis.get_transform().transform
            shares = _shares(scaled(values), *scaled(axis.get_view_interval()))
            ticks = marked(values, shares, axis.get_major_formatter())
            title = axis.label.get_text(), axis.label.get_fontsize()
            parts.append(Ruler(side, edge, ends, *ticks, *title).svg())
        return "".join(parts + self.beside)

    def upright_bars(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, **style: Any) -> None:
        """As one line with gaps, where `vlines` would write an element for each."""
        ends = np.column_stack([low, high, np.full(np.shape(x), np.nan)])
        self.plot(np.repeat(np.asarray(x), 3), ends.ravel(), solid_capstyle="butt", **style)

    def add_top_ruler(self, factor: float, title: str) -> None:
        """The x axis again, in another unit. Its limits must be final."""
        left, right, _, top = self.box
        ticks = _linear(
            MaxNLocator(9, steps=[1, 2, 2.5, 5, 10]), *(factor * np.array(self.get_xlim()))
        )
        self.spines["top"].set_visible(True)
        self.beside.append(Ruler("top", top, (left, right), *ticks, title).svg())

    def add_colour_bar(self, shown: ScalarMappable, title: str) -> None:
        _, right, bottom, top = self.box
        # One value throughout would leave the bar without a length.
        low, high = Locator().nonsingular(*shown.get_clim())
        shown.set_clim(low, high)
        png = io.BytesIO()
        imsave(png, shown.cmap(np.linspace(1, 0, 256)[:, None]), metadata={"Software": ""})
        box = f'x="{right + BAR:.2f}" y="{top:.2f}" width="{BAR}" height="{bottom - top:.2f}"'
        ticks = _linear(MaxNLocator(4), low, high)
        self.beside += [
            f'<image {box} preserveAspectRatio="none" '
            f'xlink:href="data:image/png;base64,{b64encode(png.getvalue()).decode()}"/>',
            f'<rect {box} fill="none" stroke="{GREY}" stroke-width=".8"/>',
            Ruler("right", right + 2 * BAR, (bottom, top), *ticks, title).svg(),
        ]


def _linear(locator: Locator, low: float, high: float) -> tuple[Floats, list[str]]:
    values, formatter = np.asarray(locator.tick_values(low, high)), ScalarFormatter()
    formatter.create_dummy_axis()
    assert formatter.axis
    formatter.axis.set_view_interval(low, high)
    return marked(values, _shares(values, low, high), formatter)


def _shares(values: Floats, start: float, end: float) -> Floats:
    return (values - start) / (end - start)
