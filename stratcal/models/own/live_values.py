"""Names a Python value by all that it holds and, for the user's own code, all that it refers to."""

import dis
import hashlib
from collections import ChainMap
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from stratcal.models.own.file_digests import digest_of_text
from stratcal.models.own.modules import is_own_file, is_own_module
from stratcal.models.own.sources import IMPORTERS, Sources
from stratcal.models.own.value_parts import library_name, members_of

# Entries of classes and modules that Python or a library derives from the rest, or from the place.
BOOKKEEPING = (
    *("__module__", "__doc__", "__dict__", "__weakref__", "__slotnames__", "__firstlineno__"),
    *("__annotat", "__dataclass_", "__pydantic_", "__signature__", "_abc_", "__orig_bases__"),
    *("__builtins__", "__cached__", "__loader__", "__spec__", "__path__", "__warningregistry__"),
)
PLAIN = {type(None), bool, int, float, complex, bytes, type(...)}


class LiveValues:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._seen: ChainMap[int, tuple[str, Any]] = ChainMap()  # holds each, to keep its id
        self._folder = Path.cwd()
        self._depth = 0
        self.files: set[Path] = set()
        self.literals: dict[Path, set[str]] = {}
        self.unnamed: list[str] = []

    def digest(self, value: Any, name: str) -> str:
        """`name` is what the user calls the value."""
        if type(value) in PLAIN:
            return hex(value) if type(value) is int else repr(value)
        if type(value) is str:
            return repr(self._text(value))
        if id(value) not in self._seen:
            self._seen[id(value)] = f"cycle to {self._depth}", value
            self._depth += 1
            folder = self._folder
            parts = list(self._parts(value, name))
            self._folder, self._depth = folder, self._depth - 1
            self._seen[id(value)] = digest_of_text(repr(parts)), value
        return self._seen[id(value)][0]

    def _text(self, text: str) -> str:
        """A path below the code's folder counts as relative, since the folder may move."""
        if len(text) < 4096:
            if Path(text).is_absolute() and Path(text).is_relative_to(self._folder):
                text = f"./{Path(text).relative_to(self._folder)}"
            self.literals.setdefault(self._folder, set()).add(text)
        return text

    def _parts(self, value: Any, name: str) -> Iterator[str]:
        kind = type(value)
        yield kind.__name__
        if kind in (set, frozenset):
            yield from sorted(self._apart(member, name) for member in value)
        elif kind in (np.ndarray, np.memmap) and not value.dtype.hasobject:
            content = np.ascontiguousarray(value).reshape(-1).view(np.uint8)
            yield f"{value.dtype.descr} {value.shape} {hashlib.sha256(content.data).hexdigest()}"
        elif label := library_name(value):
            yield label
        elif kind is FunctionType:
            yield from self._function(value)
        elif isinstance(value, type | ModuleType):
            yield self.digest((kind, value.__bases__), name) if isinstance(value, type) else ""
            for key, member in sorted(vars(value).items()):
                if key == "__pydantic_fields__" or not key.startswith(BOOKKEEPING):
                    yield key + self.digest(member, f"{value.__name__}.{key}")
        else:
            try:
                members = members_of(value)
            except Exception:  # whatever its own pickling raises
                self.unnamed.append(f"{name} (a {kind.__name__})")
            else:
                yield from (self.digest(member, name) for member in members)

    def _apart(self, value: Any, name: str) -> str:
        """Leaves no trace of the order in which a set gave its members."""
        self._seen = self._seen.new_child()
        digest = self.digest(value, name)
        self._seen = self._seen.parents
        return digest

    def _function(self, function: FunctionType) -> Iterator[str]:
        code, name = function.__code__, function.__qualname__
        if is_own_file(code.co_filename):
            if "__file__" in function.__globals__ and (file := Path(code.co_filename)).is_file():
                self.files.add(file.absolute())
                self._folder = file.absolute().parent
            yield from self._code(code, function.__globals__)
        else:  # made by a library, perhaps around the user's own
            yield code.co_qualname
        yield self.digest((function.__defaults__, function.__kwdefaults__), f"a default of {name}")
        yield self.digest(vars(function), f"an attribute of {name}")
        for variable, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            yield self.digest(cell, f"'{variable}' in {name}")

    def _code(self, code: CodeType, scope: dict[str, Any]) -> Iterator[str]:
        arguments = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount
        yield repr(
            (code.co_code, code.co_exceptiontable, code.co_names, code.co_varnames, arguments)
        )
        yield str(code.co_flags & 0x2FF)  # without those of a notebook's compiler
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                yield from self._code(constant, scope)
            else:
                yield self.digest(constant, code.co_qualname)
        if dynamic := ({"eval", "exec", "globals"} & set(_global_names(code)) - set(scope)) | (
            IMPORTERS & set(code.co_names)
        ):
            self.unnamed.append(f"what {code.co_qualname} reaches by {min(dynamic)}()")
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for at, step in enumerate(steps):
            if step.opname == "IMPORT_NAME":
                level, members = steps[at - 2].argval, steps[at - 1].argval or ()
                package = scope.get("__package__") or ""
                self._sources.add_import("." * level + step.argval, members, package)
            elif step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in scope:
                value = _attribute_used(scope[step.argval], steps[at + 1 :])
                yield self.digest(value, f"'{step.argval}' in {code.co_qualname}")


def _global_names(code: CodeType) -> list[str]:
    return [step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"]


def _attribute_used(value: Any, steps: list[dis.Instruction]) -> Any:
    """Of the user's module, only what the code takes from it counts."""
    for step in steps:
        if not isinstance(value, ModuleType) or not is_own_module(value.__name__):
            break
        if step.opname not in ("LOAD_ATTR", "LOAD_METHOD") or step.argval not in vars(value):
            break
        value = vars(value)[step.argval]
    return value
