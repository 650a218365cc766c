"""A sampler's stage: its warm-up and its chains, watched from the root."""

from dataclasses import replace

from stratcal.campaign.runs import Runner
from stratcal.campaign.schema import Config
from stratcal.campaign.simulation import Simulation
from stratcal.campaign.workers import JobWorkers
from stratcal.methods.mcmc.sampling import Samples, sample
from stratcal.methods.mcmc.stopping import Check, Stopping
from stratcal.problem.likelihood import Likelihood


def sampler_stage(name: str) -> str:
    return f"{name} chains"


def run_sampler(runner: Runner, likelihood: Likelihood, name: str, config: Config) -> Samples:
    settings, problem, stopping = config.samplers[name], runner.problem, config.stopping.rule()
    sampler, runners = settings.sampler(problem.model.parameters.bounded), [runner]
    if settings.needs_coarse and problem.coarse:
        work = Simulation.of(problem.coarse, runner.work.device, runner.work.time_limit)
        runners.append(replace(runner, work=work))
    with runner.driver.open_ended(sampler_stage(name)) as stage:
        workers = JobWorkers(runners, likelihood, sampler, stage, config.seed)

        def watch(check: Check) -> None:
            workers.diagnosis = (
                f"R-hat {check.rhat:.3f}, MPSRF {check.mpsrf:.3f}, ESS {check.ess:.0f}"
            )

        samples = sample(sampler, workers, stopping, watch)
        workers.diagnosis += f", {_ending(samples, stopping)}"
        workers.show_progress()
    return samples


def _ending(samples: Samples, stopping: Stopping) -> str:
    if stopping.targets_met(samples.checks[-1]):
        return "targets met"
    return "budget spent" if samples.budget_spent else "stopped by the variance test"
