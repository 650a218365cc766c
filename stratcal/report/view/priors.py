"""A parameter's prior, and its calibrated values against it."""

import json

import numpy as np
import pandas as pd

from stratcal.arrays import Floats
from stratcal.methods import scores
from stratcal.report.drawing.scales import padded
from stratcal.report.view.results import Results
from stratcal.report.wording import compact

BINS = 24
CLOSE_UP = 25  # percent of the prior; values that span less get an axis of their own


def in_prior(results: Results, parameter: int, values: Floats | list[float]) -> Floats:
    """The prior's cumulative probability, in percent, which serves unbounded priors too."""
    return 100 * np.interp(values, *prior_curve(results, parameter))


def prior_curve(results: Results, parameter: int) -> tuple[Floats, Floats]:
    """Values and their cumulative probabilities, out to the prior's ends where it has any."""
    low, high = (results.parameters[end].iloc[parameter] for end in ("low", "high"))
    values = np.r_[low, results["parameters/prior_quantile"][:, parameter], high]
    finite = np.isfinite(values)
    return values[finite], np.r_[0, results["parameters/probability"], 1][finite]


def prior_in_words(prior: str) -> str:
    ((kind, given),) = (item for item in json.loads(prior).items() if item[0] != "name")
    if isinstance(given, dict):
        numbers = ", ".join(f"{name.replace('_', ' ')} {compact(n)}" for name, n in given.items())
    else:
        numbers = " to ".join(map(compact, given))
    return f"{kind.replace('log_', 'log-').replace('_', ' ')}, {numbers}"


def bin_edges(results: Results, parameter: int, members: Floats) -> Floats:
    """Even on the prior's scale. They span the prior, unless the members would fill few bins."""
    is_log, truth = (results.parameters[name].iloc[parameter] for name in ("is_log", "truth"))
    prior = prior_curve(results, parameter)[0]
    reach = np.r_[members, truth]
    if np.ptp(in_prior(results, parameter, members)) > CLOSE_UP:
        reach = np.r_[reach, prior]
    ends = padded(reach[reach > 0] if is_log else reach, is_log, margin=1e-3)
    return (np.geomspace if is_log else np.linspace)(*ends, BINS + 1)


def estimates(results: Results) -> pd.DataFrame:
    """The calibrated parameters. `narrowing` is the prior's 90% range over theirs, on its scale."""
    table = results.calibrated
    found = np.transpose([scores.bands(results.members(at)) for at in table.index])
    probability, is_log = results["parameters/probability"], table.is_log.to_numpy()
    quantiles = results["parameters/prior_quantile"][:, table.index]
    prior = np.transpose([np.interp((0.05, 0.95), probability, one) for one in quantiles.T])
    with np.errstate(divide="ignore", invalid="ignore"):
        before, after = (
            np.where(is_log, np.log(band[-1] / band[0]), band[-1] - band[0])
            for band in (prior, found)
        )
        return table.assign(p05=found[0], p50=found[1], p95=found[2], narrowing=before / after)


def best_known(results: Results, most: int) -> pd.DataFrame:
    """The estimates in their own order if they are few, and else the most narrowed."""
    table = estimates(results)
    return table if len(table) <= most else table.nlargest(most, "narrowing")
