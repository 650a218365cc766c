"""Maps of the basin, with its outline and its wells."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, Normalize
from numpy.typing import ArrayLike

from stratcal.arrays import Floats
from stratcal.report.content import Key
from stratcal.report.drawing.axes import RuledAxes
from stratcal.report.drawing.colours import INK
from stratcal.report.drawing.images import MOST_NAMED_SITES, Extent, Image, draw_image
from stratcal.report.drawing.panels import HALO
from stratcal.report.view.results import Results
from stratcal.report.wording import shortened

SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)])
SITE_KINDS = {
    False: Key("well with data", INK, "dot"),
    True: Key("site to predict", INK, "square"),
}


def cell_km(results: Results) -> float:
    return results.config["model"]["grid"]["cell_km"]


def grid_extent(results: Results) -> Extent:
    return _around(results["basin/x"], results["basin/y"], cell_km(results))


def on_lattice(results: Results, points: pd.DataFrame, values: ArrayLike, every: int = 1) -> Image:
    """Values at every nth cell as an image, which is blank where there are none."""
    step, x, y = every * cell_km(results), points.x.to_numpy(), points.y.to_numpy()
    rows, columns = (np.rint((along - along.min()) / step).astype(int) for along in (y, x))
    image = np.full((rows.max() + 1, columns.max() + 1), np.nan)
    image[rows, columns] = np.where(results.inside[results.cell_at(x, y)], values, np.nan)
    return image, _around(x, y, step)


def draw_map(
    results: Results,
    image: Image,
    label: str,
    colours: str | Colormap = "viridis",
    scale: Normalize | None = None,
    size: float = 2.2,
) -> RuledAxes:
    axes = draw_image(grid_extent(results), image, label, colours, scale, size)
    mark_basin(axes, results, size)
    return axes


def mark_basin(axes: Axes, results: Results, size: float) -> None:
    """Its outline and its sites, on a map of so many inches."""
    if not results.inside.all():
        axes.plot(*_outline(results), color=INK, lw=0.8)
    for blind, sites in results.sites.groupby("blind"):
        shape, face, edge = ("s", "white", INK) if blind else ("o", INK, "white")
        axes.plot(sites.x, sites.y, shape, ms=2.5 + size, mfc=face, mec=edge, mew=0.7)


def name_sites(axes: Axes, results: Results) -> None:
    """Labels each site on the side where its name covers least and stays on the map."""
    if len(results.sites) > MOST_NAMED_SITES:
        return
    to_points = 72 / axes.figure.dpi
    spots = axes.transData.transform(results.sites[["x", "y"]].to_numpy()) * to_points
    frame = np.array([axes.bbox.extents]) * to_points
    taken = np.hstack([spots - 4, spots + 4])
    for site, spot in zip(results.sites.itertuples(), spots, strict=True):
        name = shortened(site.site, 18)
        half = np.array([2.1 * len(name) + 1, 4.5])
        offsets = (half + 5) * SIDES
        boxes = np.hstack([spot + offsets - half, spot + offsets + half])
        best = np.rint(_shared_area(boxes, taken) - _shared_area(boxes, frame)).argmin()
        taken = np.vstack([taken, boxes[best]])
        axes.annotate(
            name,
            (site.x, site.y),
            tuple(offsets[best]),
            textcoords="offset points",
            ha="center",
            va="center",
            size=7,
            bbox=HALO,
        )


def site_keys(results: Results) -> list[Key]:
    return [key for blind, key in SITE_KINDS.items() if (results.sites.blind == blind).any()]


def _outline(results: Results) -> tuple[Floats, Floats]:
    """The faces between inside and outside, as one line with gaps."""
    padded, (west, _, south, _) = np.pad(results.inside, 1), grid_extent(results)
    j, i = np.nonzero(np.diff(padded[1:-1], axis=1))
    m, n = np.nonzero(np.diff(padded[:, 1:-1], axis=0))
    still, moving = [0, 0, np.nan], [0, 1, np.nan]
    x = np.r_[i[:, None] + still, n[:, None] + moving].ravel()
    y = np.r_[j[:, None] + moving, m[:, None] + still].ravel()
    return west + x * cell_km(results), south + y * cell_km(results)


def _shared_area(boxes: Floats, others: Floats) -> Floats:
    """Each box's overlap with all the others. A row is left, bottom, right and top."""
    low = np.maximum(boxes[:, None, :2], others[:, :2])
    high = np.minimum(boxes[:, None, 2:], others[:, 2:])
    return np.maximum(high - low, 0).prod(axis=2).sum(axis=1)


def _around(x: Floats, y: Floats, step: float) -> Extent:
    return x.min() - step / 2, x.max() + step / 2, y.min() - step / 2, y.max() + step / 2
