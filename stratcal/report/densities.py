"""The posterior of each parameter, sampler beside sampler."""

from typing import Any

import numpy as np

from stratcal.report.colours import PRIOR, TRUTH
from stratcal.report.content import Blocks, Key, Panel, Plate, Table
from stratcal.report.convergence import sampler_keys
from stratcal.report.drawing import finish, new_axes
from stratcal.report.parameters import in_prior, prior_curve, prior_in_words
from stratcal.report.view import Results
from stratcal.report.wording import ABSENT, capped, number, ratio, unit_name

MOST_PANELS, MOST_ROWS, BINS = 20, 60, 24


def densities(results: Results) -> Blocks:
    shown = results.parameters.head(MOST_PANELS)
    yield Plate(
        "Posterior densities",
        "Each line is a histogram of all of a sampler's draws. Converged samplers agree. Data can "
        "fix combinations of parameters tightly and still leave each one as wide as its prior."
        + capped(MOST_PANELS, len(results.parameters), "parameters"),
        [_density(results, one) for one in shown.itertuples()],
        [
            *sampler_keys(results),
            Key("prior", PRIOR),
            *[Key("truth", TRUTH, "dashes")] * results.has_truth,
        ],
    )


def posterior_table(results: Results) -> Blocks:
    lead, rows = results.samplers[0], []
    sizes = np.minimum(lead["ess_bulk"], lead["ess_tail"])
    for one in results.parameters.head(MOST_ROWS).itertuples():
        values = [*np.percentile(lead.draws(one.label), (5, 50, 95))]
        values += [one.truth] * results.has_truth
        size = f"{sizes[one.Index]:,.0f}" if np.isfinite(sizes[one.Index]) else ABSENT
        words = [one.label, unit_name(one.unit), prior_in_words(one.prior)]
        rows.append([*words, *map(number, values), ratio(lead["parameter_rhat"][one.Index]), size])
    yield Table(
        f"The parameters, from “{lead.name}”",
        "Parameters trade off against each other, so a model made of these medians need not fit "
        "the data. ESS is the lesser of the bulk's and the tails'."
        + capped(MOST_ROWS, len(results.parameters), "parameters"),
        ["Parameter", "Unit", "Prior", "p05", "p50", "p95"]
        + ["Truth"] * results.has_truth
        + ["R-hat", "ESS"],
        rows,
        text_columns=3,
        main_column=4,
    )


def _density(results: Results, parameter: Any) -> Panel:
    draws = [one.draws(parameter.label).ravel() for one in results.compared]
    reach = np.concatenate([*draws, prior_curve(results, parameter.Index)[0]])
    edges = np.linspace(reach.min(), reach.max(), BINS + 1)
    axes = new_axes(1.55, 1.1, left=0.55, right=0.12)
    prior = np.diff(in_prior(results, parameter.Index, edges)) / 100 / np.diff(edges)
    axes.stairs(prior, edges, fill=True, color=PRIOR)
    for sampler, values in zip(results.compared, draws, strict=True):
        heights = np.histogram(values, edges, density=True)[0]
        axes.stairs(heights, edges, color=sampler.colour, lw=1.2)
    if results.has_truth:
        axes.axvline(parameter.truth, color=TRUTH, ls="--")
    unit = unit_name(parameter.unit)
    axes.set_xlabel(f"value ({unit})", size=8)
    axes.set_ylabel("density" if parameter.unit == "1" else f"density (per {unit})", size=8)
    axes.locator_params(nbins=3)
    return finish(axes, parameter.label)
