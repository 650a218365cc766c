"""Which series or sites to draw, when there are too many."""

import pandas as pd

from stratcal.report.view.results import Results

RULE = "the worst fits and the first without data, in turn"


def chosen(results: Results, outputs: pd.DataFrame, most: int) -> list[pd.DataFrame]:
    """The outputs of each quantity at each site, in the model's order. Quantities take turns."""
    key = ["quantity", "site"]
    misfit = (results.data.residual**2).groupby([results.data[name] for name in key]).mean()
    heads = outputs.drop_duplicates(key).join(misfit.rename("misfit"), on=key)
    heads = heads.sort_values("misfit", ascending=False, kind="stable")
    turns = heads.groupby(["quantity", "blind"]).cumcount().sort_values(kind="stable")
    groups = outputs.groupby(key, sort=False)
    kept = heads.loc[turns.index[:most], key].sort_index()
    return [groups.get_group(name) for name in kept.itertuples(index=False, name=None)]


def left_out(shown: int, total: int, things: str) -> str:
    if shown == total:
        return ""
    return f" These are {shown} of {total:,} {things}: {RULE}. predictions.csv has them all."
