"""VTK's XML structured grids (.vts), which ParaView opens."""

from collections.abc import Mapping
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np

from stratcal.arrays import Floats, Mask
from stratcal.files import replacing
from stratcal.formats.safe_names import one_line

HIDDEN_CELL = 32  # a bit of vtkGhostType
TYPES = {"f": "Float", "i": "Int", "u": "UInt"}


def write_vts(path: Path, points: Floats, cells: Mapping[str, np.ndarray], hidden: Mask) -> None:
    """`points` is (k, j, i, 3). The other arrays must broadcast to the cells between them."""
    shape = tuple(count - 1 for count in points.shape[:3])
    ghosts = {"vtkGhostType": (HIDDEN_CELL * hidden).astype(np.uint8)}
    arrays = {name: np.broadcast_to(values, shape) for name, values in {**cells, **ghosts}.items()}
    tags, offset = [], 0
    for name, values in (*arrays.items(), ("Points", points)):
        tags.append(
            f'<DataArray type="{TYPES[values.dtype.kind]}{8 * values.itemsize}" '
            f'Name={quoteattr(one_line(name))} NumberOfComponents="{3 if values is points else 1}" '
            f'format="appended" offset="{offset}"/>'
        )
        offset += 8 + values.nbytes
    extent = " ".join(f"0 {count}" for count in shape[::-1])
    lines = [
        '<?xml version="1.0"?>',
        '<VTKFile type="StructuredGrid" version="1.0" byte_order="LittleEndian" '
        'header_type="UInt64">',
        f'<StructuredGrid WholeExtent="{extent}"><Piece Extent="{extent}">',
        "<CellData>",
        *tags[:-1],
        f"</CellData><Points>{tags[-1]}</Points></Piece></StructuredGrid>",
        '<AppendedData encoding="raw">_',
    ]
    with replacing(path) as partial, partial.open("wb") as file:
        file.write("\n".join(lines).encode())
        for values in (*arrays.values(), points):
            file.write(values.nbytes.to_bytes(8, "little"))
            file.write(np.ascontiguousarray(values, values.dtype.newbyteorder("<")).data)
        file.write(b"\n</AppendedData>\n</VTKFile>\n")
