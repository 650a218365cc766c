"""Whole campaigns. Giving one again replays it, and the driver skips what is stored."""

from dataclasses import dataclass

import numpy as np

from stratcal.arrays import Floats
from stratcal.campaign.calibration import Calibration, calibrate
from stratcal.campaign.runs import Runner, succeeded
from stratcal.campaign.sampling import run_sampler, sampler_stage
from stratcal.campaign.schema import BasinConfig
from stratcal.campaign.screening import Screening, screen
from stratcal.campaign.study import PRIOR_RUNS, Study
from stratcal.campaign.surrogate import Surrogate, build_surrogate
from stratcal.methods.mcmc.sampling import Samples
from stratcal.problem.germs import draw, stream
from stratcal.problem.likelihood import Likelihood

SWARM_STAGES = ("screening", "training", "control", "fit", "swarms", "prediction")


@dataclass(frozen=True)
class Data:
    likelihood: Likelihood
    true_outputs: Floats | None


@dataclass(frozen=True)
class SwarmOutcome:
    data: Data
    screening: Screening
    surrogate: Surrogate
    calibration: Calibration


@dataclass(frozen=True)
class ChainOutcome:
    data: Data
    prior_outputs: Floats
    samples: dict[str, Samples]
    unconverged: list[str]


def conduct_swarms(study: Study, runner: Runner) -> SwarmOutcome:
    config = study.config
    assert isinstance(config, BasinConfig)
    data = _begin(study, runner, SWARM_STAGES)
    screening = screen(runner, config.screening, config.seed)
    surrogate = build_surrogate(runner, screening.kept, config)
    calibration = calibrate(runner, data.likelihood.observed, screening.kept, surrogate, config)
    return SwarmOutcome(data, screening, surrogate, calibration)


def conduct_chains(study: Study, runner: Runner) -> ChainOutcome:
    config, parameters = study.config, study.problem.model.parameters
    data = _begin(study, runner, ("prior", *map(sampler_stage, config.samplers)))
    germs = draw(PRIOR_RUNS, parameters.bounded, stream(config.seed, "control"))
    prior_outputs = runner.at_germs("prior", germs)
    samples = {name: run_sampler(runner, data.likelihood, name, config) for name in config.samplers}
    # The paper's test may stop chains, but only the diagnostics can vouch for them.
    met = config.stopping.rule().targets_met
    unconverged = [name for name, found in samples.items() if not met(found.checks[-1])]
    return ChainOutcome(data, prior_outputs[succeeded(prior_outputs)], samples, unconverged)


def _begin(study: Study, runner: Runner, stages: tuple[str, ...]) -> Data:
    """Declares the stages, and makes whatever data are synthetic."""
    config, data = study.config, study.problem.observations
    runner.driver.plan(("truth", *stages) if config.truth else stages)
    true_outputs, observed = None, data.values
    if config.truth and study.truth is not None:
        true_outputs = runner.at_values("truth", study.truth)[0]
        noise = stream(config.seed, "noise").normal(0, data.errors) * config.truth.noisy
        observed = np.where(np.isnan(observed), true_outputs[data.output] + noise, observed)
    return Data(Likelihood(data.output, observed, data.errors), true_outputs)
