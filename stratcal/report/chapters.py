"""The chapters for each model and method, in the order that a reader needs them."""

from collections.abc import Callable

from stratcal.report import (
    bands,
    convergence,
    curves,
    densities,
    fields,
    fit,
    forecast,
    misfit,
    parameters,
    profiles,
    sensitivity,
    summary,
    surrogate,
    verdict,
)
from stratcal.report.content import Blocks
from stratcal.report.failures import failed_runs
from stratcal.report.heads import heads
from stratcal.report.sections import cross_sections
from stratcal.report.setting import setting
from stratcal.report.view import Results

# A part yields nothing when a campaign has nothing for it, and an empty chapter is left out.
Part = Callable[[Results], Blocks]
Chapters = dict[str, list[Part]]

BASIN: Chapters = {
    "The basin": [setting, cross_sections],
    "Predictions": [profiles.blind_sites, fit.thickness_maps],
    "Fit to the data": [profiles.observed_wells, fit.map_fits, fit.crossplots],
}
BASIN_ANSWER: list[Part] = [
    bands.scale_of_bands,
    misfit.fit_warnings,
    summary.whole_columns,
    bands.coverage,
    misfit.misfits,
]
AQUIFER: Chapters = {
    "Fit and forecast": [curves.bands, curves.variances, heads],
    "The aquifer": [fields.setting, fields.permeability, fields.plume],
    "Approximations": [fields.eigenvalues, curves.fine_and_coarse],
}
AQUIFER_ANSWER: list[Part] = [misfit.fit_warnings, forecast.forecast, misfit.misfits]
SWARMS: Chapters = {
    "Parameters": [parameters.box_plots, parameters.histograms, parameters.parameter_table],
    "Sensitivity": [sensitivity.ranking, sensitivity.effects_by_parameter, sensitivity.effect_maps],
    "The surrogate": [surrogate.control_errors, surrogate.error_by_terms, surrogate.sobol_indices],
}
CHAINS: Chapters = {
    "Convergence": [convergence.by_iteration, convergence.acceptance, convergence.traces],
    "Parameters": [densities.densities, densities.posterior_table],
}


def chapters_for(results: Results) -> Chapters:
    if not results.by_chains:
        opening = [summary.overview, bands.band_contents, *BASIN_ANSWER, failed_runs]
        return {"Summary": opening} | BASIN | SWARMS
    overview, answer, model = (
        (summary.overview, BASIN_ANSWER, BASIN)
        if results.is_basin
        else (forecast.overview, AQUIFER_ANSWER, AQUIFER)
    )
    costs = [failed_runs, verdict.evidence, verdict.comparison]
    return {"Summary": [verdict.warnings, overview, *answer, *costs]} | model | CHAINS
