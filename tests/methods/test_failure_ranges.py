import numpy as np
import pytest

from stratcal.methods.failure_ranges import failure_ranges

MEMBERS = np.random.default_rng(0).random((400, 50))


@pytest.mark.parametrize(
    ("fails", "ranges"),
    [
        (MEMBERS[:, 7] > 0.7, {7: (0.7, np.inf)}),
        (abs(MEMBERS[:, 2] - 0.5) < 0.1, {2: (0.4, 0.6)}),
        ((MEMBERS[:, 1] < 0.4) & (MEMBERS[:, 3] > 0.5), {1: (-np.inf, 0.4), 3: (0.5, np.inf)}),
        (np.arange(400) % 4 == 0, {}),
    ],
)
def test_the_ranges_behind_failures_are_found_and_chance_gives_none(fails, ranges):
    found = failure_ranges(MEMBERS[fails], MEMBERS[~fails])
    assert {one.parameter for one in found} == set(ranges)
    for one in found:
        assert (one.low, one.high) == pytest.approx(ranges[one.parameter], abs=0.03)
        assert one.failed_share > 0.95 > 0.5 > one.sound_share


def test_a_frozen_parameter_sets_nothing_apart():
    assert failure_ranges(np.ones((30, 1)), np.ones((30, 1))) == []
