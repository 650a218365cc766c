"""A config's top level, and the settings of each stage."""

from abc import abstractmethod
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from stratcal.campaign.sampler_schema import SamplerSettings, StoppingSettings, TemperingSettings
from stratcal.methods.calibration.model_error import MIN_RUNS
from stratcal.models.aquifer.data_schema import DataSet as AquiferData
from stratcal.models.aquifer.problem import aquifer_problem
from stratcal.models.aquifer.schema import AquiferSettings
from stratcal.models.basin.data_schema import DataSet as BasinData
from stratcal.models.basin.data_schema import Sites
from stratcal.models.basin.problem import basin_problem
from stratcal.models.basin.schema import BasinSettings
from stratcal.problem.model import Problem
from stratcal.problem.schema import Count, InputFile, Positive, Section

MOST_RUNS = 2_000_000
Runs = Annotated[Count, Field(ge=max(MIN_RUNS, 10), le=MOST_RUNS)]


class Truth(Section):
    """A known member, from which observations without a file are made."""

    file: InputFile
    noisy: bool = True


class FailureSettings(Section):
    most_share: Annotated[float, Field(ge=0, le=0.9)] = 0.2  # of a stage's runs
    time_limit_s: Annotated[Positive, Field(le=2e6)] | None = None  # for one run


class ScreeningSettings(Section):
    trajectories: Annotated[Count, Field(ge=2, le=1000)] = 20
    candidates: Annotated[Count, Field(le=5000)] = 500
    levels: Annotated[Count, Field(multiple_of=2, le=100)] = 4
    ranking: Literal["influence", "principal_components"] = "influence"
    keep: Count = 40
    others: Literal["vary", "freeze"] = "vary"

    @model_validator(mode="after")
    def _has_enough_candidates(self) -> Self:
        if self.candidates < self.trajectories:
            raise ValueError("trajectories are chosen among the candidates; give more candidates")
        return self


class SurrogateSettings(Section):
    design: Literal["sobol", "sparse_grid"] = "sobol"
    runs: Runs = 2000  # of a Sobol design
    level: Annotated[Count, Field(le=8)] = 3  # of a sparse grid
    control_runs: Runs = 500
    fit: Literal["sparse", "thresholded"] = "sparse"
    degree: Annotated[Count, Field(le=10)] = 4
    thresholds: list[Positive] = Field(default=[1e-3, 1e-4, 1e-5], max_length=20)


class CalibrationSettings(Section):
    swarms: Annotated[Count, Field(ge=2, le=MOST_RUNS)] = 500
    particles: Annotated[Count, Field(ge=2, le=1000)] = 30
    iterations: Count = 300
    misfit: Literal["likelihood", "ranges"] = "likelihood"


class Config(Section):
    """What configs of every kind of model share."""

    ADD_PARAMETERS: ClassVar[str] = "replace a number by a prior, such as { uniform = [1, 2] }"

    title: str
    data: Path  # the folder of the input files
    seed: Annotated[int, Field(ge=0, strict=True)] = 0
    observations: dict[str, Any] = {}
    truth: Truth | None = None
    failures: FailureSettings = FailureSettings()
    samplers: dict[str, SamplerSettings] = {}
    stopping: StoppingSettings = StoppingSettings()

    @abstractmethod
    def problem(self) -> Problem: ...


class BasinConfig(Config):
    """Without samplers, its campaign is screening, a surrogate and swarms."""

    model: BasinSettings
    sites: Sites = Sites()
    observations: dict[str, BasinData] = {}
    screening: ScreeningSettings = ScreeningSettings()
    surrogate: SurrogateSettings = SurrogateSettings()
    calibration: CalibrationSettings = CalibrationSettings()

    def problem(self) -> Problem:
        return basin_problem(self.model, self.sites, self.observations)


class AquiferConfig(Config):
    ADD_PARAMETERS: ClassVar[str] = "add a [model.field.expansion] table"

    model: AquiferSettings
    observations: dict[str, AquiferData] = {}
    samplers: Annotated[dict[str, SamplerSettings], Field(min_length=1)] = {
        "tempering": TemperingSettings(method="tempering")
    }

    def problem(self) -> Problem:
        return aquifer_problem(self.model, self.observations)


KINDS: dict[str, type[Config]] = {"basin": BasinConfig, "aquifer": AquiferConfig}
