"""Measures what a basin's time step costs in accuracy, and tells that apart from chaos."""

from collections.abc import Iterator

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.errors import InputError
from stratcal.models.basin.model import Basin

FINER = 3
NUDGE = 1.05  # a change of the step that matters only where lobes switch chaotically
NOTABLE = 0.01  # of the mean thickness
TRIAL_FACTORS = (1.0, 1 / FINER, NUDGE / FINER)  # of the step


def trial_map(basin: Basin, member: Floats, factor: float) -> Arrays:
    """The total thickness inside the outline; NaN if the run is refused."""
    twin = basin.with_step_scale(basin.step_scale * factor)
    twin.most_minutes = basin.most_minutes / factor
    try:
        record = twin.simulate(member[None], "cpu")
    except InputError:
        return {"thickness": np.full(basin.grid.inside.sum(), np.nan)}
    return {"thickness": record["thickness"][0].sum(axis=(0, 1)).ravel()[basin.grid.inside]}


def step_findings(basin: Basin, maps: Floats, quiet: bool) -> Iterator[str]:
    """`maps` are by member, trial factor and cell. Refuses a default step that is too long."""
    if not len(maps := maps[np.isfinite(maps).all(axis=(1, 2))]):
        yield "The time step could not be tried, since the trial runs failed."
        return
    by_step, by_chance = np.sqrt(np.mean(np.diff(maps, axis=1) ** 2, axis=2)).T
    notable = by_step > NOTABLE * max(maps.mean(), 1)
    chaotic = notable & (by_chance > by_step / FINER)
    moved = (
        f"A step {FINER} times shorter moves the thickness map by {np.median(by_step):.1f} m (RMS)"
        + f" in a typical trial run, and by {by_step.max():.1f} m at most" * (len(maps) > 1)
    )
    if basin.step_scale == 1 and np.mean(notable & ~chaotic) > 0.5:
        raise InputError(
            f"model.step_scale: {moved}, over {NOTABLE:.0%} of its mean. Set model.step_scale = "
            "0.25, at 4 times the cost, or 0.99 to go on as it is"
        )
    if notable.any() or not quiet:
        remedy = " If that is too much, lower model.step_scale."
        yield f"{moved}.{remedy if (notable & ~chaotic).any() else ''}"
    if chaotic.any():
        yield (
            f"A further change of 5% moves it by up to {by_chance.max():.1f} m: lobes switch "
            "chaotically, so a single run is no surer than that, whatever its step. More creep "
            "(ks_land, ks_sea) calms them."
        )
