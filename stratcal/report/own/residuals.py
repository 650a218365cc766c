"""What the median leaves unexplained."""

from stratcal.report.colours import GREY, MEDIAN
from stratcal.report.content import Blocks, Key, Panel, Plate
from stratcal.report.drawing import DENSE, finish, new_axes
from stratcal.report.fits import Fit, fits, worst
from stratcal.report.scales import padded, scale, spans_decades
from stratcal.report.view import Results, beyond
from stratcal.report.wording import labelled

MOST_PANELS = 12


def residuals(results: Results) -> Blocks:
    everything = fits(results)
    yield Plate(
        "Residuals",
        "Each datum minus the median, over its stated error. If the model and the errors are "
        "right, 19 in 20 lie between the dashes, with no pattern. A trend or a wave is something "
        "that the model lacks, or errors that are correlated."
        + f" These are the {MOST_PANELS} worst fits of {len(everything):,}."
        * (len(everything) > MOST_PANELS),
        [_residuals(fit) for fit in worst(everything, MOST_PANELS)],
        [Key("datum", MEDIAN, "dot"), Key("± 2 stated errors", GREY, "dashes")],
    )


def _residuals(fit: Fit) -> Panel:
    data, first = fit.data, fit.data.iloc[0]
    if data["to"].nunique() > 1:
        along, label = data["to"], labelled(first.axis, first.axis_unit)
    else:
        along, label = data.p50, labelled(f"modelled {fit.quantity}", fit.unit)
    sizes = -beyond(data, data.p50) / data.error.to_numpy()
    axes, is_dense = new_axes(4.5, 1.8, left=0.85, dpi=192), len(data) > DENSE
    for level, style in ((-2, "--"), (0, "-"), (2, "--")):
        axes.axhline(level, color=GREY, ls=style, lw=0.8)
    axes.plot(along, sizes, "o", ms=2 if is_dense else 4, mew=0, color=MEDIAN, rasterized=is_dense)
    is_log, most = spans_decades(along), max(abs(sizes).max(), 3)
    scale(axes.xaxis, padded(along, is_log), is_log)
    scale(axes.yaxis, padded([-most, most], False))
    axes.set(xlabel=label, ylabel="residual (stated errors)")
    return finish(axes, f"Residuals of {fit.name}")
