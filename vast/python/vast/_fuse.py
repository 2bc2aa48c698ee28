"""Functions whose calls are all deferred until they return."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, ParamSpec, TypeVar

from vast._bindings import Array, Vast

# Containers may hold themselves, and arrays that lie deeper only fuse less.
_MAX_DEPTH = 4

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def _find_arrays(values: Iterable[object], depth: int = _MAX_DEPTH) -> Iterator[Array]:
    for value in values if depth > 0 else ():
        if isinstance(value, Array):
            yield value
        elif isinstance(value, tuple | list | dict):
            yield from _find_arrays(value.values() if isinstance(value, dict) else value, depth - 1)
        elif dataclasses.is_dataclass(value):
            fields = dataclasses.fields(value)
            yield from _find_arrays([getattr(value, x.name, None) for x in fields], depth - 1)


def _call(function: Callable[..., _Result], args: Any, kwargs: Any) -> _Result:
    """It is no part of the wrapper, since cloudpickle cannot send a function that names `Vast`."""
    Vast.fuse_begin(list(_find_arrays((*args, *kwargs.values()))))
    try:
        return function(*args, **kwargs)
    finally:
        Vast.fuse_end()


def fuse(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Makes all the array code of a function run as a few kernels, which start when it returns.

    Plain code fuses too. This also covers tiny arrays, temporaries that would not fit in memory,
    and arguments that share their memory with NumPy. The function runs on every call.
    """

    @functools.wraps(function)
    def fused(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
        return _call(function, args, kwargs)

    return fused
