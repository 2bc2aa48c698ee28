"""NumPy's functions that make an array without needing one."""

import contextlib
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

import vast
from vast._bindings import (
    Array,
    HostOnlyError,
    Vast,
    conversions,
    has_dtype,
    to_device,
    to_integers,
)
from vast.numpy._registry import (
    FLOAT64,
    INT64,
    Registry,
    convert,
    copy_array,
    is_dense,
    require,
    to_arrays,
    to_dtype,
    to_operand,
    to_row_major,
)

FUNCTIONS = Registry()

_REALS = (int, float, np.integer, np.floating)


def _is_column_major(order: str | None, model: Array | None = None) -> bool:
    """Vast's arrays are row-major unless a call asks for the other order by name."""
    require(order in (None, "C", "F") or (model is not None and order in ("A", "K")))
    return order == "F"


def arrange(x: Array, order: str | None, *, copy: bool) -> Array:
    """Gives the elements in that order in memory."""
    if _is_column_major(order, x):
        return copy_array(x.T).T if copy or not is_dense(x.T) else x
    return copy_array(x) if copy or (order == "C" and not is_dense(x)) else x


def _filling(routine: Callable[..., Array]) -> Callable[..., Array]:
    def create(shape: Any, dtype: Any = None, order: str = "C", *, device: Any = None) -> Array:
        if _is_column_major(order):
            return create(to_integers(shape)[::-1], dtype, device=device).T
        return routine(to_device(device), to_dtype(dtype), to_integers(shape))

    return create


FUNCTIONS.update(empty=_filling(Vast.empty), zeros=_filling(Vast.zeros), ones=_filling(Vast.ones))


def to_fill_value(value: Any, dtype: Any, *partners: Any) -> Array:
    """NumPy casts a number to the dtype whatever that loses, unless it is an integer."""
    if type(value) is Array:
        return convert(value, dtype)
    require(not conversions.holds_array([value]))
    host = np.asarray(value)
    require(has_dtype(host) and (host.dtype.kind != "c" or dtype.kind in "bc"))
    if type(value) is not int or dtype.kind == "b":
        host = host.astype(dtype.dtype, copy=False)
    return to_operand(host if host.ndim else host.item(), *partners)


@FUNCTIONS()
def full(
    shape: Any, fill_value: Any, dtype: Any = None, order: str = "C", *, device: Any = None
) -> Array:
    if dtype is None:
        dtype = fill_value.dtype if type(fill_value) is Array else np.asarray(fill_value).dtype
    dtype = to_dtype(dtype)
    value = to_fill_value(fill_value, dtype)
    value = value if device is None or value.device is None else value.to_device(device)
    return arrange(
        Vast.full(to_device(device), dtype, to_integers(shape), value), order, copy=False
    )


@FUNCTIONS()
def array(
    object: Any,
    dtype: Any = None,
    *,
    copy: bool | None = True,
    order: str | None = "K",
    subok: bool = False,
    ndmin: int = 0,
) -> Array:
    own = None if dtype is None else to_dtype(dtype)
    if type(object) in (list, tuple) and copy is not False and order in ("K", None):
        x = conversions.from_host(object, own, None, copy=True)
    elif type(object) is Array:
        x = convert(object, dtype)
        x = arrange(x, order, copy=bool(copy) and x is object)
        if copy is False and x is not object:
            raise ValueError("array: that dtype or order needs a copy, which copy=False forbids")
        x = copy_array(x)[...] if x.is_scalar() else x
    else:
        require(not subok or type(object) is np.ndarray or not isinstance(object, np.ndarray))
        x = arrange(vast.asarray(object, dtype=own, copy=None if copy else copy), order, copy=False)
    return x[(None,) * (ndmin - x.ndim)] if ndmin > x.ndim else x


@FUNCTIONS()
def asarray(
    a: Any, dtype: Any = None, order: Any = None, *, device: Any = None, copy: bool | None = None
) -> Array:
    if type(a) is Array and dtype is order is device is copy is None and a.ndim:
        return a
    x = array(a, dtype, copy=copy, order=order)
    return x if device is None else vast.asarray(x, device=device, copy=copy and None)


FUNCTIONS.update(
    asanyarray=lambda a, dtype=None, order=None, *, copy=None: array(
        a, dtype, copy=copy, order=order, subok=True
    ),
    ascontiguousarray=lambda a, dtype=None: array(a, dtype, copy=None, order="C", ndmin=1),
    asfortranarray=lambda a, dtype=None: array(a, dtype, copy=None, order="F", ndmin=1),
)


def _to_number(value: Any) -> Any:
    return value.item() if isinstance(value, Array | np.generic | np.ndarray) else value


