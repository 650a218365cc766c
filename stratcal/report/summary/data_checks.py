"""Data that the prior cannot reach, and misfits that are too large for the errors."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from stratcal.problem.noise import SIZES
from stratcal.report.content import Blocks, Paragraph
from stratcal.report.view.fits import OUTLIER, Fit, fits, rms
from stratcal.report.view.results import Results, beyond
from stratcal.report.wording import (
    count,
    error_in,
    measure,
    number,
    point,
    some,
    span,
    with_unit,
)

FALSE_ALARMS = 0.01  # the chance that noise alone fails a check, over all the data
LEAST_GAP = 3  # errors
MARGIN = 0.1  # of the range of the prior's runs, which are only a sample of it
POOR_FIT = 1.5  # RMS misfit over the stated error
MOST_NAMED, MOST_FITS = 3, 6

UNEXPLAINED = (
    "the model cannot fit these data with its parameters and their priors, or the errors are "
    "larger than stated. Until that is mended, the bands are too narrow. Widen the priors, or "
    "state larger errors, or give the data set unknown_size = true (or heavy_tails = 4, if a few "
    "values are to blame)."
)
BLURRED = (
    "The surrogate's own error is large enough to explain that, so these data are not used in "
    "full. Set refinement.rounds, or raise screening.keep or surrogate.runs."
)
OVERWHELMED = (
    "That is more than unknown_size or heavy_tails can take up. Check these data, then widen the "
    "priors or state larger errors."
)


def reach(results: Results) -> Blocks:
    found = []
    for fit in fits(results):
        if len(far := _out_of_reach(results, fit)):
            worst = next(far.itertuples())
            found.append(
                f"{len(far):,} of {count(len(fit.data), 'value')} of {fit.name} (the farthest, "
                f"{_place(results, worst)}, is {_observed(results, worst)}, where the runs gave "
                f"{_between(results, worst.least, worst.most, worst.unit)})"
            )
    if found:
        yield Paragraph(
            f"The prior cannot reach {some(found, MOST_FITS)}. Check these data and their units; "
            "if they are right, widen the priors or give the model the process that it lacks.",
            "warning",
        )


def misfit(results: Results) -> Blocks:
    everything, causes = fits(results), defaultdict(list)
    for fit in sorted(everything, key=lambda fit: -fit.ratio):
        if cause := _cause(results, fit, FALSE_ALARMS / len(everything)):
            causes[cause].append(f"{fit.name} ({fit.times} times)")
    for cause, poor in causes.items():
        text = f"The misfit is well above the stated error for {some(poor, MOST_FITS)}. {cause}"
        yield Paragraph(text, "warning")


def error_sizes(results: Results) -> Blocks:
    found = []
    for fit in fits(results):
        if fit.has_unknown_size:
            size = float(np.clip(fit.size, SIZES[0], SIZES[-1]))
            limit = "" if size == fit.size else f", the {'least' if size < 1 else 'most'} allowed"
            error = error_in(size * fit.error, fit.unit)
            found.append(
                f"{number(size, 2)} times the stated error for {fit.name} ({error}{limit})"
            )
    if found:
        yield Paragraph(
            f"The size of some errors was left to the data, which give "
            f"{some(found, MOST_FITS)}. That includes whatever the model cannot represent.",
            "note",
        )


def outliers(results: Results) -> Blocks:
    found = []
    for fit in fits(results):
        if fit.tails and len(far := fit.outliers):
            names = [
                f"{_place(results, one)} is {_observed(results, one)} against a modelled "
                f"{_between(results, one.p50, one.p50, one.unit)}"
                for one in far.itertuples()
            ]
            share = f"{len(far):,} of {count(len(fit.data), 'value')}"
            found.append(f"{share} of {fit.name} ({some(names, MOST_NAMED)})")
    if found:
        yield Paragraph(
            f"Outliers, more than {OUTLIER} errors from the median: {some(found, MOST_FITS)}. "
            "The heavy tails give them little weight, so check that they are mistakes and not "
            + ("real." if results.is_own else "geology."),
            "note",
        )


def _out_of_reach(results: Results, fit: Fit) -> pd.DataFrame:
    """The farthest first. What a calibrated model reached is within reach too."""
    data, members = fit.data, results.member_outputs(fit.data.index)
    least = np.minimum(data.prior_least.to_numpy(), members.min(axis=0))
    most = np.maximum(data.prior_most.to_numpy(), members.max(axis=0))
    nearest = np.clip(data.value.to_numpy(), least, most)
    gap = (np.abs(beyond(data, nearest)) - MARGIN * (most - least)) / data.error.to_numpy()
    allowed = max(fit.exceeded(FALSE_ALARMS / 2 / len(results.data)), LEAST_GAP)
    size = np.clip(fit.size, 1, SIZES[-1])
    far = data.assign(least=least, most=most, gap=gap)[gap > allowed * size]
    return far.sort_values("gap", ascending=False, kind="stable")


def _cause(results: Results, fit: Fit, chance: float) -> str | None:
    values = len(fit.data)
    if fit.has_unknown_size or fit.tails:
        are_most_outliers = fit.tails and len(fit.outliers) > max(values / 2, 2)
        return OVERWHELMED if fit.size > SIZES[-1] or are_most_outliers else None
    limit = max(np.sqrt(special.chdtri(values, chance) / values), POOR_FIT)
    if fit.ratio <= limit:
        return None
    if results.rests_on_first_surrogate:
        blurred = np.hypot(fit.error, rms(fit.data.control_rmse))
        if fit.error * fit.ratio <= POOR_FIT * blurred:
            return BLURRED
    if results.by_chains:
        return f"Either the chains have not found the models that fit, or {UNEXPLAINED}"
    if not results.has_surrogate:
        return f"Either the smoother needs more smoother.steps or members, or {UNEXPLAINED}"
    return f"Either {UNEXPLAINED}"


def _place(results: Results, datum: Any) -> str:
    if results.is_own:
        at = [point(datum.axis, datum.to, datum.axis_unit)] if datum.axis else []
        return ", ".join([datum.site, *at])
    if not datum.site:
        return f"the cell at {datum.x:g}, {datum.y:g} km"
    if results.is_basin:
        return f"{datum.site} at {span(datum.start, datum.to)}"
    return datum.site + f" at {datum.to:g} pore volumes" * (datum.quantity != "head")


def _observed(results: Results, datum: Any) -> str:
    ends = datum.value - datum.half_width, datum.value + datum.half_width
    return _between(results, *ends, datum.unit)


def _between(results: Results, low: float, high: float, unit: str) -> str:
    ends = (number(end, 5) if results.is_own else measure(end, unit) for end in (low, high))
    return with_unit(" to ".join(dict.fromkeys(ends)), unit)
