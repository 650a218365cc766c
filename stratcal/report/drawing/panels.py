"""Panels of a fixed size. Margins are given, since automatic layout would draw everything twice."""

import io
import re
import warnings
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from matplotlib import style
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from stratcal.report.content import Panel
from stratcal.report.drawing.axes import RuledAxes
from stratcal.report.drawing.colours import GREY, INK, TRUTH
from stratcal.report.drawing.rulers import ASCENT, LABEL_SIZE, text
from stratcal.report.wording import shortened

PIXELS_PER_INCH = 96
LETTER = 0.072  # inches, a generous mean width
ROW = 0.2  # inches
DENSE = 300  # points; more are drawn as pixels, which bounds the size of the page
TRUTH_MARK: dict[str, Any] = {"marker": "D", "ls": "", "color": TRUTH, "zorder": 5}
HALO = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1}
STYLE = {
    "text.parse_math": False,  # names are the user's, and may hold dollar signs
    "svg.fonttype": "none",
    "svg.hashsalt": "stratcal",  # the same results give the same page
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "text.color": INK,
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "xtick.labelsize": LABEL_SIZE,  # by which Matplotlib spaces the ticks
    "ytick.labelsize": LABEL_SIZE,
    "lines.linewidth": 1.2,
}
LETTERING = 'font-family="DejaVu Sans, Verdana, sans-serif"'
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


@contextmanager
def page_style() -> Iterator[None]:
    with style.context(["default", STYLE]), warnings.catch_warnings():
        # The browser sets the text, in fonts that have the glyphs.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def new_axes(
    width: float = 2.5,
    height: float = 2.3,
    left: float = 0.7,
    right: float = 0.2,
    top: float = 0.3,
    bottom: float = 0.5,
    dpi: float = 100,
) -> RuledAxes:
    """The size of the plotting area and its margins are in inches."""
    wide, high = left + width + right, bottom + height + top
    figure = Figure(figsize=(wide, high), dpi=dpi)
    axes = RuledAxes(figure, (left / wide, bottom / high, width / wide, height / high))
    figure.add_axes(axes)
    return axes


def named_rows(names: Sequence[str], width: float, row: float = ROW, **margins: float) -> RuledAxes:
    """Axes with a named row at y = 0, 1, ... from the top down."""
    labels = [shortened(name) for name in names]
    axes = new_axes(width, row * len(labels), LETTER * max(map(len, labels)) + 0.2, **margins)
    axes.set(ylim=(len(labels) - 0.5, -0.5), yticks=[])
    left, _, bottom, top = axes.box
    for at, label in enumerate(labels):
        middle = top + (bottom - top) * (at + 0.5) / len(labels)
        axes.beside.append(
            text(label, left - 4.3, middle + (ASCENT - 0.5) * LABEL_SIZE, anchor="end")
        )
    return axes


def plain_log_ticks(axis: Axis) -> None:
    """Matplotlib's own labels need mathtext."""
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_locator(NullLocator())


def finish(axes: RuledAxes, title: str, show_title: bool = True, pad: float | None = None) -> Panel:
    figure = axes.figure
    assert isinstance(figure, Figure)
    if show_title:
        room = figure.get_figwidth() * (1 - axes.get_position().x0)
        axes.set_title(shortened(title, int(room / (1.1 * LETTER))), pad=pad)
    svg = io.StringIO()
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    margins = "".join(one.margins_as_svg() for one in figure.axes if isinstance(one, RuledAxes))
    whole = f"{svg.getvalue().rpartition('</svg>')[0]}<g {LETTERING}>{margins}</g></svg>"
    encoded = b64encode(NOT_XML.sub(" ", whole).encode()).decode()
    width = round(figure.get_figwidth() * PIXELS_PER_INCH)
    return Panel(title, f"data:image/svg+xml;base64,{encoded}", width)
