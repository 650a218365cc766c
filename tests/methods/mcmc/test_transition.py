from dataclasses import dataclass

import numpy as np
import pytest

from stratcal.methods.mcmc.chains import Move
from stratcal.methods.mcmc.random_walk import WalkMove
from stratcal.methods.mcmc.screen import Screen
from stratcal.methods.mcmc.starts import from_prior
from stratcal.methods.mcmc.transition import Steps
from tests.methods.mcmc.known_answers import CASES

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@dataclass(frozen=True)
class Shift:
    by: float
    log_ratio: float

    kinds = 1
    in_turn = False

    def __call__(self, position, movers, step, rng):
        return Move(position[movers] + self.by, np.full(len(position), self.log_ratio))


def advance(steps, chains=5):
    workers = CASES["failing"].workers()
    start = from_prior(workers, 1, chains)
    end, history = workers.advance(steps, start)
    return start.position[0], end.position[0], {name: each[0] for name, each in history.items()}


@pytest.mark.parametrize("power", [0.0, 1.0])
def test_a_failed_run_is_counted_and_repeats_the_state(power):
    start, end, history = advance(Steps(Shift(-100.0, np.inf), 3, power=power))
    assert history["failed"] == history["runs"] == 15 and history["accepted"] == 0
    assert np.all(history["position"] == start) and np.all(end == start)


@pytest.mark.parametrize("log_ratio", [-np.inf, np.nan])
def test_an_impossible_move_costs_no_run(log_ratio):
    start, end, history = advance(Steps(Shift(1.0, log_ratio), 3, keep_trials=True))
    assert history["runs"] == history["failed"] == 0 and np.all(end == start)
    assert np.isnan(history["trial_position"]).all()


def test_counts_and_trials_agree_with_the_chains():
    screen = Screen(np.zeros(1), np.eye(1))
    start, _, history = advance(Steps(WalkMove(0.9), 200, screen=screen, keep_trials=True))
    jumps = np.sum(np.diff(history["position"], axis=0, prepend=start[None]) ** 2, axis=2)
    moved, ran = jumps > 0, np.isfinite(history["trial_position"][..., 0])
    assert history["accepted"] == history["kind_accepted"] == moved.sum()
    assert history["kind_jump"] == pytest.approx(jumps.sum())
    assert history["runs"] == history["screened_in"] == ran.sum() < history["proposed"] == 1000
    assert history["coarse_runs"] == 1005
    assert history["failed"] == np.isnan(history["trial_outputs"][ran]).sum() > 0
    np.testing.assert_array_equal(history["trial_position"][moved], history["position"][moved])


@pytest.mark.parametrize("screen", [None, Screen(np.ones(1), np.eye(1), steps=2)])
def test_a_power_tempers_the_likelihood(screen):
    _, end, _ = advance(Steps(WalkMove(0.9), 100, 100, power=0.25, screen=screen), chains=4000)
    assert end[:, 1].var() == pytest.approx(1 / 1.25, rel=4 * np.sqrt(2 / 4000))
