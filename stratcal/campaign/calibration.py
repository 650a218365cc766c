"""The calibration stages: swarms on the surrogate, then the full model on what they found."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stratcal.arrays import Arrays, Floats, Ints, stacked
from stratcal.campaign.runs import Runner, succeeded
from stratcal.campaign.schema import BasinConfig
from stratcal.campaign.surrogate import Surrogate, with_others
from stratcal.methods import NUMERICS_VERSION
from stratcal.methods.calibration.model_error import model_error
from stratcal.methods.calibration.paper_swarms import PaperSwarms
from stratcal.methods.calibration.posterior_swarms import PosteriorSwarms
from stratcal.problem.germs import draw, stream
from stratcal.problem.model import Problem
from stratcal.store.fingerprint import fingerprint

GROUP = 25  # swarms that advance as one array; fixed, since results must not depend on the ranks


@dataclass(frozen=True)
class Calibration:
    values: Floats  # (members, parameters)
    outputs: Floats  # of the full model
    surrogate_misfit: Floats
    iterations: Ints


@dataclass(frozen=True)
class SwarmGroups:
    """A row is a group's number."""

    method: PaperSwarms | PosteriorSwarms
    particles: int
    iterations: int
    seed: int
    fingerprint: str

    def __call__(self, rows: Floats) -> Arrays:
        groups = [
            self.method.calibrate(
                GROUP, self.particles, self.iterations, stream(self.seed, "swarms", int(row))
            )
            for row in rows[:, 0]
        ]
        return stacked(groups)


def swarm_groups(
    problem: Problem, observed: Floats, surrogate: Surrogate, config: BasinConfig
) -> SwarmGroups:
    settings, data = config.calibration, problem.observations
    columns = np.searchsorted(surrogate.fitted, data.output)
    expansion = surrogate.expansion.select(columns)
    method: PaperSwarms | PosteriorSwarms
    if settings.misfit == "ranges":
        depends_on: Any = problem.kinds(data.output)
        method = PaperSwarms(expansion, observed, data.errors, depends_on)
    else:
        # Not the residuals, whose last bits differ between kinds of processor.
        depends_on = surrogate.control_germs, surrogate.control_outputs[:, data.output]
        bias, covariance = model_error(surrogate.control_residuals[:, columns], data.errors)
        method = PosteriorSwarms(expansion, observed - bias, covariance + np.diag(data.errors**2))
    search = settings.particles, settings.iterations, config.seed
    given = settings.misfit, expansion, observed, data.errors, depends_on
    return SwarmGroups(method, *search, fingerprint(NUMERICS_VERSION, GROUP, search, given))


def calibrate(
    runner: Runner, observed: Floats, kept: Ints, surrogate: Surrogate, config: BasinConfig
) -> Calibration:
    count, parameters = config.calibration.swarms, runner.problem.model.parameters
    work = swarm_groups(runner.problem, observed, surrogate, config)
    groups = runner.driver.map("swarms", work, np.arange(count / GROUP, dtype=float)[:, None])
    found = {name: np.concatenate(list(array))[:count] for name, array in groups.items()}
    germs = with_others(
        draw(count, parameters.bounded, stream(config.seed, "others")), kept, config
    )
    germs[:, kept] = found["germs"]
    values = parameters.values(germs)
    outputs = runner.at_values("prediction", values)
    ran = succeeded(outputs)
    return Calibration(values[ran], outputs[ran], found["misfit"][ran], found["iterations"][ran])
