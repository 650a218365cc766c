"""Writes reference.md from the config's schema. A key's meaning is the string under its field."""

import ast
import inspect
import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from stratcal.campaign.config.kinds import KINDS
from stratcal.campaign.config.schema import Config
from stratcal.models.basin.file_schema import MapFile, RockMix
from stratcal.models.basin.value_schema import MapSettings
from stratcal.problem.observations import ErrorSettings
from stratcal.problem.priors import Prior
from stratcal.problem.schema import Section

PAGE = Path(__file__).with_name("reference.md")
OPENING = """\
<!-- Written by `make reference`. Edit the schema's docstrings, not this page. -->

# Config reference

Every table and key. [config.md](config.md) explains priors, `extends` and `--set`. Each kind of
model has its own [default method](methods.md#the-default-for-each-model), which the defaults below
give way to. `NAME` is a name of your own. A key with a blank default can be left out.
"""
# Tables that stand in many places, and so go by a name.
COMMON = {Prior: "Prior", MapFile: "Map file", MapSettings: "Map", ErrorSettings: "Errors"}
WORDS = {bool: "true or false", int: "integer", float: "number", str: "text", Path: "path"}
FILLED_IN = {"title", "data"}  # by `load_config`
Table = type[Section]


@cache
def _strings_under_fields(table: type) -> dict[str, str]:
    [definition] = ast.parse(inspect.getsource(table)).body
    return {
        field.target.id: after.value.value
        for field, after in pairwise(definition.body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }


def _owner(table: Table, key: str) -> type:
    return next(one for one in table.__mro__ if key in inspect.get_annotations(one))


def meaning(table: Table, key: str) -> str:
    return _prose(_strings_under_fields(_owner(table, key)).get(key, ""))


def _prose(docstring: str) -> str:
    return re.sub(r"\b\w+\.md\b", r"[\g<0>](\g<0>)", " ".join(docstring.split()))


def anchor(heading: str) -> str:
    """As GitHub makes it."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _limits(notes: Iterable[Any]) -> str:
    flat = [one for note in notes for one in getattr(note, "metadata", [note])]
    forms = {"gt": "over {}", "ge": "from {}", "lt": "under {}", "le": "up to {}"}
    forms |= {"multiple_of": "a multiple of {}"}
    forms |= {"min_length": "at least {}", "max_length": "at most {}"}
    # Of two limits of one kind, the later holds.
    found = {name: getattr(one, name) for name in forms for one in flat if hasattr(one, name)}
    words = ", ".join(forms[name].format(f"{value:,.10g}") for name, value in found.items())
    words = re.sub(r"from (\S+), up to", r"\1 to", words)
    return f" ({words})" if words else ""


def _either(choices: Iterable[str]) -> str:
    *first, last = dict.fromkeys(choices)
    return (", " if " or " in last else " or ").join(filter(None, [", ".join(first), last]))


def _default(key: str, field: FieldInfo) -> str:
    if field.is_required():
        return "" if key in FILLED_IN else "required"
    if isinstance(field.default, Section) or field.default in (None, "", [], {}):
        return ""
    return f"`{json.dumps(field.default)}`"


class Reference:
    """Each table is described where it is first met, and linked to after that."""

    def __init__(self) -> None:
        self.headings: dict[type, str] = dict(COMMON)
        self.chapter, self.waiting = "", list[tuple[Table, str]]()

    def page(self) -> str:
        chapters = {"Shared": [Config], "Values": list(COMMON)}
        chapters |= {kind.capitalize(): [config] for kind, config in KINDS.items()}
        contents = ", ".join(f"[{name}](#{anchor(name)})" for name in chapters)
        parts = [OPENING, f"Chapters: {contents}.\n"]
        for self.chapter, tables in chapters.items():
            parts.append(f"## {self.chapter}\n")
            for table in tables:
                self.headings.setdefault(table, f"{self.chapter}: top level")
                parts += self._tables(table, anchor(COMMON.get(table, "")))
        return "\n".join(parts)

    def _tables(self, table: Table, path: str) -> Iterator[str]:
        # A key or two are quicker to read again than to look up.
        known = [b for b in table.__mro__[1:] if b in self.headings and len(b.model_fields) > 2]
        bases = [base for base in known if not any(base in one.__mro__[1:] for one in known)]
        self.waiting, rows = [], ["| Key | Takes | Default | Meaning |", "|---|---|---|---|"]
        for key, field in sorted(table.model_fields.items(), key=lambda item: not _is_tag(item[1])):
            if not any(issubclass(base, _owner(table, key)) for base in bases):
                takes = self._words(field.annotation, field.metadata, f"{path}.{key}".strip("."))
                rows.append(
                    f"| `{key}` | {takes} | {_default(key, field)} | {meaning(table, key)} |"
                )
        links = " and ".join(self._link(base, self.headings[base]) for base in bases)
        about = [_prose(table.__doc__ or ""), links and f"It also takes the keys of {links}."]
        blocks = f"### {self.headings[table]}", " ".join(about).strip(), "\n".join(rows)
        inner = self.waiting
        yield "\n\n".join(filter(None, blocks)) + "\n"
        for each in inner:
            yield from self._tables(*each)

    def _link(self, table: type, text: str) -> str:
        return f"[{text}](#{anchor(self.headings[table])})"

    def _words(self, hint: Any, notes: Iterable[Any], path: str) -> str:
        origin, parts = get_origin(hint), get_args(hint)
        if hint == RockMix:
            return "[rock](files.md#wells)"
        if origin is Annotated:
            return self._words(parts[0], [*parts[1:], *notes], path)
        if origin in (Union, UnionType):
            if any(getattr(note, "tag", "") == "<one>" for note in get_args(parts[0])):
                return f"{self._words(parts[0], notes, path)} ([by age](config.md#values-by-age))"
            written = [one for one in parts if NoneType is not one and get_origin(one) != Callable]
            return _either(self._words(one, notes, path) for one in written)
        if origin is Literal:
            return _either(f'`"{choice}"`' for choice in parts)
        if origin is tuple:
            return f"pair of {_plural(self._words(parts[0], (), path))}"
        if origin is list:
            return f"list{_limits(notes)} of {_plural(self._words(parts[0], (), path))}"
        if origin is dict:
            each = self._words(parts[1], (), f"{path}.NAME")
            return f"`NAME`{_limits(notes)} = {each}"
        if hint in WORDS:
            return WORDS[hint] + _limits(notes)
        return "table" if hint is Any else self._table_words(hint, path)

    def _table_words(self, table: Table, path: str) -> str:
        tags = [get_args(f.annotation)[0] for f in table.model_fields.values() if _is_tag(f)]
        name = tags[0] if tags and path.endswith("NAME") else ""
        if table not in self.headings:
            self.headings[table] = f"{self.chapter}: `{path}`" + f", {name}" * bool(name)
            self.waiting.append((table, path))
        return self._link(table, COMMON.get(table, name or "table").lower())


def _is_tag(field: FieldInfo) -> bool:
    """Whether it is the `kind` or `method` that says which table this is."""
    return get_origin(field.annotation) is Literal and len(get_args(field.annotation)) == 1


def _plural(words: str) -> str:
    return re.sub(r"^(number|integer|path|pair|list)\b", r"\1s", words)


if __name__ == "__main__":
    PAGE.write_text(Reference().page(), encoding="utf-8")
