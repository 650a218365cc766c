"""The three records of the basin kernel. Heights are in m, times in My, rates in m/My.

Cells are numbered row by row from the south-west. Fields that neighbours read have a margin on
both sides, so that no loop needs a test for the edge. Produced lithologies come last.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from stratcal.backends.kernel import Kernel, record
from stratcal.models.basin.kernel.compaction import compact
from stratcal.models.basin.kernel.history import simulate
from stratcal.models.basin.kernel.loading import flex, measure_load
from stratcal.models.basin.kernel.production import sound_depths
from stratcal.models.basin.kernel.transport import count_outflow, feed_rain

VECTOR = 16  # float32 values in a cache line: maps are padded to it, and so stay aligned
FACES = 4  # east, west, north, south


def padded(count: int) -> int:
    return -(-count // VECTOR) * VECTOR


@dataclass(frozen=True)
class Sizes:
    nx: int
    ny: int
    ages: int
    layers: int
    spans: int
    intervals: int
    lithologies: int
    producers: int
    depth_knots: int
    source_cells: int
    sea_level_knots: int
    open: bool
    rains: bool
    compacts: bool
    flexes: bool


@cache
def basin_kernel(sizes: Sizes) -> Kernel:
    real, cells = np.float32, padded(sizes.nx * sizes.ny)
    margined = cells + 2 * padded(sizes.nx)
    lithologies, producers, ages = sizes.lithologies, sizes.producers, sizes.ages
    # A process that a basin lacks has empty fields, and is left out of its kernel.
    plate_y, plate_x = sizes.ny * sizes.flexes, sizes.nx * sizes.flexes
    member = record(
        elevation=(real, cells),
        inner_face=(real, FACES, cells),
        open_face=(real, FACES if sizes.open else 0, cells),
        subsidence=(real, ages, cells),
        rain=(real, ages * sizes.rains, cells),  # in units of Qw
        later_burial=(real, cells * sizes.compacts),
        zone=(real, producers, cells),
        row=(np.uint8, sizes.nx),  # only its size is read: a constant for the compiler
        all_water=(real, ages),
        source_cell=(np.int32, sizes.source_cells),
        water=(real, ages, sizes.source_cells),  # in units of Qw
        supply=(real, ages, sizes.source_cells, lithologies),
        # Coefficients are over dx^2, so that times a drop they give a rate. Land, then sea.
        ks=(real, 2, lithologies),
        kw=(real, 2, lithologies),
        k_failure=(real,),
        critical_drop=(real, lithologies),
        nq=(real,),
        ns=(real,),
        slope_per_drop=(real,),
        max_erosion=(real,),
        basement=(real, lithologies),
        growth=(real, ages, producers),
        tolerance=(real, producers),
        knot_depth=(real, producers, sizes.depth_knots),
        knot_gradient=(real, producers, sizes.depth_knots - 1),
        porosity=(real, lithologies),
        halvings_per_m=(real, lithologies),  # of the porosity
        weight=(real, lithologies),
        compliance=(real, plate_y, plate_x),  # by mode
        cosines_y=(real, 2, plate_y, plate_y),  # by mode and cell, and then transposed
        cosines_x=(real, 2, plate_x, plate_x),
        nearest_inside=(np.int32, plate_y * plate_x),
        span_age=(np.int32, sizes.spans),
        span_layer=(np.int32, sizes.spans),
        layer_interval=(np.int32, sizes.layers),
        span_share=(real, 2, sizes.spans),  # of its interval's duration, and of its layer's
        span_edges=(np.float64, sizes.spans + 1),
        sea_level=(np.float64, 2, sizes.sea_level_knots),  # falling ages, and levels
        first_step=(np.float64, ages),
        longest_step=(np.float64, ages),
        most_steps=(np.float64,),
        stream_number=(np.float64,),
        tolerated_jolt=(np.float64,),
    )
    work = record(
        z=(real, margined),
        # What crosses a face is its drop above and below sea level, times these.
        land_drop=(real, FACES, margined),
        sea_drop=(real, FACES, margined),
        water_per_drop=(real, margined),
        per_land_drop=(real, lithologies, margined),
        per_sea_drop=(real, lithologies, margined),
        all_land_drops=(real, cells),
        all_sea_drops=(real, cells),
        give=(real, cells),
        steepest_drop=(real, cells),
        water=(real, cells),  # what arrives, then Qw, then Qw^Nq
        inflow=(real, lithologies, cells),
        capacity=(real, lithologies, cells),
        deposition=(real, cells),
        clear_growth=(real, producers, cells),
        # Small steps added straight to z would round the same way each time.
        span_start=(real, cells),
        rise=(real, cells),
        sinking=(real, cells),
        fresh=(real, lithologies, cells),  # the layer being laid down
        bed=(real, lithologies, cells),  # the first one under it that is not empty
        last_gain=(real, cells),
        jolts=(real, cells),  # squared changes of the gain from step to step, summed
        loads=(real, cells),
        stiffness=(real, cells),
        open_drops=(real, 2 * sizes.open, cells),
        lost=(real, lithologies * sizes.open, cells),  # by open edges, in this span
        datum=(real, cells),  # where tectonics alone would have the first surface
        # By compaction and flexure: in all, in the last span, and as far as it has been applied.
        room_due=(real, cells),
        room_gained=(real, cells),
        room_made=(real, cells),
        laid=(real, lithologies, cells),
        depth=(real, cells),
        shrinkage=(real, cells),
        bed_index=(np.int32, cells),
        stack=(real, sizes.layers + 1, lithologies, cells),  # the basement, then the layers
        deepest=(real, (sizes.layers + 1) * sizes.compacts, cells),  # that each has ever lain
        water_depth=(real, sizes.layers, cells),
        plate=(real, 2, plate_y, plate_x),
    )
    result = record(
        thickness=(real, sizes.intervals, lithologies, cells),
        elevation=(real, cells),
        water_depth=(real, sizes.intervals, cells),  # the mean over time; negative on land
        outflow=(real, lithologies, cells),
        steps=(np.float64,),  # taken, or else foreseen
        too_costly=(np.uint8,),
    )
    processes: dict[Any, bool] = {
        feed_rain: sizes.rains,
        count_outflow: sizes.open,
        compact: sizes.compacts,
        flex: sizes.flexes,
        measure_load: sizes.compacts or sizes.flexes,
        sound_depths: sizes.producers > 0,
    }
    idle = frozenset(process for process, acts in processes.items() if not acts)
    return Kernel(simulate, member, work, result, lanes=cells, idle=idle)
