"""An external program as a model. Each try of a run has a fresh folder."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.backends import gpu
from stratcal.backends.devices import Device
from stratcal.errors import InputError, JobFault
from stratcal.formats.field_numbers import written
from stratcal.models.own import processes
from stratcal.models.own.environment import without_launcher
from stratcal.models.own.model import OwnModel
from stratcal.models.own.output_files import OutputFiles
from stratcal.models.own.run_folder import LOG, RunFolder
from stratcal.models.own.schema import ProgramSettings
from stratcal.models.own.series import Series
from stratcal.problem.parameters import Parameter

RUNNING, FAILED, KEPT = ".running", "failed", "kept"
TRIALS = "trials"  # for commands that hold no lock on the campaign's folder
USUAL_LIMIT_SECONDS = 86_400.0
LAST_WORDS = 160
COARSEST = 0.02  # the share of a prior's middle half by which a field may round its median


class _FromOutside(InputError):
    """The program was killed, perhaps along with the job."""


class Program(OwnModel):
    def __init__(
        self,
        settings: ProgramSettings,
        series: Sequence[Series],
        data: Path,
        time_limit: float | None,
    ) -> None:
        super().__init__(settings, series)
        self.settings, self.time_limit = settings, time_limit or USUAL_LIMIT_SECONDS
        self.inputs, self.outputs = RunFolder(settings, data), OutputFiles(settings, series)
        self.home = Path()
        self.widths = self.inputs.widths()
        if unused := [name for name in self.names if name not in self.widths]:
            raise InputError(
                f"model.parameters.{unused[0]}: no template or argument has a field for it; "
                f"add {{{{ {unused[0]} }}}} to one, or remove the parameter"
            )
        self.parameters.items[:] = [self._fitted(one) for one in self.parameters.items]
        self._fixed_texts = {
            name: _text(name, value, self.widths[name])
            for name, value in self.fixed.items()
            if name in self.widths
        }

    @property
    def identity(self) -> Any:
        given = self.settings.environment, self.settings.stdin
        return super().identity, self.inputs.identity, self.outputs.identity, given

    def work_in(self, home: Path) -> None:
        self.home = home.absolute()
        for source in (*self.inputs.sources, *self.inputs.links.values()):
            if self.home.resolve().is_relative_to(source.resolve()):
                raise InputError(
                    f"{home} lies in {source}, which is among the model's inputs; "
                    "keep those in a folder of their own, or choose another with --out"
                )

    def clear_unfinished(self) -> None:
        for folder in self.home.glob(f"{RUNNING}-*"):
            shutil.rmtree(folder, ignore_errors=True)

    def simulate(self, values: Floats, device: Device) -> Arrays:
        environment = without_launcher(os.environ) | gpu.for_a_program() | self.settings.environment
        return self.one_by_one(partial(self._run, environment), values)

    def _run(self, environment: dict[str, str], member: list[float]) -> Floats:
        texts = self._fixed_texts | {
            name: _text(name, value, self.widths[name])
            for name, value in zip(self.names, member, strict=True)
        }
        run = hashlib.blake2b(repr(texts).encode(), digest_size=6).hexdigest()
        try:
            return self._tries(run, texts, environment)
        except OSError as error:  # stratcal's own, and no fault of this member
            raise JobFault(
                f"cannot prepare a run in {self.home}: {error}; mend that, and run again"
            ) from None

    def _tries(self, run: str, texts: dict[str, str], environment: dict[str, str]) -> Floats:
        tries = 0
        while True:
            folder, tries = self._fresh_folder(run), tries + 1
            try:
                outputs = self._try(folder, texts, environment)
            except JobFault:
                raise
            except InputError as error:
                self.inputs.refuse_edits()
                if tries > max(self.settings.retries, isinstance(error, _FromOutside)):
                    reason = str(error).replace(f"{folder}/", "")
                    kept = self._keep(folder, FAILED, run)
                    raise InputError(f"{reason}. The run's folder is {kept}") from None
            else:
                self.inputs.refuse_edits()
                if self.settings.keep_folders:
                    self._keep(folder, KEPT, run)
                return outputs
            finally:
                shutil.rmtree(folder, ignore_errors=True)

    def _try(self, folder: Path, texts: dict[str, str], environment: dict[str, str]) -> Floats:
        log, left = folder / LOG, self.time_limit
        stdin = folder / self.settings.stdin if self.settings.stdin else None
        for words in self.inputs.fill(folder, texts):
            ending = processes.run(words, folder, log, environment, left, stdin)
            left -= ending.seconds
            if ending.fault:
                limit = f"took over failures.time_limit_s = {self.time_limit:g}"
                fault = f"{Path(words[0]).name} {limit if ending.timed_out else ending.fault}"
                raise (_FromOutside if ending.from_outside else InputError)(
                    fault + _last_words(log)
                )
        self.inputs.refuse_old_outputs(folder)
        try:
            return self.outputs.read(folder)
        except InputError as error:
            raise InputError(f"{error}{_last_words(log)}") from None

    def _fresh_folder(self, run: str) -> Path:
        if self.settings.scratch:
            return Path(tempfile.mkdtemp(prefix=f"stratcal-{run}-"))
        self.home.mkdir(parents=True, exist_ok=True)
        return Path(tempfile.mkdtemp(prefix=f"{RUNNING}-{run}-", dir=self.home))

    def _keep(self, folder: Path, shelf: str, run: str) -> Path:
        """Never over an earlier one, in which the user may be at work."""
        (self.home / shelf).mkdir(parents=True, exist_ok=True)
        place = self.home / shelf / run
        if place.exists():
            place = place.with_name(folder.name.partition("-")[2])
        shutil.move(folder, place)
        shutil.copymode(place.parent, place)  # mkdtemp's folders are closed to colleagues
        return place

    def _fitted(self, parameter: Parameter) -> Parameter:
        if not (width := self.widths[parameter.name]):
            return parameter
        rounded = replace(parameter, as_run=partial(_as_written, parameter.name, width))
        probes = parameter.prior.values(np.linspace(-0.5, 0.5, 41))
        error = np.abs(_as_written(parameter.name, width, probes) - probes).max()
        if error > COARSEST * np.ptp(probes):
            raise InputError(
                f"model.templates: a field of {width} characters is too narrow to tell the values "
                f"of {parameter.name} apart; widen it"
            )
        return rounded


def _text(name: str, value: float, width: int | None) -> str:
    if isinstance(value, int) and not width:
        return str(value)  # it may be a count; in a field, Fortran would rescale it
    try:
        return written(float(value), width)
    except ValueError:
        raise JobFault(
            f"model.templates: {name} = {value:g} does not fit in {width} characters; "
            "widen its field"
        ) from None


def _as_written(name: str, width: int, values: Floats) -> Floats:
    rounded = [float(_text(name, value, width)) for value in np.ravel(values).tolist()]
    return np.reshape(rounded, np.shape(values))


def _last_words(log: Path) -> str:
    if not log.is_file():
        return ""
    with log.open("rb") as file:
        file.seek(max(log.stat().st_size - 2000, 0))
        lines = file.read().decode(errors="replace").split("\n")
    words = " ".join(" ".join(lines).split())
    printable = "".join(filter(str.isprintable, words))[-LAST_WORDS:]
    return f' (its log ends "{printable}")' if printable else ""
