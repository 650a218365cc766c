"""What a page is made of. Every string is plain text, which the template escapes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: Literal["plain", "lead", "good", "note", "warning"] = "plain"


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int  # the first so many hold words, the rest numbers
    main_column: int | None = None


@dataclass(frozen=True)
class Panel:
    """One image. Panels are laid out by the browser, so that they wrap on a narrow screen."""

    description: str
    address: str
    width: int  # px


@dataclass(frozen=True)
class Key:
    label: str
    colour: str
    shape: Literal["patch", "line", "dashes", "dot", "diamond", "square"] = "patch"


@dataclass(frozen=True)
class Plate:
    """A numbered figure."""

    title: str
    caption: str
    panels: Sequence[Panel]
    keys: Sequence[Key] = ()


Block = Paragraph | Table | Plate
Blocks = Iterator[Block]
