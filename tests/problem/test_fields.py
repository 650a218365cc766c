import numpy as np
import pytest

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
