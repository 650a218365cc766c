"""Whole campaigns. Giving one again replays it, and the driver skips what is stored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from stratcal.arrays import Floats, Mask
from stratcal.campaign.config.schema import Config
from stratcal.campaign.running.desk import Desk, at_one_desk
from stratcal.campaign.running.runs import Runner
from stratcal.campaign.stages.calibration import calibrate
from stratcal.campaign.stages.ensemble import Ensemble, History
from stratcal.campaign.stages.plan import prior_runs, stages
from stratcal.campaign.stages.sampling import run_sampler
from stratcal.campaign.stages.screening import Screening, screen, screening_design
from stratcal.campaign.stages.smoothing import smooth
from stratcal.campaign.stages.step_check import check_step, trial_members
from stratcal.campaign.stages.surrogate import (
    Surrogate,
    build_surrogate,
    control_design,
    training_design,
)
from stratcal.campaign.study import Study
from stratcal.methods.mcmc.sampling import Samples
from stratcal.problem.germs import from_normal, stream
from stratcal.problem.likelihood import Likelihood


@dataclass(frozen=True)
class Groundwork:
    """What does not depend on the data's values."""

    prior: Ensemble
    screening: Screening | None = None
    surrogate: Surrogate | None = None


@dataclass(frozen=True)
class Outcome:
    likelihood: Likelihood
    true_outputs: Floats | None
    groundwork: Groundwork
    calibration: History | None
    samples: dict[str, Samples]
    unconverged: list[str]


def conduct(study: Study, runner: Runner) -> Outcome:
    config, planned = study.config, list(stages(study.config, len(runner.problem.model.parameters)))
    runner.driver.plan(["truth"] * bool(config.truth) + [name for name, _ in planned])
    likelihood, true_outputs = _with_synthetic_data(study, runner)
    check_step(study, runner.driver, trial_members(study))
    groundwork = lay_groundwork(runner, config)
    history, unconverged = None, []
    if config.has_ensemble:
        [history] = calibrate_each(
            runner, groundwork, config, [likelihood], config.calibration.members
        )
        if not history.latest.details.get("converged", True):
            unconverged.append("the chains on the surrogate")
    samples = {
        name: run_sampler(runner, likelihood, name, config, history, groundwork.surrogate)
        for name in config.samplers
    }
    # The paper's test may stop chains, but only the diagnostics can vouch for them.
    met = config.stopping.rule().targets_met
    unconverged += [name for name, found in samples.items() if not met(found.checks[-1])]
    return Outcome(likelihood, true_outputs, groundwork, history, samples, unconverged)


def lay_groundwork(runner: Runner, config: Config) -> Groundwork:
    if not config.has_surrogate:
        return Groundwork(prior_ensemble(runner, prior_runs(config), config.seed))
    runner.foresee(partial(_known_designs, config, runner.problem.model.parameters.bounded))
    screening = screen(runner, config.screening, config.seed)
    surrogate = build_surrogate(runner, screening.kept, config)
    return Groundwork(surrogate.control, screening, surrogate)


def _known_designs(config: Config, bounded: Mask) -> Iterator[Floats]:
    """The germs that do not depend on what screening finds."""
    yield screening_design(config.screening, bounded, config.seed)[1]
    if config.screening.others == "vary":
        yield control_design(bounded, every := np.arange(bounded.size), config)
        if config.surrogate.design == "sobol":
            yield training_design(bounded, every, config)


def prior_ensemble(runner: Runner, runs: int, seed: int) -> Ensemble:
    """These are also the first control runs."""
    bounded = runner.problem.model.parameters.bounded
    normal = stream(seed, "control").standard_normal((runs, bounded.size))
    germs = from_normal(normal, bounded)
    return Ensemble.of(germs, runner.at_germs("prior", germs), {"normal": normal})


def calibrate_each(
    runner: Runner,
    groundwork: Groundwork,
    config: Config,
    cases: Sequence[Likelihood],
    members: int,
) -> list[History]:
    def one(number: int, desk: Desk) -> History:
        # With one seed, the cases would share their ensembles' luck, and it would not average out.
        own = config.model_copy(update={"seed": config.seed + (number << 64)})
        history = History(runner.problem, cases[number])
        if groundwork.surrogate:
            calibrate(desk, history, groundwork.surrogate, own, members)
        else:
            smooth(desk, history, groundwork.prior, own, members)
        return history

    return at_one_desk(runner, [partial(one, number) for number in range(len(cases))])


def synthetic_data(
    likelihood: Likelihood, true_outputs: Floats, rng: np.random.Generator
) -> Floats:
    # Rounded, since correlated noise passes through BLAS, and stored work is keyed by the data.
    return likelihood.simulate(true_outputs, rng).astype(np.float32).astype(float)


def _with_synthetic_data(study: Study, runner: Runner) -> tuple[Likelihood, Floats | None]:
    config, data = study.config, study.problem.observations.likelihood
    if not config.truth or study.truth is None:
        return data, None
    true_outputs = runner.at_values("truth", study.truth)[0]
    made = true_outputs[data.output]
    if config.truth.noisy:
        made = synthetic_data(data, true_outputs, stream(config.seed, "noise"))
    observed = np.where(np.isnan(data.observed), made, data.observed)
    return replace(data, observed=observed), true_outputs
