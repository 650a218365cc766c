"""The answer for an aquifer: what was fitted to what, and how much tracer its wells will draw."""

import numpy as np
import pandas as pd

from stratcal.report.content import Blocks, Paragraph, Table
from stratcal.report.methods.verdict import source_of_bands
from stratcal.report.view.results import Results
from stratcal.report.wording import capped, count, listing, number

FLOW, HEAD = "fractional flow", "head"
MOST_WELLS, TIMES = 8, 4


def wells(results: Results) -> list[tuple[str, pd.DataFrame]]:
    """The first wells' names, each with its outputs in order of time."""
    flows = results.outputs[results.outputs.quantity == FLOW]
    return list(flows.groupby("site", sort=False))[:MOST_WELLS]


def wells_left_out(results: Results, where: str = "results.nc") -> str:
    return capped(MOST_WELLS, len(results["aquifer/well"]), "wells", where)


def last_datum(results: Results, curve: pd.DataFrame) -> float:
    """In pore volumes. The whole curve of a well without data is a forecast."""
    return np.max(results.data_at(curve)["to"].to_numpy(), initial=0)


def years_per_pore_volume(results: Results) -> float:
    return results.tree["aquifer"].attrs["years_per_pore_volume"]


def overview(results: Results) -> Blocks:
    datasets = [
        f"“{name}” ({count(len(data), data.quantity.iloc[0])} at "
        f"{count(data.site.nunique(), 'well' if data.quantity.iloc[0] == FLOW else 'point')})"
        for name, data in results.data.groupby("dataset", sort=False)
    ]
    yield Paragraph(
        f"The permeability of an aquifer of {len(results['aquifer/x'])} by "
        f"{len(results['aquifer/y'])} cells, described by "
        f"{count(len(results.parameters), 'uncertain parameter')}, was fitted to "
        f"{listing(datasets)}. {source_of_bands(results)}"
        + " This is a synthetic test, so the truth is known."
        * results.has_truth,
        "lead",
    )
    if remarks := results.tree.attrs["remarks"]:
        yield Paragraph(remarks)


def forecast(results: Results) -> Blocks:
    rows, years = [], years_per_pore_volume(results)
    for name, curve in wells(results):
        ahead = curve[curve["to"] > last_datum(results, curve) + 1e-9]
        chosen = np.unique(np.ceil(np.arange(1, TIMES + 1) * len(ahead) / TIMES).astype(int)) - 1
        for place, one in enumerate(ahead.iloc[chosen[chosen >= 0]].itertuples()):
            values = one.p05, one.p50, one.p95, one.prior_p05, one.prior_p95, one.truth
            *band, low, high, truth = (f"{value:z.3f}" for value in values)
            row = ["" if place else name, f"{one.to:g}", number(one.to * years), *band]
            rows.append([*row, f"{low} to {high}"] + [truth] * results.has_truth)
    if not rows:
        yield Paragraph("No time lies beyond the last datum; set model.times.forecast to add some.")
        return
    yield Table(
        "Forecast of the tracer's fractional flow, beyond the last datum",
        "The share of each well's outflow that carries tracer, at times since the spill began. "
        "p05 is the LOW value: 5% of the draws lie below it and 5% above p95. The bands are of the "
        "model's value, without the noise of a new measurement."
        + wells_left_out(results, "predictions.csv"),
        ["Well", "Pore volumes injected", "Years", "p05 (low)", "p50", "p95 (high)"]
        + ["Band before calibration"]
        + ["Truth"] * results.has_truth,
        rows,
        text_columns=1,
        main_column=4,
    )
