"""Finds modules without running them, and tells the user's own from installed ones."""

import site
import sys
import sysconfig
from collections.abc import Sequence
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import NamedTuple

from stratcal.errors import InputError

INSTALLED = (
    sysconfig.get_path("stdlib"),
    sysconfig.get_path("platstdlib"),
    *site.getsitepackages(),
    str(Path(__file__).parents[2]),  # stratcal, even if it is installed as editable
)


class Module(NamedTuple):
    name: str
    file: Path | None
    """None for a folder without __init__.py, or a module built into Python."""
    folders: list[str]
    """Where its submodules are."""


class Target(NamedTuple):
    module: Module
    attribute: str
    root: Path
    """The folder that is searched first."""
    by_path: bool = False


@cache
def is_own_file(file: str | Path) -> bool:
    path = Path(file).resolve()
    return not (
        str(file).startswith("<frozen ")
        or {"site-packages", "dist-packages"} & set(path.parts)
        or any(path.is_relative_to(Path(folder).resolve()) for folder in INSTALLED)
    )


def is_own_module(name: str) -> bool:
    """Of one that has been imported. Scripts, notebooks and unlisted modules are the user's."""
    if name == "__main__" or (module := sys.modules.get(name)) is None:
        return True
    if file := getattr(module, "__file__", None):
        return is_own_file(file)
    if folders := getattr(module, "__path__", None):
        return any(map(is_own_file, folders))
    top = name.partition(".")[0]
    return top not in sys.stdlib_module_names if top == name else is_own_module(top)


def find(name: str, search: Sequence[str]) -> Module | None:
    parent, _, last = name.rpartition(".")
    spec: ModuleSpec | None
    if parent:
        package = find(parent, search)
        spec = PathFinder.find_spec(last, package.folders) if package else None
    else:  # other finders know of built-in modules and editable installs
        specs = (
            finder.find_spec(name, list(search) if finder is PathFinder else None)
            for finder in sys.meta_path
            if not getattr(finder, "delegates", False)
        )
        spec = next(filter(None, specs), None)
    if not spec:
        return None
    file = Path(spec.origin) if spec.origin and spec.has_location else None
    return Module(name, file, list(spec.submodule_search_locations or ()))


def locate(reference: str, folder: Path, search: Sequence[str]) -> Target:
    place, _, attribute = reference.rpartition(":")
    is_file = place.endswith(".py")
    names = attribute.split(".") + ([] if is_file else place.split("."))
    if not all(name.isidentifier() for name in names):
        raise InputError(
            f"'{reference}' names no function; write path/to/file.py:name or package.module:name"
        )
    if not is_file:
        if not (module := find(place, [str(folder.resolve()), *search])):
            raise InputError(
                f"'{reference}': there is no module {place} in {folder} or among the installed "
                "packages; install it, or write path/to/file.py:name"
            )
        return Target(module, attribute, folder.resolve())
    file = (folder / Path(place).expanduser()).resolve()
    if not file.is_file():
        raise InputError(f"{file} does not exist; give the function's file relative to {folder}")
    # Its plain name, which numba's cache records, unless that would replace a library.
    name = file.stem.replace(".", "_")
    taken = find(name, search)
    if name == "__main__" or (taken and not any(map(is_own_file, _places(taken)))):
        name += "_of_the_user"
    return Target(Module(name, file, []), attribute, file.parent, by_path=True)


def _places(module: Module) -> Sequence[str | Path]:
    return [module.file] if module.file else module.folders
