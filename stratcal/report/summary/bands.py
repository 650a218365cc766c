"""What the bands count, and whether they hold a known truth."""

from stratcal.methods.scores import LEAST_SPREAD
from stratcal.report.content import Blocks, Paragraph
from stratcal.report.view.results import Results
from stratcal.report.wording import count, listing

DEVIATIONS_IN_BAND = 3.29  # of a normal distribution, from p05 to p95


def band_contents(results: Results) -> Blocks:
    if results.by_chains:
        return
    counts: dict[bool, list[str]] = {True: ["the errors of the data"], False: []}
    if results.has_surrogate:
        weighs_errors = results.config["calibration"]["misfit"] == "likelihood"
        counts[weighs_errors].append(f"the error of the {'refined ' * results.is_refined}surrogate")
    if others := len(results.screened_out):
        uncertainty = f"the uncertainty of {count(others, 'screened-out parameter')}"
        counts[not results.freezes_others].append(uncertainty)
    if counts[False]:
        yield Paragraph(
            f"These bands are probably too narrow: they leave out {listing(counts[False])}. For "
            'decisions, set calibration.misfit = "likelihood" and screening.others = "vary".',
            "warning",
        )
    yield Paragraph(
        f"The bands count {listing(counts[True])}."
        + " The smoother is exact only for a linear model, so test them with stratcal validate."
        * (not results.has_surrogate)
    )


def scale_of_bands(results: Results) -> Blocks:
    if not results.has_truth:
        yield Paragraph(
            "They are bands of the model's value at the scale of its grid, "
            f"{results.config['model']['grid']['cell_km']:g} km. They omit what the model cannot "
            "represent, such as faults or reefs smaller than a cell, so real wells can fall "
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
