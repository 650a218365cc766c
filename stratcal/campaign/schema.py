"""A config's top level, and the settings of each stage."""

from abc import abstractmethod
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from stratcal.campaign.sampler_schema import SamplerSettings, StoppingSettings
from stratcal.methods.calibration.model_error import MIN_RUNS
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
    method: Literal["swarms", "mcmc", "smoother"] = "swarms"
    members: Runs = 500
    particles: Annotated[Count, Field(ge=2, le=1000)] = 30
    iterations: Count = 300
    misfit: Literal["likelihood", "ranges"] = "likelihood"


class RefinementSettings(Section):
    rounds: Annotated[int, Field(ge=0, le=100, strict=True)] = 0  # at most
    runs: Runs = 300  # in each
    tolerance: Annotated[float, Field(ge=0)] = 0.05  # of a band's width


class SmootherSettings(Section):
    steps: Annotated[Count, Field(le=30)] = 6
    localise: bool = True


class ValidationSettings(Section):
    truths: Annotated[Count, Field(ge=2, le=10_000)] = 50
    members: Runs = 100  # that are run for each calibration's bands


class Config(Section):
    """What configs of every kind of model share."""

    ADD_PARAMETERS: ClassVar[str] = "replace a number by a prior, such as { uniform = [1, 2] }"

    title: str
    data: Path  # the folder of the input files
    seed: Annotated[int, Field(ge=0, strict=True)] = 0
    observations: dict[str, Any] = {}
    truth: Truth | None = None
    screening: ScreeningSettings = ScreeningSettings()
    surrogate: SurrogateSettings = SurrogateSettings()
    calibration: CalibrationSettings = CalibrationSettings()
    refinement: RefinementSettings = RefinementSettings()
    smoother: SmootherSettings = SmootherSettings()
    validation: ValidationSettings = ValidationSettings()
    failures: FailureSettings = FailureSettings()
    samplers: dict[str, SamplerSettings] = {}
    stopping: StoppingSettings = StoppingSettings()

    @property
    def has_ensemble(self) -> bool:
        """Whether `calibration` applies: in place of samplers, or to start one."""
        return not self.samplers or any(s.method == "refined" for s in self.samplers.values())

    @property
    def has_surrogate(self) -> bool:
        return self.has_ensemble and self.calibration.method != "smoother"

    @model_validator(mode="after")
    def _has_methods_that_go_together(self) -> Self:
        method, refines = self.calibration.method, self.refinement.rounds > 0
        if self.calibration.misfit == "ranges" and (method != "swarms" or refines or self.samplers):
            raise ValueError('calibration.misfit: "ranges" is for plain swarms; use "likelihood"')
        if refines and method == "smoother":
            raise ValueError(
                "refinement.rounds: the smoother has no surrogate to refine; remove it"
            )
        if self.screening.others == "freeze" and self.has_surrogate and (refines or self.samplers):
            raise ValueError('screening.others: refinement needs all parameters; use "vary"')
        return self

    @abstractmethod
    def problem(self) -> Problem: ...
