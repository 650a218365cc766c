from dataclasses import replace

import numpy as np
import pytest

from stratcal.errors import InputError
from stratcal.methods.mcmc.chains import Target
from stratcal.methods.mcmc.local import LocalWorkers
from stratcal.methods.mcmc.tempering import sampler
from stratcal.methods.mcmc.tempering.emulator import Emulator
from stratcal.methods.mcmc.tempering.islands import next_power, resample
from stratcal.methods.mcmc.tempering.moves import LEVEL, GuidedMoves
from stratcal.methods.mcmc.tempering.sampler import Tempering
from stratcal.methods.mcmc.tempering.training import train
from stratcal.methods.mcmc.transition import Steps
from tests.methods.mcmc.known_answers import CASES, assert_known_answer, draw, zero_data


def curved(points):
    return np.column_stack([points[:, 0] * points[:, 1], np.sin(2 * points[:, 2]), points[:, 0]])


@pytest.fixture(scope="module")
def emulator():
    points = np.random.default_rng(0).normal(3, 0.8, (4000, 3))
    first = Emulator.from_arrays(train(None, 2 * points, curved(2 * points), 1e4, 60, 0))
    return Emulator.from_arrays(train(first, points, curved(points), 1e4, 400, 1))


def test_the_emulator_learns_what_no_plane_can(emulator):
    points = np.random.default_rng(1).normal(3, 0.5, (500, 3))
    assert np.sqrt(np.mean((emulator(points) - curved(points)) ** 2)) < 0.02


def test_the_emulators_gradient_is_that_of_its_misfit(emulator):
    points, nudges = np.random.default_rng(2).normal(3, 0.5, (20, 3)), 0.01 * np.eye(3)

    def misfit(at):
        return 0.5 * np.sum(emulator(at) ** 2, axis=1)

    slopes = [(misfit(points + nudge) - misfit(points - nudge)) / 0.02 for nudge in nudges]
    np.testing.assert_allclose(emulator.gradient(points), np.transpose(slopes), atol=0.02)


def test_the_evidence_of_a_linear_model_is_its_closed_form():
    case = CASES["linear"]
    islands = Tempering(groups=8).warm_up(case.workers()).facts["log_evidence"]
    assert islands.std() < 0.25
    assert islands.mean() == pytest.approx(case.log_evidence, abs=4 * islands.std() / 8**0.5)


def test_islands_resample_only_their_own_particles_in_proportion():
    weights = np.array([[0.5, 0.5, 1e-300, 1e-300], [1e-9, 1e-9, 6e-9, 1e-300]])
    survivors, log_mean = resample(np.log(weights), np.random.default_rng(0))
    assert survivors[0].tolist() == [0, 0, 1, 1]
    assert np.count_nonzero(survivors[1] == 2) == 3
    np.testing.assert_allclose(np.exp(log_mean), [0.25, 2e-9])


def test_a_gap_between_islands_does_not_slow_the_rise_in_power():
    level = np.random.default_rng(0).normal(0, 20, (4, 100))
    apart = level - np.array([[0], [1000], [1000], [1000]])
    assert next_power(0.1, apart) == pytest.approx(next_power(0.1, level))
    assert 0.12 < next_power(0.1, level) < 0.2


def test_a_wrong_emulator_slows_the_chains_but_does_not_bias_them(monkeypatch):
    class Misled:
        def warm_up(self, workers):
            monkeypatch.setattr(sampler, "_mixes_plainly", lambda *_: False)
            tuned = Tempering(chains=16).warm_up(workers)
            wrong = Emulator(0.7 * tuned.proposal.emulator.plane + 0.1, ())
            return replace(tuned, proposal=replace(tuned.proposal, emulator=wrong))

    assert_known_answer(draw(Misled(), CASES["linear"], 1000), CASES["linear"])


def on_a_thin_sheet(kind, offset, steps, power=1.0):
    """Exact draws in units of their spread, after paths on an emulator that is off and tilted."""
    rng, spread = np.random.default_rng(0), np.array([(1 + 30**2) ** -0.5, 1])
    target = Target(lambda points: 30 / power**0.5 * points[:, :1], zero_data(1))
    emulator = Emulator(np.c_[[30, 3, offset]] / power**0.5, ())
    start = rng.normal(0, spread, (20_000, 2))
    moves = GuidedMoves(emulator, power, np.eye(2), 0.02, start, np.eye(GuidedMoves.kinds)[kind])
    history = Steps(moves, steps, thin=steps, power=power)(
        target, start, target.forward(start), rng
    )
    return history["last_position"] / spread, history["accepted"] / history["proposed"]


@pytest.mark.parametrize("power", [1, 0.01])
def test_level_paths_keep_the_posterior_and_move_where_the_emulator_is_far_off(power):
    scores, accepted = on_a_thin_sheet(LEVEL, offset=15, steps=20, power=power)
    np.testing.assert_allclose(scores.mean(axis=0), 0, atol=0.03)
    np.testing.assert_allclose(scores.var(axis=0), 1, atol=0.04)
    assert accepted > 0.5 > 0.2 > on_a_thin_sheet(0, offset=15, steps=5)[1]


def test_chains_on_a_network_take_level_paths_often():
    workers = LocalWorkers(Target(lambda points: 10 * curved(points), zero_data(3)), 9, seed=0)
    moves = Tempering(groups=2, particles=50, polishing=0).warm_up(workers).proposal
    assert moves.emulator.layers and moves.shares[LEVEL] > 1 / 3
    assert moves.shares.sum() == pytest.approx(1)


def test_a_model_that_always_fails_is_refused():
    workers = LocalWorkers(Target(lambda points: np.nan * points, zero_data(2)), 2, seed=0)
    with pytest.raises(InputError, match="runs from the prior fail"):
        Tempering().warm_up(workers)
