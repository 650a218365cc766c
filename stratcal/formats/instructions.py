"""Numbers read from a program's printed output by a PEST instruction file."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, takewhile
from pathlib import Path

import numpy as np

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.formats.field_numbers import fortran_number
from stratcal.formats.instruction_items import Advance, Marker, Observation, Tab, Whitespace
from stratcal.formats.instruction_syntax import BYTES, Step, read_steps, readable
from stratcal.formats.run_files import OPEN_END, written_text

_DUMMY = "dum"


@dataclass(frozen=True)
class Instructions:
    file: str
    names: list[str]  # as the file spells them
    groups: list[list[Step]]  # each for one line of output

    def read(self, path: Path, open_end: bool) -> Floats:
        """A value for each of `names`. With `open_end`, the last line needs no line end."""
        lines = written_text(path, BYTES).split("\n")
        unended_row = -1 if open_end else len(lines) - 1
        if not lines[-1]:
            lines.pop()
        values, row = [], -1
        for steps in self.groups:
            row, cursor = self._row(steps, path, lines, row), 0
            line = lines[row]
            for step in steps:
                item = step.item
                try:
                    if isinstance(item, Marker | Whitespace | Tab):
                        cursor = item.moved(line, cursor)
                    elif not isinstance(item, Advance):
                        start, cursor = item.span(line, cursor)
                        if item.name.lower() == _DUMMY:
                            continue
                        if row == unended_row and cursor >= len(line):
                            raise ValueError(OPEN_END)
                        values.append(fortran_number(line[start:cursor]))
                except ValueError as error:
                    raise InputError(
                        f"{path.name}, line {row + 1}, read by {self._place(step)}: {error}; "
                        f"the line is {readable(line[:200])!r}"
                    ) from None
        return np.array(values)

    def _row(self, steps: Sequence[Step], path: Path, lines: Sequence[str], row: int) -> int:
        """The next line of output that these steps apply to."""
        if isinstance(first := steps[0].item, Advance):
            if row + first.lines < len(lines):
                return row + first.lines
            missing = f"there is no line {row + first.lines + 1}"
        else:
            # A secondary marker that follows only markers is part of the search.
            leading = list(takewhile(lambda step: isinstance(step.item, Marker), steps))
            texts = [step.item.text for step in leading if isinstance(step.item, Marker)]
            for later in range(row + 1, len(lines)):
                if texts[0] in lines[later] and _holds_in_order(lines[later], texts):
                    return later
            wanted = " ".join(step.text for step in leading)
            missing = f"no line from line {row + 2} on has {wanted}"
        raise InputError(
            f"{path.name} ends at line {len(lines)}, and {missing}, which {self._place(steps[0])} "
            "needs; the run may have stopped early, or the instructions do not fit the file"
        )

    def _place(self, step: Step) -> str:
        return f"{step.text} in {self.file}, line {step.line}"


def _holds_in_order(line: str, texts: Sequence[str]) -> bool:
    for text in texts:
        _, found, line = line.partition(text)
        if not found:
            return False
    return True


def read_instructions(path: Path) -> Instructions:
    groups = read_steps(path)
    names: dict[str, str] = {}
    for item, line, _ in chain.from_iterable(groups):
        if isinstance(item, Observation) and (key := item.name.casefold()) != _DUMMY:
            if key in names:
                raise InputError(
                    f"{path}, line {line}: '{item.name}' is read a second time; give each "
                    "observation a name that differs by more than letter case"
                )
            names[key] = item.name
    if not names:
        raise InputError(f"{path}: no line reads an observation; add one, as in 'l1 !head!'")
    return Instructions(path.name, list(names.values()), groups)
