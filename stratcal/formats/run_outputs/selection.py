"""What is wanted of an output file, and what a reader offers for that."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from stratcal.formats.run_outputs.names import SITE, Name


@dataclass(frozen=True)
class Selection:
    name: str
    sites: tuple[str, ...] = ()
    site_axis: str | None = None  # holds the sites' labels; without it each site has its own name
    axis: str | None = None  # holds the coordinates of `at`
    at: tuple[float, ...] = ()

    @property
    def value_names(self) -> list[str]:
        if not self.sites or self.site_axis:
            return [self.name]
        pattern = self.name if SITE in self.name else SITE
        return [pattern.replace(SITE, site) for site in self.sites]


class Array(NamedTuple):
    values: NDArray[Any]  # labels, or floats that are not finite where the file has no number
    dimensions: tuple[str, ...]  # '' for one with no name
    # The place and the cause, for the flat position of a value that is not finite.
    fault: Callable[[int], str]


class OutputFile(Protocol):
    def numbers(self, name: Name) -> Array: ...

    def labels(self, name: Name) -> Array: ...
