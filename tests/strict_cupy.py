"""A stand-in for CuPy that computes with NumPy, and refuses whatever the installed CuPy would."""

import inspect
import re
import sys
from functools import reduce
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.linalg

from stratcal.backends import gpu

SIZED_BY_THE_DEVICE = {"nonzero", "flatnonzero", "unique"}
real = SimpleNamespace()  # CuPy's modules
transfers = []  # the size of each, in either direction; a wait for a count is one of size 1


class Array(np.lib.mixins.NDArrayOperatorsMixin):
    __cuda_array_interface__ = None

    def __init__(self, values):
        self._values = np.asarray(values)

    def __array__(self, *_, **__):
        raise TypeError("implicit conversion to a NumPy array")

    def __array_function__(self, function, _, arguments, options):
        twin = reduce(getattr, [*function.__module__.split(".")[1:], function.__name__], real.cupy)
        inspect.signature(twin).bind(*arguments, **options)
        return _call(function, arguments, options)

    def __array_ufunc__(self, ufunc, method, *arguments, **options):
        assert method == "__call__" and set(options) <= {"out", "dtype"}
        assert hasattr(real.cupy, ufunc.__name__) or hasattr(real.special, ufunc.__name__)
        return _call(ufunc, arguments, options)

    def __getattr__(self, name):
        twin, own = getattr(real.cupy.ndarray, name), getattr(self._values, name)
        if not callable(own):
            return own if name in ("shape", "size", "ndim", "dtype") else _on_device(own)

        def method(*arguments, **options):
            assert set(options) <= set(re.findall(r"(\w+)=", twin.__doc__.splitlines()[0]))
            return _call(own, arguments, options)

        return method

    def __getitem__(self, index):
        return Array(self._values[_index(index)])

    def __setitem__(self, index, values):
        self._values[_index(index)] = _plain(values)

    def __len__(self):
        return len(self._values)

    def __bool__(self):
        return bool(_download(self))

    def __float__(self):
        return float(_download(self))


def _call(function, arguments, options):
    if function.__name__ in SIZED_BY_THE_DEVICE:
        transfers.append(1)
    return _on_device(function(*_plain(arguments), **{k: _plain(v) for k, v in options.items()}))


def _plain(value):
    if isinstance(value, np.ndarray):
        raise TypeError("a NumPy array is mixed with the device's")
    if isinstance(value, list | tuple):
        return type(value)(map(_plain, value))
    return value._values if isinstance(value, Array) else value


def _on_device(value):
    if isinstance(value, list | tuple):
        return tuple(map(_on_device, value))  # without the names that NumPy's tuples have
    return Array(value) if isinstance(value, np.ndarray | np.generic) else value


def _index(index):
    """CuPy copies an index from the host. It takes masks only in some places, so none are used."""
    parts = index if isinstance(index, tuple) else (index,)
    assert not any(getattr(part, "dtype", None) == np.bool_ for part in parts[1:])
    for part in parts:
        if isinstance(part, np.ndarray):
            transfers.append(part.size)
        elif isinstance(part, Array) and part.dtype == np.bool_:
            transfers.append(1)
    return tuple(part._values if isinstance(part, Array) else part for part in parts)


def _download(array):
    transfers.append(array.size)
    return array._values.copy()


def _upload(values, dtype=None, order=None):
    if not isinstance(values, Array):
        transfers.append(np.size(values))
    return Array(np.array(getattr(values, "_values", values), dtype, order=order))


def _solve_triangular(a, b, trans=0, lower=False, check_finite=False):
    """CuPy's needs cuBLAS even to be imported. It broadcasts nothing and keeps the type of `a`."""
    a, b = _plain((a, b))
    assert a.shape[:-1] == b.shape[:-1]
    return Array(scipy.linalg.solve_triangular(a, b.astype(a.dtype), trans, lower))


class Library:
    asarray, asnumpy = staticmethod(_upload), staticmethod(_download)

    def __getattr__(self, name):
        twin = getattr(real.cupy, name)

        def function(*arguments, **options):
            inspect.signature(twin).bind(*arguments, **options)
            return _call(getattr(np, name), arguments, options)

        return function


def stand_in(monkeypatch):
    real.cupy = pytest.importorskip("cupy", reason="needs the cuda extra")
    real.special = pytest.importorskip("cupyx.scipy.special")
    monkeypatch.setitem(sys.modules, "cupy", Library())
    linalg = SimpleNamespace(solve_triangular=_solve_triangular)
    monkeypatch.setitem(sys.modules, "cupyx.scipy.linalg", linalg)
    monkeypatch.setattr("stratcal.backends.gpu.multiprocessors", lambda: 132)
    transfers.clear()
    return transfers


@pytest.fixture(params=["stand-in", pytest.param("card", marks=pytest.mark.gpu)])
def any_cupy(request, monkeypatch):
    if request.param == "stand-in":
        stand_in(monkeypatch)
    elif not gpu.count():
        pytest.skip("needs a GPU")
