"""A program's input file, or an argument, with fields that take parameters' values."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from stratcal.errors import InputError, suggestion
from stratcal.formats.source import Source

MAX_WIDTH = 1000
_PEST_START = re.compile(r"\ufeff?ptf(?![^\s])([^\r\n]*)(?:\r?\n|\r|\Z)", re.I)
_BRACES = re.compile(
    r"\{\{(?P<inside>[^{}\r\n]*)\}\}|(?P<unclosed>\{\{[ \t]*[^\W\d])"
    r"|\{[ \t]*(?P<unopened>[\w.]+)(?::\d+)?[ \t]*\}\}"
)
_LINE_END = re.compile(r"\r?\n|\r")


class Field(NamedTuple):
    name: str
    width: int | None


@dataclass(frozen=True)
class Template:
    literals: tuple[bytes, ...]  # before, between and after the fields
    fields: tuple[Field, ...]
    widths: dict[str, int | None]  # each name's narrowest field

    def filled(self, texts: Mapping[str, str]) -> bytes:
        pieces = [self.literals[0]]
        for (name, width), literal in zip(self.fields, self.literals[1:], strict=True):
            text = texts[name].strip()
            if width is not None and len(text) > width:
                raise ValueError(f"'{text}' is wider than the {width} characters of '{name}'")
            pieces += text.rjust(width or 0).encode(), literal
        return b"".join(pieces)


class _Fault(Exception):
    """A position in the text, and what is wrong there."""


_Found = Iterator[tuple[re.Match[str], Field]]


def read_template(path: Path, names: Sequence[str]) -> Template:
    """A PEST template if the first line is 'ptf X', or else one with {{ name }}."""
    text = Source(path).content.decode(errors="surrogateescape")
    start = _PEST_START.match(text)
    try:
        fields = _pest_fields(text, start, names) if start else _brace_fields(text, names)
        template = _template(text, start.end() if start else 0, fields)
    except _Fault as fault:
        position, message = fault.args
        line = len(_LINE_END.findall(text, 0, position)) + 1
        raise InputError(f"{path}, line {line}: {_printable(message)}") from None
    if not template.fields:
        mark = start[1].strip() if start else ""
        example = f"{mark} name      {mark}" if start else "{{ name }}"
        raise InputError(
            f"{path}: no line has a field; write {_printable(example)} where a value goes, "
            "and do not save the file as UTF-16"
        )
    return template


def text_template(text: str, names: Sequence[str], place: str) -> Template:
    """One argument of a command. Unlike a file, it need not have a field."""
    try:
        return _template(text, 0, _brace_fields(text, names))
    except _Fault as fault:
        raise InputError(f"{place}: {fault.args[1]}") from None


def _template(text: str, position: int, found: Iterable[tuple[re.Match[str], Field]]) -> Template:
    literals, fields = [], []
    widths: dict[str, int | None] = {}
    for match, field in found:
        literals.append(text[position : match.start()])
        fields.append(field)
        widths[field.name] = min(filter(None, (widths.get(field.name), field.width)), default=None)
        position = match.end()
    literals.append(text[position:])
    encoded = tuple(literal.encode(errors="surrogateescape") for literal in literals)
    return Template(encoded, tuple(fields), widths)


def _pest_fields(text: str, start: re.Match[str], names: Sequence[str]) -> _Found:
    mark = start[1].strip()
    if len(mark) != 1 or mark.isalnum():
        raise _Fault(0, "write 'ptf', a space and one character that is no letter or digit: ptf ~")
    spellings: dict[str, list[str]] = {}
    for name in names:
        spellings.setdefault(name.casefold(), []).append(name)
    field = re.compile("{0}(?:([^{0}\r\n]*){0})?".format(re.escape(mark)))
    for match in field.finditer(text, start.end()):
        if match[1] is None:
            remedy = "close the field, or choose a delimiter that the file has no other use for"
            raise _Fault(match.start(), f"a '{mark}' has no partner on its line; {remedy}")
        fitting = spellings.get(match[1].strip().casefold())
        if not fitting:
            raise _unknown(match, match[1].strip(), names)
        if len(fitting) > 1:
            clash = " and ".join(fitting)
            raise _Fault(match.start(), f"a PEST template cannot tell {clash} apart; rename one")
        yield match, Field(fitting[0], len(match[0]))


def _brace_fields(text: str, names: Sequence[str]) -> _Found:
    known = set(names)
    for match in _BRACES.finditer(text):
        if match["unclosed"] or match["unopened"] in known:
            raise _Fault(match.start(), "a field lacks a brace; write {{ name }} on one line")
        if match["inside"] is None:
            continue
        name, colon, width = map(str.strip, match["inside"].partition(":"))
        if name not in known:
            raise _unknown(match, name, names)
        if colon and not (re.fullmatch("[0-9]{1,4}", width) and 2 <= int(width) <= MAX_WIDTH):
            remedy = f"give 2 to {MAX_WIDTH} characters, as in {{{{ {name}:12 }}}}"
            raise _Fault(match.start(), f"'{width[:40]}' is not a width; {remedy}")
        yield match, Field(name, int(width) if colon else None)


def _unknown(match: re.Match[str], name: str, names: Sequence[str]) -> _Fault:
    remedy = suggestion(name[:200], names)
    return _Fault(match.start(), f"no parameter '{name[:200]}'; declare it, or {remedy}")


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()
