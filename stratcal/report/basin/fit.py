"""The calibrated models beside the data, and the thickness that they predict everywhere."""

import numpy as np
import pandas as pd
from matplotlib.colors import CenteredNorm, Normalize

from stratcal.report.basin.maps import draw_map, on_lattice, site_keys
from stratcal.report.content import Blocks, Key, Panel, Plate
from stratcal.report.drawing.colours import BAND, GREY, INK, MEDIAN
from stratcal.report.drawing.images import MAGNITUDE
from stratcal.report.drawing.panels import finish, new_axes
from stratcal.report.view.results import Results, thinned
from stratcal.report.wording import capped, number

MOST_POINTS = 1500
MOST_PANELS = 12


def thickness_maps(results: Results) -> Blocks:
    cells = results.thickness_map
    widths = cells.prior_p95 - cells.prior_p05, cells.p95 - cells.p05
    scale = Normalize(0, max(np.max(widths), 1))
    yield Plate(
        "Total thickness, and how well it is known",
        "The median of the calibrated models, and the width of the band from p05 to p95 before "
        "and after calibration, on one scale. Thickness is least certain where the map stays dark.",
        [
            finish(draw_map(results, on_lattice(results, cells, values), *style), title)
            for title, values, style in (
                ("Median", cells.p50, ("thickness (m)", "viridis", None)),
                ("Band before", widths[0], ("width (m)", MAGNITUDE, scale)),
                ("Band after", widths[1], ("width (m)", MAGNITUDE, scale)),
            )
        ],
        site_keys(results),
    )


def map_fits(results: Results) -> Blocks:
    for name, data in results.data[results.data.site == ""].groupby("dataset", sort=False):
        errors = " to ".join(dict.fromkeys(map(number, (data.error.min(), data.error.max()))))
        length = results.config["observations"][name].get("correlation_km")
        reading = (
            f"Errors are correlated over {length:g} km, so expect patches of that size."
            if length
            else "A residual that looks like noise is a good fit; a broad patch of one colour is "
            "something that the model does not reproduce."
        )
        yield Plate(
            f"Fit to the map “{name}”",
            f"The stated error is {errors} m. {reading}",
            map_fit_panels(results, data, data.p50, "Calibrated median"),
            site_keys(results),
        )


def map_fit_panels(
    results: Results, data: pd.DataFrame, modelled: pd.Series, title: str
) -> list[Panel]:
    every = results.config["observations"][data.dataset.iloc[0]]["every"]
    both, residual = np.append(data.value, modelled), modelled - data.value
    shared = f"{data.quantity.iloc[0]} (m)", "viridis", Normalize(both.min() - 1, both.max() + 1)
    centred = (
        "residual (m)",
        "RdBu_r",
        CenteredNorm(0, max(residual.abs().max(), 2 * data.error.max())),
    )
    return [
        finish(draw_map(results, on_lattice(results, data, values, every), *style), name)
        for name, values, style in (
            ("Observed", data.value, shared),
            (title, modelled, shared),
            (f"{title.split()[-1].capitalize()} minus observed", residual, centred),
        )
    ]


def crossplots(results: Results) -> Blocks:
    kinds = list(results.data.groupby(["dataset", "quantity"], sort=False))
    is_large = any(len(data) > MOST_POINTS for _, data in kinds)
    yield Plate(
        "Modelled against observed",
        "A perfect fit lies on the diagonal, and about two points in three should lie between "
        "the dashed lines."
        + f" Large data sets are thinned to {MOST_POINTS:,} points or fewer." * is_large
        + capped(MOST_PANELS, len(kinds), "quantities"),
        [_crossplot(name, data) for (name, _), data in kinds[:MOST_PANELS]],
        [
            Key("median", MEDIAN, "dot"),
            Key("p05 to p95", BAND, "line"),
            Key("± 1 stated error", GREY, "dashes"),
            *[Key("observed range, which should meet the diagonal", INK, "line")]
            * results.has_ranges,
        ],
    )


def _crossplot(name: str, data: pd.DataFrame) -> Panel:
    data = thinned(data, MOST_POINTS)
    error, values = data.error.max(), data[["value", "p05", "p95"]].to_numpy()
    values = np.c_[values, data.value - data.half_width, data.value + data.half_width]
    ends = np.array([values.min() - error, values.max() + error])
    axes = new_axes(2.4, 2.2)
    axes.upright_bars(data.value, data.p05, data.p95, color=BAND, lw=0.8)
    axes.plot(ends, ends, color=GREY, lw=0.8)
    if data.half_width.any():
        axes.hlines(
            data.p50, data.value - data.half_width, data.value + data.half_width, INK, lw=0.5
        )
    else:  # a relative error grows with the value
        ordered = data.sort_values("value")
        along = np.r_[ends[0], ordered.value, ends[1]]
        errors = np.interp(along, ordered.value, ordered.error)
        axes.plot(along, along - errors, along, along + errors, color=GREY, lw=0.7, ls="--")
    axes.plot(data.value, data.p50, "o", ms=2 if len(data) > 100 else 3.5, color=MEDIAN)
    unit = "fraction" if data.unit.iloc[0] == "1" else f"({data.unit.iloc[0]})"
    axes.set(xlim=ends, ylim=ends, xlabel=f"observed {unit}", ylabel=f"modelled {unit}")
    axes.locator_params(nbins=4)
    return finish(axes, f"{name}: {data.quantity.iloc[0]}")
