"""Maps of the aquifer: its wells, its permeability and the plume."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from numpy.typing import ArrayLike

from stratcal.arrays import Floats
from stratcal.report.aquifer.forecast import HEAD, years_per_pore_volume
from stratcal.report.content import Blocks, Key, Panel, Plate
from stratcal.report.drawing.axes import RuledAxes
from stratcal.report.drawing.colours import GREY, INK, MEDIAN, TRUTH
from stratcal.report.drawing.images import MAGNITUDE, MOST_NAMED_SITES, draw_image
from stratcal.report.drawing.panels import HALO, finish, new_axes, plain_log_ticks
from stratcal.report.view.results import Results
from stratcal.report.wording import count, number, shortened

SPILL, WELL = "#cc79a7", "#000000"
LN_K = "ln k (k in relative units)"
WELL_KEYS = Key("spill", SPILL), Key("monitoring well", WELL)


def setting(results: Results) -> Blocks:
    points = results.outputs[results.outputs.quantity == HEAD]
    field = "the true field" if results.has_truth else "one draw from the posterior"
    head = results["aquifer/head_true"] if results.has_truth else results["aquifer/head_sample"][0]
    axes = _map(results, head, "head (share of the drop)", "Blues", Normalize(0, 1), 3.4)
    # Most of the drop is next to the wells, so even steps of head would show little elsewhere.
    _contours(axes, results, head, np.unique(np.quantile(head, np.arange(1, 10) / 10)), INK, 0.4)
    axes.plot(points.x, points.y, "o", ms=6, mfc=INK, mec="white")
    names, first = np.unique(results["aquifer/outline_well"], return_index=True)
    middles = (results[f"aquifer/outline_{along}"][first].mean(axis=1) for along in "xy")
    places = [
        *zip(names, *middles, strict=True),
        *zip(points.site, points.x, points.y, strict=True),
    ]
    for name, x, y in places[: len(names) if len(places) > MOST_NAMED_SITES else None]:
        _name(axes, str(name), x, y)
    yield Plate(
        "The aquifer and its wells",
        "Water enters at the spill and leaves by the wells; the other edges are closed. One pore "
        f"volume takes {number(years_per_pore_volume(results))} years. Heads are those of {field}, "
        "and their contours divide the aquifer into ten equal areas.",
        [finish(axes, "Head and wells")],
        [*WELL_KEYS, *[Key("head measured", INK, "dot")] * bool(len(points))],
    )


def eigenvalues(results: Results) -> Blocks:
    values, facts = results["aquifer/eigenvalue"], results.tree["aquifer"].attrs
    terms, kept = results["aquifer/term"], results["aquifer/term"] <= facts["terms"]
    # Smaller ones are rounding error.
    if not (shown := values > 1e-12 * values.max(initial=0)).any():
        return
    axes = new_axes(4.6, 2.2, left=0.8)
    for which, colour in ((kept & shown, MEDIAN), (~kept & shown, GREY)):
        axes.plot(terms[which], values[which], "o", ms=3.5, color=colour)
    axes.axvline(facts["terms"] + 0.5, color=INK, ls=":", lw=1)
    axes.set(yscale="log", xlabel="term (number)", ylabel="variance of ln k (no unit)")
    plain_log_ticks(axes.yaxis)
    yield Plate(
        "Decay of the eigenvalues",
        f"The Karhunen-Loève expansion keeps {count(facts['terms'], 'term')}, with "
        f"{facts['variance_kept']:.1%} of the variance of ln k. The rest, which is finer detail, "
        "is in no field or band here.",
        [finish(axes, "Eigenvalues", show_title=False)],
        [Key("kept", MEDIAN, "dot"), Key("left out", GREY, "dot")],
    )


def permeability(results: Results) -> Blocks:
    fields = {"Truth": results["aquifer/ln_k_true"]} if results.has_truth else {}
    fields["Posterior mean"] = results["aquifer/ln_k_mean"]
    draws = {f"Draw {n}": one for n, one in enumerate(results["aquifer/ln_k_sample"], 1)}
    scale = Normalize(*np.percentile([*fields.values(), *draws.values()], (0, 100)))

    def panels(maps: dict[str, Floats]) -> list[Panel]:
        return [finish(_map(results, maps[name], LN_K, "viridis", scale), name) for name in maps]

    sd = results["aquifer/ln_k_sd"]
    spread = _map(results, sd, "sd of ln k (no unit)", MAGNITUDE, Normalize(0, max(sd.max(), 0.01)))
    yield Plate(
        f"Permeability{_source(results)}",
        "All maps of ln k share one scale. The mean is smoother than any field that fits, so run "
        "draws and not the mean. The field is least certain where its standard deviation is dark.",
        [*panels(fields), finish(spread, "Standard deviation"), *panels(draws)],
        WELL_KEYS,
    )


def plume(results: Results) -> Blocks:
    panels, chances = [], results["aquifer/plume_probability"]
    for time, chance in zip(results["aquifer/plume_time"], chances, strict=True):
        axes = _map(results, 100 * chance, "probability (%)", "Blues", Normalize(0, 100), 3.4)
        if results.has_truth:
            _contours(axes, results, results["aquifer/arrival_true"] <= time, [0.5], TRUTH, 1.3)
        years = number(time * years_per_pore_volume(results))
        panels.append(finish(axes, f"Pore volumes: {time:.3g}; years: {years}"))
    yield Plate(
        f"The plume over time{_source(results)}",
        "The probability that tracer has reached each cell, over evenly spaced draws.",
        panels,
        [*WELL_KEYS, *[Key("front of the true plume", TRUTH, "line")] * results.has_truth],
    )


def _source(results: Results) -> str:
    return f", from “{results.samplers[0].name}”" if results.by_chains else ""


def _map(
    results: Results, values: Floats, label: str, colours: str, scale: Normalize, size: float = 2.15
) -> RuledAxes:
    # The grid starts at zero, half a cell before its first centre.
    east, north = (results[f"aquifer/{along}"][[0, -1]].sum() for along in "xy")
    frame = 0, east, 0, north
    axes = draw_image(frame, (values, frame), label, colours, scale, size)
    outlines = (results[f"aquifer/outline_{name}"] for name in ("well", "x", "y"))
    for well, x, y in zip(*outlines, strict=True):
        colour = SPILL if well == "spill" else WELL
        axes.plot(x, y, color=colour, lw=4, clip_on=False, zorder=3)
    return axes


def _contours(
    axes: Axes, results: Results, values: np.ndarray, levels: ArrayLike, colour: str, width: float
) -> None:
    if min(values.shape) > 1 and values.min() < values.max():
        x, y = results["aquifer/x"], results["aquifer/y"]
        axes.contour(x, y, values, levels, colors=colour, linewidths=width)


def _name(axes: Axes, name: str, x: float, y: float) -> None:
    """On the side that faces the middle, so that it stays on the map."""
    east, north = x > axes.get_xlim()[1] / 2, y > axes.get_ylim()[1] / 2
    axes.annotate(
        shortened(name, 18),
        (x, y),
        (-6 if east else 6, -6 if north else 6),
        textcoords="offset points",
        ha="right" if east else "left",
        va="top" if north else "bottom",
        size=8,
        bbox=HALO,
        annotation_clip=False,
    )
