"""Reads a config, applies `--set`, and puts every fault in the user's terms."""

import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from stratcal.campaign.schema import KINDS, Config
from stratcal.errors import InputError
from stratcal.problem.priors import is_prior

MOST_BYTES = 4_000_000
MOST_FAULTS = 10
# Pydantic names the branch of a union that it took; users wrote no such key.
BRANCH = re.compile(r"<\w+>")
Table = dict[str, Any]


def load_config(path: Path, overrides: Sequence[str] = ()) -> Config:
    table = {"data": str(path.parent), **_read(path, ())}
    table.setdefault("title", path.stem)
    for override in overrides:
        _apply(table, override)
    kind = table["model"].get("kind") if isinstance(table.get("model"), dict) else None
    if not (isinstance(kind, str) and kind in KINDS):
        choices = " or ".join(f'kind = "{name}"' for name in KINDS)
        raise InputError(f"{path}: model.kind: give a [model] table with {choices}")
    try:
        return KINDS[kind].model_validate(
            table, context={"data": Path(str(table["data"])).expanduser()}
        )
    except ValidationError as error:
        faults = [f"{path}: {_describe(fault)}" for fault in error.errors()]
        if len(faults) > MOST_FAULTS:
            faults[MOST_FAULTS:] = [f"and {len(faults) - MOST_FAULTS} more"]
        raise InputError("\n".join(faults)) from None


def _read(path: Path, extended_by: tuple[Path, ...]) -> Table:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(
                f"{path}: too large for a config; keep maps and wells in their own files"
            )
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; give the path of a config file") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: {error}; mend the TOML there") from None
    if "data" in table:
        table["data"] = str(path.parent / Path(str(table["data"])).expanduser())
    if "extends" not in table:
        return table
    base = path.parent / str(table.pop("extends"))
    if base.resolve() in (chain := (*extended_by, path.resolve())):
        raise InputError(f"{path}: extends: {base.name} leads back to this file; remove one link")
    return _merged({"data": str(base.parent), **_read(base, chain)}, table)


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
    steps = re.findall(r"[^.\[\]]+", key)
    if not (equals and steps):
        raise InputError(
            f"--set {override}: write it as KEY=VALUE, such as --set surrogate.runs=500"
        )
    value: Any = text
    if steps[-1] not in ("data", "file", "title") or text.startswith(("'", '"')):
        with suppress(tomllib.TOMLDecodeError):  # a bare word is text
            value = tomllib.loads(f"value = {text}")["value"]
    place: Any = table
    try:
        for step in steps[:-1]:
            place = place[int(step)] if isinstance(place, list) else place.setdefault(step, {})
        place[int(steps[-1]) if isinstance(place, list) else steps[-1]] = value
    except (AttributeError, IndexError, TypeError, ValueError):
        raise InputError(
            f"--set {override}: the config has no such table or list entry; "
            "count entries from 0, or set the enclosing key whole"
        ) from None


def _describe(fault: ErrorDetails) -> str:
    steps = [step for step in fault["loc"] if not BRANCH.fullmatch(str(step))]
    if steps[:1] in (["observations"], ["samplers"]):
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
