"""Sends a kernel to the device asked for."""

from typing import Any, Literal

from numpy.typing import NDArray

from stratcal.backends import cpu
from stratcal.backends.kernel import NOTHING, Kernel

Device = Literal["cpu", "cuda"]


def run(
    kernel: Kernel, members: NDArray[Any], device: Device, shared: NDArray[Any] = NOTHING
) -> NDArray[Any]:
    """A result record for each member record."""
    if device == "cpu":
        return cpu.run(kernel, members, shared)
    from stratcal.backends import cuda

    return cuda.run(kernel, members, shared)
