"""The fallback: a call that Vast lacks runs in NumPy, on views of the arrays on the host.

No write is lost. An argument is lent read-only unless the call is known to write to it, and a
result that is a view of an argument comes back as a view of the same memory.
"""

import collections
import inspect
import sys
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from vast._bindings import Array, Vast, conversions, exchange, from_host, has_dtype, to_dtype
from vast.numpy._registry import is_eager

# These write to their first array. So do some others, when they are told not to copy.
_WRITERS = {
    *("at", "copyto", "fill_diagonal", "place", "put", "put_along_axis", "putmask", "shuffle"),
    *("ndarray.partition", "ndarray.setfield", "ndarray.sort"),
}
_SEQUENCES = (list, tuple, collections.deque)
_PLAIN = frozenset((bool, int, float, complex, str, type, type(None), np.float64, np.int64))

_warned: set[str] = set()


class FallbackWarning(UserWarning):
    """A function of NumPy ran on the host, because Vast lacks it or one of its options."""


def name_function(function: Any) -> str:
    owner = getattr(function, "__self__", None)
    if isinstance(owner, np.ufunc):
        return f"{name_function(owner)}.{function.__name__}"
    if isinstance(function, np.ufunc) and getattr(np, function.__name__, None) is not function:
        return function.__name__
    module = getattr(function, "__module__", None) or "numpy"
    return f"{module}.{getattr(function, '__qualname__', function.__name__)}"


def _warn_once(function: Any) -> None:
    name = name_function(function)
    if name in _warned:
        return
    _warned.add(name)
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(("vast.", "gi.")):
        level, frame = level + 1, frame.f_back
    message = f"{name} runs in NumPy on the host, as Vast lacks it for these arguments"
    warnings.warn(message, FallbackWarning, stacklevel=level)


def _find_written(function: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> list[Any]:
    """Gives the arguments that a call writes to."""
    name, given = function.__name__, options
    if isinstance(function, np.ufunc):
        given = {"out": arguments[function.nin :], **options}
    elif isinstance(getattr(function, "__self__", None), np.ufunc) and name != "at":
        position = 4 if name == "reduceat" else 3
        given = {"out": arguments[position : position + 1], **options}
    elif any(type(x) is Array for x in arguments[1:]) or name in ("nan_to_num", "byteswap"):
        given = dict(zip(_list_parameters(function), arguments, strict=False)) | options

    out = given.get("out")
    written = list(out) if isinstance(out, tuple) else [out]
    if (
        name in _WRITERS
        or getattr(function, "__qualname__", None) in _WRITERS
        or (name == "nan_to_num" and not given.get("copy", True))
        or given.get("inplace")
        or (function is np.ndarray.view and not arguments[0].is_read_only())
    ):
        written.append(arguments[0] if arguments else options.get(_list_parameters(function)[0]))
    return written


def _list_parameters(function: Any) -> list[str]:
    """Gives the names of those that take one argument by position."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return [""]
    return [x.name for x in parameters if x.kind <= x.POSITIONAL_OR_KEYWORD] or [""]


def _get_address(host: np.ndarray) -> int:
    return host.__array_interface__["data"][0]


def _holds_floats(result: Any) -> bool:
    if isinstance(result, list | tuple):
        return any(map(_holds_floats, result))
    is_numpy = isinstance(result, np.ndarray | np.generic)
    return result.dtype.kind in "fc" if is_numpy else isinstance(result, float | complex)


class _Loan:
    """The views that one call gets, and the way back for its results."""

    def __init__(self, written: list[Any]) -> None:
        self.written = {id(x) for x in written}
        self.views: dict[int, tuple[Array, np.ndarray]] = {}
        self.scalars: list[Array] = []
        self.host_memory: list[Any] = []
        self.has_uploaded = self.has_foreign = False

    def lend(self, value: Any) -> Any:
        if type(value) is Array:
            if value.is_scalar() and id(value) not in self.written:
                self.scalars.append(value)
                return value.dtype.type(value.item())
            if id(value) not in self.views:
                view = exchange.view_on_host(value, writable=id(value) in self.written)
                self.views[id(value)] = value, view
            return self.views[id(value)][1]
        if isinstance(value, _SEQUENCES) and not _PLAIN.issuperset(map(type, value)):
            items = [self.lend(x) for x in value]
            return tuple(items) if isinstance(value, tuple) else items
        self.has_foreign |= type(value) is not np.ndarray and hasattr(value, "__array_ufunc__")
        if isinstance(value, np.ndarray):
            self.host_memory.append(value)
        elif isinstance(value, bytearray | memoryview):
            self.host_memory.append(np.asarray(memoryview(value)))
        return value.dtype if isinstance(value, Vast.DType) else value

    def refuse_lost_gradient(self, function: Any, result: Any) -> None:
        """Floats from the host would count as constants. Other results have no gradient anyway."""
        if self.written - {id(None)} or _holds_floats(result):
            for array in (*(x for x, _ in self.views.values()), *self.scalars):
                exchange.refuse_differentiated(
                    array, f"{name_function(function)}, which runs on the host,"
                )

    def take_back(self, result: Any) -> Any:
        if isinstance(result, list | tuple):
            make = getattr(result, "_make", type(result))
            return make([self.take_back(x) for x in result])
        is_scalar = isinstance(result, np.generic) and bool(self.views)
        is_array = type(result) is np.ndarray or is_scalar
        if not (is_array and has_dtype(result) and result.dtype.isnative):
            return result
        if any(result is x or np.may_share_memory(result, x) for x in self.host_memory):
            return result
        for array, view in self.views.values():
            if result is view:
                return array
            if np.may_share_memory(result, view):
                return _view_again(array, view, result)
        self.has_uploaded = True
        device = conversions.find_device([*(x for x, _ in self.views.values()), *self.scalars])
        copy = from_host(result, None, device, copy=True)
        return copy[()] if is_scalar else copy


def _view_again(array: Array, view: np.ndarray, result: np.ndarray) -> Any:
    """Lays `result` over the memory of `array`. Where Vast cannot, it stays a view on the host."""
    offset = array.get_offset() + _get_address(result) - _get_address(view)
    dtype = to_dtype(result.dtype)
    try:
        again = Vast.Array.new_strided(
            array.get_mem_ref(), dtype, result.shape, result.strides, offset
        )
    except ValueError:
        return result
    return Vast.broadcast_to(again, again.shape) if array.is_read_only() else again


def run_on_host(
    function: Callable[..., Any],
    arguments: tuple[Any, ...],
    options: dict[str, Any],
    *,
    warns: bool = True,
) -> Any:
    """Calls a function of NumPy. It warns if arrays moved, unless a third library needed that."""
    if _PLAIN.issuperset(map(type, (*arguments, *options.values()) if options else arguments)):
        result = function(*arguments, **options)
        if type(result) in _PLAIN:
            return result
        loan = _Loan([])
    else:
        if not is_eager() and conversions.holds_array((*arguments, *options.values())):
            raise TypeError(
                f"{name_function(function)} runs on the host for these arguments, "
                "so it cannot be recorded"
            )
        loan = _Loan(_find_written(function, arguments, options))
        arguments = loan.lend(arguments)
        options = {key: loan.lend(x) for key, x in options.items()}
        if options.get("overwrite_input"):
            options["overwrite_input"] = False
        result = function(*arguments, **options)
        loan.refuse_lost_gradient(function, result)
    result = loan.take_back(result)
    if warns and (loan.views or loan.has_uploaded) and not loan.has_foreign:
        _warn_once(function)
    return result
