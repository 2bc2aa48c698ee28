"""NumPy's methods and protocols. Most lead to `vast.numpy`, which is imported when one is used."""

import functools
import importlib
import math
import sys
from collections.abc import Callable
from typing import Any

from . import _exchange
from ._errors import Vast

_METHODS = """
    argpartition argsort astype byteswap choose clip compress conj conjugate copy cumprod cumsum
    diagonal dot dump dumps flatten getfield nonzero partition put ravel repeat reshape resize round
    searchsorted setfield setflags sort squeeze std swapaxes take tofile trace transpose var view
"""


class _Functions(dict[str, Callable[..., Any]]):
    def __missing__(self, name: str) -> Callable[..., Any]:
        self[name] = importlib.import_module("vast.numpy._methods").METHODS[name]
        return self[name]


_FUNCTIONS = _Functions()
# NumPy's ufuncs that are one routine of Vast. `vast.numpy` fills it in. A routine that refuses a
# dtype leaves the call to the general way, which may run it on the host.
ROUTINES: dict[object, Callable[..., Any]] = {}


def call(name: str, /, *arguments: object, **keywords: object) -> Any:
    """Calls one of NumPy's ufuncs, by its name."""
    return getattr(importlib.import_module("vast.numpy"), name)(*arguments, **keywords)


def _make_method(name: str) -> Callable[..., Any]:
    def method(*arguments: object, **keywords: object) -> Any:
        return _FUNCTIONS[name](*arguments, **keywords)

    method.__name__ = name
    method.__doc__ = f"As `numpy.ndarray.{name}`."
    return method


def _make_reduction(name: str) -> Callable[..., Any]:
    routine, general = getattr(Vast, name), _make_method(name)

    @functools.wraps(general)
    def method(self: Any, *arguments: object, **keywords: object) -> Any:
        if not arguments and not keywords:
            try:
                return routine(self)
            except TypeError:
                pass
        return general(self, *arguments, **keywords)

    return method


def apply_ufunc(ufunc: Any, method: str, *inputs: object, **keywords: object) -> Any:
    return _FUNCTIONS["apply_ufunc"](ufunc, method, inputs, keywords)


def view_with_shape(self: Any, shape: object) -> Any:
    """Gives what an array becomes when its `shape` is set."""
    if self.is_scalar():
        raise AttributeError("the shape of a scalar cannot be set")
    # Only a size that does not fit is a ValueError.
    shape = self.reshape(shape).shape
    try:
        return Vast.reshape(self, shape, Vast.CopyMode.NEVER)
    except ValueError:
        raise AttributeError("that shape needs a copy of the elements; use reshape") from None


def _set_imag(self: Any, value: object) -> None:
    if self.dtype.kind != "c":
        raise TypeError(f"an array of {self.dtype} has no imaginary part to write to")
    Vast.imag(self)[...] = value


def _to_bytes(self: Any, order: str = "C") -> bytes:
    return self.to_bytes().get_data() if order == "C" else self.__array__().tobytes(order)


def _round(self: Any, ndigits: int | None = None) -> Any:
    if self.ndim > 0:
        raise TypeError("round takes one number; numpy.round takes an array")
    return round(self.item()) if ndigits is None else self.round(ndigits)


def _copy_edges(x: Any, length: int) -> Any:
    """Gives a NumPy array with only the first and the last `length` positions along each axis."""
    shape = [min(extent, 2 * length) for extent in x.shape]
    for axis, extent in reversed(list(enumerate(x.shape))):
        if extent > 2 * length:
            windows = Vast.moveaxis(Vast.sliding_windows(x, length, axis), [-1], [axis + 1])
            x = windows[(*[slice(None)] * axis, slice(None, None, extent - length))]
    return _exchange.copy_to_host(x).reshape(shape)


def _to_text(self: Any) -> str:
    """NumPy's print options apply, in a program that has NumPy."""
    if "numpy" not in sys.modules or self.get_device() is None:
        return str(self.to_string())
    numpy = sys.modules["numpy"]
    options = numpy.get_printoptions()
    if self.size <= options["threshold"] or self.ndim == 0:
        return str(_exchange.copy_to_host(self))
    # A graph would record the views, and each adds an axis.
    if Vast.Graph.get_recording() is not None or self.ndim > 16:
        return str(self.to_string())
    return str(numpy.array2string(_copy_edges(self, options["edgeitems"] + 1), threshold=0))


def _name_for_dask(self: Any) -> Any:
    """Dask asks for this when it first meets an array, and then needs to know the type."""
    return importlib.import_module("vast.dask").name_values(self)


def install(cls: Any) -> None:
    for name in _METHODS.split():
        setattr(cls, name, _make_method(name))
    for name in ("all", "any", "argmax", "argmin", "max", "mean", "min", "prod", "sum"):
        setattr(cls, name, _make_reduction(name))
    for name in ("ctypes", "data", "flags"):
        setattr(cls, name, property(_make_method(name)))
    cls.flat = property(_make_method("flat"), lambda self, x: self.flat.__setitem__(..., x))

    cls.__array_function__ = _make_method("apply_function")
    cls.__array_interface__ = property(_exchange.describe_for_numpy)
    cls.__array_priority__ = 1.0

    read_only_item = cls.item
    cls.item = lambda self, *at: _FUNCTIONS["item"](self, *at) if at else read_only_item(self)
    cls.__str__ = _to_text
    cls.__dask_tokenize__ = _name_for_dask
    cls.__rdivmod__ = lambda self, other: (other // self, other % self)
    cls.__round__ = _round
    cls.__trunc__ = lambda self: math.trunc(self.item())
    cls.__floor__ = lambda self: math.floor(self.item())
    cls.__ceil__ = lambda self: math.ceil(self.item())
    cls.is_integer = lambda self: float(self).is_integer()
    cls.tobytes = _to_bytes
    cls.fill = lambda self, value: self.__setitem__(..., value)

    cls.real = property(Vast.real, lambda self, value: Vast.real(self).__setitem__(..., value))
    cls.imag = property(Vast.imag, _set_imag)
    cls.itemsize = property(lambda self: self.dtype.itemsize)
    cls.nbytes = property(lambda self: math.prod(self.shape) * self.itemsize)
    cls.strides = property(lambda self: tuple(self.get_strides()))
