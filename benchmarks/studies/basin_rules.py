"""Why StratigraPy's rivers build another delta: its answers when it is given stratcal's rules."""

import numpy as np
from areas.basin_peer import CONVERGED_SCALE, delta, peer_runs, stratcal_runs
from harness.rows import rms

BOTH_RULES = "discharge", "shore"


def sand_from_basement(table, thickness):
    """Edges are closed, so all that the river did not bring was eroded from the basement."""
    river, (start, end) = table["sources"]["river"], table["ages"]
    volumes = thickness.sum(axis=(1, 2)) * table["grid"]["cell_km"] ** 2 / 1000
    eroded = volumes - np.array(list(river["mix"].values())) * river["supply"] * (start - end)
    return eroded[0] / eroded.sum()


def compare(bench, label, table, rules):
    [(_, ours)] = stratcal_runs(table, bench.folder(), [CONVERGED_SCALE])
    runs = peer_runs(bench, table, [(bench.pick(1000, 40), "adaptive", rules)])
    gap, sand = "missing", ""
    if runs:
        gap = f"{rms(runs[0][1] - ours):.2f} m"
        if len(ours) > 1:
            shares = (sand_from_basement(table, each) for each in (ours, runs[0][1]))
            sand = "{:.0%}, and {:.0%} in the peer".format(*shares)
    return {
        "Case": label,
        "The peer takes stratcal's rule for": " and ".join(rules),
        "Gap (RMS)": gap,
        "Sand in what is eroded from the basement": sand,
    }


def rows(bench):
    for rules in BOTH_RULES[:1], BOTH_RULES[1:], BOTH_RULES:
        yield compare(bench, "One lithology", delta(300, mud=1), rules)
    for sand in 0.4, 0:
        table = delta(300, sand=0.4, mud=0.6) | {"basement": {"sand": sand, "mud": 1 - sand}}
        yield compare(bench, f"Sand and mud, on {sand:.0%} sand", table, BOTH_RULES)
