"""The config of each kind of model, with its own tables and its default method."""

from typing import Any, ClassVar

from pydantic import model_validator

from stratcal.campaign.config.schema import Config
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

FEW_PARAMETERS = 20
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
    settings: dict[str, Any] = {"method": "tempering"}
    if given["model"].get("batch") is True and given["model"].get("arrays", "numpy") == "numpy":
        settings |= {"batch": 250, "chains": 32}  # or Python's cost for a step would be most of it
    return {"samplers": {} if has_a_method else {"tempering": settings}} | given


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

    @model_validator(mode="before")
    @classmethod
    def _takes_few_runs_by_default(cls, given: dict[str, Any]) -> dict[str, Any]:
        tables = {name: table for name, table in given.items() if isinstance(table, dict)}
        defaults = _thrifty_defaults(tables).items()
        return given | {
            name: table | tables.get(name, {})
            for name, table in defaults
            if name in tables or name not in given
        }


def _thrifty_defaults(given: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """With few parameters the data often leave a sliver of the prior, which only refining finds."""
    parameters = given.get("model", {}).get("parameters")
    count = (
        sum(isinstance(p, dict) for p in parameters.values()) if isinstance(parameters, dict) else 0
    )
    calibration = given.get("calibration", {})
    is_many = count > FEW_PARAMETERS and not given.keys() & SURROGATE_TABLES
    method = str(calibration.get("method", "smoother" if is_many else "swarms")).lower()
    if method == "smoother":
        return {"calibration": {"method": method, "members": min(max(100, 2 * count), 500)}}
    is_the_papers = calibration.get("misfit") == "ranges"
    is_the_papers |= given.get("screening", {}).get("others") == "freeze"
    runs = max(100, 5 * count)
    return {
        "screening": {"trajectories": 5},
        "surrogate": {"runs": 2 * runs, "control_runs": 50},
        "refinement": {"rounds": 0 if is_the_papers else 6, "runs": runs},
        "calibration": {"members": 100},
    }


class FunctionConfig(OwnConfig):
    model: FunctionSettings
    """The function, its parameters and its outputs."""

    _default = model_validator(mode="before")(_tempering_by_default)

    def problem(self) -> Problem:
        return function_problem(self.model, self.observations, self.data)


class ProgramConfig(OwnConfig):
    model: ProgramSettings
    """The program, its parameters and its files."""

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
