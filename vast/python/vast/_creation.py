"""New arrays. `device` is a Device, a spec such as "opencl:1", or None for the default."""

import operator
from typing import Any, cast

from vast._bindings import (
    Array,
    DeviceLike,
    DType,
    Integers,
    Number,
    Vast,
    exchange,
    from_host,
    require_operand,
    to_copy_mode,
    to_device,
    to_diagonal,
    to_dtype,
    to_integers,
)


def asarray(
    obj: object, /, *, dtype: DType = None, device: DeviceLike = None, copy: bool | None = None
) -> Array:
    """Makes an array from one of Vast, PyOpenCL or CUDA, or from what `numpy.asarray` takes.

    Data on the host is copied. With `copy=False` it is shared with a device that can use the
    host's memory, and is an error for any other. An array of PyOpenCL or CUDA is shared with the
    device that it is on.
    """
    if exchange.is_pyopencl_array(obj):
        obj = exchange.from_pyopencl(obj, to_dtype(cast(Any, obj).dtype))
    elif not isinstance(obj, Array) and (cuda := getattr(obj, "__cuda_array_interface__", None)):
        obj = exchange.from_cuda_interface(obj, cuda, to_dtype(cuda["typestr"]))
    if isinstance(obj, Array):
        obj = obj[...] if copy is None and obj.is_scalar() else obj
        return Vast.asarray(obj, to_device(device), to_dtype(dtype), to_copy_mode(copy))
    return from_host(obj, dtype, to_device(device), copy)


def from_dlpack(x: object, /, *, device: DeviceLike = None, copy: bool | None = None) -> Array:
    """Shares the memory of another library's array, or of a DLPack capsule, where it lies."""
    target = to_device(device)
    if not isinstance(x, Array):
        x = exchange.from_dlpack(x, on_host=str(target) == "cpu", copy=copy)
    try:
        return asarray(x, device=target, copy=copy)
    except ValueError as error:
        raise BufferError(str(error)) from None


def astype(x: Array, dtype: DType, /, *, copy: bool = True, device: DeviceLike = None) -> Array:
    """Converts the elements. With `copy=False`, `x` itself is returned if it will do."""
    return asarray(require_operand(x), dtype=dtype, device=device, copy=copy or None)


def empty(shape: Integers, *, dtype: DType = None, device: DeviceLike = None) -> Array:
    """Creates an array whose elements are unspecified."""
    return Vast.empty(to_device(device), to_dtype(dtype), to_integers(shape))


def zeros(shape: Integers, *, dtype: DType = None, device: DeviceLike = None) -> Array:
    """Creates an array of zeros."""
    return Vast.zeros(to_device(device), to_dtype(dtype), to_integers(shape))


def ones(shape: Integers, *, dtype: DType = None, device: DeviceLike = None) -> Array:
    """Creates an array of ones."""
    return Vast.ones(to_device(device), to_dtype(dtype), to_integers(shape))


def full(
    shape: Integers, fill_value: Array | Number, *, dtype: DType = None, device: DeviceLike = None
) -> Array:
    """Creates an array that holds one value throughout."""
    if not isinstance(fill_value, Array) and hasattr(fill_value, "dtype"):
        dtype = fill_value.dtype if dtype is None else dtype
    value = _to_value(fill_value, to_dtype(dtype))
    if value.device is not None:
        value = asarray(value, device=device)
    return Vast.full(to_device(device), to_dtype(dtype), to_integers(shape), value)


def _to_value(value: object, dtype: DType = None) -> Array:
    """Here a NumPy scalar is only a number, and an integer of any size can become a float."""
    if not isinstance(value, Array) and hasattr(value, "item"):
        value = value.item()
    if isinstance(value, int) and dtype and dtype.kind in "fc":
        value = float(value)
    return require_operand(value)


def _moves(x: Array, device: DeviceLike) -> bool:
    return require_operand(x).device is not None and to_device(device) not in (None, x.device)


def empty_like(x: Array, /, *, dtype: DType = None, device: DeviceLike = None) -> Array:
    """Like `empty`, with the shape, and by default the dtype and device, of `x`."""
    if _moves(x, device):
        return empty(x.get_shape(), dtype=to_dtype(dtype) or x.dtype, device=device)
    return Vast.empty_like(x, to_dtype(dtype))


def full_like(
    x: Array, /, fill_value: Array | Number, *, dtype: DType = None, device: DeviceLike = None
) -> Array:
    """Like `full`, with the shape, and by default the dtype and device, of `x`."""
    dtype = to_dtype(dtype) or require_operand(x).dtype
    if _moves(x, device):
        return full(x.get_shape(), fill_value, dtype=dtype, device=device)
    return Vast.full_like(x, dtype, _to_value(fill_value, dtype))


def zeros_like(x: Array, /, *, dtype: DType = None, device: DeviceLike = None) -> Array:
    """Like `zeros`, with the shape, and by default the dtype and device, of `x`."""
    return full_like(x, 0, dtype=dtype, device=device)


def ones_like(x: Array, /, *, dtype: DType = None, device: DeviceLike = None) -> Array:
    """Like `ones`, with the shape, and by default the dtype and device, of `x`."""
    return full_like(x, 1, dtype=dtype, device=device)


def arange(
    start: Number,
    /,
    stop: Number | None = None,
    step: Number = 1,
    *,
    dtype: DType = None,
    device: DeviceLike = None,
) -> Array:
    """Creates numbers a step apart, short of `stop`. With one bound, they start at 0."""
    bounds = (0, start, step) if stop is None else (start, stop, step)
    return Vast.arange(to_device(device), to_dtype(dtype), *map(_to_value, bounds))


def linspace(
    start: complex,
    stop: complex,
    /,
    num: int,
    *,
    dtype: DType = None,
    device: DeviceLike = None,
    endpoint: bool = True,
) -> Array:
    """Creates `num` numbers that divide an interval evenly."""
    ends = [
        _to_value(end.item() if isinstance(end, Array) else end, Vast.DType.FLOAT64)
        for end in (start, stop)
    ]
    return Vast.linspace_between(
        to_device(device), to_dtype(dtype), *ends, operator.index(num), endpoint
    )


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    *,
    k: int = 0,
    dtype: DType = None,
    device: DeviceLike = None,
) -> Array:
    """Creates a matrix with ones on the diagonal `k` places above the main one."""
    sizes = to_integers((n_rows, n_rows if n_cols is None else n_cols, to_diagonal(k)))
    return Vast.eye(to_device(device), to_dtype(dtype), *sizes)
