"""How well the data are fitted, in numbers."""

from typing import Any

import numpy as np

from stratcal.report.content import Blocks, Table
from stratcal.report.view.fits import fits, rms, worst
from stratcal.report.view.results import Results
from stratcal.report.wording import labelled, number, quantity_name

MOST_ROWS = 20


def misfits(results: Results) -> Blocks:
    rows, has_surrogate = [], results.rests_on_first_surrogate
    for fit in worst(everything := fits(results), MOST_ROWS):
        data = fit.data
        sizes: list[Any] = [fit.misfit(data.prior_p50), fit.misfit(data.p50), fit.error]
        sizes += [rms(data.control_rmse)] if has_surrogate else []
        sizes.append(np.median(fit.misfit(results.member_outputs(data.index))))
        quantity = quantity_name(fit.quantity, fit.unit) if results.is_basin else fit.quantity
        if results.is_own:
            quantity = labelled(fit.quantity, fit.unit, 80)
        figures = fit.times, *(number(size, 2) for size in sizes), f"{len(data):,}"
        rows.append([fit.dataset, quantity, *figures])
    keys = {key for given in results.config["observations"].values() for key in given}
    yield Table(
        "Fit to the data",
        "Root-mean-square misfits of the median prediction, before and after calibration, and of "
        "a typical single calibrated model. A ratio near 1 is as good as the stated errors allow."
        + " Where errors are correlated, the ratio allows for that."
        * any(key.startswith("correlation") for key in keys)
        + " A model inside a range has no misfit." * results.has_ranges
        + f" These are the {MOST_ROWS} worst of {len(everything):,}."
        * (len(everything) > MOST_ROWS),
        [
            *("Data set", "Quantity", "Misfit ÷ stated error", "Misfit before", "Misfit after"),
            "Stated error",
            *["Surrogate's error"] * has_surrogate,
            *("Misfit of one model", "Values"),
        ],
        rows,
        text_columns=2,
        main_column=2,
    )
