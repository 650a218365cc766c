"""Maps with a colour bar."""

import numpy as np
from matplotlib.colors import Colormap, Normalize
from matplotlib.ticker import MaxNLocator

from stratcal.arrays import Floats
from stratcal.report.drawing.axes import RuledAxes
from stratcal.report.drawing.panels import new_axes

Extent = tuple[float, float, float, float]  # west, east, south and north, in km
Image = tuple[Floats, Extent]
MOST_NAMED_SITES = 30
MAGNITUDE = "YlOrBr"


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
    shown = axes.imshow(
        image[0],
        colours,
        scale,
        aspect="auto",
        interpolation="none",
        origin="lower",
        extent=image[1],
        zorder=0,
    )
    axes.add_colour_bar(shown, label)
    axes.set(xlim=(west, east), ylim=(south, north), xlabel="east (km)", ylabel="north (km)")
    for axis, inches in ((axes.xaxis, width), (axes.yaxis, height)):
        axis.set_major_locator(MaxNLocator(int(2 * inches), steps=[1, 2, 5, 10]))
    axes.spines[:].set_visible(True)
    return axes
