"""What a run costs. It is counted in steps, so that every machine refuses the same runs."""

from stratcal.errors import InputError
from stratcal.models.basin.layout import Sizes

# On a recent core: a step of one cell, and more for each lithology; the compaction of one lithology
# in one cell and layer; and one term of the plate's sums.
CELL_SECONDS, LITHOLOGY_SECONDS, COMPACTION_SECONDS, PLATE_SECONDS = 2e-9, 1e-9, 1e-9, 1e-10


def most_steps(sizes: Sizes, minutes: float) -> float:
    return (60 * minutes - _loading_seconds(sizes)) / _step_seconds(sizes)


def cost_refusal(sizes: Sizes, steps: float, minutes: float) -> InputError:
    stepping, loading = steps * _step_seconds(sizes), _loading_seconds(sizes)
    remedy = (
        "model.grid.cell_km (twice the size is 4 to 16 times as quick), or check the units of the "
        "water (m3/s), of transport.reference_discharge and of the coefficients (km2/ky)"
        if stepping > loading
        else "model.layer_my, since compaction and flexure go through all layers after each"
    )
    return InputError(
        f"model: an accurate run would take about {float(f'{(stepping + loading) / 60:.2g}'):,g} "
        f"minutes on one core, more than model.most_minutes = {minutes:g}. Raise that, or {remedy}"
    )


def _step_seconds(sizes: Sizes) -> float:
    return sizes.nx * sizes.ny * (CELL_SECONDS + LITHOLOGY_SECONDS * sizes.lithologies)


def _loading_seconds(sizes: Sizes) -> float:
    piling = COMPACTION_SECONDS * sizes.lithologies * sizes.layers / 2
    bending = PLATE_SECONDS * 2 * (sizes.nx + sizes.ny) * sizes.flexes
    return (sizes.compacts or sizes.flexes) * sizes.spans * sizes.nx * sizes.ny * (piling + bending)
