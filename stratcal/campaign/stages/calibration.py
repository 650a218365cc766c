"""Calibration on the surrogate, by swarms or chains, and the rounds that refine it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stratcal.arrays import FILLS_A_GPU, Arrays, Floats, Ints, Mask, to_host
from stratcal.campaign.config.schema import Config
from stratcal.campaign.running.calls import Call
from stratcal.campaign.running.desk import Desk
from stratcal.campaign.stages.ensemble import Ensemble, History
from stratcal.campaign.stages.surrogate import Surrogate, with_others
from stratcal.methods.calibration.paper_swarms import PaperSwarms
from stratcal.methods.calibration.posterior_swarms import posterior_swarms
from stratcal.methods.calibration.refinement import refitted
from stratcal.methods.calibration.surrogate_chains import surrogate_chains
from stratcal.methods.calibration.surrogate_posterior import MAX_DIRECTIONS, SurrogatePosterior
from stratcal.methods.surrogate.expansion import Expansion
from stratcal.problem.germs import draw, from_normal, stream
from stratcal.problem.likelihood import Likelihood

GROUP = 25  # swarms that share a random stream; fixed, since results must not depend on the ranks
MOST_GROUPS = 40  # that a GPU advances as one array
CHAIN_STARTS = 100
POOLED_ROUNDS = 2


def calibration_stages(config: Config) -> Iterator[tuple[str, int]]:
    """Each stage, and its runs at most."""
    yield "misfit", 0
    for number in range(1, config.refinement.rounds + 1):
        yield f"swarms {number}", 0
        yield f"refinement {number}", config.refinement.runs
        yield f"refit {number}", 0
    yield "swarms", 0
    if config.calibration.method == "mcmc":
        yield "chains", 0
    yield "prediction", config.calibration.members


def calibrate(
    desk: Desk, history: History, surrogate: Surrogate, config: Config, members: int
) -> None:
    likelihood, search = history.likelihood, _Search(desk, config)
    expansion, inputs = surrogate.of_data(likelihood), surrogate.kept
    posterior: SurrogatePosterior | PaperSwarms
    if config.calibration.misfit == "ranges":
        errors, kinds = (
            likelihood.spread(likelihood.observed),
            history.problem.kinds(likelihood.output),
        )
        posterior = desk.call(
            "misfit", PaperSwarms.of, expansion, likelihood.observed, errors, kinds
        )
    else:
        control = (
            surrogate.control.germs[:, inputs],
            surrogate.control.outputs[:, likelihood.output],
        )
        posterior = desk.call("misfit", _first_posterior, expansion, *control, likelihood)

    pool: list[Ensemble] = []
    for number in range(1, config.refinement.rounds + 1):
        # These only say where to run, for which the swarms' starting points are enough.
        found = search.swarms(f"swarms {number}", posterior, config.refinement.runs, settle=False)
        history.add(search.run(f"refinement {number}", found, inputs))
        pool = [*pool, history.latest][-POOLED_ROUNDS:]
        posterior = local_posterior(desk, f"refit {number}", surrogate, pool, likelihood)
        inputs = np.arange(len(desk.parameters))
        if history.rounds[-1].shift < config.refinement.tolerance:
            break

    if config.calibration.method == "mcmc":
        starts, rule = (
            search.swarms("swarms", posterior, CHAIN_STARTS)["normal"],
            config.stopping.rule(),
        )
        found = desk.call("chains", surrogate_chains, posterior, starts, members, rule, config.seed)
    else:
        found = search.swarms("swarms", posterior, members)
    history.add(search.run("prediction", found, inputs))


def local_posterior(
    desk: Desk,
    stage: str,
    surrogate: Surrogate | None,
    pool: list[Ensemble],
    likelihood: Likelihood,
) -> SurrogatePosterior:
    """In all parameters, and mended to fit these runs. Without a surrogate, it is a plane."""
    germs = np.concatenate([each.germs for each in pool])
    data = np.concatenate([each.outputs[:, likelihood.output] for each in pool])
    nothing = Expansion(np.ones(1, bool), np.zeros((1, 1), int), np.zeros((1, data.shape[1])))
    start = (
        (surrogate.of_data(likelihood), surrogate.kept) if surrogate else (nothing, np.arange(1))
    )
    return desk.call(
        stage, _refined_posterior, *start, desk.parameters.bounded, germs, data, likelihood
    )


@dataclass(frozen=True)
class _Search:
    desk: Desk
    config: Config

    def swarms(
        self,
        stage: str,
        posterior: SurrogatePosterior | PaperSwarms,
        count: int,
        settle: bool = True,
    ) -> Arrays:
        particles, device = self.config.calibration.particles, self.desk.device
        settings = particles, self.config.calibration.iterations * settle, self.config.seed, stage
        search = Call.of(_swarms, posterior, *settings, device=device)
        inputs = posterior.response.bounded.size
        # The largest arrays are a swarm's particles, and its two descents' slopes and curvatures.
        each = 4 * GROUP * max(inputs, particles) * max(inputs, MAX_DIRECTIONS)
        at_once = min(max(FILLS_A_GPU // each, 1), MOST_GROUPS) if device == "cuda" else 1
        groups = self.desk.calls(stage, list(search.numbered(-(-count // GROUP), at_once)))
        return {name: np.concatenate([each[name] for each in groups])[:count] for name in groups[0]}

    def run(self, stage: str, found: Arrays, inputs: Ints) -> Ensemble:
        """Parameters that are not among the `inputs` are drawn afresh."""
        bounded, details = self.desk.parameters.bounded, dict(found)
        germs = draw(len(found["misfit"]), bounded, stream(self.config.seed, f"others in {stage}"))
        germs = with_others(germs, inputs, self.config)
        if "germs" in details:
            germs[:, inputs] = details.pop("germs")
        else:
            germs[:, inputs] = from_normal(details.pop("normal"), bounded[inputs])
        return Ensemble.of(germs, self.desk.run(stage, germs), details)


def _first_posterior(
    expansion: Expansion, germs: Floats, data: Floats, likelihood: Likelihood
) -> SurrogatePosterior:
    return SurrogatePosterior.with_model_error(expansion, data - expansion(germs), likelihood)


def _refined_posterior(
    expansion: Expansion,
    kept: Ints,
    bounded: Mask,
    germs: Floats,
    data: Floats,
    likelihood: Likelihood,
) -> SurrogatePosterior:
    scale = likelihood.spread(likelihood.observed)
    return SurrogatePosterior.with_model_error(
        *refitted(expansion, kept, bounded, germs, data, scale), likelihood
    )


def _swarms(
    posterior: SurrogatePosterior | PaperSwarms,
    particles: int,
    iterations: int,
    seed: int,
    stage: str,
    groups: range,
) -> list[Arrays]:
    rngs = [stream(seed, stage, group) for group in groups]
    if isinstance(posterior, PaperSwarms):
        found = posterior.calibrate(GROUP, particles, iterations, *rngs)
    else:
        found = posterior_swarms(posterior, GROUP, particles, iterations, *rngs)
    parts = {name: np.split(to_host(array), len(groups)) for name, array in found.items()}
    return [{name: parts[name][at] for name in parts} for at in range(len(groups))]
