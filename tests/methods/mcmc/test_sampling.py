from dataclasses import replace

import numpy as np
import pytest

from stratcal.errors import InputError
from stratcal.methods.mcmc.dream import Dream
from stratcal.methods.mcmc.random_walk import RandomWalk
from stratcal.methods.mcmc.sampling import Tuned, sample
from stratcal.methods.mcmc.starts import from_prior
from stratcal.methods.mcmc.stopping import Check, Stopping, VarianceTest
from stratcal.methods.mcmc.two_stage import TwoStage
from tests.methods.mcmc.known_answers import CASES
from tests.methods.mcmc.test_transition import Shift

LINEAR = CASES["linear"]
SAMPLER = Dream(groups=4, chains=4, warm_up_steps=200)


def run(sampler=SAMPLER, **stopping):
    return sample(sampler, LINEAR.workers(), Stopping(**stopping))


def test_chains_stop_at_the_first_check_that_meets_the_targets():
    seen, stopping = [], Stopping(budget=10**6)
    samples = sample(SAMPLER, LINEAR.workers(), stopping, seen.append)
    assert not samples.budget_spent and seen == samples.checks
    assert len(seen) > 1 and not any(stopping.met(check) for check in seen[:-1])
    assert samples.rhat.max() <= 1.01 and min(*samples.ess_bulk, *samples.ess_tail) >= 400
    assert samples.position.shape == (16, seen[-1].iteration, 4)
    assert samples.group.tolist() == sorted(4 * [0, 1, 2, 3])


@pytest.mark.parametrize(
    "miss", [{"rhat": 1.02}, {"mpsrf": 1.2}, {"ess": 399}, {"nested_rhat": 1.02}]
)
def test_every_target_must_be_met(miss):
    check = Check(1, 1, 1.0, 1.0, 1.0, 400, np.nan, np.nan)
    assert Stopping(1).met(check) and not Stopping(1).met(check._replace(**miss))


def test_a_spent_budget_ends_the_chains_unconverged_after_a_last_check():
    samples = run(budget=20_000, stretch=10, ess=10**6)
    assert samples.budget_spent and 20_000 <= samples.runs < 20_000 + 160
    assert samples.checks[-1].runs == samples.runs == 16 * 201 + samples.counts["runs"]
    assert len(samples.checks) < samples.checks[-1].iteration / 10 / 4


@pytest.mark.parametrize("two_stage", [None, TwoStage(steps=2)])
def test_a_larger_budget_continues_the_same_chains(two_stage):
    sampler = replace(SAMPLER, two_stage=two_stage)
    short, long = (run(sampler, budget=budget, ess=10**6) for budget in (6000, 9000))
    draws = short.position.shape[1]
    assert draws < long.position.shape[1]
    np.testing.assert_array_equal(long.position[:, :draws], short.position)


def test_long_chains_keep_evenly_spaced_draws_of_the_same_states():
    full, few = (run(budget=20_000, stretch=30, ess=10**6, most_draws=n) for n in (10**6, 3200))
    assert (full.thin, few.thin) == (1, 8)
    for name in "position", "outputs", "log_likelihood":
        np.testing.assert_array_equal(getattr(few, name), getattr(full, name)[:, 7::8])


def test_the_papers_test_stops_once_its_larger_ensemble_is_full():
    samples = run(budget=10**6, stretch=50, variance=VarianceTest(2400, 3600, tolerance=0.5))
    assert not samples.budget_spent and samples.checks[-1].iteration == 250
    strict = run(budget=10**4, stretch=50, variance=VarianceTest(2400, 3600, tolerance=1e-6))
    assert strict.budget_spent


def test_chains_that_never_reach_the_full_model_still_end():
    class Barred:
        def warm_up(self, workers):
            return Tuned(Shift(1.0, -np.inf), from_prior(workers, 2, 2))

    samples = run(Barred(), budget=300)
    assert samples.budget_spent and samples.counts["runs"] == 0


def test_a_model_that_always_fails_is_bad_input():
    broken = replace(LINEAR.target, forward=lambda points: np.full((len(points), 7), np.nan))
    with pytest.raises(InputError, match="a chain cannot start"):
        RandomWalk().warm_up(replace(LINEAR, target=broken).workers())
