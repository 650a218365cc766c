"""What a few trial runs say about a basin's set-up."""

from collections.abc import Iterator

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.models.basin.accuracy import TRIAL_FACTORS, step_findings, trial_map
from stratcal.models.basin.model import Basin
from stratcal.models.basin.processes import Flexure, Floor

DEEP_CUT = 100.0  # m


def trial_findings(basin: Basin, values: Floats, record: Arrays) -> Iterator[str]:
    inside = basin.grid.inside.reshape(basin.grid.shape)
    thickness = record["thickness"].sum(axis=(1, 2))
    means = thickness.mean(axis=(1, 2), where=inside)
    ends = dict.fromkeys(f"{mean:,.0f}" for mean in (means.min(), means.max()))
    yield f"Trial runs lay down {' to '.join(ends)} m on average."

    at_open_edges = np.any(basin.setting.shared["open_face"][0, :, : basin.grid.cells], axis=0)
    floor = basin.inputs[Floor]
    uneroded = floor.elevation(values) - floor.total_subsidence(values, basin.timeline.ages)
    cut = uneroded - (record["elevation"] - thickness).reshape(uneroded.shape)
    # A bent plate lowers the basement too, and cannot be told from a cut.
    deepest = 0 if basin.inputs.get(Flexure) else cut[:, at_open_edges].max(initial=0)
    if deepest > DEEP_CUT:
        yield (
            f"Warning: an open edge cuts up to {deepest:,.0f} m into the basement, and may be "
            "draining the basin. Close it, move it away from rivers, or lower kw_sea and k_failure."
        )

    maps = [
        [trial_map(basin, one, factor)["thickness"] for factor in TRIAL_FACTORS] for one in values
    ]
    yield from step_findings(basin, np.array(maps), quiet=False)
