"""How well the data are fitted, in numbers and in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from stratcal.report.content import Blocks, Paragraph, Table
from stratcal.report.view import Results
from stratcal.report.wording import listing, number, quantity_name

POOR_FIT = 1.5  # RMS misfit over the stated error
UNREACHED = (
    "Either the model cannot reach these data with the kept parameters and their priors, or the "
    "errors are larger than stated."
)
UNSAMPLED = (
    "Either the chains have not found the models that fit, or the model and its priors cannot "
    "reach these data, or the errors are larger than stated."
)
BLURRED = (
    "The surrogate's own error is large enough to explain that, so these data are not used in "
    "full. A higher screening.keep or surrogate.runs may help."
)


@dataclass(frozen=True)
class Fit:
    """Root-mean-square errors and misfits of one quantity in one data set."""

    dataset: str
    quantity: str
    unit: str
    values: int
    error: float
    surrogate: float
    before: float
    after: float
    one_model: float


def fit_warnings(results: Results) -> Blocks:
    unreached = UNSAMPLED if results.by_chains else UNREACHED
    causes: dict[str, list[str]] = {unreached: [], BLURRED: []}
    for fit in _fits(results):
        if fit.after > POOR_FIT * fit.error:
            is_explained = fit.after <= POOR_FIT * np.hypot(fit.error, fit.surrogate)
            name = f"{fit.quantity} in “{fit.dataset}” ({fit.after / fit.error:.1f} times)"
            causes[BLURRED if is_explained else unreached].append(name)
    for cause, poor in causes.items():
        if poor:
            text = f"The misfit is well above the stated error for {listing(poor)}. {cause}"
            yield Paragraph(text, "warning")


def misfits(results: Results) -> Blocks:
    has_surrogate = not results.by_chains
    yield Table(
        "Fit to the data",
        "Root-mean-square misfits of the median prediction, before and after calibration, and of "
        "a typical single calibrated model. A ratio near 1 is as good as the stated errors allow.",
        [
            *("Data set", "Quantity", "Misfit ÷ stated error", "Misfit before", "Misfit after"),
            "Stated error",
            *["Surrogate's error"] * has_surrogate,
            *("Misfit of one model", "Values"),
        ],
        [
            [
                fit.dataset,
                quantity_name(fit.quantity, fit.unit) if results.is_basin else fit.quantity,
                f"{fit.after / fit.error:.1f}",
                *(number(size, 2) for size in (fit.before, fit.after, fit.error)),
                *[number(fit.surrogate, 2)] * has_surrogate,
                number(fit.one_model, 2),
                f"{fit.values:,}",
            ]
            for fit in _fits(results)
        ],
        text_columns=2,
        main_column=2,
    )


def _fits(results: Results) -> Iterator[Fit]:
    kinds = results.data.groupby(["dataset", "quantity", "unit"], sort=False)
    for (dataset, quantity, unit), data in kinds:
        members = results.member_outputs(data.index) - data.value.to_numpy()
        yield Fit(
            dataset,
            quantity,
            unit,
            values=len(data),
            error=_rms(data.error),
            surrogate=_rms(data.control_rmse),
            before=_rms(data.prior_p50 - data.value),
            after=_rms(data.p50 - data.value),
            one_model=np.median(_rms(members)),
        )


def _rms(values: ArrayLike) -> Any:
    return np.sqrt(np.mean(np.square(np.asarray(values)), axis=-1))
