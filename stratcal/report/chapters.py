"""The chapters for each model and method, in the order that a reader needs them."""

from collections.abc import Callable

from stratcal.report.aquifer import curves, fields, forecast
from stratcal.report.aquifer.heads import heads
from stratcal.report.basin import answer as basin
from stratcal.report.basin import decisions, fit, profiles
from stratcal.report.basin.facies_maps import facies_maps
from stratcal.report.basin.sections import cross_sections
from stratcal.report.basin.setting import setting
from stratcal.report.basin.well_columns import well_columns
from stratcal.report.basin.wheeler import wheeler_diagrams
from stratcal.report.content import Blocks
from stratcal.report.methods import (
    convergence,
    densities,
    ensemble,
    parameters,
    sensitivity,
    surrogate,
    verdict,
)
from stratcal.report.own import answer as own
from stratcal.report.own.outputs import series, single_numbers
from stratcal.report.own.pairs import pairs
from stratcal.report.own.residuals import residuals
from stratcal.report.summary import bands
from stratcal.report.summary.checks import alarms, notes
from stratcal.report.summary.failures import failed_runs
from stratcal.report.summary.misfit import misfits
from stratcal.report.view.results import Results

# A part yields nothing when a campaign has nothing for it, and an empty chapter is left out.
Part = Callable[[Results], Blocks]
Chapters = dict[str, list[Part]]

BASIN: Chapters = {
    "The basin": [setting, cross_sections, wheeler_diagrams, facies_maps],
    "Predictions": [profiles.blind_sites, fit.thickness_maps],
    "Fit to the data": [profiles.observed_wells, well_columns, fit.map_fits, fit.crossplots],
}
BASIN_ANSWER: list[Part] = [bands.scale_of_bands, basin.whole_columns, bands.coverage]
AQUIFER: Chapters = {
    "Fit and forecast": [curves.bands, curves.variances, heads],
    "The aquifer": [fields.setting, fields.permeability, fields.plume],
    "Approximations": [fields.eigenvalues, curves.fine_and_coarse],
}
ENSEMBLE: Chapters = {
    "Parameters": [parameters.box_plots, parameters.histograms, parameters.parameter_table],
}
CHAINS: Chapters = {
    "Convergence": [convergence.by_iteration, convergence.acceptance, convergence.traces],
    "Parameters": [densities.densities, densities.posterior_table],
}
SURROGATE: Chapters = {
    "Sensitivity": [sensitivity.ranking, sensitivity.effects_by_parameter, sensitivity.effect_maps],
    "The surrogate": [
        surrogate.role,
        surrogate.control_errors,
        surrogate.error_by_terms,
        surrogate.sobol_indices,
    ],
}


def _own_chapters(results: Results) -> Chapters:
    opening = [ensemble.unconverged, verdict.warnings, own.overview, alarms, own.estimates, notes]
    fitting = misfits, failed_runs
    *figures, table = (CHAINS if results.by_chains else ENSEMBLE)["Parameters"]
    chapters: Chapters = {
        "Summary": [*opening, own.predictions, own.coverage, bands.band_contents, *fitting],
        "Fit and predictions": [series, single_numbers, residuals],
        "Parameters": [*figures, pairs, table],
        "Convergence": [ensemble.rounds, verdict.comparison, verdict.evidence]
        + CHAINS["Convergence"] * results.by_chains,
    }
    return chapters | (SURROGATE if results.has_surrogate else {})


def chapters_for(results: Results) -> Chapters:
    if results.is_own:
        return _own_chapters(results)
    overview, answer, model = (
        (basin.overview, BASIN_ANSWER, BASIN)
        if results.is_basin
        else (forecast.overview, [forecast.forecast], AQUIFER)
    )
    opening = [ensemble.unconverged, verdict.warnings, overview, alarms, bands.band_contents]
    costs = [ensemble.rounds, failed_runs, verdict.evidence, verdict.comparison]
    return (
        {"Summary": [*opening, *answer, notes, misfits, *costs], "Decisions": decisions.PARTS}
        | model
        | (CHAINS if results.by_chains else ENSEMBLE)
        | (SURROGATE if results.has_surrogate else {})
    )