@FUNCTIONS()
def arange(
    start: Any = None, stop: Any = None, step: Any = None, dtype: Any = None, *, device: Any = None
) -> Array:
    start, stop = (0, start) if stop is None else (start or 0, stop)
    bounds = [_to_number(x) for x in (start, stop, 1 if step is None else step)]
    require(all(type(x) is float or (type(x) is int and abs(x) < 2**63) for x in bounds))
    if bounds[2] == 0:
        raise ZeroDivisionError("arange: the step is 0")
    # NumPy takes its own view of fractional bounds for an integer dtype, and of a range that wraps.
    if dtype is not None and to_dtype(dtype).kind != "f":
        require(to_dtype(dtype).kind in "iu" and all(type(x) is int for x in bounds))
        with contextlib.suppress(OverflowError):
            return vast.arange(*bounds, dtype=dtype, device=device)
        raise HostOnlyError
    return vast.arange(*bounds, dtype=dtype, device=device)


@FUNCTIONS()
def linspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: Any = None,
    axis: int = 0,
    *,
    device: Any = None,
) -> Any:
    num = operator.index(num)
    n_steps = num - 1 if endpoint else num
    if type(start) in (int, float) and type(stop) in (int, float):
        samples = vast.linspace(start, stop, num, endpoint=endpoint, device=device)
        step: Any = np.float64(float(stop) - float(start)) / n_steps if n_steps > 0 else np.nan
    else:
        own = vast.result_type(*[to_operand(x, start, stop) for x in (start, stop)], 1.0)
        first, last = (convert(x, own) for x in to_arrays((start, stop)))
        step = (last - first) / n_steps if n_steps > 0 else np.nan
        counts = vast.linspace(0, num, num, endpoint=False, device=first.device or device)
        counts = counts[(..., *[None] * max(first.ndim, last.ndim))]
        samples = convert(counts, own) * (step if n_steps > 0 else last - first) + first
        if endpoint and num > 1:
            samples[-1] = last
    if dtype is not None and to_dtype(dtype).kind in "iu":
        samples = vast.floor(samples)
    samples = convert(samples, dtype)
    samples = samples if axis == 0 else to_row_major(vast.moveaxis(samples, 0, axis))
    return (samples, step) if retstep else samples


@FUNCTIONS()
def logspace(
    start: Any, stop: Any, num: int = 50, endpoint: bool = True, base: Any = 10.0, dtype: Any = None
) -> Array:
    require(isinstance(base, _REALS) and (dtype is None or to_dtype(dtype).kind in "fc"))
    return convert(vast.pow(base, linspace(start, stop, num, endpoint)), dtype)


@FUNCTIONS()
def eye(
    N: int,  # noqa: N803
    M: int | None = None,  # noqa: N803
    k: int = 0,
    dtype: Any = None,
    order: str = "C",
    *,
    device: Any = None,
) -> Array:
    return arrange(vast.eye(N, M, k=k, dtype=to_dtype(dtype), device=device), order, copy=False)


FUNCTIONS["identity"] = lambda n, dtype=None: eye(n, dtype=dtype)


@FUNCTIONS()
def tri(N: int, M: int | None = None, k: int = 0, dtype: Any = None) -> Array:  # noqa: N803
    return vast.tril(
        vast.ones((max(N, 0), max(N if M is None else M, 0)), dtype=to_dtype(dtype)), k=k
    )


@FUNCTIONS()
def indices(dimensions: Any, dtype: Any = INT64, sparse: bool = False) -> Any:
    shape = to_integers(dimensions)
    require(shape and min(shape) >= 0)
    lines = tuple(
        convert(vast.arange(n), dtype)[(None,) * i + (...,) + (None,) * (len(shape) - 1 - i)]
        for i, n in enumerate(shape)
    )
    return lines if sparse else vast.stack([vast.broadcast_to(x, shape) for x in lines])


@FUNCTIONS()
def fromfunction(function: Any, shape: Any, *, dtype: Any = FLOAT64, **keywords: Any) -> Any:
    return function(*indices(shape, dtype), **keywords)


def _add_frequencies(name: str) -> None:
    own = getattr(vast.fft, name)

    @FUNCTIONS(f"fft.{name}")
    def frequencies(n: Any, d: Any = 1.0, device: Any = None) -> Array:
        require(isinstance(n, int | np.integer) and n > 0)
        if isinstance(d, int | float) and d != 0:
            return own(n, d=d, device=device)
        # The spacing may be an array, such as `t[1] - t[0]`.
        cycles = vast.round(own(n, device=device) * int(n))
        return cycles * (1.0 / (int(n) * d))


_add_frequencies("fftfreq")
_add_frequencies("rfftfreq")
