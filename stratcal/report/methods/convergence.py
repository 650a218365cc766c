"""How the chains moved, and how they came to agree."""

import math

import numpy as np
from matplotlib.ticker import NullLocator

from stratcal.report.content import Blocks, Key, Panel, Plate
from stratcal.report.drawing.colours import DISTINCT, GREY, INK
from stratcal.report.drawing.panels import finish, named_rows, new_axes, plain_log_ticks
from stratcal.report.drawing.scales import padded, scale
from stratcal.report.view.results import Results
from stratcal.report.view.samplers import Sampler
from stratcal.report.wording import ABSENT, capped, labelled, number, shortened

STEPS = "steps of each chain since warm-up"
STAGES = ("Passed by the first stage", "Accepted by the full model", "Accepted overall")
TRACED_PARAMETERS, TRACED_CHAINS, TRACED_DRAWS = 2, 6, 250


def sampler_keys(results: Results) -> list[Key]:
    return [Key(one.name, one.colour, "line") for one in results.sources]


def by_iteration(results: Results) -> Blocks:
    if all(one["iteration"].size == 1 for one in results.compared) and results.is_own:
        return  # the table of samplers has the one check
    targets = results.config["stopping"]
    yield Plate(
        "Convergence by iteration",
        "Each dot is a check. MPSRF looks at the worst combination of parameters, so it lies above "
        "the largest PSRF of any one. Stuck chains give infinite factors or an ESS of 0, which are "
        "left out." + capped(len(results.compared), len(results.samplers), "samplers"),
        [
            _history(results, *panel)
            for panel in (
                ("MPSRF and largest PSRF", "factor (no unit)", targets["mpsrf"], "mpsrf", "psrf"),
                ("Largest R-hat", "R-hat (no unit)", targets["rhat"], "rhat"),
                ("Least ESS", "effective sample size (draws)", targets["ess"], "ess"),
            )
        ],
        [*sampler_keys(results), Key("largest PSRF", GREY, "dashes"), Key("target", INK, "line")],
    )


def acceptance(results: Results) -> Blocks:
    samplers, panels = results.compared, []
    is_staged = any(one.is_screened for one in samplers)
    for stage in range(0 if is_staged else 2, 3):
        shares = [one.acceptance[stage] for one in samplers]
        axes = named_rows([one.name for one in samplers], 2.2, right=0.4)
        axes.barh(range(len(shares)), shares, 0.7, color=[one.colour for one in samplers])
        for row, share in enumerate(shares):
            words = ABSENT if np.isnan(share) else number(share)
            axes.text(np.nan_to_num(share) + 2, row, words, va="center", size=8)
        axes.set(
            xlim=(0, 100), xlabel="proposals that reach it (%)" if stage == 1 else "proposals (%)"
        )
        panels.append(finish(axes, STAGES[stage]))
    yield Plate(
        "Acceptance by stage",
        "Counted after warm-up. A good first stage turns poor proposals away cheaply, and the full "
        "model then accepts most of those that reach it."
        if is_staged
        else "Counted after warm-up. There is one stage: every proposal goes to the full model.",
        panels,
    )


def traces(results: Results) -> Blocks:
    panels = []
    for sampler in results.compared:
        panels.append(
            _trace(sampler, sampler.log_density, "log density", "ln of density (no unit)")
        )
        worst = np.argsort(-np.nan_to_num(sampler["parameter_rhat"], nan=np.inf), kind="stable")
        for one in results.parameters.iloc[worst[:TRACED_PARAMETERS]].itertuples():
            label = labelled("value", one.unit, 22)
            panels.append(_trace(sampler, sampler.draws(one.label), one.label, label, one.is_log))
    yield Plate(
        "Traces",
        "The log posterior density and the parameters with the worst R-hat. Each colour is a "
        f"chain; at most {TRACED_CHAINS} are drawn, thinned to {TRACED_DRAWS} draws or fewer. "
        "Converged chains overlap like noise, and unconverged ones keep apart or drift.",
        panels,
    )


def _history(results: Results, title: str, label: str, target: float, *names: str) -> Panel:
    axes = new_axes(2.75, 2.2)
    axes.axhline(target, color=INK, lw=0.9)
    seen = [target]
    for sampler in results.compared:
        for name, style in zip(names, ("o-", "o--"), strict=False):
            values = np.where(
                np.isfinite(sampler[name]) & (sampler[name] > 0), sampler[name], np.nan
            )
            axes.plot(sampler["iteration"], values, style, ms=2.5, color=sampler.colour)
            seen += list(values)
    if np.isnan(seen[1:]).all():
        axes.text(0.5, 0.7, "no check gave a usable value", ha="center", transform=axes.transAxes)
    low, high = np.nanmin(seen), np.nanmax(seen)
    if high > 4 * low:
        axes.set(yscale="log", ylim=(low / 1.15, high * 1.3))
        plain_log_ticks(axes.yaxis)
    # One sampler's chains can be many times as long as another's.
    steps = np.concatenate([one["iteration"] for one in results.compared])
    axes.set(xscale="log", xlim=(steps.min() / 2, steps.max() * 2), xlabel=STEPS, ylabel=label)
    axes.xaxis.set(major_formatter="{x:,.0f}", minor_locator=NullLocator())
    if steps.max() < 10 * steps.min():
        axes.set_xticks(np.unique([steps.min(), steps.max()]))
    return finish(axes, title)


def _trace(
    sampler: Sampler, draws: np.ndarray, name: str, label: str, is_log: bool = False
) -> Panel:
    # Spaced chains come from different groups, where disagreement shows.
    chains = np.linspace(0, sampler.chains - 1, min(sampler.chains, TRACED_CHAINS)).astype(int)
    kept = np.arange(0, sampler.length, math.ceil(sampler.length / TRACED_DRAWS))
    axes = new_axes(2.6, 1.4, left=0.85)
    for chain, colour in zip(chains, DISTINCT, strict=False):
        axes.plot((kept + 1) * sampler.counts["thin"], draws[chain, kept], color=colour, lw=0.6)
    axes.set(xlabel=STEPS, ylabel=label)
    axes.locator_params("x", nbins=4)
    scale(axes.yaxis, padded(draws[chains][:, kept], is_log), is_log)
    return finish(axes, f"{shortened(sampler.name, 16)}: {name}")
