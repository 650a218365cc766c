"""Loads a user's function from its sources as they are now."""

import builtins
import importlib
import sys
import traceback
from collections.abc import Callable, Sequence
from functools import reduce
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, ClassVar

from stratcal.errors import InputError, suggestion
from stratcal.models.own.modules import Target, is_own_file, is_own_module, locate
from stratcal.models.own.sources import Sources


def load_function(reference: str, folder: Path) -> Callable[..., Any]:
    """The reference is `path/to/file.py:name` or `package.module:name`."""
    target, sources = read_sources(reference, folder)
    place = target.module.file or target.module.name
    try:
        module = _Imports(target.root, sources).load(target)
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
        search = _Imports.active.other_folders() if _Imports.active else sys.path
    target = locate(reference, folder, search)
    sources = Sources([str(target.root), *search])
    sources.add(target.module)
    if "." in target.module.name:
        sources.add_import(target.module.name)
    return target, sources


class _Imports:
    """The modules and folders of one load. Python sees those of one load at a time."""

    active: ClassVar["_Imports | None"] = None
    delegates = True

    def __init__(self, root: Path, sources: Sources) -> None:
        self._folders = [str(root)]
        self._modules: dict[str, ModuleType] = {}
        own = (name for name, file in sources.files.items() if is_own_file(file))
        self._packages = {name.partition(".")[0] for name in own}

    def load(self, target: Target) -> ModuleType:
        self._activate()
        before, (name, file, _) = list(sys.path), target.module
        try:
            if "." in name or not file or not is_own_file(file) and name in sys.modules:
                return importlib.import_module(name)
            spec = spec_from_file_location(name, file, loader=_Loader(name, str(file), self))
            assert spec and spec.loader
            module = sys.modules[name] = module_from_spec(spec)
            spec.loader.exec_module(module)
            return module
        finally:
            self._folders[:0] = [folder for folder in sys.path if folder not in before]

    def other_folders(self) -> list[str]:
        folders = list(sys.path)
        for folder in filter(folders.__contains__, self._folders):
            folders.remove(folder)
        return folders

    def find_spec(self, name: str, path: Sequence[str] | None, _: Any = None) -> ModuleSpec | None:
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path) for finder in later)), None)
        if spec and type(spec.loader) is SourceFileLoader and is_own_file(file := spec.loader.path):
            nearby = any(Path(file).is_relative_to(folder) for folder in self._folders)
            if nearby or name.partition(".")[0] in self._packages:
                spec.loader = _Loader(name, file, self)
        return spec

    def import_(self, *arguments: Any, **options: Any) -> ModuleType:
        """So that an import inside a function gets its own neighbour, even after another load."""
        if _Imports.active is not self:
            self._activate()
        return builtins.__import__(*arguments, **options)

    def own(self, module: ModuleType) -> None:
        self._packages.add(module.__name__.partition(".")[0])
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self.import_}

    def _activate(self) -> None:
        if previous := _Imports.active:
            previous._modules = previous._take_modules()
            sys.path[:] = previous.other_folders()
            sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not previous]
        self._take_modules()  # the caller's own imports of them may be out of date
        sys.modules.update(self._modules)
        sys.path[:0] = self._folders
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        _Imports.active = self

    def _take_modules(self) -> dict[str, ModuleType]:
        packages = self._packages - {"__main__"}
        names = [n for n in list(sys.modules) if n.partition(".")[0] in packages]
        return {name: sys.modules.pop(name) for name in list(filter(is_own_module, names))}


class _Loader(SourceFileLoader):
    def __init__(self, name: str, file: str, imports: _Imports) -> None:
        super().__init__(name, file)
        self._imports = imports

    def get_code(self, fullname: str) -> CodeType:
        """Never from a .pyc, which misses an edit that keeps the size and the second."""
        return self.source_to_code(self.get_data(self.path), self.path)

    def exec_module(self, module: ModuleType) -> None:
        self._imports.own(module)
        super().exec_module(module)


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
