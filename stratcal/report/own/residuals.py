"""What the median leaves unexplained."""

import numpy as np

from stratcal.arrays import Floats
from stratcal.report.content import Blocks, Key, Panel, Plate
from stratcal.report.drawing.colours import GREY, MEDIAN
from stratcal.report.drawing.panels import DENSE, finish, named_rows, new_axes
from stratcal.report.drawing.scales import padded, scale, spans_decades
from stratcal.report.view.fits import Fit, fits, worst
from stratcal.report.view.results import Results, beyond
from stratcal.report.wording import labelled

MOST_PANELS, MOST_ROWS = 12, 40
FEW = 3  # data show no pattern, so their fit gets a row and not a panel
GUIDES = (-2, "--"), (0, "-"), (2, "--")
LABEL = "residual (stated errors)"


def residuals(results: Results) -> Blocks:
    everything = fits(results)
    large = worst([fit for fit in everything if len(fit.data) > FEW], MOST_PANELS)
    small = worst([fit for fit in everything if len(fit.data) <= FEW], MOST_ROWS)
    shown = len(large) + len(small)
    yield Plate(
        "Residuals",
        "Each datum minus the median, over its stated error. If the model and the errors are "
        "right, 19 in 20 lie between the dashes, with no pattern. A trend or a wave is something "
        "that the model lacks, or errors that are correlated."
        + f" These are the {shown} worst fits of {len(everything):,}."
        * (shown < len(everything)),
        [*map(_residuals, large), *([_in_rows(small)] if small else [])],
        [Key("datum", MEDIAN, "dot"), Key("± 2 stated errors", GREY, "dashes")],
    )


def _sizes(fit: Fit) -> Floats:
    return -beyond(fit.data, fit.data.p50) / fit.data.error.to_numpy()


def _ends(sizes: Floats) -> tuple[float, float]:
    most = max(abs(sizes).max(), 3)
    return padded([-most, most], is_log=False)


def _in_rows(small: list[Fit]) -> Panel:
    axes, sizes = named_rows([fit.dataset for fit in small], 3), list(map(_sizes, small))
    for level, style in GUIDES:
        axes.axvline(level, color=GREY, ls=style, lw=0.8)
    rows = np.repeat(np.arange(len(small)), list(map(len, sizes)))
    axes.plot(np.concatenate(sizes), rows, "o", ms=4, mew=0, color=MEDIAN)
    scale(axes.xaxis, _ends(np.concatenate(sizes)))
    axes.set_xlabel(LABEL)
    return finish(axes, "Residuals by data set")


def _residuals(fit: Fit) -> Panel:
    data, first = fit.data, fit.data.iloc[0]
    if data["to"].nunique() > 1:
        along, label = data["to"], labelled(first.axis, first.axis_unit)
    else:
        along, label = data.p50, labelled(f"modelled {fit.quantity}", fit.unit)
    sizes = _sizes(fit)
    axes, is_dense = new_axes(4.5, 1.8, left=0.85, dpi=192), len(data) > DENSE
    for level, style in GUIDES:
        axes.axhline(level, color=GREY, ls=style, lw=0.8)
    axes.plot(along, sizes, "o", ms=2 if is_dense else 4, mew=0, color=MEDIAN, rasterized=is_dense)
    is_log = spans_decades(along)
    scale(axes.xaxis, padded(along, is_log), is_log)
    scale(axes.yaxis, _ends(sizes))
    axes.set(xlabel=label, ylabel=LABEL)
    return finish(axes, f"Residuals of {fit.name}")
