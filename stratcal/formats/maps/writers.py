"""Maps as ZMAP+ and Irap classic text."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from stratcal.arrays import Floats
from stratcal.files import replacing

ZMAP_NULL = -99999.0


class Nodes(NamedTuple):
    x: Floats  # m, evenly spaced and ascending
    y: Floats

    @staticmethod
    def of_cells(x: Floats, y: Floats, size: float) -> "Nodes":
        """Neither format can give the width of a single row, so that is cut in two."""
        halves = np.array([-size, size]) / 4
        return Nodes(*(along if along.size > 1 else along + halves for along in (x, y)))

    def columns(self, values: Floats) -> Floats:
        """From (y, x) to (x, y)."""
        return np.broadcast_to(values, (self.y.size, self.x.size)).T


def write_zmap(path: Path, nodes: Nodes, values: Floats, remark: str) -> None:
    from zmapio import ZMAPGrid

    (west, east), (south, north) = (along[[0, -1]].round(4).tolist() for along in nodes)
    grid = ZMAPGrid(
        comments=[f" {remark}", " x and y are in m, and the limits are the outer nodes"],
        name=path.stem,
        nodes_per_line=5,
        field_width=15,
        null_value=ZMAP_NULL,
        decimal_places=4,
        min_x=west,
        max_x=east,
        min_y=south,
        max_y=north,
        z_values=nodes.columns(values)[:, ::-1],
    )
    with replacing(path) as partial, partial.open("w", encoding="ascii") as file:
        grid.write(file)


def write_irap(path: Path, nodes: Nodes, values: Floats, remark: str) -> None:
    """The format has no place for the remark."""
    from surfio import IrapHeader, IrapSurface

    x, y = nodes
    header = IrapHeader(
        ncol=x.size,
        nrow=y.size,
        xori=x[0],
        yori=y[0],
        xmax=x[-1],
        ymax=y[-1],
        xinc=x[1] - x[0],
        yinc=y[1] - y[0],
        xrot=x[0],
        yrot=y[0],
    )
    surface = IrapSurface(header, np.array(nodes.columns(values), np.float32, order="C"))
    with replacing(path) as partial:
        partial.write_text(surface.to_ascii_string(), encoding="ascii")


MAP_WRITERS = {"zmap": write_zmap, "irap": write_irap}
