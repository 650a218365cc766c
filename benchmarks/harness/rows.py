"""A measurement beside its peer, and the cells that say how it compares."""

from typing import NamedTuple

import numpy as np
from harness.processes import Cost

FLAG = "⚠"
LEAST_RATIO = 2
MOST_GROWTH = 1.25  # of the job's own growth


class Peer(NamedTuple):
    """Another way to the same answer. `seconds` is None if it is missing."""

    name: str
    seconds: float | None


class Floor(NamedTuple):
    """A part of the job alone, which nothing could beat."""

    name: str
    seconds: float


class Row(NamedTuple):
    """`job` counts the `unit`. Rows that differ in nothing else give the growth."""

    feature: str
    route: str
    job: float
    unit: str
    cost: Cost | None
    against: Peer | Floor | None = None
    notes: str = ""


def cells(row, earlier):
    smaller = [one for one in earlier if _kind(one) == _kind(row) and one.job < row.job]
    return {
        "Case": row.feature,
        "By": row.route,
        "Size": f"{row.job:,.0f} {row.unit}" if row.unit else "",
        "Time": duration(row.cost.seconds) if row.cost else "",
        "Memory": f"{row.cost.megabytes:,.0f} MB" if row.cost else "",
        "Growth": _growth(smaller[-1], row) if smaller else "",
        **dict(zip(("Against", "Its time", "Ratio"), _comparison(row), strict=True)),
        "Accuracy and notes": row.notes,
    }


def flagged(text, is_bad):
    return f"{FLAG} **{text}**" if is_bad else text


def figure(value):
    """Three digits at most, without an exponent."""
    return f"{float(f'{value:.3g}'):,g}" if value < 1e6 else f"{value:,.0f}"


def duration(seconds):
    for unit, size in ("s", 1), ("ms", 1e-3):
        if seconds >= size:
            return f"{figure(seconds / size)} {unit}"
    return f"{figure(seconds * 1e6)} µs"


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def _kind(row):
    return row.feature, row.route, row.unit


def _growth(small, large):
    time, job = large.cost.seconds / small.cost.seconds, large.job / small.job
    return flagged(f"{time:.1f}x for {job:.1f}x", time > MOST_GROWTH * job)


def _comparison(row):
    if row.against is None:
        return "", "", ""
    name, seconds = row.against
    if seconds is None:
        return name, "missing", ""
    ratio = seconds / row.cost.seconds
    if isinstance(row.against, Floor):
        return name, duration(seconds), f"takes {figure(1 / ratio)} times that"
    return name, duration(seconds), flagged(f"{figure(ratio)}x", ratio < LEAST_RATIO)
