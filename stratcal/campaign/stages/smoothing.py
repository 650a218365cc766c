"""The smoother's stages: the full model on every member, then an update, several times over."""

from collections.abc import Iterator

from stratcal.arrays import Arrays, Floats
from stratcal.campaign.config.schema import Config
from stratcal.campaign.running.desk import Desk
from stratcal.campaign.stages.ensemble import Ensemble, History
from stratcal.methods.calibration import smoother
from stratcal.problem.germs import from_normal, stream
from stratcal.problem.likelihood import Likelihood


def smoother_stages(config: Config) -> Iterator[tuple[str, int]]:
    """Each stage, and its runs."""
    yield "misfit", 0
    for step in range(1, config.smoother.steps + 1):
        yield f"update {step}", 0
        yield _runs_stage(step, config), config.calibration.members


def smooth(desk: Desk, history: History, prior: Ensemble, config: Config, members: int) -> None:
    """Only so many `members` are run after the last step."""
    settings, bounded, likelihood = config.smoother, desk.parameters.bounded, history.likelihood
    history.add(prior)
    root = desk.call("misfit", _error_root, likelihood, prior.outputs[:, likelihood.output])["root"]
    for step, inflation in enumerate(smoother.inflations(settings.steps).tolist(), 1):
        gaps = history.latest.outputs[:, likelihood.output] - likelihood.observed
        given = gaps, root, inflation, settings.localise, config.seed, step
        normal = desk.call(f"update {step}", _update, history.latest.details["normal"], *given)[
            "normal"
        ]
        normal = normal[: members if step == settings.steps else None]
        germs = from_normal(normal, bounded)
        history.add(
            Ensemble.of(germs, desk.run(_runs_stage(step, config), germs), {"normal": normal})
        )


def _runs_stage(step: int, config: Config) -> str:
    return "prediction" if step == config.smoother.steps else f"ensemble {step}"


def _error_root(likelihood: Likelihood, prior_data: Floats) -> Arrays:
    return {"root": smoother.error_root(likelihood, prior_data)}


def _update(
    normal: Floats,
    gaps: Floats,
    root: Floats,
    inflation: float,
    localise: bool,
    seed: int,
    step: int,
) -> Arrays:
    rng = stream(seed, "smoother", step)
    return {"normal": smoother.update(normal, gaps, root, inflation, localise, rng)}
