"""Loads a user's function from its sources as they are now."""

import importlib
import sys
import traceback
from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from stratcal.errors import InputError, suggestion
from stratcal.models.own.imports import Imports
from stratcal.models.own.modules import Target, is_own_file, locate
from stratcal.models.own.sources import Sources


def load_function(reference: str, folder: Path) -> Callable[..., Any]:
    """The reference is `path/to/file.py:name` or `package.module:name`."""
    target, sources = read_sources(reference, folder)
    place = target.module.file or target.module.name
    try:
        module = Imports(target.root, sources).load(target)
    except (Exception, SystemExit) as error:
        raise InputError(_import_fault(error, place)) from error
    try:
        function: Any = reduce(getattr, target.attribute.split("."), module)
    except AttributeError:
        known = [name for name, v in vars(module).items() if callable(v) and name[0] != "_"]
        remedy = suggestion(target.attribute, known) if known else "define it there"
        raise InputError(f"{place} has no '{target.attribute}'; {remedy}") from None
    if not callable(function):
        raise InputError(f"{place}: '{target.attribute}' cannot be called; name a function")
    return function


def read_sources(
    reference: str, folder: Path, search: Sequence[str] | None = None
) -> tuple[Target, Sources]:
    """Runs none of them. By default, the folders of an earlier load are not searched."""
    importlib.invalidate_caches()
    if search is None:
        search = Imports.active.other_folders() if Imports.active else sys.path
    target = locate(reference, folder, search)
    sources = Sources([str(target.root), *search])
    sources.add(target.module)
    if "." in target.module.name:
        sources.add_import(target.module.name)
    return target, sources


def _import_fault(error: BaseException, place: object) -> str:
    for frame in traceback.extract_tb(error.__traceback__):
        if is_own_file(frame.filename) and Path(frame.filename).is_file():
            place = f"{frame.filename}, line {frame.lineno}"
    if isinstance(error, SyntaxError):
        return f"{error.filename}, line {error.lineno}: {error.msg}; correct the syntax"
    remedy = 'correct it, or move code that is not for import under if __name__ == "__main__"'
    if isinstance(error, ImportError):
        remedy = f"correct the import, or install what it needs for {sys.executable}"
    return f"{place}: {type(error).__name__} on import ({error}); {remedy}"
