"""Finding a table's header, and with it the delimiter, by the names that it should hold."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from stratcal.errors import InputError, suggestion
from stratcal.formats.text import (
    COMMENT,
    MAX_LINES_ABOVE_DATA,
    SEPARATORS,
    SPACES,
    Line,
    split_line,
)

ONLY_NUMBERS = re.compile(r"[-+.\s]*\d[-+.,;|\s\deEdD]*")
_MAX_HEADER_CHARACTERS = 1_000_000


class Header(NamedTuple):
    names: list[str]
    delimiter: str
    first_row: int  # an index into the file's lines


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """What is left of a name without its case and punctuation: 'Top age (Ma)' is top_age_ma."""
    # PANGAEA adds a remark after the unit, as in "Age [ka BP] (GTS2012)".
    name = unicodedata.normalize("NFKC", name).partition("] (")[0]
    return "_".join(re.findall(r"[^\W_]+|%", name.casefold()))


def find_header(path: Path, lines: Sequence[Line], wanted: Sequence[str]) -> Header:
    """The line and delimiter that show the most wanted names, which are respelt as wanted."""
    spelling = {name_key(name): name for name in wanted}
    exact, may_be_numbers = set(wanted), any(map(ONLY_NUMBERS.fullmatch, wanted))
    best, best_score = None, (1, False, -_MAX_HEADER_CHARACTERS)
    for index, line in enumerate(lines[:MAX_LINES_ABOVE_DATA]):
        if not may_be_numbers and ONLY_NUMBERS.fullmatch(line.text):
            continue
        # numpy and GMT write the header as a comment.
        comment = COMMENT.match(line.text)
        text = line.text[comment.end() if comment else 0 : _MAX_HEADER_CHARACTERS].rstrip()
        for delimiter in [mark for mark in SEPARATORS if mark in text] or [SPACES]:
            cells = split_line(text, delimiter)
            found = spelling.keys() & {name_key(cell) for cell in cells}
            # On a tie, a sentence that mentions the names has more words than the header.
            score = (len(found), not comment, -len(cells) if delimiter == SPACES else 0)
            if score > best_score:
                best, best_score = Header(cells, delimiter, index + 1), score
    if best is None:
        names = ", ".join(list(dict.fromkeys(wanted))[:12]) + (", ..." if len(wanted) > 12 else "")
        raise InputError(
            f"{path.name}: found no header with any of the columns {names}; the file starts "
            f"with {lines[0].text[:200]!r}; name the columns in a line above the data"
        )
    respelt = [name if name in exact else spelling.get(name_key(name), name) for name in best.names]
    return best._replace(names=respelt)


class Names:
    """Finds a column by its name, or else by its key."""

    def __init__(self, path: Path, names: Sequence[str]) -> None:
        self._path = path
        self._by_name: dict[str, list[int]] = {}
        self._by_key: dict[str, list[int]] = {}
        for column, name in enumerate(names):
            self._by_name.setdefault(name, []).append(column)
            self._by_key.setdefault(name_key(name), []).append(column)

    def __contains__(self, name: str) -> bool:
        return name_key(name) in self._by_key

    def index(self, name: str) -> int:
        if not (found := self._by_name.get(name) or self._by_key.get(name_key(name))):
            remedy = suggestion(name, filter(None, self._by_name))
            raise InputError(f"{self._path.name}: no column '{name}'; add it, or {remedy}")
        if len(found) > 1:
            raise InputError(f"{self._path.name}: more than one column '{name}'; keep one")
        return found[0]
