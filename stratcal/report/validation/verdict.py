"""What a validation found, in plain words."""

from collections.abc import Iterator
from typing import Any

from stratcal.report.content import Paragraph
from stratcal.report.validation.trials import HOLD, NARROW, NOMINAL, POOLS, WEAK, WIDE, Trials
from stratcal.report.wording import count, error_in, listing, some

TIE = 0.05  # errors that differ by less than this share are called alike
MOST_NAMED = 12
RIVALS = {
    "others_mean_rmse": "the other wells' mean",
    "spline_rmse": "a spline",
    "kriging_rmse": "kriging",
}


def verdict(trials: Trials) -> Iterator[Paragraph]:
    if stuck := int((trials.trials.converged == 0).sum()):
        yield Paragraph(
            f"The chains did not converge in {stuck:,} of {count(len(trials.trials), 'trial')}, so "
            "this is no fair test of the method. Raise stopping.budget.",
            "warning",
        )
    yield _coverage(trials)
    yield Paragraph(f"{_sharpness(trials)} {_cost(trials)}")
    for row in trials.with_rivals.itertuples():
        yield _against_rivals(row)


def _coverage(trials: Trials) -> Paragraph:
    pooled, rows, many = trials.pooled, trials.rows, len(trials.trials)
    tested = (
        f"the values of {many:,} {trials.site}s, each left out in turn"
        if trials.by_wells
        else f"the unseen values of {count(many, 'synthetic truth')}"
    )
    low, high = max(NOMINAL - pooled.margin, 0), min(NOMINAL + pooled.margin, 1)
    figures = (
        f"They held {pooled.coverage:.0%} of {tested} ({pooled.inside:,} of {pooled['count']:,}), "
        f"where sound bands would hold {low:.0%} to {high:.0%}."
    )
    apart = rows[~rows.is_pooled & ~rows.label.isin(POOLS)]
    for state in (NARROW, WIDE):
        if names := [
            f"{row.label} ({row.coverage:.0%})"
            for row in apart[apart.verdict == state].itertuples()
        ]:
            figures += f" They are {state} for {some(names, MOST_NAMED)}."
    if (rows.verdict == NARROW).any():
        opening = "are too narrow" if pooled.verdict == NARROW else "do not hold for everything"
        return Paragraph(f"The 90% bands {opening}. {figures} {_remedy(trials)}", "warning")
    if pooled.verdict != HOLD:
        return Paragraph(f"The 90% bands are safe, but wider than needed. {figures}", "note")
    if pooled.margin > WEAK:
        more = f"It takes more {trials.site}s" if trials.by_wells else "Raise validation.truths"
        opening = "The 90% bands show no fault, but the test is weak."
        return Paragraph(f"{opening} {figures} {more} to be sure.", "note")
    return Paragraph(f"The 90% bands hold. {figures}", "good")


def _remedy(trials: Trials) -> str:
    config = trials.config
    is_frozen = config["screening"]["others"] == "freeze"
    if config["calibration"]["method"] == "smoother":
        method = "raise calibration.members or smoother.steps"
    elif is_frozen or config["calibration"]["misfit"] == "ranges":
        method = 'set calibration.misfit = "likelihood" and screening.others = "vary"'
    else:
        method = 'try calibration.method = "mcmc", or more surrogate.runs'
    if trials.by_wells:
        return (
            f"Real {trials.site}s hold more than the model can represent: state larger errors, or "
            "set unknown_size = true. To test the method alone, add --synthetic."
        )
    return f"Do not decide on them as they are; {method}."


def _sharpness(trials: Trials) -> str:
    gain = trials.pooled.gain
    outcome = "sharper than the prior's" if gain >= TIE else "no better than the prior's"
    return (
        f"The predictions are {outcome}: their error (CRPS) is {abs(gain):.0%} "
        f"{'lower' if gain >= 0 else 'higher'}."
    )


def _cost(trials: Trials) -> str:
    shared, own = int(trials.tree.attrs["shared_runs"]), trials.trials.runs
    failed = int(trials.tree.attrs["failed_truths"])
    return (
        f"The {count(len(own), 'calibration')} took {shared + own.sum():,} successful runs "
        f"of the full model: {shared:,} that they share, and {own.mean():,.0f} each."
        + f" {count(failed, 'more truth')} failed to run."
        * bool(failed)
    )


def _against_rivals(row: Any) -> Paragraph:
    outcomes: dict[str, list[str]] = {"worse than": [], "about as good as": [], "better than": []}
    for column, rival in RIVALS.items():
        error = getattr(row, column)
        place = int(row.rmse <= (1 + TIE) * error) + int(row.rmse < (1 - TIE) * error)
        outcomes[list(outcomes)[place]].append(f"{rival} ({error_in(error, row.unit)})")
    loses_on_bands = row.interval_score > (1 + TIE) * row.kriging_interval_score
    clauses = [f"{outcome} {listing(rivals)}" for outcome, rivals in outcomes.items() if rivals]
    return Paragraph(
        f"For {row.label}, the model's error is {error_in(row.rmse, row.unit)}: "
        f"{'; '.join(clauses)}."
        + " Kriging's bands score better than the model's."
        * loses_on_bands,
        "note" if outcomes["worse than"] or loses_on_bands else "plain",
    )
