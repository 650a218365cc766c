"""The groups of `results.nc` from Markov chains, in ArviZ's layout."""

from typing import Any

import numpy as np
import xarray as xr

from stratcal.arrays import Floats
from stratcal.campaign.stages.stretches import values_at
from stratcal.campaign.study import Study
from stratcal.campaign.workflow import Outcome
from stratcal.methods.mcmc.sampling import Samples
from stratcal.methods.mcmc.stopping import Check
from stratcal.problem.germs import stream
from stratcal.problem.likelihood import Likelihood
from stratcal.problem.variables import OWN, variable

CHECKS = {
    "iteration": "steps of each chain since warm-up",
    "runs": "full-model runs, with those of warm-up",
    "mpsrf": "multivariate potential scale reduction factor",
    "psrf": "largest potential scale reduction factor",
    "rhat": "largest rank-normalised split R-hat",
    "ess": "least effective sample size, of bulk and tail",
    "nested_rhat": "largest nested R-hat, over groups of chains",
    "variance_change": "change of the outputs' variance between two ensembles",
}
FACTS = {
    "log_evidence": ("island", "natural logarithm of the evidence"),
    "powers": ("rung", "powers of the likelihood"),
}


def leading_first(outcome: Outcome) -> list[str]:
    """Bands come from the first sampler that converged, if any did."""
    return sorted(outcome.samples, key=lambda name: name in outcome.unconverged)


def chain_groups(study: Study, outcome: Outcome) -> dict[str, xr.Dataset]:
    """The leading sampler's groups stand at the root, and the others' under `samplers/`."""
    groups: dict[str, xr.Dataset] = {}
    for number, name in enumerate(leading_first(outcome)):
        # Users' names may hold what a group's name cannot.
        place = f"samplers/sampler{number + 1}/" if number else ""
        found = _sampler_groups(study, outcome.likelihood, outcome.samples[name])
        found["convergence"] = _convergence(
            name, outcome.samples[name], name not in outcome.unconverged
        )
        groups |= {place + group: dataset for group, dataset in found.items()}
    return groups


def _sampler_groups(
    study: Study, likelihood: Likelihood, samples: Samples
) -> dict[str, xr.Dataset]:
    model, both = study.problem.model, "chain draw"
    values = values_at(model, samples.position)
    rng, known = stream(study.config.seed, "replicas"), np.ones(likelihood.output.size, bool)
    replicas = np.array(
        [likelihood.simulate(chain.astype(float), rng, known) for chain in samples.outputs]
    )
    log_likelihood = samples.log_likelihood + likelihood.constant
    groups: dict[str, dict[str, Any]] = {
        "posterior": {
            one.name.replace("/", "_"): variable(
                both, values[..., index], one.name, one.quantity.unit
            )
            for index, one in enumerate(model.parameters.items)
        },
        "sample_stats": {
            "lp": variable(
                both,
                log_likelihood + _log_prior(samples.position),
                "log posterior density of the normal scores",
            ),
            "data_log_likelihood": variable(both, log_likelihood, "log-likelihood of all data"),
        },
        "posterior_predictive": {
            "value": variable(f"{both} datum", replicas.astype("f4"), "data with new noise", OWN),
            "outputs": variable(f"{both} output", samples.outputs, "outputs, without noise", OWN),
        },
    }
    chains, draws = samples.log_likelihood.shape
    coordinates = {"chain": np.arange(chains), "draw": np.arange(draws)}
    return {group: xr.Dataset(variables, coordinates) for group, variables in groups.items()}


def _log_prior(scores: Floats) -> Floats:
    return -0.5 * np.sum(scores**2 + np.log(2 * np.pi), axis=-1)


def _convergence(name: str, samples: Samples, converged: bool) -> xr.Dataset:
    columns = zip(Check._fields, zip(*samples.checks, strict=True), strict=True)
    variables = {field: variable("check", column, CHECKS[field]) for field, column in columns}
    variables |= {
        "chain_group": variable("chain", samples.group, "independent group that the chain is in"),
        "parameter_rhat": variable("parameter", samples.rhat, "rank-normalised split R-hat"),
        "ess_bulk": variable("parameter", samples.ess_bulk, "bulk effective sample size"),
        "ess_tail": variable("parameter", samples.ess_tail, "tail effective sample size"),
        "mcse": variable("parameter", samples.mcse, "Monte Carlo error of the mean normal score"),
    }
    for fact in sorted(FACTS.keys() & samples.facts.keys()):
        variables[fact] = variable(FACTS[fact][0], samples.facts[fact], FACTS[fact][1])
    attributes = {
        "sampler": name,
        "converged": int(converged),
        "budget_spent": int(samples.budget_spent),
        "thin": samples.thin,
    }
    return xr.Dataset(variables, attrs=attributes | samples.counts | {"total_runs": samples.runs})
