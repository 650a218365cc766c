from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from SALib.sample.morris.local import LocalOptimisation
from scipy.spatial.distance import cdist

from stratcal.methods.screening import trajectories
from stratcal.problem.germs import from_unit


def design(count, candidates, inputs, levels=4):
    return trajectories(count, candidates, levels, np.ones(inputs, bool), np.random.default_rng(1))


def campolongo_spread(paths):
    return np.linalg.norm([cdist(a, b).sum() for a, b in combinations(paths, 2)])


@pytest.mark.parametrize(("count", "inputs", "levels"), [(5, 7, 4), (1, 1, 2), (8, 2, 6)])
def test_a_trajectory_moves_each_input_once_by_the_morris_step(count, inputs, levels):
    paths = design(count, 30, inputs, levels)
    moves = np.diff(paths, axis=1)
    assert paths.shape == (count, inputs + 1, inputs)
    assert ((moves != 0).sum(axis=1) == 1).all() and ((moves != 0).sum(axis=2) == 1).all()
    assert_allclose(np.abs(moves).sum(axis=1), levels / (2 * (levels - 1)))


def test_unbounded_priors_take_bin_centres_and_stay_finite():
    bounded = np.array([True, False])
    paths = trajectories(20, 20, 4, bounded, np.random.default_rng(1))
    assert_allclose(np.unique(paths[..., 0]), [0, 1 / 3, 2 / 3, 1])
    assert_allclose(np.unique(paths[..., 1]), [1 / 8, 3 / 8, 5 / 8, 7 / 8])
    assert np.isfinite(from_unit(paths, bounded)).all()


@pytest.mark.parametrize("inputs", [3, 20])
def test_the_choice_is_as_spread_as_salibs_among_the_same_candidates(inputs):
    candidates = design(40, 40, inputs)
    salibs = LocalOptimisation().find_local_maximum(candidates.reshape(-1, inputs), 40, inputs, 6)
    ours = campolongo_spread(design(6, 40, inputs))
    assert ours > 0.995 * campolongo_spread(candidates[salibs])
    assert ours > 1.02 * campolongo_spread(candidates[:6])


@pytest.mark.parametrize(("count", "levels", "message"), [(2, 3, "even"), (9, 4, "9 of 5")])
def test_an_impossible_design_is_refused(count, levels, message):
    with pytest.raises(ValueError, match=message):
        design(count, 5, 3, levels)
