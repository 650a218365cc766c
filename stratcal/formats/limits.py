"""How large an input file may be."""

from pathlib import Path

from stratcal.errors import InputError

MAX_MEGABYTES = 256
MAX_NODES = 50_000_000
_MEMORY_PER_BYTE = 20  # while a table is read, each line is a Python string
_MEMORY_PER_NODE = 32


def require_small(path: Path, size: int, state: str = "") -> None:
    if size > MAX_MEGABYTES * 1e6:
        raise InputError(
            f"{path}: {size / 1e6:.0f} MB {state}is over the limit of {MAX_MEGABYTES} MB, and "
            f"would need about {size * _MEMORY_PER_BYTE / 1e9:.0f} GB of memory on each rank; "
            "crop, thin or split the file"
        )


def require_few_nodes(path: Path, nodes: int) -> None:
    if nodes > MAX_NODES:
        raise InputError(
            f"{path}: {nodes:,} nodes are over the limit of {MAX_NODES:,}, and would need about "
            f"{nodes * _MEMORY_PER_NODE / 1e9:.0f} GB of memory on each rank; crop or thin the map"
        )
