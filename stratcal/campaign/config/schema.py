"""A config's top level, and the settings of each stage."""

from abc import abstractmethod
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from stratcal.campaign.config.sampler_schema import SamplerSettings, StoppingSettings
from stratcal.methods.calibration.model_error import MIN_RUNS
from stratcal.problem.model import Problem
from stratcal.problem.schema import Count, InputFile, Positive, Section

MOST_RUNS = 2_000_000
Runs = Annotated[Count, Field(ge=max(MIN_RUNS, 10), le=MOST_RUNS)]


class Truth(Section):
    """A known member, from which observations without a file are made."""

    file: InputFile
    """A table with a column for each parameter, and one row."""
    noisy: bool = True
    """Adds the data's errors to what is read from its run."""


class FailureSettings(Section):
    """See failures.md."""

    most_share: Annotated[float, Field(ge=0, le=0.9)] = 0.2
    """With more of a stage's runs failing, the campaign stops with exit status 2, and says in which
    ranges of the parameters the failures lie."""
    time_limit_s: Annotated[Positive, Field(le=2e6)] | None = None
    """For one run; a program has a day if left out. With it, any other model runs in a child
    process of its rank, so a crash also costs only that run."""


class ScreeningSettings(Section):
    """A Morris design chooses the surrogate's parameters. See methods.md."""

    trajectories: Annotated[Count, Field(ge=2, le=1000)] = 20
    """Each takes one run more than there are parameters."""
    candidates: Annotated[Count, Field(le=5000)] = 500
    """Trajectories among which the most widely spread are chosen."""
    levels: Annotated[Count, Field(multiple_of=2, le=100)] = 4
    """Values that each parameter can take."""
    ranking: Literal["influence", "principal_components"] = "influence"
    """By effects on the data and the predictions, or by principal components of effects on the
    data, as in Patani et al."""
    keep: Count = 40
    """Parameters to calibrate."""
    others: Literal["vary", "freeze"] = "vary"
    """Whether the rest vary in every run, or are frozen at their medians."""

    @model_validator(mode="after")
    def _has_enough_candidates(self) -> Self:
        if self.candidates < self.trajectories:
            raise ValueError("trajectories are chosen among the candidates; give more candidates")
        return self


class SurrogateSettings(Section):
    """Polynomials that stand in for the model. See methods.md."""

    design: Literal["sobol", "sparse_grid"] = "sobol"
    """Where the training runs lie."""
    runs: Runs = 2000
    """Of a Sobol design."""
    level: Annotated[Count, Field(le=8)] = 3
    """Of a sparse grid."""
    control_runs: Runs = 500
    """Held out, to measure the surrogate's error."""
    fit: Literal["sparse", "thresholded"] = "sparse"
    """Ridge regression on the leading terms, or least squares cut by `thresholds`."""
    degree: Annotated[Count, Field(le=10)] = 4
    """The highest total degree."""
    thresholds: list[Positive] = Field(default=[1e-3, 1e-4, 1e-5], max_length=20)
    """Shares of the variance below which a thresholded fit drops a term."""


class CalibrationSettings(Section):
    """See methods.md."""

    method: Literal["swarms", "mcmc", "smoother"] = "swarms"
    """Swarms or chains on the surrogate, or the smoother, which needs neither screening nor a
    surrogate."""
    members: Runs = 500
    """Of the calibrated ensemble."""
    particles: Annotated[Count, Field(ge=2, le=1000)] = 30
    """Of each swarm."""
    iterations: Count = 300
    """Of each swarm, which may stop sooner."""
    misfit: Literal["likelihood", "ranges"] = "likelihood"
    """`"ranges"` is that of Patani et al., and ignores the surrogate's error."""


class RefinementSettings(Section):
    """Corrects the surrogate where the calibrated members lie. See methods.md."""

    rounds: Annotated[int, Field(ge=0, le=100, strict=True)] = 0
    """The most rounds."""
    runs: Runs = 300
    """In each round."""
    tolerance: Annotated[float, Field(ge=0)] = 0.05
    """Bands that move by less than this share of their width have settled."""


class SmootherSettings(Section):
    """See methods.md."""

    steps: Annotated[Count, Field(le=30)] = 6
    """Updates, each followed by a run of every member."""
    localise: bool = True
    """Damps correlations that may be chance."""


class ValidationSettings(Section):
    """For `stratcal validate`. See validation.md."""

    truths: Annotated[Count, Field(ge=2, le=10_000)] = 50
    """Synthetic truths to calibrate to. More truths reuse the work on fewer."""
    members: Runs = 100
    """Run for each calibration's bands."""


class Config(Section):
    """What configs of every kind of model share."""

    ADD_PARAMETERS: ClassVar[str] = "replace a number by a prior, such as { uniform = [1, 2] }"

    title: str
    """Heads the report; the config's name if left out."""
    data: Path
    """The folder of the input files; if left out, the config's, or that of the one it extends.
    Relative to the config that sets it, or with `--set` to the current folder."""
    seed: Annotated[int, Field(ge=0, strict=True)] = 0
    """Of all random numbers."""
    observations: dict[str, Any] = {}
    """The data sets to fit, by name."""
    truth: Truth | None = None
    """For a synthetic study."""
    screening: ScreeningSettings = ScreeningSettings()
    """Which parameters the surrogate takes."""
    surrogate: SurrogateSettings = SurrogateSettings()
    """Its runs and its fit."""
    calibration: CalibrationSettings = CalibrationSettings()
    """The method, and the size of the ensemble."""
    refinement: RefinementSettings = RefinementSettings()
    """Further rounds of runs, to improve the surrogate."""
    smoother: SmootherSettings = SmootherSettings()
    """Applies if that is `calibration.method`."""
    validation: ValidationSettings = ValidationSettings()
    """How the bands are tested."""
    failures: FailureSettings = FailureSettings()
    """How many runs may fail, and how long one may take."""
    samplers: dict[str, SamplerSettings] = {}
    """Markov chains on the full model, by name, in place of the calibration."""
    stopping: StoppingSettings = StoppingSettings()
    """When chains stop."""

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
