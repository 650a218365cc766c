"""The config of each kind of model, with its own tables and its default method."""

from typing import Any, ClassVar

from pydantic import model_validator

from stratcal.campaign.schema import Config
from stratcal.models.aquifer.data_schema import DataSet as AquiferData
from stratcal.models.aquifer.problem import aquifer_problem
from stratcal.models.aquifer.schema import AquiferSettings
from stratcal.models.basin.data_schema import DataSet as BasinData
from stratcal.models.basin.data_schema import Sites
from stratcal.models.basin.decision_schema import Decision, MapSettings, check_decisions
from stratcal.models.basin.figure_schema import (
    FaciesRules,
    FigureSettings,
    check_facies,
    check_sections,
)
from stratcal.models.basin.model import Basin
from stratcal.models.basin.problem import basin_problem
from stratcal.models.basin.schema import BasinSettings
from stratcal.models.own.data_schema import OwnData
from stratcal.models.own.problem import elsewhere_problem, function_problem, program_problem
from stratcal.models.own.schema import ElsewhereSettings, FunctionSettings, ProgramSettings
from stratcal.problem.model import Problem

SURROGATE_TABLES = {"screening", "surrogate", "refinement"}


class BasinConfig(Config):
    model: BasinSettings
    """The basin and its history."""
    sites: Sites = Sites()
    """Where predictions are wanted."""
    observations: dict[str, BasinData] = {}
    """The wells and maps to fit, by name."""
    maps: MapSettings = MapSettings()
    """What the percentile maps show."""
    decisions: dict[str, Decision] = {}
    """Predictions on which a choice hangs, by name."""
    figures: FigureSettings = FigureSettings()
    """Where sections are drawn."""
    facies: FaciesRules = {}
    """Rules that name the facies, by name and in order. They replace the default rules."""

    def problem(self) -> Problem:
        problem = basin_problem(self.model, self.sites, self.observations)
        sites = {one.site: (one.x, one.y) for one in problem.outputs if one.site}
        check_decisions(self.maps, self.decisions, self.model, sites)
        assert isinstance(problem.model, Basin)
        check_sections(self.figures, problem.model.grid, sites)
        check_facies(self.facies, list(self.model.lithologies))
        return problem


def _tempering_by_default(given: dict[str, Any]) -> dict[str, Any]:
    has_a_method = given.keys() & {"calibration", *SURROGATE_TABLES}
    return {"samplers": {} if has_a_method else {"tempering": {"method": "tempering"}}} | given


class AquiferConfig(Config):
    ADD_PARAMETERS: ClassVar[str] = "add a [model.field.expansion] table"

    model: AquiferSettings
    """The aquifer and its wells."""
    observations: dict[str, AquiferData] = {}
    """The curves and heads to fit, by name."""

    _default = model_validator(mode="before")(_tempering_by_default)

    def problem(self) -> Problem:
        return aquifer_problem(self.model, self.observations)


class OwnConfig(Config):
    ADD_PARAMETERS: ClassVar[str] = "add one under [model.parameters], as k = { uniform = [1, 2] }"

    observations: dict[str, OwnData] = {}
    """The data sets to fit, by name."""


class FunctionConfig(OwnConfig):
    model: FunctionSettings
    """The function, its parameters and its outputs."""

    _default = model_validator(mode="before")(_tempering_by_default)

    def problem(self) -> Problem:
        return function_problem(self.model, self.observations, self.data)


class ProgramConfig(OwnConfig):
    model: ProgramSettings
    """The program, its parameters and its files."""

    @model_validator(mode="before")
    @classmethod
    def _smooths_by_default(cls, given: Any) -> Any:
        """It needs the fewest runs."""
        calibration = given.get("calibration", {})
        if given.keys() & SURROGATE_TABLES or not isinstance(calibration, dict):
            return given
        return given | {"calibration": {"method": "smoother", "members": 100} | calibration}

    def problem(self) -> Problem:
        return program_problem(self.model, self.observations, self.data, self.failures.time_limit_s)


class ElsewhereConfig(OwnConfig):
    model: ElsewhereSettings
    """The parameters and outputs of the runs."""

    def problem(self) -> Problem:
        return elsewhere_problem(self.model, self.observations)


KINDS: dict[str, type[Config]] = {
    "basin": BasinConfig,
    "aquifer": AquiferConfig,
    "function": FunctionConfig,
    "program": ProgramConfig,
    "elsewhere": ElsewhereConfig,
}
