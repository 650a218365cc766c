"""Reads a run's outputs from the files that its program wrote."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.formats.instructions import Instructions, read_instructions
from stratcal.formats.run_outputs import Selection, read_outputs
from stratcal.models.own.code_identity import digest_of_files
from stratcal.models.own.schema import ProgramSettings
from stratcal.models.own.series import Series


def program_series(settings: ProgramSettings) -> list[Series]:
    found = []
    for name, given in settings.outputs.items():
        series = Series.of(name, given, is_sampled=True)
        if given.instructions:
            if not (sites := tuple(read_instructions(given.instructions).names)):
                raise InputError(f"{given.instructions}: reads no observation; name one")
            series = replace(series, sites=sites, sites_name_it=True)
        found.append(series)
    return found


class OutputFiles:
    def __init__(self, settings: ProgramSettings, series: Sequence[Series]) -> None:
        self.open_end, self.names = settings.open_end, [one.name for one in series]
        self.instructed: dict[str, tuple[str, Instructions]] = {}
        self.selected: dict[str, dict[str, Selection]] = {}  # by file, so that each is opened once
        self.identity: list[object] = [self.open_end]
        for one in series:
            given = settings.outputs[one.name]
            if given.instructions:
                self.instructed[one.name] = given.file, read_instructions(given.instructions)
                self.identity.append((given.file, digest_of_files([given.instructions])))
            else:
                own = Selection(
                    given.read or one.name, one.sites, given.site_axis, given.axis, one.at
                )
                self.selected.setdefault(given.file, {})[one.name] = own
                self.identity.append((given.file, own))

    def read(self, folder: Path) -> Floats:
        found = {
            name: instructions.read(folder / file, self.open_end)
            for name, (file, instructions) in self.instructed.items()
        }
        for file, own in self.selected.items():
            arrays = read_outputs(folder / file, list(own.values()), self.open_end)
            found |= zip(own, arrays, strict=True)
        return np.concatenate([found[name].ravel() for name in self.names])
