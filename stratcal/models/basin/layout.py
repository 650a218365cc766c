"""The fields of the kernel's records that belong to no one process.

Heights are in m, times in My, rates in m/My. Cells are numbered row by row from the south-west.
Fields that neighbours read have a margin on both sides, so that no loop needs a test for the edge.
"""

from typing import Any

import numpy as np

from stratcal.arrays import Floats
from stratcal.backends.primitives import double, real
from stratcal.models.basin.grid import EDGES, Grid
from stratcal.models.basin.process import VECTOR, Fields, Sizes, padded
from stratcal.models.basin.timeline import Timeline, holding

CLASHING = 256  # cells
FACES = 4  # east, west, north, south
OPPOSITE = (1, 0, 3, 2)
PRECISE = ("span_edges", "step_scale", "stream_number", "most_steps")


def grid_fields(grid: Grid) -> Fields:
    is_open = [edge in grid.settings.open_edges for edge in EDGES]
    inner = np.array([grid.neighbours(edge) for edge in EDGES])
    beyond = [grid.on_edge(EDGES[f]) & inner[OPPOSITE[f]] & is_open[f] for f in range(FACES)]
    return {
        "inside": as_map(grid.inside),
        "inner_face": as_map(inner),
        "open_face": as_map(np.array(beyond)[: FACES * any(is_open)]),
    }


def as_map(values: Any) -> Floats:
    """Padded along its last axis, which is the cells."""
    maps = np.zeros((*values.shape[:-1], padded(values.shape[-1])), real)
    maps[..., : values.shape[-1]] = values
    return maps


def time_fields(timeline: Timeline, spans: Floats) -> Fields:
    return {
        "span_edges": spans,
        "span_age": holding(timeline.ages, spans),
        "span_layer": holding(timeline.layers, spans),
        "layer_interval": holding(timeline.intervals, timeline.layers),
        "span_share": [  # of its interval's duration, and of its layer's
            np.diff(spans) / np.diff(edges)[holding(edges, spans)]
            for edges in (timeline.intervals, timeline.layers)
        ],
    }


def work_fields(sizes: Sizes, is_open: bool) -> Fields:
    cells, lithologies = sizes.cells, sizes.lithologies
    margined = cells + 2 * padded(sizes.nx)
    # Maps a power of two apart would evict each other from the cache. Loops go by `rise.size`.
    cells += VECTOR if cells % CLASHING == 0 else 0
    return {
        "z": (real, margined),
        # What crosses a face is its drop above and below sea level, times these.
        "land_drop": (real, FACES, margined),
        "sea_drop": (real, FACES, margined),
        "water_per_drop": (real, margined),
        "per_land_drop": (real, lithologies, margined),
        "per_sea_drop": (real, lithologies, margined),
        "all_land_drops": (real, cells),
        "all_sea_drops": (real, cells),
        "give": (real, cells),
        "steepest_drop": (real, cells),
        "water": (real, cells),  # what arrives, then Qw, then Qw^Nq
        "inflow": (real, lithologies, cells),
        "capacity": (real, lithologies, cells),
        "of_fresh": (real, cells),  # the shares that a step erodes
        "of_bed": (real, cells),
        "deposition": (real, cells),
        # Small steps added straight to z would round the same way each time.
        "span_start": (real, cells),
        "rise": (real, sizes.cells),
        "sinking": (real, cells),
        "fresh": (real, lithologies, cells),  # the layer being laid down
        "bed": (real, lithologies, cells),  # the first one under it that is not empty
        "last_gain": (real, cells),
        "jolts": (real, cells),  # squared changes of the gain from step to step, summed
        "loads": (real, cells),
        "stiffness": (real, cells),
        "open_drops": (real, 2 * is_open, cells),
        "lost": (real, lithologies * is_open, cells),  # by open edges, in this span
        "all_lost": (real, lithologies * is_open, cells),
        # Beyond the subsidence: what is due now, what was a span ago, and what has been made.
        "room_due": (real, cells),
        "room_last_due": (real, cells),
        "room_made": (real, cells),
        "bed_index": (np.int32, cells),
        "row": (np.uint8, sizes.nx),  # only its size is read: a constant for the compiler
        # By age, for `kernel/bounds.py`. Processes add to the first four at the start.
        "all_supply": (double, sizes.ages),
        "all_water": (double, sizes.ages),  # in units of Qw
        "mouth_water": (double, sizes.ages),  # the most in one cell
        "steps_per_my": (double, sizes.ages),  # the fewest that will do
        "first_step": (double, sizes.ages),
        "longest_step": (double, sizes.ages),
    }


def layer_fields(sizes: Sizes) -> Fields:
    """The rest of the work. It is large and seldom read, so it is listed last."""
    cells, lithologies = sizes.cells, sizes.lithologies
    return {
        "stack": (real, sizes.layers + 1, lithologies, cells),  # the basement, then the layers
        "water_depth": (real, sizes.layers, cells),
    }


def result_fields(sizes: Sizes) -> Fields:
    return {
        "thickness": (real, sizes.intervals, sizes.lithologies, sizes.cells),
        "elevation": (real, sizes.cells),
        "water_depth": (real, sizes.intervals, sizes.cells),  # the mean over time; negative on land
        "outflow": (double, sizes.lithologies),  # summed over cells
        "steps": (double,),  # taken, or else foreseen
        "too_costly": (np.uint8,),
    }
