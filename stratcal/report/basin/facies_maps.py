"""The main facies of each declared interval, on the map."""

import numpy as np

from stratcal.report.basin.cube import Cube, declared_spans
from stratcal.report.basin.facies import Facies
from stratcal.report.basin.maps import grid_extent, mark_basin, site_keys
from stratcal.report.content import Blocks, Plate
from stratcal.report.drawing.images import draw_classes, map_inches
from stratcal.report.drawing.panels import finish, new_axes
from stratcal.report.view.results import Results
from stratcal.report.wording import capped, span

MOST_MAPS = 20


def facies_maps(results: Results) -> Blocks:
    cube, facies, spans = Cube.of(results), Facies(results), declared_spans(results)
    codes, extent = facies.codes(cube), grid_extent(results)
    size = 2.0 if len(spans) > 3 else 3.2
    images, panels = [], []
    for ages in spans[:MOST_MAPS]:
        layers = cube.layers(*ages)
        images.append(facies.thickest(codes[layers], cube.thickness[layers]))
        # The other maps have the ticks.
        axes = new_axes(*map_inches(extent, size), left=0.05, right=0.1, bottom=0.05)
        draw_classes(axes, images[-1], facies.colours, extent)
        mark_basin(axes, results, size)
        axes.set(xlim=extent[:2], ylim=extent[2:], xticks=[], yticks=[])
        axes.spines[:].set_visible(True)
        axes.set_title(span(*ages))
        panels.append(finish(axes, f"Facies, {span(*ages)}", show_title=False))
    yield Plate(
        f"Facies of {results.member}",
        "The facies that makes up most of each interval's thickness; north is up. A layer takes "
        "the first in the key that fits it."
        + capped(MOST_MAPS, len(spans), "intervals", "an export"),
        panels,
        facies.keys(np.array(images), with_rules=True) + site_keys(results),
    )
