"""Whether the chains can be trusted, and what each sampler cost."""

import numpy as np

from stratcal.report.content import Blocks, Paragraph, Table
from stratcal.report.methods import ensemble
from stratcal.report.view.results import Results
from stratcal.report.view.samplers import Sampler
from stratcal.report.wording import ABSENT, count, listing, number, ratio

METHODS = {"random_walk": "random walk", "dream": "DREAM"}
FIRST_STAGES = {"coarse": "coarse grid", "chaos": "polynomial chaos"}


def warnings(results: Results) -> Blocks:
    for sampler in results.samplers:
        if not sampler.shortfalls:
            continue
        if sampler.spent_budget:
            text = (
                f"“{sampler.name}” spent its budget without meeting its targets: "
                f"{listing(_failed_variance_test(sampler) + sampler.shortfalls)}. Its bands cannot "
                f"be trusted. Raise stopping.budget (now {sampler.stopping['budget']:,}) and run "
                "again in the same folder, which continues the same chains."
            )
        else:
            text = (
                f"“{sampler.name}” passed the variance test (stopping.variance), but has not "
                f"converged: {listing(sampler.shortfalls)}. Chains that barely move pass that test "
                "too, so its bands cannot be trusted. Remove stopping.variance to run on to these "
                "targets."
            )
        yield Paragraph(text, "warning")


def source_of_bands(results: Results) -> str:
    if not results.by_chains:
        return ensemble.source_of_bands(results)
    lead = results.samplers[0]
    state = "which did not converge" if lead.shortfalls else "which converged"
    return (
        f"The bands come from {count(lead.chains * lead.length, 'draw')} in "
        f"{count(lead.chains, 'Markov chain')} of the sampler “{lead.name}”, {state}."
        + " They run the full model, and started from a calibrated ensemble."
        * (lead.settings["method"] == "refined")
        + " With fewer than four independent groups of chains, that is weak evidence."
        * bool(np.isnan(lead.last("nested_rhat")) and not lead.shortfalls)
    )


def evidence(results: Results) -> Blocks:
    for sampler in results.samplers:
        if "log_evidence" in sampler.checks:
            logs = sampler["log_evidence"]
            # Each island's evidence is unbiased, and its logarithm is not.
            pooled = np.logaddexp.reduce(logs) - np.log(logs.size)
            spread = (
                f"its {logs.size} islands give {logs.min():.2f} to {logs.max():.2f}, "
                f"with a standard deviation of {logs.std(ddof=1):.2f}"
                if logs.size > 1
                else "one island gives no measure of its error"
            )
            yield Paragraph(
                f"The log evidence from “{sampler.name}” is {pooled:.2f} (natural logarithm); "
                f"{spread}. Of two models of the same data, the data favour the higher."
            )


def comparison(results: Results) -> Blocks:
    if not results.by_chains:
        return
    columns, targets = [_column(one) for one in results.samplers], results.config["stopping"]
    yield Table(
        "The samplers" if len(columns) > 1 else "The sampler",
        "R-hat and MPSRF (the multivariate potential scale reduction factor) fall to 1 as chains "
        "come to agree, and ESS is the number of independent draws that they are worth. The "
        f"targets are {targets['rhat']:g}, {targets['mpsrf']:g} and {targets['ess']:,.0f}. Until "
        "chains agree, ESS is only a rough guide. ESS per 1,000 runs counts the full model's runs "
        "alone, though a first stage's take time too.",
        ["Sampler", *(one.name for one in results.samplers)],
        [
            [label, *cells]
            for label in columns[0]
            if set(cells := [column[label] for column in columns]) != {ABSENT}
        ],
        text_columns=1,
    )


def _failed_variance_test(sampler: Sampler) -> list[str]:
    if not (test := sampler.stopping.get("variance")):
        return []
    if np.isnan(change := sampler.last("variance_change")):
        return [f"the variance test needs {test['larger']:,} steps over all chains"]
    if np.isinf(change):
        return ["the curves do not vary enough for the variance test"]
    return [f"the variance curves change by {change:.1%} (target {test['tolerance']:.1%} or less)"]


def _column(sampler: Sampler) -> dict[str, str]:
    first, second, overall = (_figure(share) for share in sampler.acceptance)
    runs, ess = int(sampler.counts["total_runs"]), sampler.last("ess")
    method, screen = sampler.settings["method"], sampler.first_stage
    outcome = "no" if sampler.spent_budget else "variance test only"
    return {
        "Converged": outcome if sampler.shortfalls else "yes",
        "Method": METHODS.get(method, method),
        "First stage": FIRST_STAGES.get(screen, screen) if screen else ABSENT,
        "Chains": f"{sampler.chains:,}",
        "Independent groups": f"{np.unique(sampler['chain_group']).size:,}",
        "Steps of each chain": f"{sampler.last('iteration'):,.0f}",
        "Full-model runs, with warm-up": f"{runs:,}",
        "First-stage runs, after warm-up": f"{sampler.counts['coarse_runs']:,}"
        if screen
        else ABSENT,
        "Passed by the first stage (%)": first,
        "Then accepted by the full model (%)": second if screen else ABSENT,
        "Accepted overall (%)": overall,
        "Largest R-hat": ratio(sampler.last("rhat")),
        "MPSRF": ratio(sampler.last("mpsrf")),
        "Least ESS": _figure(ess),
        "ESS per 1,000 runs": _figure(1000 * ess / max(runs, 1)),
    }


def _figure(value: float) -> str:
    return number(value) if np.isfinite(value) else ABSENT
