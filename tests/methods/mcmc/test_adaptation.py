import pickle
from dataclasses import replace

import numpy as np
import pytest

from stratcal.errors import InputError
from stratcal.methods.mcmc.chains import Chains
from stratcal.methods.mcmc.dream import Dream, reset_outliers
from stratcal.methods.mcmc.dream_move import DreamMove
from stratcal.methods.mcmc.random_walk import RandomWalk
from stratcal.methods.mcmc.transition import Steps
from stratcal.methods.mcmc.two_stage import TwoStage
from stratcal.store.fingerprint import fingerprint
from tests.methods.mcmc.known_answers import CASES, draw

LINEAR = CASES["linear"]
FEW = {"groups": 2, "chains": 16, "warm_up_steps": 1000}


def with_forward(forward):
    return replace(LINEAR, target=replace(LINEAR.target, forward=forward))


@pytest.mark.parametrize("sampler", [RandomWalk, Dream])
def test_warm_up_tunes_acceptance_on_a_posterior_a_hundred_times_narrower(sampler):
    narrow = with_forward(lambda points: LINEAR.target.forward(100 * points))
    counts = draw(sampler(**FEW), narrow, 200).counts
    assert 0.15 < counts["accepted"] / counts["proposed"] < 0.35


def test_the_papers_beta_stays_as_given():
    tuned = RandomWalk(**FEW, adapt=False).warm_up(LINEAR.workers())
    assert tuned.proposal.size == pytest.approx(np.sqrt(1 - 0.75**2))


def test_crossover_learns_to_move_correlated_parameters_together():
    ridge = with_forward(lambda points: 30 * np.resize(np.diff(points).T, (7, len(points))).T)
    chances = Dream(**FEW).warm_up(ridge.workers()).proposal.crossover
    assert chances[-1] > 0.6 and min(chances) > 0


def test_a_learnt_error_model_raises_the_second_stages_acceptance():
    target = replace(LINEAR.target, coarse=lambda points: LINEAR.target.coarse(points + 1))

    def second_stage(error):
        sampler = Dream(**FEW, adapt=False, two_stage=TwoStage(error=error))
        counts = draw(sampler, replace(LINEAR, target=target), 200).counts
        return counts["accepted"] / counts["screened_in"]

    assert second_stage(None) > 0.7 and second_stage(0.75) < 0.5


def test_an_outlier_goes_to_the_best_chain_of_its_own_group():
    density = np.array([[-3.0, -1, -90, -2], [-2, -3, 0, -4]])
    labels = np.arange(8.0).reshape(2, 4, 1)
    moved = reset_outliers(Chains(labels, -labels), density)
    assert moved.position.ravel().tolist() == [0, 1, 1, 3, 4, 5, 6, 7]
    assert np.all(moved.outputs == -moved.position)


@pytest.mark.parametrize(("step", "gamma"), [(0, 2.38 / 16 / np.sqrt(2 * 1 * 5)), (9, 1.0)])
def test_the_papers_jump_moves_d_coordinates_by_gamma_times_the_other_chains_gap(step, gamma):
    position = np.array([[0.0], [7.0], [2.0]]) * np.ones(20)
    move = DreamMove(dimensions=5, scale=1 / 16, jitter=0, noise=0)
    jump = move(position, slice(1, 2), step, np.random.default_rng(0)).position[0] - 7
    assert np.abs(jump[jump != 0]) == pytest.approx(np.full(5, 2 * gamma))


def test_too_few_chains_for_the_pairs_is_bad_input():
    with pytest.raises(InputError, match="at least 11 chains"):
        Dream(chains=10, pairs=5, archive=False)


def test_a_tuned_stretch_keeps_its_fingerprint_when_sent_and_loses_it_with_the_seed():
    sampler = Dream(warm_up_steps=50, two_stage=TwoStage("chaos", runs=50))
    tuned = [sampler.warm_up(LINEAR.workers(seed)) for seed in (0, 0, 1)]
    first, again, other = (Steps(each.proposal, 10, screen=each.screen) for each in tuned)
    assert (
        fingerprint(pickle.loads(pickle.dumps(first))) == fingerprint(again) != fingerprint(other)
    )
