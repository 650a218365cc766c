"""How a few parameters trade off against each other."""

import math
from itertools import combinations

import pandas as pd

from stratcal.report.content import Blocks, Key, Plate
from stratcal.report.drawing.colours import MEDIAN, truth_keys
from stratcal.report.drawing.panels import TRUTH_MARK, finish, new_axes
from stratcal.report.drawing.scales import padded, scale
from stratcal.report.view.results import Results
from stratcal.report.wording import labelled

MOST_PARAMETERS, MOST_PANELS, MOST_POINTS = 12, 12, 1000


def pairs(results: Results) -> Blocks:
    if len(results.calibrated) > MOST_PARAMETERS:
        return
    members = {at: results.members(at) for at in results.calibrated.index}
    varying = [one for one in results.calibrated.itertuples() if members[one.Index].std() > 0]
    correlations = pd.DataFrame(members).corr("spearman")
    found = [(correlations[x.Index][y.Index], x, y) for x, y in combinations(varying, 2)]
    panels = []
    for correlation, x, y in sorted(found, key=lambda pair: -abs(pair[0]))[:MOST_PANELS]:
        axes = new_axes(2.5, 2.2, left=0.85, right=0.3, dpi=192)
        step = math.ceil(len(members[x.Index]) / MOST_POINTS)
        dots = members[x.Index][::step], members[y.Index][::step]
        axes.plot(*dots, "o", ms=3, mew=0, alpha=0.4, color=MEDIAN, rasterized=True)
        axes.plot(x.truth, y.truth, **TRUTH_MARK, mec="white", ms=7)
        for axis, one, values in zip((axes.xaxis, axes.yaxis), (x, y), dots, strict=True):
            is_log = one.is_log and not one.truth <= 0
            scale(axis, padded([*values, one.truth], is_log), is_log)
            axis.set_label_text(labelled(one.label, one.unit, 30))
        axes.set_title(f"rank correlation {correlation:z.2f}")
        panels.append(finish(axes, f"{y.label} against {x.label}", show_title=False))
    if panels:
        yield Plate(
            "Pairs of parameters",
            "A slanted or curved cloud means that the data fix a combination of the two better "
            "than either one. The most correlated come first."
            + f" These are {MOST_PANELS} of {len(found)} pairs."
            * (len(found) > MOST_PANELS),
            panels,
            [Key("a calibrated model", MEDIAN, "dot"), *truth_keys(results.has_truth)],
        )
