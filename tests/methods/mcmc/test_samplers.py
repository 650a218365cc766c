from dataclasses import dataclass, replace

import numpy as np
import pytest

from stratcal.methods.mcmc.chains import Proposal
from stratcal.methods.mcmc.dream import Dream
from stratcal.methods.mcmc.random_walk import RandomWalk
from stratcal.methods.mcmc.sampling import Sampler
from stratcal.methods.mcmc.tempering.sampler import Tempering
from stratcal.methods.mcmc.two_stage import TwoStage
from stratcal.problem.likelihood import log_density
from tests.methods.mcmc.known_answers import CASES, assert_known_answer, draw

MANY = {"groups": 2, "chains": 64, "warm_up_steps": 500}
PAPER = {"groups": 1, "chains": 11, "warm_up_steps": 200, "archive": False, "pairs": 5}
ONE_MODE = {"linear": 1000, "failing": 500, "twisted": 4000}
IN_TURN = {"linear": 1000, "failing": 1000}  # too slow for the twisted case, but see below

# Each sampler, and the steps that it takes on each case that it claims.
SAMPLERS = {
    "tempering": (
        Tempering(chains=16, particles=100, polishing=1),
        {"linear": 200, "failing": 300, "twisted": 300},
    ),
    "random walk": (RandomWalk(**MANY), ONE_MODE),
    "paper's two-stage": (RandomWalk(**MANY, adapt=False, two_stage=TwoStage(error=1.5)), ONE_MODE),
    "two-stage walk": (RandomWalk(**MANY, two_stage=TwoStage()), ONE_MODE),
    "DREAM": (Dream(**MANY), ONE_MODE | {"two modes": 6000}),
    "two-stage DREAM": (Dream(**MANY, two_stage=TwoStage(steps=3)), ONE_MODE),
    "DREAM on a chaos": (Dream(**MANY, two_stage=TwoStage("chaos", runs=200, degree=2)), ONE_MODE),
    "paper's DREAM": (Dream(**PAPER, dimensions=2), IN_TURN),
    "paper's DREAM in two stages": (Dream(**PAPER, two_stage=TwoStage(steps=2)), IN_TURN),
}
CLAIMS = [(name, case) for name, (_, steps) in SAMPLERS.items() for case in steps]


@pytest.mark.parametrize("length", [1, pytest.param(8, marks=pytest.mark.slow)])
@pytest.mark.parametrize(("name", "case"), CLAIMS)
def test_sampler_finds_the_known_answer(name, case, length):
    sampler, steps = SAMPLERS[name]
    assert_known_answer(draw(sampler, CASES[case], length * steps[case], length), CASES[case])


@pytest.mark.slow
def test_dream_without_an_archive_finds_the_twisted_gaussian():
    sampler = Dream(**PAPER | {"chains": 32, "warm_up_steps": 1000}, dimensions=2)
    assert_known_answer(draw(sampler, CASES["twisted"], 30_000), CASES["twisted"])


@pytest.mark.slow
def test_tempering_finds_both_modes_in_proportion():
    sampler = Tempering(groups=2, chains=100, polishing=1)
    assert_known_answer(draw(sampler, CASES["two modes"], 3000), CASES["two modes"])


@dataclass(frozen=True)
class Faulty:
    """A sound sampler's warm-up, and then a proposal with a fault."""

    sampler: Sampler
    fault: object
    proposal: Proposal | None = None

    kinds = 4
    in_turn = False

    def warm_up(self, workers):
        tuned = self.sampler.warm_up(workers)
        return replace(tuned, proposal=replace(self, proposal=tuned.proposal))

    def __call__(self, position, movers, step, rng):
        return self.fault(position[movers], self.proposal(position, movers, step, rng))


def prior_twice(old, move):
    return move._replace(log_ratio=log_density(move.position) - log_density(old))


def no_prior(old, move):
    return move._replace(log_ratio=np.zeros(len(old)))


def clipped(old, move):
    return move._replace(position=np.clip(move.position, -1.25, 1.25))


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("random walk", prior_twice),
        ("random walk", clipped),
        ("DREAM", no_prior),
        ("tempering", no_prior),
        ("two-stage DREAM", no_prior),
    ],
)
def test_a_wrong_proposal_fails_the_test(name, fault):
    samples = draw(Faulty(SAMPLERS[name][0], fault), CASES["linear"], 1000)
    with pytest.raises(AssertionError, match="moments are off"):
        assert_known_answer(samples, CASES["linear"])


def test_the_coarse_models_posterior_fails_the_test():
    case = CASES["linear"]
    coarse = replace(case, target=replace(case.target, forward=case.target.coarse))
    with pytest.raises(AssertionError, match="moments are off"):
        assert_known_answer(draw(Dream(**MANY), coarse, 1000), case)


def test_chains_that_stay_in_their_modes_fail_the_test():
    case = CASES["two modes"]
    samples = draw(RandomWalk(**MANY), case, 1000)
    with pytest.raises(AssertionError, match=r"moments are off|mix too slowly"):
        assert_known_answer(samples, case)
