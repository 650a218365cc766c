"""The ranges of single parameters that tell failed runs from the others."""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from stratcal.arrays import Floats

CUTS = 40
MOST_RANGES = 3
# A log-likelihood ratio, beyond log(parameters), that the best of all ranges seldom gets by chance.
EVIDENCE = 8.0


class Range(NamedTuple):
    parameter: int
    low: float
    high: float
    failed_share: float
    sound_share: float
    evidence: float

    def describe(self, name: str) -> str:
        if self.low == -np.inf:
            return f"{name} below {self.high:.4g}"
        if self.high == np.inf:
            return f"{name} above {self.low:.4g}"
        return f"{name} from {self.low:.4g} to {self.high:.4g}"


def failure_ranges(failed: Floats, sound: Floats) -> list[Range]:
    """For members as rows. The most telling comes first, and there is none if all is chance."""
    columns = enumerate(zip(failed.T, sound.T, strict=True))
    ranges = [_best_range(number, np.sort(bad), np.sort(good)) for number, (bad, good) in columns]
    telling = [one for one in ranges if one.evidence > EVIDENCE + np.log(len(ranges))]
    return sorted(telling, key=lambda one: -one.evidence)[:MOST_RANGES]


def _best_range(parameter: int, failed: Floats, sound: Floats) -> Range:
    levels = np.unique(np.concatenate([failed, sound]))
    between = (levels[1:] + levels[:-1]) / 2
    near_ends = np.clip(np.searchsorted(between, failed[[0, -1]]) - [1, 0], 0, between.size - 1)
    picks = np.r_[np.linspace(0, between.size - 1, CUTS).astype(int), near_ends]
    cuts = np.unique([-np.inf, *(between[picks] if between.size else ()), np.inf])
    low, high = np.triu_indices(cuts.size, 1)
    bad, good = (
        np.searchsorted(values, cuts[high]) - np.searchsorted(values, cuts[low])
        for values in (failed, sound)
    )
    gain = _fit(bad, good) + _fit(failed.size - bad, sound.size - good)
    gain -= _fit(np.array(failed.size), np.array(sound.size))
    gain -= 2.0 * (np.isfinite(cuts[low]) & np.isfinite(cuts[high]))  # a second end must earn it
    gain[bad / failed.size <= good / sound.size] = 0
    best = gain.argmax()
    shares = bad[best] / failed.size, good[best] / sound.size
    return Range(parameter, cuts[low[best]], cuts[high[best]], *shares, gain[best])


def _fit(bad: np.ndarray, good: np.ndarray) -> Floats:
    """The log-likelihood of one rate of failure for these runs."""
    return xlogy(bad, bad) + xlogy(good, good) - xlogy(bad + good, bad + good)
