"""What a program prints above a table's rows: titles, the header, units and rules."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from stratcal.errors import InputError
from stratcal.formats.decimals import is_number
from stratcal.formats.header import ONLY_NUMBERS, Header, find_header, name_key
from stratcal.formats.text import COMMENT, MAX_LINES_ABOVE_DATA, Line, place, split_line
from stratcal.formats.units import is_row_of_units

RULE = re.compile(r"[\s|+]*[-=_]{3}[-=_\s|+,;]*")
_USUAL_HEAD = 8  # lines


def split_head(path: Path, text: str, wanted: Sequence[str]) -> tuple[Header, int, str]:
    """The header, the number of the line on which the rows start, and their text."""
    header, above = _header(path, text, wanted)
    keys = set(map(name_key, wanted))
    for number, line in _lines(text, above + _USUAL_HEAD, above):
        if ONLY_NUMBERS.fullmatch(line):
            break
        if COMMENT.match(line):
            continue
        cells = split_line(line, header.delimiter)
        if keys <= set(map(name_key, cells)) and not any(map(is_number, cells)):
            raise InputError(
                f"{place(path, above)}: this line and a later one could both be the header; "
                "start a title with '# ', or read this layout with an instruction file"
            )
        if not (RULE.fullmatch(line) or is_row_of_units(cells)):
            break
        above = number
    return header, above + 1, "".join(text.split("\n", above)[above:])


def _header(path: Path, text: str, wanted: Sequence[str]) -> tuple[Header, int]:
    # Searching every line would take longer than reading a small table.
    top = _lines(text, _USUAL_HEAD)
    if top := list(takewhile(lambda line: not ONLY_NUMBERS.fullmatch(line.text), top)):
        with suppress(InputError):
            if set(wanted) <= set((header := find_header(path, top, wanted)).names):
                return header, top[header.first_row - 1].number
    top = _lines(text, MAX_LINES_ABOVE_DATA) or [Line(1, "")]
    header = find_header(path, top, wanted)
    return header, top[header.first_row - 1].number


def _lines(text: str, stop: int, start: int = 0) -> list[Line]:
    numbered = enumerate(text.split("\n", stop)[start:stop], start + 1)
    return [Line(number, line) for number, line in numbered if line.strip()]
