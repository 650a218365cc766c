"""The items of a PEST instruction file, each as a move of a cursor along a line of output."""

import re
from dataclasses import dataclass

_WHITESPACE = re.compile(r"[^ \t]*[ \t]+(?=[^ \t])")
_COMMA = re.compile(r"[^,]*,")
_WORD = re.compile(r"[^ \t,]*")
_FILLED = re.compile(r"[^ \t,]")
_GAP = re.compile(r"[ \t]*")
_GAP_WITH_COMMA = re.compile(r"[ \t]*(?:,[ \t]*)?")

# A cursor is the count of characters that have been passed.


@dataclass(frozen=True)
class Advance:
    lines: int


@dataclass(frozen=True)
class Marker:
    text: str

    def moved(self, line: str, cursor: int) -> int:
        if (start := line.find(self.text, cursor)) < 0:
            raise ValueError(f"the marker is not on the line after column {cursor}")
        return start + len(self.text)


@dataclass(frozen=True)
class Whitespace:
    def moved(self, line: str, cursor: int) -> int:
        # PEST++ also stops at commas. That is followed only where PEST would find no blank.
        has_blanks = " " in line.rstrip() or "\t" in line.rstrip()
        if not (gap := (_WHITESPACE if has_blanks else _COMMA).match(line, cursor)):
            raise ValueError(f"no whitespace with text after it follows column {cursor}")
        return gap.end()


@dataclass(frozen=True)
class Tab:
    column: int

    def moved(self, line: str, cursor: int) -> int:
        if self.column < cursor:
            raise ValueError(f"the cursor is at column {cursor}, and cannot go back")
        if self.column > len(line):
            raise ValueError(f"the line has only {len(line)} columns")
        return self.column


@dataclass(frozen=True)
class Fixed:
    name: str
    first: int
    last: int

    def span(self, line: str, cursor: int) -> tuple[int, int]:
        return self.first - 1, self.last


@dataclass(frozen=True)
class SemiFixed:
    name: str
    first: int
    last: int

    def span(self, line: str, cursor: int) -> tuple[int, int]:
        if not (filled := _FILLED.search(line, self.first - 1, self.last)):
            raise ValueError(f"columns {self.first} to {self.last} are blank")
        start = max(line.rfind(gap, 0, filled.start()) for gap in " \t,") + 1
        return start, _end(_WORD, line, start)


@dataclass(frozen=True)
class NonFixed:
    name: str
    until: str = ""  # the secondary marker that follows

    def span(self, line: str, cursor: int) -> tuple[int, int]:
        # A second comma is an empty cell, and passing it would read the next cell instead.
        after_comma = line[cursor - 1 : cursor] == ","
        start = _end(_GAP if after_comma else _GAP_WITH_COMMA, line, cursor)
        if start >= len(line):
            raise ValueError(f"the line has no number after column {cursor}")
        stop = _end(_WORD, line, start)
        marker = line.find(self.until, start + 1) if self.until else -1
        return start, marker if 0 <= marker < stop else stop


Observation = Fixed | SemiFixed | NonFixed
Item = Advance | Marker | Whitespace | Tab | Observation


def _end(pattern: re.Pattern[str], line: str, start: int) -> int:
    found = pattern.match(line, start)
    return found.end() if found else start
