import numpy as np
import pytest

from stratcal.problem import covariances
from stratcal.problem.conditioning import Measured, condition
from stratcal.problem.covariances import Correlation, spectrum
from stratcal.problem.fields import squared_exponential


def test_all_modes_together_give_back_the_covariance():
    x, y = np.arange(7) * 10.0 + 500, np.arange(5) * 10.0
    patterns = squared_exponential(x, y, 25, 12, terms=35).patterns.reshape(35, -1)
    east, north = (axis.ravel() for axis in np.meshgrid(x, y))
    squares = (np.subtract.outer(east, east) / 25) ** 2 + (
        np.subtract.outer(north, north) / 12
    ) ** 2
    np.testing.assert_allclose(patterns.T @ patterns, np.exp(-squares / 2), atol=1e-9)


def test_twenty_modes_on_the_unit_square_hold_the_known_share_in_a_fixed_order():
    centres = (np.arange(128) + 0.5) / 128
    field = squared_exponential(centres, centres, 0.2, 0.2, terms=20)
    assert field.eigenvalues.sum() == pytest.approx(0.971, abs=5e-4)
    np.testing.assert_allclose(np.mean(field.modes**2, axis=(1, 2)), 1)
    assert (field.modes[:, 0, 0] > 0).all()
    # Of the first tied pair, the mode that changes sign along y comes first.
    assert field.modes[1, -1, 0] < 0 < field.modes[1, 0, -1]


def distances(of):
    """Between all cells, in correlation lengths."""
    j, i = np.indices((of.ny, of.nx)).reshape(2, -1)
    return np.hypot((j[:, None] - j) / of.length_y, (i[:, None] - i) / of.length_x)


@pytest.mark.parametrize("shape", [(7, 5), (6, 1)])
@pytest.mark.parametrize(
    ("smoothness", "formula"),
    [
        (0.5, lambda r: np.exp(-r)),
        (1.5, lambda r: (1 + 3**0.5 * r) * np.exp(-(3**0.5) * r)),
        (np.inf, lambda r: np.exp(-r * r / 2)),
    ],
)
def test_each_spectrum_gives_back_its_correlation(shape, smoothness, formula):
    of = Correlation(*shape, 3, 1.5, smoothness)
    patterns = spectrum(of).leading(35).patterns.reshape(-1, of.nx * of.ny)
    np.testing.assert_allclose(patterns.T @ patterns, formula(distances(of)), atol=1e-9)
    np.testing.assert_allclose(of.by_lag().ravel(), formula(distances(of))[0])


def test_fewer_cosines_than_cells_find_the_leading_modes_in_a_fixed_order(monkeypatch):
    monkeypatch.setattr(covariances, "MOST_COSINES", 256)
    of = Correlation(32, 32, 7, 7, 0.5)
    field, matrix = spectrum(of).leading(20), np.exp(-distances(of)) / 32**2
    np.testing.assert_allclose(field.eigenvalues, np.linalg.eigvalsh(matrix)[:-21:-1], rtol=5e-3)
    modes = field.modes.reshape(20, -1)
    assert (modes @ matrix / field.eigenvalues[:, None] - modes).std() < 0.01
    assert (field.modes[:3, 0, 0] > 0).all()
    assert field.modes[1, -1, 0] < 0 < field.modes[1, 0, -1]


@pytest.mark.parametrize("error", [0, 0.4])
def test_conditioning_gives_the_gaussian_posterior(error):
    of, cells, values = Correlation(6, 5, 3, 2, 0.5), np.array([2, 9, 28]), np.array([1, -2, 0.5])
    measured = Measured(*np.divmod(cells, 6), values, error)
    prior = np.full((5, 6), 0.3), spectrum(of).leading(30).patterns
    mean, patterns = condition(*prior, of.by_lag(), measured)
    covariance, patterns = np.exp(-distances(of)), patterns.reshape(30, 30)
    gain = np.linalg.solve(covariance[cells][:, cells] + error**2 * np.eye(3), covariance[cells])
    np.testing.assert_allclose(mean.ravel(), 0.3 + (values - 0.3) @ gain, atol=1e-8)
    expected = covariance - gain.T @ covariance[cells]
    np.testing.assert_allclose(patterns.T @ patterns, expected, atol=1e-8)
