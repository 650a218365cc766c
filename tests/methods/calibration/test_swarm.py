import numpy as np

from stratcal.methods.calibration import swarm


def scattered(swarms, inputs, rng):
    return swarm.start(*rng.uniform(-1, 1, (2, swarms, 30, inputs)), rng)


def never(state):
    return np.zeros(len(state.position), bool)


def test_asking_and_telling_finds_the_bottom_of_rosenbrocks_valley():
    rng = np.random.default_rng(0)
    state = scattered(4, 2, rng)
    for _ in range(300):
        x, y = np.moveaxis(state.position, -1, 0)
        state = swarm.propose(swarm.update(state, (1 - x) ** 2 + 100 * (y - x**2) ** 2))
    np.testing.assert_allclose(state.leaders()[0], 1, atol=0.01)


def test_each_swarm_solves_its_own_problem_and_stops_in_its_own_time():
    rng = np.random.default_rng(1)
    centres, steepness = rng.normal(size=(3, 5)), np.array([1e-2, 1e6, 1])
    points, values, taken = swarm.minimise(
        lambda x, live: steepness[live, None] * np.sum((x - centres[live, None]) ** 2, axis=-1),
        scattered(3, 5, rng),
        300,
        lambda state: state.leaders()[1] < 1e-6,
    )
    assert taken[0] < taken[2] < taken[1] < 300
    assert np.all(values < 1e-6)
    np.testing.assert_allclose(points, centres, atol=0.01)


def test_a_minimum_outside_the_bounds_is_met_on_them():
    rng, centre = np.random.default_rng(2), np.array([3, -0.99, 0.2])
    points, _, taken = swarm.minimise(
        lambda x, _: np.sum((x - centre) ** 2, axis=-1),
        scattered(10, 3, rng),
        150,
        never,
        np.ones(3),
    )
    assert np.abs(points - [1, -0.99, 0.2]).max() < 1e-3
    assert np.all(taken == 150)


def test_failed_evaluations_never_lead():
    rng = np.random.default_rng(3)
    points, _, _ = swarm.minimise(
        lambda x, _: np.where(x[..., 0] < 0, np.nan, x[..., 0]),
        scattered(2, 1, rng),
        50,
        never,
    )
    assert np.all((points >= 0) & (points < 0.01))
