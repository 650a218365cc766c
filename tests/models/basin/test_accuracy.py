import numpy as np
import pytest

from stratcal.errors import InputError
from stratcal.models.basin.accuracy import step_findings


def said(model, by_step, by_chance):
    maps = np.full((3, 3, 5), 1000.0) + np.array([by_step, 0, by_chance])[:, None]
    return " ".join(step_findings(model, maps, quiet=True))


def test_a_step_is_passed_refused_or_put_down_to_chaos(showcase):
    model = showcase.problem.model
    assert said(model, 9, 0) == ""
    assert "chaotically" in said(model, 30, 20)
    with pytest.raises(InputError, match=r"by 30.0 m .* Set model.step_scale = 0.25"):
        said(model, 30, 1)
    assert "lower model.step_scale" in said(model.with_step_scale(0.25), 30, 1)


def test_one_chaotic_member_does_not_excuse_the_others(showcase):
    maps = 1000.0 + np.array([[50, 0, 0], [50, 0, 0], [90, 0, 90]])[..., None]
    with pytest.raises(InputError, match="step_scale"):
        list(step_findings(showcase.problem.model, maps, quiet=True))


def test_simulate_says_when_a_long_step_matters(stratcal, configs, tmp_path):
    arguments = "simulate", configs / "showcase.toml", "--table", tmp_path / "out.csv"
    draining = "model.grid.open_edges=['east', 'south']"
    rough = [draining, "model.step_scale=4", "model.transport.max_erosion=100"]
    rough += ["model.lithologies.sand.kw_sea=5", "model.lithologies.shale.kw_sea=10"]
    assert "times shorter moves" in stratcal(*arguments, sets=rough).stdout
    assert "times shorter moves" not in stratcal(*arguments).stdout
