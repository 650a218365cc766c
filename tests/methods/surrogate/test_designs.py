import chaospy
import numpy as np
import pytest

from stratcal.methods.surrogate.designs import sobol_design, sparse_grid, sparse_grid_size

MIXED = np.array([True, False, True])


def as_set(points):
    return {tuple(point) for point in points.round(10)}


@pytest.mark.filterwarnings("error")
def test_a_larger_sobol_design_extends_a_smaller_one_without_warning():
    small, large = (sobol_design(runs, MIXED, np.random.default_rng(1)) for runs in (37, 300))
    assert large.shape == (300, 3)
    np.testing.assert_array_equal(small, large[:37])


def test_a_sobol_design_has_the_moments_of_the_germs():
    germs = sobol_design(1024, MIXED, np.random.default_rng(2))
    np.testing.assert_allclose(germs.mean(axis=0), 0, atol=2e-3)
    np.testing.assert_allclose(germs.var(axis=0), [1 / 3, 1, 1 / 3], rtol=0.01)


@pytest.mark.parametrize(("level", "inputs"), [(1, 2), (3, 3), (2, 4), (4, 2)])
def test_the_sparse_grid_is_chaospys(level, inputs):
    prior = chaospy.Iid(chaospy.Uniform(-1, 1), inputs)
    nodes, _ = chaospy.generate_quadrature(
        level, prior, rule="clenshaw_curtis", sparse=True, growth=True
    )
    grid = sparse_grid(level, np.ones(inputs, bool))
    assert as_set(grid) == as_set(nodes.T)
    assert len(grid) == len(as_set(grid)) == sparse_grid_size(level, inputs)


def test_the_papers_grid_has_11561_points():
    assert len(sparse_grid(3, np.ones(20, bool))) == sparse_grid_size(3, 20) == 11_561


def test_a_grid_covers_most_of_a_normal_prior_and_stays_finite():
    np.testing.assert_array_equal(np.abs(sparse_grid(2, MIXED)).max(axis=0), [1, 2.5, 1])
