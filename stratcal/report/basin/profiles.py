"""Thickness and fractions by age at each site, side by side like the tracks of a well log."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import MaxNLocator

from stratcal.report.content import Blocks, Key, Panel, Plate
from stratcal.report.drawing.colours import BAND, GREY, INK, MEDIAN, PRIOR, truth_keys
from stratcal.report.drawing.panels import LETTER, TRUTH_MARK, finish, new_axes
from stratcal.report.view.results import Results
from stratcal.report.wording import capped, shortened

MOST_WELLS, MOST_SITES = 24, 12
NARROWEST = 0.72  # inches, which the word "thickness" needs
FILLED = 0.8  # of a track's width; the rest parts it from the next
KEYS = (
    Key("median", MEDIAN, "line"),
    Key("p05 to p95", BAND),
    Key("p05 to p95 before calibration", PRIOR),
)


def observed_wells(results: Results) -> Blocks:
    data = results.data[results.data.site != ""]
    if len(data):
        yield Plate(
            "Wells with data",
            "Each box spans one dated interval. Where the calibration has worked, the blue band "
            "meets the datum's error bar." + capped(MOST_WELLS, data.site.nunique(), "wells"),
            _logs(results, data, MOST_WELLS),
            [
                *KEYS,
                Key("datum ± 1 stated error", INK, "dot"),
                *[Key("observed range", INK, "line")] * results.has_ranges,
                *truth_keys(results.has_truth),
            ],
        )


def blind_sites(results: Results) -> Blocks:
    blind = results.outputs[results.outputs.blind]
    if len(blind):
        yield Plate(
            "Predictions by age at the sites without data",
            "Each box spans one interval. The narrower the blue band is than the grey, the more "
            "the data have taught about that interval."
            + capped(MOST_SITES, blind.site.nunique(), "sites", "predictions.csv"),
            _logs(results, blind if blind.whole.all() else blind[~blind.whole], MOST_SITES),
            [*KEYS, *truth_keys(results.has_truth)],
        )


def _logs(results: Results, rows: pd.DataFrame, most: int) -> list[Panel]:
    """All sites share their tracks and scales, so that they can be compared."""
    sites = rows.site.unique()[:most]
    rows = rows[rows.site.isin(sites)]
    tracks = list(rows.drop_duplicates("quantity")[["quantity", "unit"]].itertuples(index=False))
    scales = [1 if unit == "1" else _scale(rows[rows.quantity == name]) for name, unit in tracks]
    width, height = _track_size(len(sites), len(tracks))
    panels = []
    for site in sites:
        axes = new_axes(width * len(tracks), height, left=0.58, right=0.08, bottom=0.62)
        axes.set(xlim=(-0.1, len(tracks) - 0.1), ylim=(results.ages[0], results.ages[-1]))
        axes.set(xticks=[], ylabel="age (Ma)")
        axes.locator_params("y", nbins=4)
        axes.spines["bottom"].set_visible(False)
        _label_tracks(axes, tracks, scales, int(width / LETTER))
        _draw_values(axes, rows[rows.site == site], [name for name, _ in tracks], scales)
        panels.append(finish(axes, site))
    return panels


def _scale(rows: pd.DataFrame) -> float:
    most = rows.filter(["p95", "prior_p95", "value", "truth"]).max().max()
    if "value" in rows:
        most = max(most, (rows.value + rows.half_width).max())
    return MaxNLocator(5).tick_values(0, max(most, 1))[-1]


def _track_size(sites: int, tracks: int) -> tuple[float, float]:
    """In inches: small multiples for many sites, two to a row for a few, and a row for one."""
    if sites > 6:
        return NARROWEST, 1.6
    return float(np.clip((9.8 if sites == 1 else 4.9) / tracks, NARROWEST, 1.6)), 2.3


def _label_tracks(
    axes: Axes, tracks: list[tuple[str, str]], scales: list[float], letters: int
) -> None:
    place = axes.get_xaxis_transform()
    line = 0.14 * axes.figure.dpi / axes.bbox.height
    rules = np.add.outer(np.arange(len(tracks)), [0, FILLED / 2, FILLED]).ravel()
    axes.vlines(rules, 0, 1, GREY, lw=0.4, alpha=0.6, transform=place, zorder=1.5)
    for track, (quantity, unit) in enumerate(tracks):
        words = textwrap.wrap(shortened(quantity.replace("_", " "), 2 * letters), letters)[:2]
        name = "\n".join([*words, "fraction" if unit == "1" else f"({unit})"])
        for x, y, text in (
            (0, 0.3, "0"),
            (FILLED, 0.3, f"{scales[track]:g}"),
            (FILLED / 2, 1.3, name),
        ):
            side = "right" if x == FILLED and unit != "1" else "center"
            axes.text(track + x, -y * line, text, ha=side, va="top", size=7.5, transform=place)


def _draw_values(axes: Axes, rows: pd.DataFrame, tracks: list[str], scales: list[float]) -> None:
    start = np.array([tracks.index(quantity) for quantity in rows.quantity])
    stretch = FILLED / np.take(scales, start)
    older, younger = rows["from"].to_numpy(), rows["to"].to_numpy()
    middle = (older + younger) / 2

    def x(values: pd.Series) -> np.ndarray:
        return start + np.clip(values.to_numpy() * stretch, -0.08, FILLED + 0.08)

    for prefix, colour in (("prior_", PRIOR), ("", BAND)):
        low, high = x(rows[f"{prefix}p05"]), x(rows[f"{prefix}p95"])
        corners = np.transpose([[low, high, high, low], [older, older, younger, younger]])
        axes.add_collection(PolyCollection(list(corners), fc=colour, ec="white", lw=0.3), False)
    axes.vlines(x(rows.p50), older, younger, MEDIAN, lw=1.5)
    if "value" in rows:
        reach = rows.half_width + rows.error
        axes.hlines(middle, x(rows.value - reach), x(rows.value + reach), INK, lw=0.9)
        is_range = (rows.half_width > 0).to_numpy()
        low, high = x(rows.value - rows.half_width), x(rows.value + rows.half_width)
        axes.hlines(middle[is_range], low[is_range], high[is_range], INK, lw=3, zorder=6)
        axes.plot(x(rows.value)[~is_range], middle[~is_range], "o", ms=3.2, color=INK, zorder=6)
    axes.plot(x(rows.truth), middle, **TRUTH_MARK, ms=3.5)
