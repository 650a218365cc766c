"""Which parameters matter, by Morris screening."""

import numpy as np
from matplotlib.colors import Normalize

from stratcal.arrays import Floats
from stratcal.report.basin.maps import draw_map, on_lattice, site_keys
from stratcal.report.content import Blocks, Key, Plate
from stratcal.report.drawing.colours import GREY, process_colours, process_keys
from stratcal.report.drawing.images import MAGNITUDE
from stratcal.report.drawing.panels import finish, named_rows, new_axes
from stratcal.report.view.results import Results
from stratcal.report.wording import capped, count

MOST_KEPT, RUNNERS_UP, NAMED = 60, 5, 5
SHARES = {
    "data_share": "effect on\nthe data",
    "prediction_share": "effect on the\npredictions",
    "principal_share": "principal\ncomponents",
}


def ranking(results: Results) -> Blocks:
    everything, kept = results.parameters, results.kept.head(MOST_KEPT)
    by_components = results.config["screening"]["ranking"] == "principal_components"
    deciding = ["principal_share"] if by_components else ["data_share", "prediction_share"]
    dropped = everything[everything["rank"] == 0]
    nearest = dropped[deciding].max(axis=1).nlargest(RUNNERS_UP).index
    shown = everything.loc[[*kept.index, *nearest]]
    axes, rows = named_rows(list(shown.label), 5.4, top=0.45), np.arange(len(shown))
    colours = process_colours(kept.process) + [GREY] * len(nearest)
    longest = 1.3 * shown[list(SHARES)].to_numpy().max()
    above = axes.get_xaxis_transform()
    for track, (column, heading) in enumerate(SHARES.items()):
        ends = track + shown[column] / longest
        axes.hlines(rows, track, ends, colours, lw=9)
        axes.axvline(track, color=GREY, lw=0.8)
        axes.text(track + 0.02, 1, heading, va="bottom", weight="bold", transform=above)
        for row, end, share in zip(rows.tolist(), ends, shown[column], strict=True):
            if share >= 0.01:
                axes.text(end + 0.02, row, f"{share:.0%}", va="center", size=7)
    if len(nearest):
        axes.axhline(len(kept) - 0.5, color=GREY, ls="--", lw=0.8)
    axes.set(xlim=(0, len(SHARES)), xticks=[], xlabel="share of the total over all parameters (%)")
    basis = "the third column" if by_components else "the larger of the first two columns"
    yield Plate(
        "Ranking of the parameters",
        f"Screening kept {count(len(results.kept), 'parameter')} by {basis}, and they carry "
        f"{results.kept.data_share.sum():.0%} of the effect on the data. The third column is the "
        "contribution to the principal components"
        + ("." if results.is_own else ", as in Patani et al. (2021).")
        + " The others joined the calibration later."
        * (len(results.calibrated) > len(results.kept))
        + capped(MOST_KEPT, len(results.kept), "kept parameters"),
        [finish(axes, "Shares of the leading parameters", show_title=False)],
        process_keys(kept.process)
        + [Key("screened out: the next in line, below the dashes", GREY)] * bool(len(nearest)),
    )


def effects_by_parameter(results: Results) -> Blocks:
    if not results.is_basin:
        return
    effects, parameters = _thickness_effects(results), results.parameters
    mean, spread = effects.mean(axis=1), effects.std(axis=1)
    # Grouped by process, in the model's order within each.
    place = np.argsort(np.argsort(parameters.process.factorize()[0], kind="stable")) + 1
    colours = process_colours(parameters.process)
    axes = new_axes(7.2, 2.6, top=0.15)
    axes.vlines(place, np.maximum(mean - spread, 0), mean + spread, colours, lw=1)
    axes.scatter(place, mean, 14, colours, zorder=3, clip_on=False)
    leaders = np.argsort(-mean, kind="stable")[:NAMED]
    for rank, leader in enumerate(leaders, 1):
        tip = place[leader], mean[leader] + spread[leader]
        axes.text(*tip, str(rank), ha="center", va="bottom", size=8, weight="bold")
    top = max(1.1 * (mean + spread).max(), 1e-3)
    axes.set(xlim=(0, len(place) + 1), ylim=(0, top), xticks=[], ylabel="μ* (m)")
    axes.set_xlabel(f"{count(len(place), 'parameter')}, grouped by process")
    yield Plate(
        "Effect of every parameter on total thickness",
        "μ* is the mean absolute change in thickness as a parameter crosses its prior's range. "
        "Dots are its mean over the map, and bars one standard deviation from place to place.",
        [finish(axes, "Mean and spread of μ* over the map", show_title=False)],
        process_keys(parameters.process)
        + [
            Key(f"{rank}: {parameters.label[leader]}", colours[leader], "dot")
            for rank, leader in enumerate(leaders, 1)
        ],
    )


def effect_maps(results: Results) -> Blocks:
    if not results.is_basin:
        return
    effects = _thickness_effects(results)
    ranked = results.parameters.iloc[np.argsort(-effects.mean(axis=1))]
    leaders = ranked.drop_duplicates("process") if ranked.process.nunique() > 1 else ranked
    panels = []
    for one in leaders.head(3).itertuples():
        image = on_lattice(results, results.thickness_map, effects[one.Index])
        scale = Normalize(0, max(effects[one.Index].max(), 1e-3))
        panels.append(finish(draw_map(results, image, "μ* (m)", MAGNITUDE, scale), one.label))
    yield Plate(
        "Where the leading parameters act",
        "μ* on total thickness, for the strongest parameter of each leading process. A thickness "
        "measured where a map is dark says most about that parameter.",
        panels,
        site_keys(results),
    )


def _thickness_effects(results: Results) -> Floats:
    return np.nan_to_num(results["screening/mu_star"][:, results.thickness_map.index])
