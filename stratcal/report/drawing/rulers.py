"""Ticks and their labels as SVG, which the browser aligns.

Matplotlib makes five artists of each tick and measures every label, which took most of the
time of a page. It still chooses the ticks and spells them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from xml.sax.saxutils import escape

import numpy as np
from matplotlib.ticker import Formatter
from numpy.typing import ArrayLike

from stratcal.arrays import Floats
from stratcal.report.drawing.scales import WholeLabels

Side = Literal["bottom", "top", "left", "right"]
# In points.
TICK, GAP, TITLE_GAP, LABEL_SIZE = 3.5, 3.5, 4, 8
# In ems of DejaVu Sans.
ASCENT, DESCENT, LINE, DIGIT = 0.76, 0.24, 1.2, 0.636


@dataclass(frozen=True)
class Ruler:
    """Along one side of a box. Lengths are in points from the panel's top left corner."""

    side: Side
    edge: float  # the side's x or y
    ends: tuple[float, float]
    shares: Floats  # of the way from the first end to the second
    labels: Sequence[str]
    title: str
    title_size: float = 9

    def svg(self) -> str:
        places = self.ends[0] + self.shares * (self.ends[1] - self.ends[0])
        draw = self._level if self.side in ("bottom", "top") else self._upright
        marks, texts = draw(places, self.title.splitlines(), sum(self.ends) / 2)
        return f'<path d="{"".join(marks)}" stroke="#000" stroke-width=".8"/>{"".join(texts)}'

    def _level(self, places: Floats, lines: list[str], middle: float) -> tuple[list[str], ...]:
        outward, size = (1 if self.side == "bottom" else -1), self.title_size
        marks = [f"M{x:.2f} {self.edge:.2f}v{outward * TICK}" for x in places]
        base = self._baseline(TICK + GAP, LABEL_SIZE, outward)
        texts = [text(label, x, base) for x, label in zip(places, self.labels, strict=True)]
        taken = TITLE_GAP + (TICK + GAP + LABEL_SIZE) * bool(marks)
        for row, line in enumerate(lines[::outward]):
            base = self._baseline(taken + LINE * size * row, size, outward)
            texts.append(text(line, middle, base, size))
        return marks, texts

    def _upright(self, places: Floats, lines: list[str], middle: float) -> tuple[list[str], ...]:
        outward, size = (1 if self.side == "right" else -1), self.title_size
        marks = [f"M{self.edge:.2f} {y:.2f}h{outward * TICK}" for y in places]
        x, anchor = self.edge + outward * (TICK + GAP), "start" if outward > 0 else "end"
        texts = [
            text(label, x, y + ASCENT * LABEL_SIZE / 2, anchor=anchor)
            for y, label in zip(places, self.labels, strict=True)
        ]
        taken = TITLE_GAP + max((TICK + GAP + _width(label) for label in self.labels), default=0)
        for row, line in enumerate(lines[::outward]):
            base = self._baseline(taken + LINE * size * row, size, outward)
            texts.append(text(line, base, middle, size, turn=90))
        return marks, texts

    def _baseline(self, clearance: float, size: float, outward: int) -> float:
        return self.edge + outward * (clearance + size * (ASCENT if outward > 0 else DESCENT))


def text(
    words: str,
    x: float,
    y: float,
    size: float = LABEL_SIZE,
    anchor: str = "middle",
    turn: float = 0,
) -> str:
    turned = f' transform="rotate({-turn} {x:.2f} {y:.2f})"' if turn else ""
    place = f'x="{x:.2f}" y="{y:.2f}" font-size="{size:g}" text-anchor="{anchor}"{turned}'
    return f"<text {place}>{escape(words)}</text>"


def marked(values: ArrayLike, shares: Floats, formatter: Formatter) -> tuple[Floats, list[str]]:
    """The shares and labels of the ticks that lie on the ruler."""
    ticks = np.asarray(values).tolist()
    labels = formatter.format_ticks(ticks)
    if formatter.get_offset():  # a factor, for which a ruler has no place
        labels = WholeLabels().format_ticks(ticks)
    shown = np.flatnonzero(np.abs(shares - 0.5) <= 0.5 + 1e-9)
    return shares[shown], [labels[at] for at in shown]


def _width(number: str) -> float:
    narrow, wide = number.count(".") + number.count(",") + number.count("-"), number.count("\u2212")
    return LABEL_SIZE * DIGIT * (len(number) - narrow / 2 + wide / 3)
