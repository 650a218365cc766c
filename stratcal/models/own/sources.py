"""Reads the user's source files, following their imports."""

import ast
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib.util import resolve_name
from pathlib import Path
from pkgutil import iter_modules

from stratcal.errors import InputError
from stratcal.models.own.file_digests import digest_of_file, digest_of_text
from stratcal.models.own.modules import Module, find, is_own_file

IMPORTERS = {"import_module", "__import__"}


class Sources:
    def __init__(self, search: Sequence[str]) -> None:
        self._search = search
        self.files: dict[str, Path] = {}
        self.digests: dict[str, str] = {}
        self.literals: dict[Path, set[str]] = {}
        """The strings in the sources of each folder."""
        self.packages: set[str] = set()
        """The top-level names of all that they import."""
        self.missing: list[str] = []
        self.computed_imports: list[str] = []
        self.extend_the_path = False

    def add(self, module: Module) -> None:
        """Layout and comments do not count."""
        if not (file := module.file) or module.name in self.files:
            return
        self.files[module.name] = file
        if file.suffix != ".py":
            self.digests[module.name] = digest_of_file(file)
            return
        try:
            tree = ast.parse(file.read_bytes(), file)
        except (SyntaxError, ValueError) as error:
            line, words = getattr(error, "lineno", 1), getattr(error, "msg", error)
            raise InputError(f"{file}, line {line or 1}: {words}; correct the syntax") from None
        except OSError as error:
            raise InputError(f"{file}: {error.strerror}; make it readable") from None
        self.digests[module.name] = digest_of_text(ast.dump(tree))
        if is_own_file(file):
            package = module.name if module.folders else module.name.rpartition(".")[0]
            for node in ast.walk(tree):
                self._read(node, file, package)

    def add_import(self, name: str, members: Iterable[str] = (), package: str = "") -> None:
        with suppress(ImportError):  # a relative import with no package, which Python refuses too
            name = resolve_name(name, package)
        parts = name.split(".")
        self.packages.add(parts[0])
        for count in range(1, len(parts) + 1):
            if not (module := find(".".join(parts[:count]), self._search) if parts[0] else None):
                self.missing += [name] if count == 1 else []
                return
            if module.file and not is_own_file(module.file):
                return
            self.add(module)
        assert module
        for member in members:
            for stem in _submodules(module) if member == "*" else [member]:
                self.add_import(f"{name}.{stem}")

    def _read(self, node: ast.AST, file: Path, package: str) -> None:
        match node:
            case ast.Constant(str(text)):
                self.literals.setdefault(file.parent, set()).add(text)
            case ast.Import(names):
                for alias in names:
                    self.add_import(alias.name)
            case ast.ImportFrom("sys", names):
                self.extend_the_path |= any(alias.name == "path" for alias in names)
            case ast.ImportFrom(name, names, level):
                self.add_import("." * level + (name or ""), [a.name for a in names], package)
            case ast.Attribute(ast.Name("sys"), "path") | ast.Attribute(_, "addsitedir"):
                self.extend_the_path = True
            case ast.Call(ast.Name(called) | ast.Attribute(_, called)) if called in IMPORTERS:
                match node.args:
                    case [ast.Constant(str(name)), *_]:
                        self.add_import(name, (), package)
                    case _:
                        self.computed_imports.append(f"{file}, line {node.lineno}")


def _submodules(module: Module) -> list[str]:
    return [found.name for found in iter_modules(module.folders)]
