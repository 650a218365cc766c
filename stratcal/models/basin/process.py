"""What a process of the basin consists of. docs/architecture.md shows how to write one."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeVar

from stratcal.arrays import Floats
from stratcal.models.basin.declaration import Declaration
from stratcal.models.basin.grid import Grid
from stratcal.problem.schema import Section

VECTOR = 16  # float32 values in a cache line: maps are padded to it, and so stay aligned
Fields = dict[str, Any]


def padded(count: int) -> int:
    return -(-count // VECTOR) * VECTOR


@dataclass(frozen=True)
class Sizes:
    nx: int
    ny: int
    ages: int
    layers: int
    intervals: int
    lithologies: int

    @property
    def cells(self) -> int:
        """The length of a map in the kernel."""
        return padded(self.nx * self.ny)


class Process(ABC):
    """A frozen dataclass of declared inputs. Those name its stored runs, and its maps coarsen.

    It acts through static methods that are named after the points of `kernel/points.py`.
    """

    keys: ClassVar[type[Section] | None] = None  # in [model]
    lithology_keys: ClassVar[type[Section] | None] = None
    precise: ClassVar[tuple[str, ...]] = ()  # the fields to be kept in double precision

    @classmethod
    @abstractmethod
    def declared(cls, declare: Declaration) -> Self | None:
        """None if the basin lacks it, and then none of it is compiled."""

    def shared(self, grid: Grid) -> Fields:
        """Arrays that are the same for all members, and maps or lists of them for `map_at`."""
        return {}

    def member(self, values: Floats, grid: Grid) -> Fields:
        """Arrays whose first axis is the members."""
        return {}

    def work(self, sizes: Sizes) -> Fields:
        """The shapes of its work space, which starts as zeros."""
        return {}

    def span_seconds(self, sizes: Sizes) -> float:
        """What `after_span` costs for one cell on a recent core, for refusing long runs."""
        return 0.0


P = TypeVar("P", bound=Process)


@dataclass(frozen=True)
class Inputs:
    lithologies: list[str]  # produced ones last
    processes: list[Process]  # those that the basin has

    def get(self, kind: type[P]) -> P | None:
        return next((one for one in self.processes if isinstance(one, kind)), None)

    def __getitem__(self, kind: type[P]) -> P:
        [found] = (one for one in self.processes if isinstance(one, kind))
        return found
