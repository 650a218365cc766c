"""The tables that go to another machine, and those that come back and are kept in `imported/`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from stratcal.arrays import Floats
from stratcal.campaign.members import RUN
from stratcal.errors import InputError, NewerFormat, abridged
from stratcal.files import replacing
from stratcal.formats.table import Table, read_table, write_table
from stratcal.models.own.elsewhere import Elsewhere
from stratcal.store.fingerprint import fingerprint, row_keys

FORMAT = 1
IMPORTED = "imported"
SAME = 1e-5  # of a parameter's value: what six digits keep


@dataclass(frozen=True)
class Exchange:
    folder: Path
    model: Elsewhere
    outputs: list[str]

    def run_names(self, values: Floats) -> list[str]:
        """They start with a letter, or a spreadsheet would take some for numbers."""
        model = self.model
        keys = row_keys(
            fingerprint(model.names, sorted(model.fixed.items()), model.version), values
        )
        return [f"r{key[:8].hex()}" for key in keys.view("V16").tolist()]

    @cached_property
    def imported(self) -> dict[str, Floats]:
        """Each run's outputs; NaN if it failed. A run that lacks one of them does not count."""
        found: dict[str, Floats] = {}
        for _, path in self._imports():
            with np.load(path) as kept:
                if kept["format"] > FORMAT:
                    raise NewerFormat(path, int(kept["format"]), FORMAT)
                columns = {name: at for at, name in enumerate(kept["columns"].tolist())}
                if all(name in columns for name in self.outputs):
                    own = kept["values"][:, [columns[name] for name in self.outputs]]
                    found |= zip(kept["runs"].tolist(), own, strict=True)
        return found

    def latest_design(self) -> Table | None:
        return self._read(designs[-1][1]) if (designs := self._designs()) else None

    def write_design(self, values: Floats) -> Path:
        """No design is overwritten, since results for it may be on their way, or typed into it."""
        wanted = dict(zip(self.run_names(values), values.tolist(), strict=True))
        if (latest := self.latest_design()) and latest.text(RUN) == list(wanted):
            return latest.path
        path = self.folder / f"design-{_next_number(self._designs())}.csv"
        rest = [*self.model.fixed.values(), *[""] * len(self.outputs)]
        rows = ((run, *member, *rest) for run, member in wanted.items())
        write_table(path, [RUN, *self.model.names, *self.model.fixed, *self.outputs], rows)
        return path

    def take(self, path: Path) -> str:
        """Keeps all of a table of results, or none of it. Returns what to tell the user."""
        table = self._read(path)
        if missing := [name for name in (RUN, *self.outputs) if name not in table]:
            raise InputError(
                f"{path}: no column for {abridged(missing, 5)}; keep the design's column '{RUN}', "
                "and give each output a column, as the design does"
            )
        runs = [run.lower() for run in table.text(RUN)]
        self._check_members(table, runs)
        values = np.column_stack([table.numbers(n, blanks=True) for n in self.outputs])
        is_done = np.any([[bool(cell) for cell in table.text(n)] for n in self.outputs], axis=0)
        if not is_done.any():
            raise InputError(f"{path}: the outputs' columns are empty; fill them in")
        with replacing(self.folder / IMPORTED / f"{_next_number(self._imports())}.npz") as partial:
            kept = {"runs": np.array(runs)[is_done], "values": values[is_done]}
            np.savez(partial, format=FORMAT, columns=self.outputs, **kept)
        failed, empty = np.isnan(values[is_done]).any(axis=1).sum(), (~is_done).sum()
        return (
            f"Imported {is_done.sum():,} runs"
            + f", of which {failed:,} lack a value and count as failed" * bool(failed)
            + f"; {empty:,} rows are empty, and count as not yet run" * bool(empty)
            + "."
        )

    def _check_members(self, table: Table, runs: list[str]) -> None:
        asked, seen = dict(self._asked()), set()
        names = [name for name in self.model.names if name in table]
        given = {name: table.numbers(name) for name in names}
        for row, run in enumerate(runs):
            if run not in asked:
                raise InputError(
                    f"{table.place(row)}: no design in {self.folder} has a run '{run}'; keep the "
                    "names as they were written, and give the campaign's folder with --out"
                )
            if run in seen:
                raise InputError(f"{table.place(row)}: run '{run}' is there twice; keep one row")
            seen.add(run)
            for name in names:
                found, wanted = given[name][row], asked[run].get(name, np.nan)
                if abs(found - wanted) > SAME * abs(wanted):
                    raise InputError(
                        f"{table.place(row)}: {name} is {found:.10g}, but the design has "
                        f"{wanted:.10g}. If only this table rounds it, remove the parameters' "
                        "columns; if the simulator does, set model.digits and run the new design"
                    )

    def _asked(self) -> Iterator[tuple[str, dict[str, float]]]:
        for _, path in self._designs():
            design = self._read(path)
            columns = {n: design.numbers(n).tolist() for n in self.model.names if n in design}
            for row, run in enumerate(design.text(RUN)):
                yield run.lower(), {name: column[row] for name, column in columns.items()}

    def _imports(self) -> list[tuple[int, Path]]:
        return _numbered(self.folder / IMPORTED, r"(\d+)\.npz")

    def _designs(self) -> list[tuple[int, Path]]:
        return _numbered(self.folder, r"design-(\d+)\.csv")

    def _read(self, path: Path) -> Table:
        return read_table(path, [RUN, *self.model.names, *self.outputs], require_all=False)


def _next_number(files: list[tuple[int, Path]]) -> int:
    return files[-1][0] + 1 if files else 1


def _numbered(folder: Path, pattern: str) -> list[tuple[int, Path]]:
    matches = ((re.fullmatch(pattern, path.name), path) for path in folder.glob("*"))
    return sorted((int(match[1]), path) for match, path in matches if match)
