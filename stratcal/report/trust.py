"""How far to trust the answer: the fit to the data, and what the bands count."""

import numpy as np
from numpy.typing import ArrayLike

from stratcal.arrays import Floats
from stratcal.report.content import Blocks, Paragraph, Table
from stratcal.report.view import Results
from stratcal.report.wording import count, listing, number, quantity_name

POOR_FIT = 1.5  # RMS misfit over the stated error
LEAST_SPREAD = {"m": 3.0, "1": 0.01}  # an output that varies less tests nothing
DEVIATIONS_IN_BAND = 3.29  # of a normal distribution, from p05 to p95
UNREACHED = (
    "Either the model and its priors cannot reach these data, or their errors are larger than "
    "stated."
)
BLURRED = (
    "The surrogate's own error is large enough to explain that, so these data are not used in "
    "full. A higher screening.keep or surrogate.runs may help."
)


def misfits(results: Results) -> Blocks:
    rows = []
    causes: dict[str, list[str]] = {UNREACHED: [], BLURRED: []}
    kinds = results.data.groupby(["dataset", "quantity", "unit"], sort=False)
    for (dataset, quantity, unit), data in kinds:
        error, surrogate = _rms(data.error), _rms(data.control_rmse)
        before, after = _rms(data.prior_p50 - data.value), _rms(data.p50 - data.value)
        members = _rms(results["calibration/outputs"][:, data.index] - data.value.to_numpy())
        sizes = error, surrogate, before, after, np.median(members)
        name, ratio = quantity_name(quantity, unit), f"{after / error:.1f}"
        shown = [number(float(size), 2) for size in sizes]
        rows.append([dataset, name, f"{len(data):,}", *shown, ratio])
        if after > POOR_FIT * error:
            cause = UNREACHED if after > POOR_FIT * np.hypot(error, surrogate) else BLURRED
            causes[cause].append(f"{quantity} in “{dataset}” ({ratio} times)")
    for cause, poor in causes.items():
        if poor:
            text = f"The misfit is well above the stated error for {listing(poor)}. {cause}"
            yield Paragraph(text, "warning")
    yield Table(
        "Fit to the data",
        "Root-mean-square errors, and misfits of the median prediction and of a typical single "
        "calibrated model. A ratio near 1 or below is as good as the stated errors allow.",
        [
            *("Data set", "Quantity", "Values", "Stated error", "Surrogate's error"),
            *("Misfit before", "Misfit after", "Misfit of one model", "After ÷ stated error"),
        ],
        rows,
        text_columns=2,
        main_column=8,
    )


def band_contents(results: Results) -> Blocks:
    counts: dict[bool, list[str]] = {True: ["the errors of the data"], False: []}
    weighs_errors = results.config["calibration"]["misfit"] == "likelihood"
    counts[weighs_errors].append("the error of the surrogate (the fast stand-in for the model)")
    if others := len(results.parameters) - len(results.kept):
        others_vary = results.config["screening"]["others"] == "vary"
        counts[others_vary].append(f"the uncertainty of {count(others, 'screened-out parameter')}")
    if counts[False]:
        yield Paragraph(
            f"These bands are probably too narrow: they leave out {listing(counts[False])}. For "
            'decisions, set calibration.misfit = "likelihood" and screening.others = "vary".',
            "warning",
        )
    yield Paragraph(f"The bands count {listing(counts[True])}.")
    if not results.has_truth:
        yield Paragraph(
            "They are bands of the model's value at the scale of its grid, "
            f"{results.config['model']['grid']['cell_km']:g} km. They omit what the model cannot "
            "represent, such as faults or reefs smaller than a cell, so a real well will fall "
            "outside them more often than one time in ten."
        )


def coverage(results: Results) -> Blocks:
    outputs = results.outputs
    spread = (outputs.prior_p95 - outputs.prior_p05) / DEVIATIONS_IN_BAND
    tested = outputs[outputs.blind & (spread >= outputs.unit.map(LEAST_SPREAD))]
    if results.has_truth and len(tested):
        inside = tested.truth.between(tested.p05, tested.p95)
        yield Paragraph(
            f"At the sites without data, the 90% bands hold {inside.mean():.0%} of the true values "
            f"({inside.sum():,} of {len(tested):,}, leaving out those whose spread before "
            f"calibration is under {LEAST_SPREAD['m']:g} m or {LEAST_SPREAD['1']:g}). One truth is "
            "a small sample: its values miss together, so even sound bands can score far from 90%."
        )


def _rms(values: ArrayLike) -> Floats:
    return np.sqrt(np.mean(np.square(np.asarray(values)), axis=-1))
