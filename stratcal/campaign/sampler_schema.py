"""The `[samplers]` and `[stopping]` tables. Keys that are left out take the methods' defaults."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from stratcal.arrays import Mask
from stratcal.methods.mcmc.dream import Dream
from stratcal.methods.mcmc.random_walk import RandomWalk
from stratcal.methods.mcmc.sampling import Sampler
from stratcal.methods.mcmc.stopping import Stopping, VarianceTest
from stratcal.methods.mcmc.tempering.sampler import Tempering
from stratcal.methods.mcmc.two_stage import TwoStage
from stratcal.problem.schema import Count, Positive, Section

Few = Annotated[Count, Field(le=1000)]
Whole = Annotated[int, Field(ge=0, le=10_000_000, strict=True)]
AboveOne = Annotated[float, Field(gt=1)]


class TemperingSettings(Section):
    method: Literal["tempering"]
    groups: Few = Tempering.groups
    chains: Annotated[Few, Field(ge=2)] = Tempering.chains
    particles: Annotated[Count, Field(le=10_000)] = Tempering.particles
    polishing: Annotated[Whole, Field(le=100)] = Tempering.polishing

    @property
    def needs_coarse(self) -> bool:
        return False

    def sampler(self, bounded: Mask) -> Sampler:
        return Tempering(**self.model_dump(exclude={"method"}))


class TwoStageSettings(Section):
    first: Literal["coarse", "chaos"] = TwoStage.first
    steps: Few = TwoStage.steps
    error: Positive | None = None
    runs: Annotated[Count, Field(ge=20, le=100_000)] = TwoStage.runs
    degree: Annotated[Count, Field(le=10)] = TwoStage.degree


class _MetropolisSettings(Section):
    groups: Few = RandomWalk.groups
    chains: Annotated[Few, Field(ge=2)] = RandomWalk.chains
    warm_up_steps: Whole = RandomWalk.warm_up_steps
    adapt: bool = True
    two_stage: TwoStageSettings | None = None

    @property
    def needs_coarse(self) -> bool:
        return self.two_stage is not None and self.two_stage.first == "coarse"

    def _arguments(self, bounded: Mask) -> dict[str, Any]:
        two_stage = self.two_stage and TwoStage(**self.two_stage.model_dump(), bounded=bounded)
        return self.model_dump(exclude={"method"}) | {"two_stage": two_stage}


class RandomWalkSettings(_MetropolisSettings):
    method: Literal["random_walk"]
    beta: Annotated[float, Field(ge=0, lt=1)] = RandomWalk.beta

    def sampler(self, bounded: Mask) -> Sampler:
        return RandomWalk(**self._arguments(bounded))


class DreamSettings(_MetropolisSettings):
    method: Literal["dream"]
    archive: bool = Dream.archive
    pairs: Few = Dream.pairs
    dimensions: Count | None = None
    scale: Positive = Dream.scale
    jitter: Annotated[float, Field(ge=0, lt=1)] = Dream.jitter
    noise: Positive = Dream.noise
    leap_every: Whole = Dream.leap_every
    reset_outliers: bool = Dream.reset_outliers

    def sampler(self, bounded: Mask) -> Sampler:
        return Dream(**self._arguments(bounded))


class RefinedSettings(Section):
    """Starts from the calibrated ensemble, with the surrogate as its first stage."""

    method: Literal["refined"]
    groups: Few = 4
    chains: Annotated[Few, Field(ge=2)] = 4
    warm_up_steps: Whole = 300
    steps: Few = 10  # on the surrogate, for each of the full model

    @property
    def needs_coarse(self) -> bool:
        return False


SamplerSettings = Annotated[
    TemperingSettings | RandomWalkSettings | DreamSettings | RefinedSettings,
    Field(discriminator="method"),
]


class VarianceSettings(Section):
    smaller: Count = VarianceTest.smaller
    larger: Count = VarianceTest.larger
    tolerance: Positive = VarianceTest.tolerance

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        if self.smaller >= self.larger:
            raise ValueError("the smaller ensemble must have fewer draws than the larger")
        return self


class StoppingSettings(Section):
    budget: Count = 1_000_000
    stretch: Annotated[Count, Field(ge=4, le=10_000)] = Stopping.stretch
    rhat: AboveOne = Stopping.rhat
    mpsrf: AboveOne = Stopping.mpsrf
    ess: Positive = Stopping.ess
    variance: VarianceSettings | None = None

    def rule(self) -> Stopping:
        variance = VarianceTest(**self.variance.model_dump()) if self.variance else None
        return Stopping(**self.model_dump(exclude={"variance"}), variance=variance)
