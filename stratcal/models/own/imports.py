"""Imports the user's modules afresh, and keeps those of different loads apart."""

import builtins
import importlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, ClassVar

from stratcal.models.own.file_digests import digest_of_text
from stratcal.models.own.modules import Target, is_own_file, is_own_module
from stratcal.models.own.sources import Sources


class Imports:
    """The modules and folders of one load. Python sees those of one load at a time."""

    active: ClassVar["Imports | None"] = None
    delegates = True  # so that `modules.find` passes it over

    def __init__(self, root: Path, sources: Sources) -> None:
        self._root, self._sources = root, sources
        self._folders = [str(root)]
        self._modules: dict[str, ModuleType] = {}
        own = (name for name, file in sources.files.items() if is_own_file(file))
        self._packages = {name.partition(".")[0] for name in own}

    def load(self, target: Target) -> ModuleType:
        self._activate()
        before, (name, file, _) = list(sys.path), target.module
        try:
            if not target.by_path:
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
        if Imports.active is not self:
            self._activate()
        return builtins.__import__(*arguments, **options)

    def own(self, module: ModuleType) -> None:
        self._packages.add(module.__name__.partition(".")[0])
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self.import_}

    @contextmanager
    def numba_cache(self) -> Iterator[None]:
        """One for each state of the sources, since numba misses edits to other files."""
        if "numba" not in self._sources.packages:
            yield
            return
        config: Any = importlib.import_module("numba").config
        before, digest = config.CACHE_DIR, digest_of_text(ascii(self._sources.digests))[:16]
        if not before.endswith(digest):
            config.CACHE_DIR = str(Path(before or self._root / "__pycache__") / digest)
        try:
            yield
        finally:
            config.CACHE_DIR = before

    def _activate(self) -> None:
        if previous := Imports.active:
            previous._modules = previous._take_modules()
            sys.path[:] = previous.other_folders()
            sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not previous]
        self._take_modules()  # the caller's own imports of them may be out of date
        sys.modules.update(self._modules)
        sys.path[:0] = self._folders
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        Imports.active = self

    def _take_modules(self) -> dict[str, ModuleType]:
        packages = self._packages - {"__main__"}
        names = [n for n in list(sys.modules) if n.partition(".")[0] in packages]
        return {name: sys.modules.pop(name) for name in list(filter(is_own_module, names))}


class _Loader(SourceFileLoader):
    def __init__(self, name: str, file: str, imports: Imports) -> None:
        super().__init__(name, file)
        self._imports = imports

    def get_code(self, fullname: str) -> CodeType:
        """Never from a .pyc, which misses an edit that keeps the size and the second."""
        return self.source_to_code(self.get_data(self.path), self.path)

    def exec_module(self, module: ModuleType) -> None:
        self._imports.own(module)
        with self._imports.numba_cache():
            super().exec_module(module)
