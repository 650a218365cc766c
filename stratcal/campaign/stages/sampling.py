"""A sampler's stage: its warm-up and its chains, watched from the root."""

from dataclasses import replace
from functools import partial

import numpy as np

from stratcal.campaign.config.sampler_schema import RefinedSettings
from stratcal.campaign.config.schema import Config
from stratcal.campaign.running.desk import at_one_desk
from stratcal.campaign.running.runs import Runner
from stratcal.campaign.running.simulation import Simulation
from stratcal.campaign.stages.calibration import local_posterior
from stratcal.campaign.stages.ensemble import History
from stratcal.campaign.stages.filling import filling
from stratcal.campaign.stages.surrogate import Surrogate
from stratcal.campaign.stages.workers import JobWorkers
from stratcal.methods.mcmc.sampling import Sampler, Samples, sample
from stratcal.methods.mcmc.screen import Screen
from stratcal.methods.mcmc.shaped import Shaped
from stratcal.methods.mcmc.stopping import Check, Stopping
from stratcal.methods.surrogate.expansion import Expansion
from stratcal.problem.germs import to_normal
from stratcal.problem.likelihood import Likelihood


def sampler_stage(name: str) -> str:
    return f"{name} chains"


def run_sampler(
    runner: Runner,
    likelihood: Likelihood,
    name: str,
    config: Config,
    calibration: History | None,
    surrogate: Surrogate | None,
) -> Samples:
    settings, problem, runners = config.samplers[name], runner.problem, [runner]
    if settings.needs_coarse and problem.coarse:
        work = Simulation.of(problem.coarse, runner.work.device, runner.work.time_limit)
        runners.append(replace(runner, work=work))
    with runner.driver.open_ended(sampler_stage(name)) as stage:
        settings, ending = filling(runner, stage.name, settings, config.stopping)
        stopping = ending.rule()
        if isinstance(settings, RefinedSettings):
            assert calibration
            sampler = _from_calibration(runner, stage.name, settings, calibration, surrogate)
        else:
            sampler = settings.sampler(problem.model.parameters.bounded)
        workers = JobWorkers(runners, likelihood, sampler, stage, config.seed)

        def watch(check: Check) -> None:
            workers.diagnosis = (
                f"R-hat {check.rhat:.3f}, MPSRF {check.mpsrf:.3f}, ESS {check.ess:.0f}"
            )

        samples = sample(sampler, workers, stopping, watch)
        workers.diagnosis += f", {_ending(samples, stopping)}"
        workers.show_progress()
    return samples


def _from_calibration(
    runner: Runner,
    stage: str,
    settings: RefinedSettings,
    calibration: History,
    surrogate: Surrogate | None,
) -> Sampler:
    ensemble, bounded = calibration.latest, runner.problem.model.parameters.bounded
    mend = partial(
        local_posterior,
        stage=stage,
        surrogate=surrogate,
        pool=[ensemble],
        likelihood=calibration.likelihood,
    )
    [posterior] = at_one_desk(runner, [mend])
    expansion = Expansion(bounded, posterior.response.degrees, posterior.response.loadings)
    screen = Screen(-posterior.target, np.eye(posterior.target.size), expansion, settings.steps)
    sizes = settings.groups, settings.chains, settings.warm_up_steps
    # These chains move too slowly for their own draws to say anything of the posterior's shape.
    return Shaped(to_normal(ensemble.germs, bounded), *sizes, screen, reshape=False)


def _ending(samples: Samples, stopping: Stopping) -> str:
    if stopping.targets_met(samples.checks[-1]):
        return "targets met"
    return "budget spent" if samples.budget_spent else "stopped by the variance test"
