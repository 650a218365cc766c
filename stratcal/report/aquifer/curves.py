"""Fractional-flow curves at the wells."""

import numpy as np
import pandas as pd

from stratcal.methods import scores
from stratcal.report.aquifer.forecast import (
    last_datum,
    wells,
    wells_left_out,
    years_per_pore_volume,
)
from stratcal.report.content import Blocks, Key, Panel, Plate
from stratcal.report.drawing.axes import RuledAxes
from stratcal.report.drawing.colours import DISTINCT, GREY, INK, PRIOR, TRUTH
from stratcal.report.drawing.panels import HALO, finish, new_axes
from stratcal.report.methods.convergence import sampler_keys
from stratcal.report.view.results import Results

FRACTION = "fractional flow (share of outflow)"
DIFFERENCE = "difference (share of outflow)"
BAND_KEYS = Key("p05 to p95 before calibration", PRIOR), Key("datum ± 1 stated error", INK, "dot")


def bands(results: Results) -> Blocks:
    yield Plate(
        "Tracer at the wells: fit and forecast",
        "Each mean curve lies in a band of its colour from p05 to p95. Right of the dotted "
        "line there are no data, and the curves are a forecast. The close-up takes away the "
        "median curve, so that narrow bands show." + wells_left_out(results),
        [_band(results, *well, close_up) for well in wells(results) for close_up in (False, True)],
        [*sampler_keys(results), *BAND_KEYS, *[Key("truth", TRUTH, "dashes")] * results.has_truth],
    )


def variances(results: Results) -> Blocks:
    if not results.by_chains:
        return
    test, panels = results.config["stopping"].get("variance"), []
    share = test["smaller"] / test["larger"] if test else 0
    for name, curve in wells(results):
        axes = _time_axes(results, "variance (no unit)", 1.9)
        for sampler in results.compared:
            draws = sampler.outputs[..., curve.index]
            for part, style in ((draws, "-"), (draws[:, : round(share * sampler.length)], "--")):
                if part.size:
                    variance = part.var(axis=(0, 1), dtype=float)
                    axes.plot(curve["to"], variance, style, color=sampler.colour)
        axes.set_ylim(bottom=0)
        _mark_forecast(axes, results, curve)
        panels.append(_finish(axes, name, "variance"))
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
    panels, times = [], results["aquifer/time"]
    for well, (name, _) in enumerate(wells(results)):
        both, gap = (_time_axes(results, label, 2.2) for label in (FRACTION, DIFFERENCE))
        for on_fine, on_coarse, key in zip(fine[:, well], coarse[:, well], keys, strict=True):
            both.plot(times, on_fine, "-", times, on_coarse, "--", color=key.colour)
            gap.plot(times, on_coarse - on_fine, color=key.colour)
        both.set_ylim(-0.03, 1.03)
        panels += [_finish(both, name, "fine and coarse"), _finish(gap, name, "coarse minus fine")]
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
        + " The coarse grid at most screens proposals: every draw is the full model's."
        + wells_left_out(results),
        panels,
        [*keys, Key("fine", GREY, "line"), Key("coarse", GREY, "dashes")],
    )


def _band(results: Results, name: str, curve: pd.DataFrame, close_up: bool) -> Panel:
    axes, times = _time_axes(results, DIFFERENCE if close_up else FRACTION, 2.4), curve["to"]
    zero, data = curve.p50.to_numpy() * close_up, results.data_at(curve)
    if not close_up:
        axes.fill_between(times, curve.prior_p05, curve.prior_p95, color=PRIOR, lw=0)
    for sampler in results.sources:
        draws = sampler.some_outputs(curve.index) - zero
        low, _, high = scores.bands(draws)
        axes.fill_between(times, low, high, color=sampler.colour, alpha=0.3, lw=0)
        axes.plot(times, draws.mean(axis=0), color=sampler.colour)
    axes.plot(times, curve.truth - zero, "--", color=TRUTH)
    values = data.value - data.p50 * close_up
    ends = values - data.error, values + data.error
    axes.upright_bars(data["to"], *ends, color=INK, lw=0.4, alpha=0.5)
    axes.plot(data["to"], values, "o", ms=2, color=INK)
    _mark_forecast(axes, results, curve)
    return _finish(axes, name, "close-up" if close_up else "fit and forecast")


def _time_axes(results: Results, label: str, height: float) -> RuledAxes:
    axes, years = new_axes(4.55, height, left=0.85, top=0.72), years_per_pore_volume(results)
    end = results["aquifer/time"][-1]
    axes.set(xlim=(0, end), xlabel="time (pore volumes injected)", ylabel=label)
    axes.locator_params(nbins=5)
    axes.add_top_ruler(years, "time (years)")
    return axes


def _mark_forecast(axes: RuledAxes, results: Results, curve: pd.DataFrame) -> None:
    if (last := last_datum(results, curve)) < curve["to"].max():
        axes.axvline(last, color=INK, ls=":", lw=1)
        at = last, 0.12
        place = axes.get_xaxis_transform()
        words = "forecast →" if last else "no data: all forecast"
        axes.annotate(words, at, (5, 0), place, "offset points", size=8, bbox=HALO)


def _finish(axes: RuledAxes, well: str, subject: str) -> Panel:
    return finish(axes, f"{well}: {subject}", pad=36)
