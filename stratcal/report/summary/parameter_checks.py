"""Parameters that are pressed against a bound, and those that the data do not inform."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from stratcal.arrays import Floats
from stratcal.report.content import Blocks, Paragraph
from stratcal.report.view.priors import in_prior
from stratcal.report.view.results import Results
from stratcal.report.wording import compact, count, number, some

EDGE = 0.025  # of the prior's probability, next to a bound
PILED = 0.25  # a pile at a bound has its p05 nearer to the bound than this share of its median
LEAST_WIDTH, MOST_SHIFT = 0.8, 0.5  # of an uninformed parameter, in the prior's deviations
SURE = 2  # standard errors
MOST_NAMED = 8


def bounds(results: Results) -> Blocks:
    if found := [end for one in results.calibrated.itertuples() for end in _ends(results, one)]:
        yield Paragraph(
            f"The data press {count(len(found), 'parameter')} against an end of the prior: "
            f"{some(found, MOST_NAMED)}. If values beyond it are possible, widen the prior; if "
            "not, the parameter is making up for a fault in the model or the data.",
            "warning",
        )


def uninformed(results: Results) -> Blocks:
    calibrated = results.calibrated
    if names := [one.label for one in calibrated.itertuples() if _is_as_prior(results, one.Index)]:
        yield Paragraph(
            f"The data say little about {len(names):,} of the "
            f"{count(len(calibrated), 'calibrated parameter')}: {some(names, MOST_NAMED)}. Each "
            "is about as uncertain as before, though the data may fix combinations of them. The "
            "bands count that, but rest on these priors: make sure of them, or add data that "
            "respond to these parameters.",
            "note",
        )


def screened_out(results: Results) -> Blocks:
    if len(others := results.screened_out):
        yield Paragraph(
            f"Screened out, and so not informed by the data: {count(len(others), 'parameter')} "
            f"with {others.data_share.sum():.0%} of the effect on them "
            f"({some(list(others.label), MOST_NAMED)}). To calibrate more, raise screening.keep"
            + ("." if results.freezes_others else " or set refinement.rounds."),
            "note",
        )


def _ends(results: Results, parameter: Any) -> Iterator[str]:
    members = results.members(parameter.Index)
    if np.isfinite([parameter.low, parameter.high]).all():
        shares = _shares(results, parameter.Index)
        for side, bound, away in (
            ("lower", parameter.low, shares),
            ("upper", parameter.high, 1 - shares),
        ):
            nearest, median = np.percentile(away, (5, 50))
            # A narrow peak that merely lies near the bound is not held back by it.
            if median < EDGE and nearest <= PILED * median + 1e-6:
                yield f"{parameter.label} (at its {side} bound, {compact(bound)})"
        return
    lowest, highest = results["parameters/prior_quantile"][[0, -1], parameter.Index]
    low, median, high = np.percentile(members, (5, 50, 95))
    if high < lowest or low > highest:
        side = "lower" if high < lowest else "upper"
        yield f"{parameter.label} (at {number(median)}, far in its {side} tail)"


def _is_as_prior(results: Results, parameter: int) -> bool:
    """Only if the members are enough to be sure of it."""
    scores = (_shares(results, parameter) - 0.5) * 12**0.5  # mean 0 and deviation 1 in the prior
    noise = SURE / np.sqrt(results.independent_members(parameter))
    # A uniform sample's deviation has a variance of 1 / (5 n).
    return scores.std() - noise / 5**0.5 > LEAST_WIDTH and abs(scores.mean()) + noise < MOST_SHIFT


def _shares(results: Results, parameter: int) -> Floats:
    return in_prior(results, parameter, results.members(parameter)) / 100
