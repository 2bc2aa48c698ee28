"""Tables of functions under NumPy's names, and the conversions of their arguments.

A function keeps NumPy's names and order for the parameters that it has. A call with any other
parameter runs on the host, and so does a call that raises `HostOnlyError`, which it must do
before it writes.
"""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from vast import _bindings
from vast._bindings import Array, DType, HostOnlyError, Vast, conversions, deliver, to_integers

_Function = TypeVar("_Function", bound=Callable[..., Any])

FLOAT64 = Vast.DType.FLOAT64
INT64 = Vast.DType.INT64


class Registry(dict[str, Callable[..., Any]]):
    def __call__(self, *names: str) -> Callable[[_Function], _Function]:
        """Adds a function under those names, or under its own."""

        def add(function: _Function) -> _Function:
            self.update(dict.fromkeys(names or [function.__name__], function))
            return function

        return add


def is_eager() -> bool:
    return Vast.Graph.get_recording() is None


def is_large_on_host(x: Array) -> bool:
    """Whether an algorithm that only NumPy has would repay the wait, with no copy from a device."""
    is_large = is_eager() and x.device is not None and x.size >= 2**14
    return is_large and x.device.shares_host_memory() and not Vast.Tape.is_recording()


def prefer_host(x: Array) -> None:
    if is_large_on_host(x):
        raise HostOnlyError(warns=False)


def require(condition: object) -> None:
    """Leaves the call to NumPy unless `condition` holds."""
    if not condition:
        raise HostOnlyError


def to_dtype(dtype: Any) -> DType:
    """The other byte order is asked for to write bytes, so Vast's order will not do for it."""
    own = _bindings.to_dtype(dtype)
    is_plain = dtype is own or dtype is None or isinstance(dtype, type)
    if not is_plain and not np.dtype(dtype).isnative:
        raise HostOnlyError(warns=False)
    return own


def to_operand(value: Any, *partners: Any) -> Array:
    """Gives an array, or a weak scalar for a Python number."""
    if type(value) is Array:
        return value
    if type(value) in (int, float):
        return conversions.to_operand(value, *partners)
    if isinstance(value, np.generic) or (type(value) is np.ndarray and value.ndim == 0):
        return conversions.from_scalar(value, conversions.find_device(partners))
    if isinstance(value, np.ndarray) and type(value) not in (np.ndarray, np.memmap):
        raise HostOnlyError
    operand = conversions.to_operand(value, *partners)
    if operand is None:
        raise HostOnlyError
    return operand


def to_operands(*values: Any, partner: Any = None) -> list[Array]:
    return [x if type(x) is Array else to_operand(x, partner, *values) for x in values]


def to_dtype_on(x: Array, dtype: DType, partner: Array) -> Array:
    """Converts an array or a weak scalar, which goes to the device of `partner`."""
    is_weak = x.device is None and not x.is_symbolic()
    return Vast.full(partner.device, dtype, [], x) if is_weak else convert(x, dtype)


def to_array(value: Any, *partners: Any) -> Array:
    """Outside its ufuncs, NumPy makes a Python number an array of its own dtype first."""
    if type(value) is Array:
        return value
    if isinstance(value, int | float | complex):
        value = np.asarray(value)
    return to_operand(value, *partners)


def to_arrays(values: Iterable[Any]) -> list[Array]:
    require(isinstance(values, list | tuple | Array | np.ndarray))
    items = list(values)
    device = [next((x for x in items if type(x) is Array), None)]
    return [x if type(x) is Array else to_array(x, *device) for x in items]


def to_shared(value: Any) -> Array:
    """For an array that is viewed or written. A copy of NumPy's array would lose the writes."""
    if type(value) is Array:
        return value
    if isinstance(value, np.ndarray):
        raise HostOnlyError(warns=False)
    return to_array(value)


def to_axes(axis: Any, rank: int) -> tuple[int, ...]:
    """Takes an axis, several, or None for all, and gives them counted from the start."""
    return tuple(range(rank)) if axis is None else normalize_axis_tuple(to_integers(axis), rank)


def convert(x: Array, dtype: Any) -> Array:
    """Gives `x` itself if it has the dtype, or if that is None."""
    if dtype is None or (dtype := to_dtype(dtype)) is x.dtype:
        return x
    require(x.dtype.kind != "c" or dtype.kind in "bc")
    return Vast.astype(x, dtype)


def get_inexact(dtype: DType) -> DType:
    return dtype if dtype.kind in "fc" else FLOAT64


def to_inexact(x: Array) -> Array:
    return x if x.dtype.kind in "fc" else Vast.astype(x, FLOAT64)


def copy_array(x: Array) -> Array:
    return Vast.astype(x, x.dtype)


def to_read_only(x: Array) -> Array:
    return Vast.broadcast_arrays([x])[0]


def is_dense(x: Array) -> bool:
    """Whether it is row-major with no gaps. A graph assumes that its inputs are."""
    if not x.is_symbolic():
        return x.is_contiguous()
    step = x.itemsize
    for extent, stride in zip(x.get_shape()[::-1], x.strides[::-1], strict=True):
        if extent != 1 and step > 0 and stride != step:
            return False
        step = max(step * extent, 0)
    return True


def to_row_major(x: Array) -> Array:
    """For a result that was computed with its axes in another order."""
    return x if x.is_contiguous() else copy_array(x)


def to_scalar(x: Array) -> Array:
    """Gives a result of rank 0 as NumPy's scalars behave, and any other as it is."""
    return x if x.ndim else x[()]


def to_index(indices: Any, *partners: Any) -> Array:
    """Takes integers, which NumPy also finds in an empty list or in bools."""
    is_empty = isinstance(indices, list | tuple) and not indices
    indices = to_array(np.empty(0, int) if is_empty else indices, *partners)
    require(indices.dtype.kind in "biu")
    return convert(indices, INT64) if indices.dtype.kind == "b" else indices


def to_out(result: Array, out: Any) -> Array:
    if out is None:
        return result
    if isinstance(out, np.ndarray):
        raise HostOnlyError(warns=False)
    require(type(out) is not Array or np.can_cast(result.dtype.dtype, out.dtype.dtype, "same_kind"))
    return deliver(result, out)


def check(condition: Array, message: str, error: type[Exception] = ValueError) -> None:
    """Fails the call unless every element is true. A graph fails at its run, with ValueError."""
    if not is_eager():
        Vast.require(condition, Vast.Error.VALUE, message)
    elif not Vast.all(condition):
        raise error(message)
