"""Reads a config, applies `--set`, and puts every fault in the user's terms."""

import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from stratcal.campaign.config.kinds import KINDS, OwnConfig
from stratcal.campaign.config.letter_case import lower_key, respell
from stratcal.campaign.config.schema import Config
from stratcal.errors import InputError
from stratcal.problem.priors import is_prior

MOST_BYTES = 4_000_000
MOST_FAULTS = 10
# Pydantic names the branch of a union that it took; users wrote no such key.
BRANCH = re.compile(r"<\w+>|\[key\]")
STEP = re.compile(r"[^.\[\]]+")  # of a key such as model.sources[0].rate
TOML_HINTS = {
    r'"[^"]*\\': "write a path with / between its folders",
    "[\u2018\u2019\u201c\u201d]": 'use straight quotes, "',
    r"=\s*-?\d+,\d": "write numbers with a decimal point and no separator",
}
Table = dict[str, Any]


def load_config(path: Path, overrides: Sequence[str] = ()) -> Config:
    table = read_config(path)
    for override in overrides:
        _apply(table, override)
    return config_of(table, path)


def read_config(path: Path) -> Table:
    return {"data": str(path.parent), "title": path.stem, **_read(path, ())}


def config_of(table: Table, path: Path) -> Config:
    """Messages start with `path`. The table's letter case is mended in place."""
    model = table["model"] if isinstance(table.get("model"), dict) else {}
    for key in [key for key in model if key.lower() == "kind"]:
        lower_key(model, key)
    model["kind"] = kind = str(model.get("kind")).strip().lower()
    if kind not in KINDS:
        choices = ", ".join(f'"{name}"' for name in KINDS)
        raise InputError(f"{path}: model.kind: give a [model] table whose kind is one of {choices}")
    data = Path(str(table["data"])).expanduser()
    # A user's function may change the working folder as it loads.
    context = {"data": data.absolute() if kind == "function" else data}
    while True:
        try:
            return KINDS[kind].model_validate(table, context=context)
        except ValidationError as error:
            found = error.errors()
        if not sum(respell(table, fault) for fault in found):
            has_kinds = not issubclass(KINDS[kind], OwnConfig)
            faults = [f"{path}: {_describe(fault, has_kinds)}" for fault in found]
            if len(faults) > MOST_FAULTS:
                faults[MOST_FAULTS:] = [f"and {len(faults) - MOST_FAULTS} more"]
            raise InputError("\n".join(faults))


def _read(path: Path, extended_by: tuple[Path, ...]) -> Table:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(
                f"{path}: too large for a config; keep maps and wells in their own files"
            )
        # Text pasted from a page or a document brings no-break spaces.
        text = path.read_text(encoding="utf-8-sig").replace("\u00a0", " ")
        table = tomllib.loads(text)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; give the path of a config file") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: {error}; {_toml_remedy(text, str(error))}") from None
    for key in list(table):  # none at this level is a name of the user's
        lower_key(table, key)
    if "data" in table:
        table["data"] = str(path.parent / Path(str(table["data"])).expanduser())
    if "extends" not in table:
        return table
    base = path.parent / str(table.pop("extends"))
    if base.resolve() in (chain := (*extended_by, path.resolve())):
        raise InputError(f"{path}: extends: {base.name} leads back to this file; remove one link")
    return _merged({"data": str(base.parent), **_read(base, chain)}, table)


def _toml_remedy(text: str, error: str) -> str:
    number = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(number[1]) - 1] if number else ""
    hints = [hint for pattern, hint in TOML_HINTS.items() if re.search(pattern, line)]
    return ": ".join(["mend the TOML there", *hints[:1]])


def _merged(base: Table, changes: Table) -> Table:
    """Tables merge key by key, but a prior is replaced whole."""
    merged = base | changes
    for key in base.keys() & changes.keys():
        old, new = base[key], changes[key]
        if isinstance(old, dict) and isinstance(new, dict) and not (is_prior(old) or is_prior(new)):
            merged[key] = _merged(old, new)
    return merged


def _apply(table: Table, override: str) -> None:
    key, equals, text = (part.strip() for part in override.partition("="))
    steps = STEP.findall(key)
    if not (equals and steps):
        raise InputError(
            f"--set {override}: write it as KEY=VALUE, such as --set surrogate.runs=500"
        )
    value: Any = text
    if steps[-1] not in ("data", "file", "title") or text.startswith(("'", '"', "[")):
        with suppress(tomllib.TOMLDecodeError):  # a bare word is text
            value = tomllib.loads(f"value = {text}")["value"]
    set_key(table, key, value, f"--set {override}")


def set_key(table: Table, key: str, value: Any, origin: str) -> None:
    """None removes the key."""
    place: Any = table
    try:
        *steps, last = STEP.findall(key)
        for step in steps:
            place = place[int(step)] if isinstance(place, list) else place.setdefault(step, {})
        entry = int(last) if isinstance(place, list) else last
        if value is None:
            del place[entry]
        else:
            place[entry] = value
    except KeyError:
        raise InputError(f"{origin}: the config has no such key to remove; mend it") from None
    except (AttributeError, IndexError, TypeError, ValueError):
        raise InputError(
            f"{origin}: the config has no such table or list entry; "
            "count entries from 0, or set the enclosing key whole"
        ) from None


def _describe(fault: ErrorDetails, has_kinds: bool) -> str:
    steps = [step for step in fault["loc"] if not BRANCH.fullmatch(str(step))]
    if steps[:1] == ["samplers"] or (steps[:1] == ["observations"] and has_kinds):
        del steps[2:3]  # the table's kind or method
    key = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip(
        "."
    )
    match fault["type"]:
        case "value_error":
            problem = fault["msg"].removeprefix("Value error, ")
        case "missing":
            problem = "missing; add it"
        case "union_tag_not_found":
            problem = f"{fault['ctx']['discriminator']} is missing; add it"
        case "union_tag_invalid":
            problem = "{discriminator} must be one of {expected_tags}".format(**fault["ctx"])
        case "tuple_type":
            problem = f"should be a pair, such as [1, 2], not {fault['input']!r:.60}"
        case "model_type" | "model_attributes_type" | "dict_type":
            problem = f"should be a table, such as {{ key = value }}, not {fault['input']!r:.60}"
        case _:
            problem = f"{fault['msg'].removeprefix('Input ')} (given: {fault['input']!r:.60})"
    return f"{key}: {problem}" if key else problem
