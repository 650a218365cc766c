"""What a few trial runs say about a basin's set-up."""

from collections.abc import Iterator

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.models.basin.accuracy import TRIAL_FACTORS, step_findings, trial_map
from stratcal.models.basin.model import Basin

DEEP_CUT = 100.0  # m


def trial_findings(basin: Basin, values: Floats, record: Arrays) -> Iterator[str]:
    inside = basin.grid.inside.reshape(basin.grid.shape)
    thickness = record["thickness"].sum(axis=(1, 2))
    means = thickness.mean(axis=(1, 2), where=inside)
    yield f"Trial runs lay down {means.min():,.0f} to {means.max():,.0f} m on average."

    at_open_edges = np.any(basin.members(values[:1])["open_face"][0, :, : basin.grid.cells], axis=0)
    uneroded = basin.inputs.elevation(values) - basin.total_subsidence(values)
    cut = uneroded - (record["elevation"] - thickness).reshape(uneroded.shape)
    # A bent plate lowers the basement too, and cannot be told from a cut.
    if not basin.sizes.flexes and (deepest := cut[:, at_open_edges].max(initial=0)) > DEEP_CUT:
        yield (
            f"Warning: an open edge cuts up to {deepest:,.0f} m into the basement, and may be "
            "draining the basin. Close it, move it away from rivers, or lower kw_sea and k_failure."
        )

    maps = [
        [trial_map(basin, one, factor)["thickness"] for factor in TRIAL_FACTORS] for one in values
    ]
    yield from step_findings(basin, np.array(maps), quiet=False)
