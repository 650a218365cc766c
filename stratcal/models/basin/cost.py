"""What a run costs. It is counted in steps, so that every machine refuses the same runs."""

from stratcal.errors import InputError
from stratcal.models.basin.layout import Sizes

# For a step of one cell on a recent core: so many seconds, and so many more for each lithology.
CELL_SECONDS, LITHOLOGY_SECONDS = 2e-9, 1e-9


def most_steps(sizes: Sizes, minutes: float) -> float:
    return 60 * minutes / _step_seconds(sizes)


def cost_refusal(sizes: Sizes, steps: float, minutes: float) -> InputError:
    needed = float(f"{steps * _step_seconds(sizes) / 60:.2g}")
    return InputError(
        f"model: an accurate run would take about {needed:,g} "
        f"minutes on one core, more than model.most_minutes = {minutes:g}. Raise that, or "
        "model.grid.cell_km (twice the size is at least 16 times as quick), or check the units of "
        "the water (m3/s), of transport.reference_discharge and of the coefficients (km2/ky)"
    )


def _step_seconds(sizes: Sizes) -> float:
    return sizes.nx * sizes.ny * (CELL_SECONDS + LITHOLOGY_SECONDS * sizes.lithologies)
