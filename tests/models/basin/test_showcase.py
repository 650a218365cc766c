"""The showcase against an independent program's answers, and against its own shorter steps."""

from pathlib import Path

import numpy as np
import pytest

from stratcal.campaign.config.loading import load_config
from stratcal.campaign.members import read_members
from stratcal.models.basin.problem import basin_problem
from stratcal.problem.germs import draw

HERE = Path(__file__).parent
ACCURATE = np.array([3, 3, 0.01])  # the map, sub-level thicknesses and fractions


def outputs(problem, values, step_scale=1):
    records = problem.model.with_step_scale(step_scale).simulate(values, "cpu")
    return problem.observe(records)[:, problem.tabled]


def errors(found, expected):
    squares = (found - expected) ** 2
    wells = squares[:, 256:].reshape(-1, 50, 5)
    parts = squares[:, :256].mean(1), wells[..., 0].mean(1), wells[..., 1:].mean((1, 2))
    return np.sqrt(parts).mean(axis=1)


def fresh_members(model, count, seed):
    return model.parameters.values(
        draw(count, model.parameters.bounded, np.random.default_rng(seed))
    )


@pytest.fixture(scope="module")
def known(showcase):
    members = read_members(HERE / "members.csv", showcase.problem.model.parameters)
    return members, np.loadtxt(HERE / "answers.csv", delimiter=",", skiprows=1)


def test_the_default_step_is_accurate(showcase, known):
    members, answers = known
    assert (errors(outputs(showcase.problem, members), answers) < ACCURATE).all()


def test_errors_fall_as_the_step_shrinks(showcase, known):
    members, answers = known
    found = [
        errors(outputs(showcase.problem, members, scale), answers) for scale in (1, 1 / 3, 1 / 9)
    ]
    assert (np.diff(found, axis=0) < 0).all()
    assert (found[-1] < ACCURATE / 6).all()


@pytest.mark.parametrize(
    "changes",
    [
        [],
        ["model.transport.max_erosion=3000"],
        ["model.lithologies.shale.kw_land=200", "model.lithologies.sand.kw_land=100"],
    ],
)
def test_fresh_members_are_accurate_also_when_stiffer(configs, changes):
    config = load_config(configs / "showcase.toml", changes)
    problem = basin_problem(config.model, config.sites, {})
    members = fresh_members(problem.model, 16, seed=20)
    assert (errors(outputs(problem, members), outputs(problem, members, 1 / 5)) < ACCURATE).all()


def test_a_member_gives_the_same_bits_in_any_batch(showcase):
    members = fresh_members(showcase.problem.model, 4, seed=1)
    together = outputs(showcase.problem, members)
    assert np.array_equal(together[2:3], outputs(showcase.problem, members[2:3]))


def test_the_layers_of_one_member_add_up_to_its_record(showcase):
    model = showcase.problem.model
    layers, _, elevation = model.strata(showcase.truth[0])
    record = model.simulate(showcase.truth, "cpu")
    assert layers.shape == (146, 5, 16, 16)
    np.testing.assert_allclose(layers[15:29].sum(0), record["thickness"][0, 1], atol=1e-3)
    assert np.array_equal(elevation, record["elevation"][0])
