"""The posterior of each parameter, sampler beside sampler."""

from typing import Any

import numpy as np

from stratcal.methods import scores
from stratcal.report.content import Blocks, Key, Panel, Plate, Table
from stratcal.report.drawing.colours import PRIOR, TRUTH
from stratcal.report.drawing.panels import finish, new_axes
from stratcal.report.drawing.scales import scale
from stratcal.report.methods.convergence import sampler_keys
from stratcal.report.methods.parameters import CLOSE_UPS, MOST_ROWS, TRADE_OFF, leading, left_out
from stratcal.report.view.priors import bin_edges, in_prior, prior_in_words
from stratcal.report.view.results import Results
from stratcal.report.wording import ABSENT, band_figures, capped, labelled, ratio, unit_name

MOST_PANELS = 20


def densities(results: Results) -> Blocks:
    shown = leading(results, MOST_PANELS)
    yield Plate(
        "Posterior densities",
        "Each line is a histogram of all of a sampler's draws. Converged samplers agree. Data can "
        "fix combinations of parameters tightly and still leave each one as wide as its prior."
        + CLOSE_UPS
        + left_out(results, MOST_PANELS),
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
        values = [*scores.bands(results.members(one.Index))]
        values += [one.truth] * results.has_truth
        size = f"{sizes[one.Index]:,.0f}" if np.isfinite(sizes[one.Index]) else ABSENT
        words = [one.label, unit_name(one.unit), prior_in_words(one.prior)]
        rows.append(
            [*words, *band_figures(*values), ratio(lead["parameter_rhat"][one.Index]), size]
        )
    yield Table(
        f"The parameters, from “{lead.name}”",
        f"{TRADE_OFF} ESS is the lesser of the bulk's and the tails'."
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
    edges = bin_edges(results, parameter.Index, np.concatenate(draws))
    axes = new_axes(1.95, 1.2, left=0.55, right=0.25)
    prior = np.diff(in_prior(results, parameter.Index, edges))
    axes.stairs(prior, edges, fill=True, color=PRIOR)
    for sampler, values in zip(results.compared, draws, strict=True):
        heights = 100 * np.histogram(values, edges)[0] / values.size
        axes.stairs(heights, edges, color=sampler.colour, lw=1.2)
    if results.has_truth:
        axes.axvline(parameter.truth, color=TRUTH, ls="--")
    axes.set_xlabel(labelled("value", parameter.unit), size=8)
    axes.set_ylabel("draws in a bin (%)", size=8)
    axes.locator_params("y", nbins=3)
    scale(axes.xaxis, (edges[0], edges[-1]), parameter.is_log, ticks=3)
    return finish(axes, parameter.label)
