import numpy as np
import pytest
from scipy import stats

from stratcal.errors import InputError
from stratcal.problem.germs import from_normal, from_unit
from stratcal.problem.parameters import Parameters, Quantity
from stratcal.problem.priors import Prior

PROBABILITIES = np.array([1e-4, 0.05, 0.3, 0.5, 0.9, 0.9999])
RATE = Quantity("m/My", "supply")


def truncated(low, high):
    given = {"truncated_normal": {"mean": 1, "sd": 2, "low": low, "high": high}}
    return given, stats.truncnorm((low - 1) / 2, (high - 1) / 2, 1, 2)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"uniform": [-2, 5]}, stats.uniform(-2, 7)),
        ({"log_uniform": [0.1, 30]}, stats.loguniform(0.1, 30)),
        ({"normal": {"mean": 3, "sd": 2}}, stats.norm(3, 2)),
        ({"log_normal": {"median": 5, "log_sd": 0.7}}, stats.lognorm(0.7, scale=5)),
        truncated(0, 4),
        truncated(90, 95),
        truncated(-95, -90),
    ],
)
def test_a_prior_has_its_distributions_quantiles(given, expected):
    prior = Prior.model_validate(given)
    bounded = np.array(prior.bounded)
    for germs in (
        from_unit(PROBABILITIES, bounded),
        from_normal(stats.norm.ppf(PROBABILITIES), bounded),
    ):
        np.testing.assert_allclose(prior.values(germs), expected.ppf(PROBABILITIES), rtol=1e-9)
    if prior.bounded:
        np.testing.assert_allclose(
            prior.values(np.array([-1.0, 1.0])), expected.support(), atol=1e-12
        )


def test_equal_names_share_one_parameter():
    parameters, prior = Parameters(), Prior(uniform=(1, 2), name="both")
    first, second = (parameters.declare(prior, name, RATE, name) for name in ("a", "b"))
    assert parameters.names == ["both"]
    assert first(np.array([[1.5]])) == second(np.array([[1.5]])) == 1.5
    with pytest.raises(InputError, match="c: another parameter is also called 'both'"):
        parameters.declare(Prior(uniform=(1, 3), name="both"), "c", RATE, "c")
