"""Tests a campaign's bands: on synthetic truths, or on each real well in turn."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from stratcal.arrays import Floats, Ints, Mask
from stratcal.campaign.running.runs import Runner, succeeded
from stratcal.campaign.stages.ensemble import History
from stratcal.campaign.stages.plan import ensemble_stages, groundwork_stages, prior_runs
from stratcal.campaign.stages.step_check import check_step, trial_members
from stratcal.campaign.study import Study
from stratcal.campaign.workflow import (
    calibrate_each,
    lay_groundwork,
    prior_ensemble,
    synthetic_data,
)
from stratcal.errors import InputError
from stratcal.methods.scores import LEAST_SPREAD
from stratcal.models.own.model import OwnModel
from stratcal.problem.germs import draw, stream
from stratcal.problem.likelihood import Likelihood
from stratcal.problem.model import Problem

Calibrate = Callable[[list[Likelihood]], list[History]]


@dataclass(frozen=True)
class Trial:
    """One calibration, and values that it did not see."""

    name: str
    outputs: Ints
    truth: Floats
    members: Floats
    prior_members: Floats
    history: History


@dataclass(frozen=True)
class Validation:
    study: Study
    wells: list[str]  # that are left out in turn; none if the truths are synthetic

    @staticmethod
    def of(study: Study, synthetic: bool) -> "Validation":
        study.planned_runs()
        if study.config.samplers:
            raise InputError(
                f"{study.path}: validate calibrates many times, which is too much for samplers; "
                "remove any [samplers], and choose a method, such as calibration.method = "
                '"smoother"'
            )
        problem, data = study.problem, study.problem.observations.likelihood
        if synthetic or study.config.truth:
            if not blind_outputs(problem).size:
                raise InputError(
                    f"{study.path}: no prediction is without data; ask for one, such as a site"
                )
            return Validation(study, [])
        wells = list(
            dict.fromkeys(
                filter(None, (problem.outputs[i].site for i in data.output[data.slack == 0]))
            )
        )
        if len(wells) < 2:
            raise InputError(
                f"{study.path}: leaving out a site takes two or more with measured values; "
                "add --synthetic"
            )
        return Validation(study, wells)

    @property
    def count(self) -> int:
        return len(self.wells) or self.study.config.validation.truths

    @property
    def members(self) -> int:
        return min(self.study.config.validation.members, self.study.config.calibration.members)

    def stages(self) -> Iterator[tuple[str, int]]:
        config = self.study.config
        yield from groundwork_stages(config, len(self.study.problem.model.parameters))
        if self._needs_prior_runs:
            yield "prior", prior_runs(config)
        if not self.wells:
            yield "truths", self.count
        for name, runs in ensemble_stages(config):
            yield name, self.count * (self.members if name == "prediction" else runs)

    def conduct(self, runner: Runner) -> list[Trial]:
        config = self.study.config
        runner.driver.plan([name for name, _ in self.stages()])
        check_step(self.study, runner.driver, trial_members(self.study))
        groundwork = lay_groundwork(runner, config)
        prior = groundwork.prior
        if self._needs_prior_runs:
            prior = prior_ensemble(runner, prior_runs(config), config.seed)
        calibrate = partial(calibrate_each, runner, groundwork, config, members=self.members)
        return list(
            (self._leave_out_wells if self.wells else self._draw_truths)(
                runner, calibrate, prior.outputs
            )
        )

    @property
    def _needs_prior_runs(self) -> bool:
        """Control runs with frozen parameters are no sample of the prior."""
        return self.study.config.has_surrogate and self.study.config.screening.others == "freeze"

    def _draw_truths(self, runner: Runner, calibrate: Calibrate, prior: Floats) -> Iterator[Trial]:
        problem, seed = runner.problem, self.study.config.seed
        data, blind = problem.observations.likelihood, blind_outputs(problem)
        by_unit = {} if isinstance(problem.model, OwnModel) else LEAST_SPREAD
        least = [by_unit.get(problem.outputs[index].unit, 0) for index in blind]
        tested = blind[prior[:, blind].std(axis=0) > least]
        if not tested.size:
            raise InputError(
                f"{self.study.path}: no prediction varies enough to test; widen the priors"
            )
        germs = draw(self.count, problem.model.parameters.bounded, stream(seed, "truths"))
        truths = runner.at_germs("truths", germs)
        numbers = np.flatnonzero(succeeded(truths)).tolist()
        made = (synthetic_data(data, truths[n], stream(seed, "truths' noise", n)) for n in numbers)
        histories = calibrate([replace(data, observed=observed) for observed in made])
        for number, history in zip(numbers, histories, strict=True):
            found = truths[number, tested], history.latest.outputs[:, tested], prior[:, tested]
            yield Trial(f"truth {number + 1}", tested, *found, history)

    def _leave_out_wells(
        self, runner: Runner, calibrate: Calibrate, prior: Floats
    ) -> Iterator[Trial]:
        problem, data = runner.problem, runner.problem.observations.likelihood
        sites = np.array([problem.outputs[index].site for index in data.output])
        histories = calibrate([data.select(sites != well) for well in self.wells])
        for number, (well, history) in enumerate(zip(self.wells, histories, strict=True)):
            outputs, weights = _readings_of(problem, sites == well)
            rng = stream(self.study.config.seed, "well's noise", number)
            # A real well is seen with its errors, so its bands must hold them.
            members, before = (
                each[:, outputs]
                + (data.simulate(each, rng, known) - each[:, data.output]) @ weights
                for each, known in [(history.latest.outputs, sites != well), (prior, None)]
            )
            yield Trial(well, outputs, data.observed @ weights, members, before, history)


def blind_outputs(problem: Problem) -> Ints:
    """The predictions at sites without data or, if there are none, all that are not observed."""
    observed = problem.observations.likelihood.output
    unseen, seen_sites = (
        np.setdiff1d(problem.predicted, observed),
        {problem.outputs[i].site for i in observed},
    )
    apart = [index for index in unseen if problem.outputs[index].site not in seen_sites]
    return np.array(apart) if apart else unseen


def _readings_of(problem: Problem, own: Mask) -> tuple[Ints, Floats]:
    """A well's data, but for ranges, and its totals; each with its weights over all data."""
    data = problem.observations.likelihood
    singles = np.flatnonzero(own & (data.slack == 0)).tolist()
    readings = {int(data.output[number]): {number: 1.0} for number in singles}
    readings |= {
        output: parts for output, parts in problem.totals.items() if own[list(parts)].all()
    }
    weights = np.zeros((own.size, len(readings)))
    for column, parts in enumerate(readings.values()):
        weights[list(parts), column] = list(parts.values())
    return np.array(list(readings), int), weights
