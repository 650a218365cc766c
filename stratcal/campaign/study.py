"""A config with all its files read and checked: everything that can be refused before any work."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from stratcal.arrays import Floats
from stratcal.campaign.config.loading import load_config
from stratcal.campaign.config.sampler_schema import RefinedSettings
from stratcal.campaign.config.schema import MOST_RUNS, Config
from stratcal.campaign.members import read_members
from stratcal.campaign.stages.plan import stages
from stratcal.errors import InputError
from stratcal.models.own.elsewhere import Elsewhere
from stratcal.problem.model import Problem

MOST_DATA = 3000
MOST_CHAIN_OUTPUTS = 4000


@dataclass(frozen=True)
class Study:
    path: Path
    config: Config
    problem: Problem
    truth: Floats | None  # one member's values

    @property
    def typical_member(self) -> Floats:
        return self.problem.model.parameters.median() if self.truth is None else self.truth

    def planned_runs(self, *, calibrates: bool = True) -> dict[str, int]:
        """Full-model runs by stage, at most. Refuses a config that cannot be calibrated."""
        config, parameters = self.config, len(self.problem.model.parameters)
        if not parameters:
            raise InputError(
                f"{self.path}: the model has no parameters to calibrate; {config.ADD_PARAMETERS}"
            )
        data = self.problem.observations.likelihood.output.size
        if calibrates and not data:
            raise InputError(f"{self.path}: there are no data; add an [observations.NAME] table")
        if data > MOST_DATA:
            raise InputError(
                f"{self.path}: observations: {data:,} data are more than the limit of "
                f"{MOST_DATA:,}, since their errors' covariance grows as the square; "
                "use fewer, and thin any map with every = N"
            )
        if config.samplers and isinstance(self.problem.model, Elsewhere):
            raise InputError(
                f"{self.path}: samplers: each step would wait for runs from elsewhere; "
                'remove them, and use calibration.method = "mcmc" for chains on the surrogate'
            )
        if config.samplers:
            self._check_chains()
        planned = {name: runs for name, runs in stages(config, parameters) if runs}
        if planned.get("training", 0) > MOST_RUNS:
            raise InputError(
                f"{self.path}: surrogate.level: the grid has {planned['training']:,} points, more "
                f"than the limit of {MOST_RUNS:,}; lower it, or screening.keep"
            )
        return planned

    def _check_chains(self) -> None:
        if (outputs := len(self.problem.outputs)) > MOST_CHAIN_OUTPUTS:
            raise InputError(
                f"{self.path}: chains keep every output of every draw, and {outputs:,} are more "
                f"than the limit of {MOST_CHAIN_OUTPUTS:,}; ask for fewer times, cells or sites"
            )
        for name, settings in self.config.samplers.items():
            try:
                if not isinstance(settings, RefinedSettings):
                    settings.sampler(self.problem.model.parameters.bounded)
                if settings.needs_coarse and not self.problem.coarse:
                    raise InputError('the model has no coarse grid; set two_stage.first = "chaos"')
            except InputError as error:
                raise InputError(f"{self.path}: samplers.{name}: {error}") from None


def load_study(path: Path, overrides: Sequence[str] = ()) -> Study:
    return study_of(load_config(path, overrides), path)


def study_of(config: Config, path: Path) -> Study:
    try:
        problem = config.problem()
        return Study(path, config, problem, _truth(config, problem))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _truth(config: Config, problem: Problem) -> Floats | None:
    if config.truth:
        # Fixing a parameter in the config should not call for a new truth.
        members = read_members(config.truth.file, problem.model.parameters, strict=False)
        if len(members) > 1:
            raise InputError(f"truth.file: {config.truth.file} has {len(members)} rows; keep one")
        return members
    for name, given in config.observations.items():
        if given.is_synthetic:
            raise InputError(
                f"observations.{name}: has no file; give one, or add a [truth] from which to make "
                "synthetic data"
            )
    return None
