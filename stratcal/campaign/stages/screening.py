"""The screening stage: Morris trajectories through the full model, and the parameters to keep."""

from dataclasses import dataclass

import numpy as np

from stratcal.arrays import Floats, Ints, Mask
from stratcal.campaign.config.schema import ScreeningSettings
from stratcal.campaign.running.runs import Runner, succeeded
from stratcal.methods import screening as morris
from stratcal.problem.germs import from_unit, stream


@dataclass(frozen=True)
class Screening:
    effects: morris.Effects
    data_share: Floats
    prediction_share: Floats
    principal_share: Floats
    kept: Ints  # most important first


def screening_design(
    settings: ScreeningSettings, bounded: Mask, seed: int
) -> tuple[Floats, Floats]:
    """The trajectories, and the germs of all their points."""
    sizes = settings.trajectories, settings.candidates, settings.levels
    paths = morris.trajectories(*sizes, bounded, stream(seed, "screening"))
    return paths, from_unit(paths.reshape(-1, bounded.size), bounded)


def screen(runner: Runner, settings: ScreeningSettings, seed: int) -> Screening:
    problem = runner.problem
    bounded, data = problem.model.parameters.bounded, problem.observations.likelihood
    paths, germs = screening_design(settings, bounded, seed)
    outputs = runner.at_germs("screening", germs)
    effects = morris.elementary_effects(paths, outputs.reshape(*paths.shape[:2], -1))
    mu, mu_star = np.nan_to_num(effects.mu), np.nan_to_num(effects.mu_star)
    errors = data.spread(outputs[np.ix_(succeeded(outputs), data.output)].mean(axis=0))
    data_share = morris.influence(mu_star[:, data.output], errors)
    principal_share = morris.principal_contribution(mu[:, data.output])
    prediction_share: Floats = np.zeros(bounded.size)
    if (blind := np.setdiff1d(problem.predicted, data.output)).size:
        # One scale for each kind, or a nearly constant fraction would count as much as any.
        kinds = problem.kinds(blind)
        variances = outputs[np.ix_(succeeded(outputs), blind)].var(axis=0)
        spread = np.sqrt(np.bincount(kinds, variances) / np.bincount(kinds))
        prediction_share = morris.influence(mu_star[:, blind], spread[kinds])
    if settings.ranking == "principal_components":
        kept = morris.keep(principal_share, principal_share, settings.keep)
    else:
        kept = morris.keep(data_share, prediction_share, settings.keep)
    # An input all of whose steps met a failure may matter, so it is kept as well.
    unmeasured = np.flatnonzero(np.isnan(effects.mu).any(axis=1))
    kept = np.concatenate([kept, np.setdiff1d(unmeasured, kept)])
    return Screening(effects, data_share, prediction_share, principal_share, kept)
