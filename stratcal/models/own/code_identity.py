"""A name for a user's function that changes with any edit that could change its results."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

from stratcal.errors import InputError
from stratcal.models.own.file_digests import (
    digest_of_file,
    digest_of_files,
    digest_of_text,
    files_in,
)
from stratcal.models.own.live_values import LiveValues
from stratcal.models.own.loading import load_function, read_sources
from stratcal.models.own.modules import find, is_own_file, is_own_module
from stratcal.models.own.sources import Sources

__all__ = ["Identity", "digest_of_files", "of_callable", "of_reference"]

NOT_DATA = ("/proc/", "/sys/", "/dev/")


@dataclass(frozen=True)
class Identity:
    digest: str
    files: list[Path]
    """Those that count."""


def of_reference(
    reference: str, folder: Path, depends_on: Sequence[Path] | None, *, lenient: bool = False
) -> Identity:
    target, sources = read_sources(reference, folder)
    if sources.extend_the_path:  # only running them shows where their imports lead
        load_function(reference, folder)
        _, sources = read_sources(reference, folder, sys.path)
    if not lenient:
        _refuse(_hidden_imports(sources))
    installed = target.module.file and not is_own_file(target.module.file)
    code = [target.attribute, _versions(target.module.name) if installed else []]
    return _identity(code, sources, depends_on and [folder / path for path in depends_on])


def of_callable(
    function: Callable[..., Any], depends_on: Sequence[Path] | None, *, lenient: bool = False
) -> Identity:
    sources = Sources(sys.path)
    values = LiveValues(sources)
    code: list[Any] = []
    try:
        code.append(values.digest(function, "the model's function"))
    except RecursionError:
        values.unnamed.append("a value that is nested too deeply")
    if not lenient:
        _refuse(values.unnamed + _hidden_imports(sources))
    while isinstance(function, partial):
        function = function.func
    home = getattr(function, "__module__", None)
    if home and not is_own_module(home) and (module := find(home, sys.path)):
        sources.add(module)
        code.append(_versions(home))
    for folder, literals in values.literals.items():
        sources.literals.setdefault(folder, set()).update(literals)
    return _identity(code, sources, depends_on, values.files)


def _identity(
    code: list[Any],
    sources: Sources,
    depends_on: Sequence[Path] | None,
    shown: set[Path] | None = None,
) -> Identity:
    files = {*sources.files.values(), *(shown or ())}
    data: object
    if depends_on is None:
        named = {(name, file) for name, file in _named_files(sources) if file not in files}
        data = sorted({(name, digest_of_file(file)) for name, file in named})
        files.update(file for _, file in named)
    else:
        data = digest_of_files(depends_on)
        files.update(file for path in depends_on for file in files_in(path))
    return Identity(
        digest_of_text(ascii([code, sorted(sources.digests.items()), data])), sorted(files)
    )


def _named_files(sources: Sources) -> Iterator[tuple[str, Path]]:
    """Also those named in two pieces, as in `HERE / "data" / "wells.csv"`."""
    for folder, literals in sources.literals.items():
        names = {name: os.path.expanduser(name) for name in literals if _may_be_path(name)}  # noqa: PTH111
        homes = {folder, Path.cwd()}
        # Unlike Path's methods, os.path's accept text that is too long to be a path.
        homes |= set(filter(os.path.isdir, (h / path for h in homes for path in names.values())))
        for home in homes:
            for name, path in names.items():
                if os.path.isfile(file := home / path) and not _is_system_state(file):  # noqa: PTH113
                    yield name, file


def _may_be_path(text: str) -> bool:
    return bool(text.strip("/")) and text.isprintable()


def _is_system_state(file: Path) -> bool:
    return str(file).startswith(NOT_DATA) and not file.is_relative_to("/dev/shm")


def _versions(module: str) -> list[str]:
    names = metadata.packages_distributions().get(module.partition(".")[0], [])
    return sorted({metadata.version(name) for name in names})


def _hidden_imports(sources: Sources) -> list[str]:
    lost = sources.missing if sources.extend_the_path else []
    return [f"the import at {place}" for place in sources.computed_imports] + [
        f"the module {name}" for name in lost
    ]


def _refuse(unnamed: list[str]) -> None:
    if unnamed:
        raise InputError(
            f"cannot tell whether {unnamed[0]} has changed since runs were stored; "
            "set model.version, and change it whenever that changes"
        )
