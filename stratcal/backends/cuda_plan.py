"""How a kernel is laid out on a card: the size of its blocks, and what goes in shared memory."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from stratcal.backends.kernel import Kernel

WARP = 32
MOST_LANES = 1024
BUSY_LANES = 768  # on a multiprocessor: enough to hide latency, and each still has 80 registers
MOST_BLOCKS = 16  # on a multiprocessor
RESERVED_BYTES = 1024  # of shared memory, by the driver for each block
WORD, LINE = 8, 128  # bytes


class Card(NamedTuple):
    capability: tuple[int, int]
    multiprocessors: int
    shared_bytes: int  # on each of them


@dataclass(frozen=True)
class Plan:
    """Shared memory holds a word for each warp's sum, and then the `near` part of the work."""

    kernel: Kernel
    card: Card

    @cached_property
    def lanes(self) -> int:
        """Whole warps, which share the kernel's loops as evenly as they can."""
        passes = -(-self.kernel.lanes // MOST_LANES)
        return -(-self.kernel.lanes // (passes * WARP)) * WARP

    @cached_property
    def blocks(self) -> int:
        """On each multiprocessor."""
        return min(max(BUSY_LANES // self.lanes, 1), MOST_BLOCKS)

    @cached_property
    def near(self) -> np.dtype[Any]:
        """Those of the work's fields that fit, taken in their order."""
        room = self.card.shared_bytes // self.blocks // LINE * LINE - RESERVED_BYTES - WARP * WORD
        names = []
        for name in self.kernel.work.names or ():
            if (size := _rounded(self.kernel.work[name].itemsize, WORD)) <= room:
                names.append(name)
                room -= size
        return self._part(names)

    @cached_property
    def far(self) -> np.dtype[Any]:
        """The others, which stay in the card's main memory."""
        near = self.near.names or ()
        return self._part([name for name in self.kernel.work.names or () if name not in near])

    @cached_property
    def shared_words(self) -> int:
        return WARP + _rounded(self.near.itemsize, WORD) // WORD

    @cached_property
    def far_words(self) -> int:
        return _rounded(self.far.itemsize + 1, LINE) // WORD

    def _part(self, names: list[str]) -> np.dtype[Any]:
        return np.dtype([(name, self.kernel.work[name]) for name in names], align=True)


def _rounded(size: int, unit: int) -> int:
    return -(-size // unit) * unit
