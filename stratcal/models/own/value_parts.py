"""Takes Python values apart, leaving out what differs from process to process."""

import copyreg
import inspect
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePath
from types import CellType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numpy as np

from stratcal.models.own.file_digests import digest_of_file
from stratcal.models.own.modules import is_own_module


def library_name(value: Any) -> str | None:
    if isinstance(value, ModuleType):
        return None if is_own_module(value.__name__) else value.__name__
    if value is np.random.mtrand._rand:  # in SciPy's distributions
        return "numpy.random"
    if not callable(value):
        return None
    module, name = getattr(value, "__module__", None), getattr(value, "__name__", None)
    if not isinstance(module, str) or not isinstance(name, str) or is_own_module(module):
        return None
    exported = getattr(sys.modules[module], name, None) is value
    return f"{module}.{name}" if exported or isinstance(value, type) else None


def members_of(value: Any) -> list[Any]:
    kind = type(value)
    if kind in (list, tuple):
        return list(value)
    if kind in (dict, MappingProxyType):
        return list(value.items())
    if isinstance(value, PurePath):
        return [str(value)]
    if kind is CellType:
        with suppress(ValueError):
            return [value.cell_contents]
        return []
    if kind is MethodType:
        return [value.__func__, value.__self__]
    if kind in (staticmethod, classmethod) or kind.__name__ == "_lru_cache_wrapper":
        return [value.__wrapped__]
    if isinstance(value, property):
        return [value.fget, value.fset]
    if kind.__name__ == "FieldInfo":  # pydantic's
        return [value.default, value.default_factory, value.alias]
    if kind is cached_property:
        return [value.func]
    if kind.__module__.startswith("numba") and callable(value):  # its pickle has a random id
        return [value.__wrapped__, getattr(value, "targetoptions", None)]
    if (pandas := sys.modules.get("pandas")) and kind is pandas.DataFrame:  # not by its blocks
        return [value.columns, value.index, value.attrs, *(c.array for _, c in value.items())]
    reducer: Any = copyreg.dispatch_table.get(kind)
    recipe = reducer(value) if reducer else value.__reduce_ex__(4)
    if isinstance(recipe, str):
        home = getattr(value, "__module__", None) or kind.__module__
        if not is_own_module(home):
            return [recipe]
        return [recipe, digest_of_file(Path(inspect.getfile(sys.modules[home])))]  # compiled code
    return [*recipe[:3], *(list(items or ()) for items in recipe[3:5])]
