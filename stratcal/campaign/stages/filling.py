"""Gives a sampler enough chains and particles to fill a GPU, where the config names no numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.backends import gpu
from stratcal.campaign.config.sampler_schema import (
    DreamSettings,
    SamplerSettings,
    StoppingSettings,
    TemperingSettings,
)
from stratcal.campaign.running.runs import Runner
from stratcal.campaign.running.simulation import Simulation
from stratcal.store.fingerprint import fingerprint


@dataclass(frozen=True)
class _Widths:
    """Stored like a run, so a resume on other hardware makes the same choice and keeps its work."""

    work: Simulation

    @property
    def fingerprint(self) -> str:
        return fingerprint("widths", self.work.fingerprint)

    def __call__(self, _rows: Floats) -> Arrays:
        # More chains than run at once would only lengthen each step, and R-hat needs many steps.
        chains = gpu.multiprocessors() if self.work.device == "cuda" else 1
        particles = self.work.least_batch
        return {"chains": np.array([min(chains, particles)]), "particles": np.array([particles])}


def filling(
    runner: Runner, stage: str, settings: SamplerSettings, stopping: StoppingSettings
) -> tuple[SamplerSettings, StoppingSettings]:
    """The budget grows with the chains, so that each may take as many steps as on a CPU."""
    widths = runner.driver.map(stage, _Widths(runner.work), np.zeros((1, 1)))
    wanted = {name: -(-int(width[0]) // settings.groups) for name, width in widths.items()}
    if isinstance(settings, DreamSettings) and not settings.archive:
        del wanted["chains"]  # they move one at a time
    if isinstance(settings, TemperingSettings) and wanted["particles"] > 1:
        wanted["batch"] = _raised(settings, wanted).particles  # a whole island
    filled = _raised(settings, wanted)
    return filled, _raised(stopping, {"budget": stopping.budget * filled.chains // settings.chains})


def _raised(table: Any, least: dict[str, int]) -> Any:
    unset = least.keys() & type(table).model_fields.keys() - table.model_fields_set
    return table.model_copy(update={key: max(least[key], getattr(table, key)) for key in unset})
