"""Which GPUs this process can use."""

import os
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

bound = 0  # the one that this rank took
turn: int | None = 0  # this rank's place on its node; None if it is to leave the GPUs alone


def count() -> int:
    """Zero where CuPy, the driver or a card is missing."""
    try:
        import cupy
    except ImportError:
        return 0
    try:
        return int(cupy.cuda.runtime.getDeviceCount())
    except cupy.cuda.runtime.CUDARuntimeError:
        return 0


def bind(index: int) -> None:
    """For this thread. It raises if the card cannot be opened."""
    import cupy

    global bound
    cupy.cuda.Device(index).use()
    bound = index


def multiprocessors() -> int:
    import cupy

    return int(cupy.cuda.Device(bound).attributes["MultiProcessorCount"])


def for_a_program() -> dict[str, str]:
    """The variable that shows a child process this rank's card alone. It needs no CuPy."""
    if (listed := os.environ.get("CUDA_VISIBLE_DEVICES")) is None:
        cards = [str(index) for index, _ in enumerate(Path("/dev").glob("nvidia[0-9]*"))]
    else:
        cards = listed.split(",")
    if not cards:
        return {}
    return {"CUDA_VISIBLE_DEVICES": "" if turn is None else cards[turn % len(cards)]}


def array(values: NDArray[Any]) -> Any:
    import cupy

    return cupy.asarray(values, order="C")
