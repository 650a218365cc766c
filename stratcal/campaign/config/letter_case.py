"""Respells a config's keys and keywords that are right but for their letter case.

It works from the faults that validation finds, so the user's own names keep their case.
"""

import re
from typing import Any

from pydantic_core import ErrorDetails

_UNKNOWN_KEY = re.compile(r"unknown key '([^']*)'")


def lower_key(table: dict[str, Any], key: str) -> bool:
    """Puts a key in lower case, unless the table has that one too."""
    if key not in table or key.lower() in table:
        return False
    renamed = {name.lower() if name == key else name: value for name, value in table.items()}
    table.clear()
    table.update(renamed)
    return True


def respell(config: dict[str, Any], fault: ErrorDetails) -> bool:
    """Mends one fault in place, and says whether it could."""
    context, given = fault.get("ctx", {}), fault["input"]
    if isinstance(given, dict) and (unknown := _UNKNOWN_KEY.search(fault["msg"])):
        return lower_key(given, unknown[1])
    if isinstance(given, dict) and fault["type"].startswith("union_tag"):
        tag = context["discriminator"].strip("'")
        if any(lower_key(given, key) for key in list(given) if key.lower() == tag):
            return True
        return tag in given and _respell_value(given, tag, context.get("expected_tags", ""))
    if fault["type"] == "literal_error":
        holder: Any = None
        key: Any = None
        value: Any = config
        steps: Any = fault["loc"]  # some are branches of a union, and no keys
        for step in steps:
            is_entry = isinstance(value, list) and isinstance(step, int)
            if is_entry or (isinstance(value, dict) and step in value):
                holder, key, value = value, step, value[step]
        return _respell_value(holder, key, context["expected"])
    return False


def _respell_value(holder: Any, key: Any, expected: str) -> bool:
    given = holder[key]
    for word in re.findall(r"'([^']*)'", expected):
        if isinstance(given, str) and given != word and given.strip().lower() == word.lower():
            holder[key] = word
            return True
    return False
