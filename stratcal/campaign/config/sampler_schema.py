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
    """See samplers.md."""

    method: Literal["tempering"]
    """Islands of particles learn the posterior's shape, and then start the chains."""
    groups: Few = Tempering.groups
    """Of chains, each from an island of its own. After warm-up at most so many ranks are busy."""
    chains: Annotated[Few, Field(ge=2)] = Tempering.chains
    """In each group; on a GPU, at least enough to fill it if left out."""
    particles: Annotated[Count, Field(le=10_000)] = Tempering.particles
    """On each island; on a GPU, at least enough to fill it if left out."""
    batch: Annotated[Count, Field(le=10_000)] = Tempering.batch
    """Particles that move together. Larger batches cost less, and keep fewer ranks busy."""
    polishing: Annotated[Whole, Field(le=100)] = Tempering.polishing
    """The most rounds that refine the emulator on the posterior."""

    @property
    def needs_coarse(self) -> bool:
        return False

    def sampler(self, bounded: Mask) -> Sampler:
        return Tempering(**self.model_dump(exclude={"method"}))


class TwoStageSettings(Section):
    first: Literal["coarse", "chaos"] = TwoStage.first
    """The cheap model: the coarse grid, or a polynomial chaos."""
    steps: Few = TwoStage.steps
    """On the cheap model, for each of the full model."""
    error: Positive | None = None
    """The cheap model's standard deviation; its error is learnt if left out."""
    runs: Annotated[Count, Field(ge=20, le=100_000)] = TwoStage.runs
    """To which a chaos is fitted."""
    degree: Annotated[Count, Field(le=10)] = TwoStage.degree
    """The highest total degree of a chaos."""


class _MetropolisSettings(Section):
    groups: Few = RandomWalk.groups
    """Of chains. After warm-up at most so many ranks are busy."""
    chains: Annotated[Few, Field(ge=2)] = RandomWalk.chains
    """In each group; on a GPU, at least enough to fill it if left out."""
    warm_up_steps: Whole = RandomWalk.warm_up_steps
    """Of each chain."""
    adapt: bool = True
    """Whether warm-up tunes the size of the moves."""
    two_stage: TwoStageSettings | None = None
    """Screens each move on a cheap model first."""

    @property
    def needs_coarse(self) -> bool:
        return self.two_stage is not None and self.two_stage.first == "coarse"

    def _arguments(self, bounded: Mask) -> dict[str, Any]:
        two_stage = self.two_stage and TwoStage(**self.two_stage.model_dump(), bounded=bounded)
        return self.model_dump(exclude={"method"}) | {"two_stage": two_stage}


class RandomWalkSettings(_MetropolisSettings):
    method: Literal["random_walk"]
    """A random walk that preserves the prior."""
    beta: Annotated[float, Field(ge=0, lt=1)] = RandomWalk.beta
    """How much of the state a move keeps."""

    def sampler(self, bounded: Mask) -> Sampler:
        return RandomWalk(**self._arguments(bounded))


class DreamSettings(_MetropolisSettings):
    method: Literal["dream"]
    """Moves along the differences between chains."""
    archive: bool = Dream.archive
    """Whether pairs come from an archive, and not from the current states."""
    pairs: Few = Dream.pairs
    """Of states, whose differences make a move."""
    dimensions: Count | None = None
    """A fixed number `d` of coordinates to move, in place of crossover."""
    scale: Positive = Dream.scale
    """`beta0`, which multiplies the move."""
    jitter: Annotated[float, Field(ge=0, lt=1)] = Dream.jitter
    """The range of `e`."""
    noise: Positive = Dream.noise
    """The standard deviation of `eps`."""
    leap_every: Whole = Dream.leap_every
    """Steps between leaps; 0 for none."""
    reset_outliers: bool = Dream.reset_outliers
    """Whether warm-up moves an outlying chain to the best of its group."""

    def sampler(self, bounded: Mask) -> Sampler:
        return Dream(**self._arguments(bounded))


class RefinedSettings(Section):
    """Starts from the calibrated ensemble, with the surrogate as its first stage."""

    method: Literal["refined"]
    """Exact chains after a calibration."""
    groups: Few = 4
    """Of chains. After warm-up at most so many ranks are busy."""
    chains: Annotated[Few, Field(ge=2)] = 4
    """In each group; on a GPU, at least enough to fill it if left out."""
    warm_up_steps: Whole = 300
    """Of each chain."""
    steps: Few = 10
    """On the surrogate, for each of the full model."""

    @property
    def needs_coarse(self) -> bool:
        return False


SamplerSettings = Annotated[
    TemperingSettings | RandomWalkSettings | DreamSettings | RefinedSettings,
    Field(discriminator="method"),
]


class VarianceSettings(Section):
    smaller: Count = VarianceTest.smaller
    """Draws in the first ensemble."""
    larger: Count = VarianceTest.larger
    """Draws in the second."""
    tolerance: Positive = VarianceTest.tolerance
    """How far their variances may differ, as a share of the largest."""

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        if self.smaller >= self.larger:
            raise ValueError("the smaller ensemble must have fewer draws than the larger")
        return self


class StoppingSettings(Section):
    """See samplers.md."""

    budget: Count = 1_000_000
    """Runs of the full model, for each sampler. If left out, it grows with a GPU's chains."""
    stretch: Annotated[Count, Field(ge=4, le=10_000)] = Stopping.stretch
    """Steps in one task; changing it changes the chains. If a group's stretch would take over 30 s,
    each run is a stored task of its own, and a step can use as many ranks as there are chains."""
    rhat: AboveOne = Stopping.rhat
    """The target for R-hat and for nested R-hat."""
    mpsrf: AboveOne = Stopping.mpsrf
    """The target for the multivariate scale reduction factor."""
    ess: Positive = Stopping.ess
    """The target for the effective sample size."""
    variance: VarianceSettings | None = None
    """The test of Ali et al., in place of the targets."""

    def rule(self) -> Stopping:
        variance = VarianceTest(**self.variance.model_dump()) if self.variance else None
        return Stopping(**self.model_dump(exclude={"variance"}), variance=variance)
