"""The text of a PEST instruction file, as steps for each line of output."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from stratcal.errors import InputError
from stratcal.formats import instruction_items as items
from stratcal.formats.source import Source

_COUNTED = re.compile(r"([lt])0*([1-9]\d{0,9})", re.A | re.I)
_COLUMNS = re.compile(r"(?:\[([^][()]+)\]|\(([^][()]+)\))(\d{1,9}):(\d{1,9})", re.A)
_NON_FIXED = re.compile(r"!([^!]+)!")
# Columns count bytes, as in Fortran, and a marker matches whatever the files' encoding.
BYTES = "latin-1"


class Step(NamedTuple):
    item: items.Item
    line: int
    text: str


def read_steps(path: Path) -> list[list[Step]]:
    """The steps of each instruction line together with its continuations."""
    content = Source(path).content.removeprefix(b"\xef\xbb\xbf").rstrip(b"\x1a")
    first, *lines = [line.decode(BYTES) for line in content.splitlines()] or [""]
    if not (start := re.fullmatch(r"pif[ \t]+([^\sa-z0-9!\[\]():&])\s*", first, re.A | re.I)):
        raise InputError(
            f"{path}, line 1: write 'pif', a space and the markers' delimiter, as in 'pif ~'; "
            "it may not be a letter, a digit or one of ! [ ] ( ) : &"
        )
    mark = start[1]
    word = re.compile(r"{0}[^{0}]*{0}?|[^{0} \t]+".format(re.escape(mark)))
    groups: list[list[Step]] = []
    for number, line in enumerate(lines, 2):
        words = word.findall(line)
        if words[:1] == ["&"] and groups:
            del words[0]
        elif words:
            groups.append([])
        for text in words:
            try:
                _append(groups[-1], Step(_item(text, mark), number, readable(text)))
            except ValueError as error:
                raise InputError(f"{path}, line {number}: {readable(text)[:80]} {error}") from None
    return groups


def readable(text: str) -> str:
    return text.encode(BYTES).decode(errors="replace")


def _append(steps: list[Step], step: Step) -> None:
    if not steps and not isinstance(step.item, items.Advance | items.Marker):
        raise ValueError("cannot start a line; put a marker, a line advance (l1) or '&' before it")
    if steps and isinstance(step.item, items.Advance):
        raise ValueError("must be first on its line; start a new line with it")
    last = steps[-1].item if steps else None
    if isinstance(last, items.NonFixed) and isinstance(step.item, items.Marker):
        steps[-1] = steps[-1]._replace(item=replace(last, until=step.item.text))
    steps.append(step)


def _item(text: str, mark: str) -> items.Item:
    if text.startswith(mark):
        if len(text) < 3 or not text.endswith(mark):
            raise ValueError(f"is not a marker; put its text between two {mark} on one line")
        return items.Marker(text[1:-1])
    if text.lower() == "w":
        return items.Whitespace()
    if counted := _COUNTED.fullmatch(text):
        return (items.Advance if counted[1] in "lL" else items.Tab)(int(counted[2]))
    if named := _NON_FIXED.fullmatch(text):
        return items.NonFixed(readable(named[1]))
    if named := _COLUMNS.fullmatch(text):
        first, last = int(named[3]), int(named[4])
        if not 1 <= first <= last:
            raise ValueError("has impossible columns; count from 1, and put the lower first")
        kind = items.Fixed if named[1] else items.SemiFixed
        return kind(readable(named[1] or named[2]), first, last)
    raise ValueError(
        f"is not an instruction; write l1, {mark}text{mark}, w, t20, !name!, [name]1:9 or (name)1:9"
    )
