"""NumPy's methods and protocols. Each leads to the function of that name in `vast._numpy`."""

import importlib
import math
from collections.abc import Callable
from typing import Any

from ._errors import Vast

_METHODS = """
    all any argmax argmin argsort clip conj conjugate copy cumprod cumsum diagonal dot max mean min
    nonzero prod ravel repeat round searchsorted squeeze std sum swapaxes take trace var
"""


# NumPy hands these over only when they are called with `like=`.
_CREATORS = {
    "arange",
    "array",
    "asanyarray",
    "asarray",
    "empty",
    "eye",
    "full",
    "ones",
    "tri",
    "zeros",
}


def call(name: str, /, *arguments: object, **keywords: object) -> Any:
    return importlib.import_module("vast._numpy").call_function(name, arguments, keywords)


def _make_method(name: str) -> Callable[..., Any]:
    def method(self: Any, *arguments: object, **keywords: object) -> Any:
        return call(name, self, *arguments, **keywords)

    method.__name__ = name
    method.__doc__ = f"As `numpy.{name}`."
    return method


def _spread(arguments: tuple[Any, ...]) -> Any:
    """A shape or some axes may come one by one."""
    return arguments[0] if len(arguments) == 1 else arguments


def _array_function(self: Any, function: Any, _types: object, arguments: Any, keywords: Any) -> Any:
    if function.__name__ in _CREATORS:
        return importlib.import_module("vast").asarray(
            function(*arguments, **keywords), device=self.device
        )
    module = function.__module__.removeprefix("numpy").lstrip(".")
    return call(f"{module}.{function.__name__}".lstrip("."), *arguments, **keywords)


def _array_ufunc(_self: Any, ufunc: Any, method: str, *inputs: object, **keywords: object) -> Any:
    return importlib.import_module("vast._numpy").apply_ufunc(
        ufunc.__name__, method, inputs, keywords
    )


def install(cls: Any) -> None:
    for name in _METHODS.split():
        setattr(cls, name, _make_method(name))
    cls.__array_function__ = _array_function
    cls.__array_ufunc__ = _array_ufunc
    cls.__array_priority__ = 1.0

    cls.astype = lambda self, dtype, *, copy=True: call("astype", self, dtype, copy=copy)
    cls.reshape = lambda self, *shape, **options: call("reshape", self, _spread(shape), **options)
    cls.transpose = lambda self, *axes: call("transpose", self, _spread(axes) if axes else None)
    cls.flatten = lambda self, order="C": call("reshape", self, -1, order, copy=True)
    cls.tobytes = lambda self: self.to_bytes().get_data()
    cls.fill = lambda self, value: self.__setitem__(..., value)
    cls.sort = lambda self, *rest, **options: self.fill(call("sort", self, *rest, **options))

    cls.real = property(Vast.real, lambda self, value: _write_part(self, Vast.real, value))
    cls.imag = property(Vast.imag, lambda self, value: _write_part(self, Vast.imag, value))
    cls.itemsize = property(lambda self: self.dtype.itemsize)
    cls.nbytes = property(lambda self: math.prod(self.shape) * self.itemsize)
    cls.strides = property(lambda self: tuple(self.get_strides()))


def _write_part(self: Any, part: Callable[[Any], Any], value: object) -> None:
    if self.dtype.kind != "c":
        raise TypeError(f"an array of {self.dtype} has no parts to write to")
    part(self)[...] = value
