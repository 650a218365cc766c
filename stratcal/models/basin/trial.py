"""What a few trial runs say about a basin's set-up."""

from collections.abc import Iterator

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.models.basin.model import Basin

FINER = 4
NOTABLE = 0.01  # of the mean thickness
DEEP_CUT = 100.0  # m


def trial_findings(basin: Basin, values: Floats, record: Arrays) -> Iterator[str]:
    inside = basin.grid.inside.reshape(basin.grid.shape)
    thickness = record["thickness"].sum(axis=(1, 2))
    means = thickness.mean(axis=(1, 2), where=inside)
    yield f"Trial runs lay down {means.min():,.0f} to {means.max():,.0f} m on average."

    at_open_edges = np.any(basin.members(values[:1])["open_face"][0, :, : basin.grid.cells], axis=0)
    uneroded = basin.inputs.elevation(values) - basin.total_subsidence(values)
    cut = uneroded - (record["elevation"] - thickness).reshape(uneroded.shape)
    if (deepest := cut[:, at_open_edges].max(initial=0)) > DEEP_CUT:
        yield (
            f"Warning: an open edge cuts up to {deepest:,.0f} m into the basement, and may be "
            "draining the basin. Close it, move it away from rivers, or lower kw_sea and k_failure."
        )

    finer = basin.with_step_scale(basin.step_scale / FINER).simulate(values, "cpu")["thickness"]
    moved = np.sqrt(np.mean((finer.sum(axis=(1, 2)) - thickness) ** 2, (1, 2), where=inside))
    yield (
        f"A step {FINER} times shorter moves their thickness maps by {moved.mean():.1f} m (RMS), "
        f"and by {moved.max():.1f} m at most."
    )
    if moved.max() > NOTABLE * max(means.max(), 1):
        yield (
            "Warning: that is a lot. Lower model.step_scale. If that does not help, channels are "
            "switching chaotically, and more creep (ks_land, ks_sea) will calm them."
        )
