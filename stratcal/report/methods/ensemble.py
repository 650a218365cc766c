"""The calibrated ensemble: how it was made, and how it changed from round to round."""

import numpy as np

from stratcal.report.content import Blocks, Paragraph, Table
from stratcal.report.view.fits import fits
from stratcal.report.view.results import Results
from stratcal.report.view.samplers import missed_targets
from stratcal.report.wording import ABSENT, count, listing, number, ratio


def unconverged(results: Results) -> Blocks:
    """Exact chains that start from the ensemble answer for their own bands."""
    if results.by_chains or (facts := results.tree["calibration"].attrs).get("converged", True):
        return
    targets = results.config["stopping"]
    missed = missed_targets(facts, targets) or ["they miss the targets under [stopping]"]
    yield Paragraph(
        f"The chains on the surrogate did not converge: {listing(missed)}. The bands cannot be "
        f"trusted. Raise stopping.budget (now {targets['budget']:,}) and run again in the same "
        "folder, which reuses the surrogate.",
        "warning",
    )


def source_of_bands(results: Results) -> str:
    facts, steps = results.tree["calibration"].attrs, len(results.rounds) - 1
    if not results.has_surrogate:
        origin = f"an ensemble smoother (ES-MDA) in {count(steps, 'step')}"
    else:
        origin = "Markov chains" if "rhat" in facts else "particle swarms"
        origin += " on the surrogate (the fast stand-in for the model)"
        origin += f" after {count(steps, 'round')} of refinement" * results.is_refined
    text = (
        f"The bands come from {len(results['calibration/misfit']):,} calibrated models, found by "
        f"{origin} and each run in full."
    )
    if facts.get("converged"):
        text += f" The chains converged: R-hat is {ratio(facts['rhat'])}, ESS {facts['ess']:,.0f}."
    return text


def rounds(results: Results) -> Blocks:
    if len(table := results.rounds) < 2:
        return
    steps = range(1, len(table))
    if results.has_surrogate:
        names, title = [*(f"refinement {n}" for n in steps), "final"], "Rounds of refinement"
    else:
        names, title = ["prior", *(f"step {n}" for n in steps)], "Steps of the smoother"
    # Errors of unknown size are counted from the least size, so 1 is then no goal.
    is_scaled = not any(fit.has_unknown_size for fit in fits(results))
    scale = ": near 1 is as good as they allow" * is_scaled
    yield Table(
        title,
        f"The misfit is the median model's mean square, over the errors{scale}. The change is how "
        "far the bands moved from the row above, beyond chance, as a share of their width. "
        + _ending(results),
        ["Ensemble", "Full-model runs", "Misfit", "Change of the bands"],
        [
            [name, f"{runs:,}", number(misfit), ABSENT if np.isnan(shift) else f"{shift:.0%}"]
            for name, (runs, misfit, shift) in zip(names, table.itertuples(False), strict=True)
        ],
        text_columns=1,
        main_column=2,
    )


def _ending(results: Results) -> str:
    if not results.has_surrogate:
        return "If the misfit still falls steeply at the end, raise smoother.steps."
    tolerance = results.config["refinement"]["tolerance"]
    # Refinement stops on the change before last, and the final ensemble is run after it.
    if (results.rounds.round_shift.tail(2) < tolerance).any():
        return f"The bands settled to within {tolerance:.0%} (refinement.tolerance)."
    return "The bands were still moving; to let them settle, raise refinement.rounds."
