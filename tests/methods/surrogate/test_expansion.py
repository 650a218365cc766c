from math import comb

import numpy as np
import pytest
from numpy.polynomial import hermite_e, legendre

from stratcal.methods.surrogate import basis
from stratcal.methods.surrogate.expansion import Expansion
from stratcal.methods.surrogate.terms import cheapest_terms, total_degree_terms

MIXED = np.array([True, False])
EXAMPLE = Expansion(
    MIXED,
    np.array([[0, 0], [1, 0], [0, 2], [1, 1]]),
    np.array([[5.0, 7, 0], [1, 0, 0], [2, 0, 1], [3, 0, 0]]),
)


def test_the_basis_is_orthonormal_under_both_kinds_of_prior():
    (x, x_weights), (z, z_weights) = legendre.leggauss(8), hermite_e.hermegauss(8)
    germs = np.stack(np.meshgrid(x, z, indexing="ij"), axis=-1).reshape(-1, 2)
    weights = np.outer(x_weights, z_weights).ravel()
    values = basis.Basis(MIXED, total_degree_terms(2, 6))(germs)
    np.testing.assert_allclose(values * weights @ values.T / weights.sum(), np.eye(28), atol=1e-12)


def test_every_term_is_listed_once():
    terms = total_degree_terms(7, 4)
    assert len(np.unique(terms, axis=0)) == len(terms) == comb(11, 4)


def test_the_cheapest_terms_are_those_that_a_full_listing_gives():
    cost = np.random.default_rng(0).uniform(1, 3, 7)
    np.testing.assert_allclose(
        cheapest_terms(cost, 4, 60) @ cost, np.sort(total_degree_terms(7, 4) @ cost)[:60]
    )


def test_evaluation_in_blocks_gives_the_polynomial(monkeypatch):
    monkeypatch.setattr(basis, "BLOCK_VALUES", 12)
    x, z = germs = np.random.default_rng(0).uniform(-1, 1, (2, 10))
    expected = 5 + 3**0.5 * x + 2**0.5 * (z**2 - 1) + 3 * 3**0.5 * x * z
    np.testing.assert_allclose(EXAMPLE(germs.T)[:, 0], expected)


def test_germs_of_the_wrong_width_are_refused():
    with pytest.raises(ValueError, match="members, 2"):
        EXAMPLE(np.zeros((4, 1)))


def test_selecting_outputs_drops_only_unused_terms():
    germs = np.random.default_rng(0).uniform(-1, 1, (5, 2))
    selected = EXAMPLE.select(np.array([2, 1]))
    assert len(selected.degrees) == 2
    np.testing.assert_allclose(selected(germs), EXAMPLE(germs)[:, [2, 1]])


def test_indices_are_shares_of_variance_and_zero_for_a_constant():
    first, total = EXAMPLE.sobol_indices()
    np.testing.assert_allclose(first, [[1 / 14, 0, 0], [4 / 14, 0, 1]])
    np.testing.assert_allclose(total, [[10 / 14, 0, 0], [13 / 14, 0, 1]])
