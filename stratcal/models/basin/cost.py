"""What a run costs. It is counted in steps, so that every machine refuses the same runs."""

from dataclasses import dataclass
from typing import Self

from stratcal.errors import InputError
from stratcal.models.basin.process import Process, Sizes

# On a recent core: a step of one cell, and more for each lithology.
CELL_SECONDS, LITHOLOGY_SECONDS = 2e-9, 1e-9


@dataclass(frozen=True)
class Cost:
    """In seconds."""

    step: float
    all_spans: float

    @classmethod
    def of(cls, sizes: Sizes, spans: int, processes: list[Process]) -> Self:
        cells, span = sizes.nx * sizes.ny, sum(one.span_seconds(sizes) for one in processes)
        step = CELL_SECONDS + LITHOLOGY_SECONDS * sizes.lithologies
        return cls(cells * step, cells * spans * span)

    def most_steps(self, minutes: float) -> float:
        return (60 * minutes - self.all_spans) / self.step

    def refusal(self, steps: float, minutes: float) -> InputError:
        stepping = steps * self.step
        needed = float(f"{(stepping + self.all_spans) / 60:.2g}")
        remedy = (
            "model.grid.cell_km (twice the size is 4 to 16 times as quick), or check the units of "
            "the water (m3/s), of transport.reference_discharge and of the coefficients (km2/ky)"
            if stepping > self.all_spans
            else "model.layer_my, since compaction and flexure go through all layers after each"
        )
        return InputError(
            f"model: an accurate run would take about {needed:,g} minutes on one core, "
            f"more than model.most_minutes = {minutes:g}. Raise that, or {remedy}"
        )
