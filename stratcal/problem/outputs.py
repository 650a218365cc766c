"""The numbers that are read from a run's record."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Output:
    name: str
    site: str  # empty for a point of a map
    quantity: str
    unit: str
    start: float  # of the span of time that it covers; for a basin, the older age
    end: float
    x: float
    y: float
