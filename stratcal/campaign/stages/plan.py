"""The stages that a config asks for, in order, each with its full-model runs at most."""

from collections.abc import Iterator

from stratcal.campaign.config.kinds import BasinConfig
from stratcal.campaign.config.schema import Config
from stratcal.campaign.stages.calibration import calibration_stages
from stratcal.campaign.stages.sampling import sampler_stage
from stratcal.campaign.stages.smoothing import smoother_stages
from stratcal.methods.surrogate.designs import sparse_grid_size

MOST_MEMBERS = 500  # behind the maps for decisions
PRIOR_RUNS = 500  # beside chains, for the bands before calibration

Stages = Iterator[tuple[str, int]]


def stages(config: Config, parameters: int) -> Stages:
    yield from groundwork_stages(config, parameters)
    yield from ensemble_stages(config)
    for name in config.samplers:
        yield sampler_stage(name), config.stopping.budget
    if isinstance(config, BasinConfig):
        yield "decisions", MOST_MEMBERS * bool(config.samplers)  # chains keep no records


def groundwork_stages(config: Config, parameters: int) -> Stages:
    if isinstance(config, BasinConfig):
        yield "step check", 0
    if not config.has_surrogate:
        yield "prior", prior_runs(config)
        return
    settings, kept = config.surrogate, min(config.screening.keep, parameters)
    is_grid = settings.design == "sparse_grid"
    yield "screening", config.screening.trajectories * (parameters + 1)
    yield "training", sparse_grid_size(settings.level, kept) if is_grid else settings.runs
    yield "control", settings.control_runs
    if config.surrogate.fit == "sparse":
        yield from [("candidates", 0), ("terms", 0)]
    yield "fit", 0


def ensemble_stages(config: Config) -> Stages:
    if config.has_ensemble:
        yield from (calibration_stages if config.has_surrogate else smoother_stages)(config)


def prior_runs(config: Config) -> int:
    return config.calibration.members if config.has_ensemble else PRIOR_RUNS
