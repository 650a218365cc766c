"""A user's function, in a form that can be sent to other ranks."""

import inspect
import pickle
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from stratcal.errors import InputError, JobFault, suggestion
from stratcal.models.own import code_identity
from stratcal.models.own.loading import load_function
from stratcal.models.own.modules import is_own_module
from stratcal.models.own.opened_files import data_among, noting_reads
from stratcal.models.own.schema import FunctionSettings

_loaded: dict[str, Callable[..., Any]] = {}  # by digest; a rank is sent the model for each stage


class Code:
    def __init__(self, settings: FunctionSettings, folder: Path) -> None:
        self._given: str | bytes | Callable[..., Any] = settings.function
        self._folder, self._depends_on = folder.absolute(), settings.depends_on
        self._is_lenient = settings.version is not None
        self._started, given, read = time.time(), settings.function, set[str]()
        with noting_reads(read):
            function = load_function(given, self._folder) if isinstance(given, str) else given
        self.identity = self._identify(given)
        self._refuse_uncounted(read)
        self._function: Callable[..., Any] | None = function
        self.signature = inspect.signature(function)

    def __getstate__(self) -> dict[str, Any]:
        state = self.__dict__ | {"_function": None, "signature": None}
        if callable(self._given):
            try:
                state["_given"] = _by_value(self._given, self.identity.files)
            except (TypeError, pickle.PicklingError) as error:
                raise JobFault(
                    f"model.function cannot be sent to another process ({error}); "
                    'put it in a file, and name it as "file.py:name"'
                ) from None
        return state

    @property
    def function(self) -> Callable[..., Any]:
        if not self._function:
            if self.identity.digest not in _loaded:
                _loaded[self.identity.digest] = self._load()
            self._function = _loaded[self.identity.digest]
        return self._function

    @contextmanager
    def reading_only_what_counts(self) -> Iterator[None]:
        read: set[str] = set()
        try:
            with noting_reads(read):
                yield
        finally:
            if read:
                self._refuse_uncounted(read)

    def _refuse_uncounted(self, read: set[str]) -> None:
        if self._depends_on is not None or self._is_lenient:
            return
        counted = {path.resolve() for path in self.identity.files}
        for path in data_among(read, self._started):
            if path.resolve() not in counted:
                raise JobFault(
                    f"model.function reads {path}, and an edit to that would go unnoticed; list "
                    "the files or folders that it reads in model.depends_on"
                )

    def takes(self, name: str) -> bool:
        return name in self.signature.parameters

    def check_arguments(self, names: list[str]) -> None:
        try:
            self.signature.bind(**dict.fromkeys(names))
        except TypeError:
            unknown = [name for name in names if not self.takes(name)]
            remedy = "give each of its arguments under [model.parameters], or as an output's axis"
            if unknown and "**" not in str(self.signature) and self.signature.parameters:
                error = TypeError(f"it has no argument '{unknown[0]}'")
                remedy = suggestion(unknown[0], self.signature.parameters)
            raise InputError(f"model.function: {error}; {remedy}") from None

    def _identify(self, given: str | Callable[..., Any]) -> code_identity.Identity:
        paths = self._depends_on and [path.absolute() for path in self._depends_on]
        if isinstance(given, str):
            return code_identity.of_reference(given, self._folder, paths, lenient=self._is_lenient)
        return code_identity.of_callable(given, paths, lenient=self._is_lenient)

    def _load(self) -> Callable[..., Any]:
        if isinstance(self._given, bytes):
            return pickle.loads(self._given)
        assert isinstance(self._given, str)
        try:
            function = load_function(self._given, self._folder)
            is_same = self._identify(self._given).digest == self.identity.digest
        except InputError as error:
            raise JobFault(f"on another rank: {error}") from None
        if not is_same:
            raise JobFault(
                f"{self._given}, or a file that it uses, changed while the job ran; give the "
                "command again. If it writes that file itself, list its inputs in model.depends_on"
            )
        return function


def forget_loaded() -> None:
    _loaded.clear()


def _by_value(function: Callable[..., Any], sources: list[Path]) -> bytes:
    """A notebook's functions cannot be imported, and its modules may have changed on disk."""
    import cloudpickle

    names = set(map(str, sources))
    modules = [
        m for m in list(sys.modules.values()) if getattr(m, "__dict__", {}).get("__file__") in names
    ]
    own = {module for module in modules if is_own_module(module.__name__)}
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(function)
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)
