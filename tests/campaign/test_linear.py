"""Every method, as a campaign runs it, on a problem whose posterior is known."""

from pathlib import Path

import numpy as np
import pytest

from stratcal.backends import gpu
from stratcal.campaign.config.schema import Config
from stratcal.campaign.results.campaign import fitting_members
from stratcal.campaign.running.failures import Failures
from stratcal.campaign.running.runs import Runner
from stratcal.campaign.running.simulation import Simulation
from stratcal.campaign.study import Study
from stratcal.campaign.workflow import conduct
from stratcal.parallel.job import run_job
from stratcal.problem.likelihood import Likelihood
from stratcal.problem.model import Problem
from stratcal.problem.noise import Noise
from stratcal.problem.observations import Observations
from stratcal.problem.outputs import Output
from stratcal.problem.parameters import Parameter, Parameters, Quantity
from stratcal.problem.priors import STANDARD_NORMAL
from tests.strict_cupy import any_cupy  # noqa: F401

RNG = np.random.default_rng(0)
INPUTS, DATA, MEMBERS = 5, np.arange(12), 1000
SLOPES = RNG.standard_normal((INPUTS, DATA.size)) * np.geomspace(3, 0.2, INPUTS)[:, None]
TRUTH, NOISE = RNG.uniform(-1, 1, INPUTS), RNG.standard_normal(DATA.size)
CORRELATED = Noise(DATA, places=DATA[:, None] / 3)


class Linear:
    identity = "linear"
    parameters = Parameters(
        [Parameter(f"x{n}", Quantity("1", "all"), STANDARD_NORMAL) for n in range(INPUTS)]
    )

    def simulate(self, values, device):
        return {"y": values @ SLOPES}


class AnyConfig(Config):
    def problem(self):
        raise NotImplementedError


def scores_against_the_posterior(settings, error, noise, device="cpu"):
    """The calibrated members, in coordinates in which the exact posterior is standard normal."""
    errors = np.full(DATA.size, error)
    likelihood = Likelihood(DATA, TRUTH @ SLOPES + error * noise.correlate(NOISE), errors, (noise,))
    outputs = [Output(f"y{n}", "site", "y", "m", n, n, 0, 0) for n in DATA]
    observations = Observations(likelihood, ["data"] * DATA.size)
    problem = Problem(Linear(), outputs, lambda run: run["y"], observations, DATA, DATA, [])
    sizes = {"surrogate": {"runs": 200, "control_runs": 200, "degree": 1}, "title": "", "data": "."}
    settings = sizes | settings | {"calibration": {"members": MEMBERS} | settings["calibration"]}
    study = Study(Path(), AnyConfig.model_validate(settings), problem, None)

    def lead(job):
        with job.driver(None) as driver:
            work, failures = Simulation.of(problem.model, device), Failures(Linear.parameters, 0)
            return conduct(study, Runner(driver, problem, work, failures))

    outcome = run_job(lead)
    assert not outcome.unconverged
    slopes, observed = (noise.whiten(each) / error for each in (SLOPES, likelihood.observed))
    precision = np.eye(INPUTS) + slopes @ slopes.T
    mean = np.linalg.solve(precision, slopes @ observed)
    return (fitting_members(problem.model, outcome)[0] - mean) @ np.linalg.cholesky(precision)


def is_standard_normal(scores):
    spreads = np.linalg.svd(scores - scores.mean(axis=0), compute_uv=False) / np.sqrt(len(scores))
    return np.abs(scores.mean(axis=0)).max() < 0.2 and np.abs(spreads - 1).max() < 0.14


@pytest.mark.parametrize(
    "settings",
    [
        {"calibration": {"method": "swarms"}},
        {"calibration": {"method": "mcmc"}},
        {"calibration": {"method": "smoother"}},
        {"calibration": {"method": "smoother"}, "smoother": {"localise": False, "steps": 1}},
        {"calibration": {}, "screening": {"keep": 2}, "refinement": {"rounds": 2}},
        {"calibration": {"method": "smoother"}, "samplers": {"exact": {"method": "refined"}}},
    ],
    ids=["swarms", "mcmc", "smoother", "plain smoother", "refinement", "exact"],
)
def test_each_method_recovers_the_posterior(settings):
    assert is_standard_normal(scores_against_the_posterior(settings, 1.0, CORRELATED))


def test_the_papers_swarms_do_not_since_they_stop_at_the_noise_and_ignore_the_prior():
    paper = {"calibration": {"misfit": "ranges"}}
    assert not is_standard_normal(scores_against_the_posterior(paper, 1.0, Noise(DATA)))


@pytest.mark.usefixtures("any_cupy")
@pytest.mark.parametrize("fit", ["sparse", "thresholded"])
def test_a_campaign_through_cupy_gives_the_cpus_members(fit, monkeypatch):
    moved, array = [], gpu.array
    monkeypatch.setattr(gpu, "array", lambda values: moved.append(1) or array(values))
    settings = {
        "surrogate": {"runs": 60, "control_runs": 60, "degree": 2, "fit": fit},
        "screening": {"keep": 3},
        "refinement": {"rounds": 1, "runs": 50},
        "calibration": {"members": 60},
    }
    expected = scores_against_the_posterior(settings, 1.0, CORRELATED)
    assert not moved
    found = scores_against_the_posterior(settings, 1.0, CORRELATED, "cuda")
    assert moved
    np.testing.assert_allclose(found, expected, atol=0.05)
