"""Maps with a colour bar, and images of classes."""

from typing import Any

import numpy as np
from matplotlib.colors import Colormap, Normalize, to_rgba_array
from matplotlib.ticker import MaxNLocator

from stratcal.arrays import Floats, Ints
from stratcal.report.drawing.axes import RuledAxes
from stratcal.report.drawing.panels import new_axes

Extent = tuple[float, float, float, float]  # west, east, south and north, in km
Image = tuple[Floats, Extent]
MOST_NAMED_SITES = 30
MAGNITUDE = "YlOrBr"
CLEAR = "#ffffff00"
PIXELS: dict[str, Any] = {"origin": "lower", "aspect": "auto", "interpolation": "none"}


def draw_classes(axes: RuledAxes, codes: Ints, colours: list[str], extent: Extent) -> None:
    """A code of -1 is left clear."""
    palette = np.rint(255 * to_rgba_array([*colours, CLEAR])).astype(np.uint8)
    axes.imshow(palette[codes], extent=extent, **PIXELS)


def map_inches(frame: Extent, size: float) -> tuple[float, float]:
    sides = np.diff(frame)[::2]
    # A strip of a grid is stretched, or it would be too thin to read.
    width, height = size * np.maximum(sides / sides.max(), 0.35)
    return width, height


def draw_image(
    frame: Extent,
    image: Image,
    label: str,
    colours: str | Colormap,
    scale: Normalize | None,
    size: float,
) -> RuledAxes:
    west, east, south, north = frame
    width, height = map_inches(frame, size)
    axes = new_axes(width, height, left=0.62, right=0.92)
    shown = axes.imshow(image[0], colours, scale, extent=image[1], zorder=0, **PIXELS)
    axes.add_colour_bar(shown, label)
    axes.set(xlim=(west, east), ylim=(south, north), xlabel="east (km)", ylabel="north (km)")
    for axis, inches in ((axes.xaxis, width), (axes.yaxis, height)):
        axis.set_major_locator(MaxNLocator(int(2 * inches), steps=[1, 2, 5, 10]))
    axes.spines[:].set_visible(True)
    return axes
