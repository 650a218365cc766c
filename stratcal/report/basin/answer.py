"""The answer: what was calibrated to what, and what it predicts."""

from stratcal.report.content import Blocks, Paragraph, Table
from stratcal.report.methods.verdict import source_of_bands
from stratcal.report.view.results import Results
from stratcal.report.wording import capped, count, listing, measure, quantity_name, span

MOST_SITES = 20


def overview(results: Results) -> Blocks:
    grid, ages = results.config["model"]["grid"], results.ages
    datasets = [
        f"“{name}” ({count(len(data), 'value')} {_origin(set(data.site), data.quantity.iloc[0])})"
        for name, data in results.data.groupby("dataset", sort=False)
    ]
    yield Paragraph(
        f"A basin model of {grid['nx']} by {grid['ny']} cells of {grid['cell_km']:g} km, from "
        f"{span(ages[0], ages[-1])}, was calibrated to {listing(datasets)}. "
        + _method(results)
        + (" This is a synthetic test, so the truth is known." if results.has_truth else ""),
        "lead",
    )
    if remarks := results.tree.attrs["remarks"]:
        yield Paragraph(remarks)


def whole_columns(results: Results) -> Blocks:
    outputs = results.outputs
    sites = outputs[outputs.predicted & outputs.whole].groupby("site", sort=False)
    if not len(sites):
        yield Paragraph("No sites were named for prediction; list them under [sites].")
        return
    rows = []
    for site, column in list(sites)[:MOST_SITES]:
        for place, one in enumerate(column.itertuples()):
            values = one.p05, one.p50, one.p95, one.prior_p05, one.prior_p95, one.truth
            *band, low, high, truth = (measure(value, one.unit) for value in values)
            label = "" if place else site if one.blind else f"{site} (has data)"
            row = [label, quantity_name(one.quantity, one.unit), *band, f"{low} to {high}"]
            rows.append(row + [truth] * results.has_truth)
    yield Table(
        f"Predictions for the whole column, {span(results.ages[0], results.ages[-1])}",
        "p05 is the LOW value: 5% of the calibrated models lie below it and 5% above p95. The oil "
        "industry counts the other way, and would call it P95."
        + " Screened-out parameters are frozen in the band before calibration too."
        * results.freezes_others
        + capped(MOST_SITES, len(sites), "sites", "predictions.csv"),
        ["Site", "Quantity", "p05 (low)", "p50", "p95 (high)", "Band before calibration"]
        + ["Truth"] * results.has_truth,
        rows,
        text_columns=2,
        main_column=3,
    )


def _method(results: Results) -> str:
    parameters = count(len(results.parameters), "uncertain parameter")
    scope = (
        f"Of its {parameters}, the calibration adjusted {len(results.calibrated)}."
        if len(results.screened_out)
        else f"It has {parameters}, with none left out of the calibration."
    )
    return f"{scope} {source_of_bands(results)}"


def _origin(sites: set[str], quantity: str) -> str:
    return f"on a map of {quantity}" if sites == {""} else f"in {count(len(sites), 'well')}"
