"""Users' names, in places that cannot take every character."""

import re
import unicodedata
from collections.abc import Iterable

LONGEST = 48


def identifiers(names: Iterable[str]) -> list[str]:
    """ASCII letters, digits, `_` and `-`. They differ by more than their case."""
    found: dict[str, str] = {}
    for name in names:
        bare = "".join(
            c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c)
        )
        stem = re.sub(r"[^A-Za-z0-9-]+", "_", bare)[:LONGEST].strip("_") or "unnamed"
        word, number = stem, 1
        while word.lower() in found:
            number += 1
            word = f"{stem}_{number}"
        found[word.lower()] = word
    return list(found.values())


def one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)
