"""Fractional-flow curves at the wells, and heads at points."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from stratcal.report.colours import DISTINCT, GREY, INK, PRIOR, TRUTH, truth_keys
from stratcal.report.content import Blocks, Key, Panel, Plate
from stratcal.report.convergence import sampler_keys
from stratcal.report.drawing import HALO, TRUTH_MARK, finish, named_rows, new_axes
from stratcal.report.forecast import (
    HEAD,
    data_at,
    last_datum,
    wells,
    wells_left_out,
    years_per_pore_volume,
)
from stratcal.report.view import Results
from stratcal.report.wording import capped

FRACTION = "fractional flow (share of outflow)"
MOST_POINTS = 40
BAND_KEYS = Key("p05 to p95 before calibration", PRIOR), Key("datum ± 1 stated error", INK, "dot")


def bands(results: Results) -> Blocks:
    yield Plate(
        "Tracer at the wells: fit and forecast",
        "Each sampler's mean curve, in a band of its colour from p05 to p95. Right of the dotted "
        "line there are no data, and the curves are a forecast." + wells_left_out(results),
        [_band(results, name, curve) for name, curve in wells(results)],
        [*sampler_keys(results), *BAND_KEYS, *[Key("truth", TRUTH, "dashes")] * results.has_truth],
    )


def variances(results: Results) -> Blocks:
    test, panels = results.config["stopping"].get("variance"), []
    share = test["smaller"] / test["larger"] if test else 0
    for name, curve in wells(results):
        axes = _time_axes(results, "variance of fractional flow (no unit)", 1.9)
        for sampler in results.compared:
            draws = sampler.outputs[..., curve.index]
            for part, style in ((draws, "-"), (draws[:, : round(share * sampler.length)], "--")):
                if part.size:
                    variance = part.var(axis=(0, 1), dtype=float)
                    axes.plot(curve["to"], variance, style, color=sampler.colour)
        axes.set_ylim(bottom=0)
        _mark_forecast(axes, results, curve)
        panels.append(_finish(axes, name))
    yield Plate(
        "Variance of the curves",
        "Over all of a sampler's draws. Converged samplers give the same curve."
        + (
            f" The variance test compares that ensemble with its first {share:.0%}, at the data; "
            "chains that barely move agree with themselves too."
        )
        * bool(test)
        + wells_left_out(results),
        panels,
        sampler_keys(results) + [Key("the smaller ensemble", GREY, "dashes")] * bool(test),
    )


def fine_and_coarse(results: Results) -> Blocks:
    fine, coarse = results["aquifer/fine_sample"], results["aquifer/coarse_sample"]
    keys = [Key(f"draw {n + 1}", DISTINCT[2 * n], "line") for n in range(len(fine))]
    if results.has_truth:
        fine = np.concatenate([fine, [results["aquifer/fine_true"]]])
        coarse = np.concatenate([coarse, [results["aquifer/coarse_true"]]])
        keys.append(Key("truth", TRUTH, "line"))
    panels = []
    for well, (name, _) in enumerate(wells(results)):
        axes = _time_axes(results, FRACTION, 2.2)
        for member, key in enumerate(keys):
            for curves, style in ((fine, "-"), (coarse, "--")):
                axes.plot(results["aquifer/time"], curves[member, well], style, color=key.colour)
        axes.set_ylim(-0.03, 1.03)
        panels.append(_finish(axes, name))
    gaps = np.abs(fine - coarse)[np.isfinite(fine - coarse)]
    yield Plate(
        "Fine against coarse curves",
        "The same fields on the full grid and upscaled to the coarse one."
        + (
            f" They differ by {np.sqrt(np.mean(gaps**2)):.2g} as a root mean square, and by "
            f"{gaps.max():.2g} at most."
            if gaps.size
            else ""
        )
        + " The coarse grid only guides or screens proposals: every draw is the full model's."
        + wells_left_out(results),
        panels,
        [*keys, Key("fine", GREY, "line"), Key("coarse", GREY, "dashes")],
    )


def heads(results: Results) -> Blocks:
    points = results.outputs[results.outputs.quantity == HEAD]
    if not len(points):
        return
    shown, samplers = points.head(MOST_POINTS), results.compared
    axes, rows = named_rows(list(shown.site), 6, row=0.2 + 0.07 * len(samplers)), range(len(shown))
    axes.barh(rows, shown.prior_p95 - shown.prior_p05, 0.85, shown.prior_p05, color=PRIOR)
    *lanes, last = np.linspace(-0.28, 0.28, len(samplers) + 1)
    for sampler, lane in zip(samplers, lanes, strict=True):
        low, high = np.percentile(sampler.some_outputs(shown.index), (5, 95), axis=0)
        axes.hlines(rows + lane, low, high, sampler.colour, lw=3.5, capstyle="projecting")
    data = data_at(results, shown)
    places = shown.index.get_indexer(data.index) + last
    axes.errorbar(data.value, places, xerr=data.error, fmt="o", ms=3.5, lw=1, color=INK)
    axes.plot(shown.truth, rows, **TRUTH_MARK, ms=5, mec="white")
    axes.use_sticky_edges = False
    axes.set_xlabel("head (share of the drop, from 0 at the wells to 1 at the spill)")
    yield Plate(
        "Heads",
        "Each sampler's bar spans p05 to p95. Where the fit is good, it meets the datum's error "
        "bar." + capped(MOST_POINTS, len(points), "points"),
        [finish(axes, "Heads at the points", show_title=False)],
        [*sampler_keys(results), *BAND_KEYS, *truth_keys(results.has_truth)],
    )


def _band(results: Results, name: str, curve: pd.DataFrame) -> Panel:
    axes, times = _time_axes(results, FRACTION, 2.8), curve["to"]
    axes.fill_between(times, curve.prior_p05, curve.prior_p95, color=PRIOR, lw=0)
    for sampler in results.compared:
        draws = sampler.some_outputs(curve.index)
        low, high = np.percentile(draws, (5, 95), axis=0)
        axes.fill_between(times, low, high, color=sampler.colour, alpha=0.3, lw=0)
        axes.plot(times, draws.mean(axis=0), color=sampler.colour)
    axes.plot(times, curve.truth, "--", color=TRUTH)
    data = data_at(results, curve)
    axes.vlines(
        data["to"], data.value - data.error, data.value + data.error, INK, lw=0.4, alpha=0.6
    )
    axes.plot(data["to"], data.value, "o", ms=2, color=INK)
    _mark_forecast(axes, results, curve)
    return _finish(axes, name)


def _time_axes(results: Results, label: str, height: float) -> Axes:
    axes, years = new_axes(4.55, height, left=0.8, top=0.72), years_per_pore_volume(results)
    end = results["aquifer/time"][-1]
    axes.set(xlim=(0, end), xlabel="time (pore volumes injected)", ylabel=label)
    axes.locator_params(nbins=5)
    above = axes.secondary_xaxis("top", (lambda t: t * years, lambda t: t / years))
    above.set_xlabel("time (years)")
    return axes


def _mark_forecast(axes: Axes, results: Results, curve: pd.DataFrame) -> None:
    if (last := last_datum(results, curve)) < curve["to"].max():
        axes.axvline(last, color=INK, ls=":", lw=1)
        at = last, 0.5
        place = axes.get_xaxis_transform()
        words = "forecast →" if last else "no data: all forecast"
        axes.annotate(words, at, (5, 0), place, "offset points", size=8, bbox=HALO)


def _finish(axes: Axes, well: str) -> Panel:
    return finish(axes, f"Well “{well}”", pad=36)
