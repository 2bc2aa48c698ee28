"""NumPy's functions that describe an array, view it, or make another like it."""

import itertools
import math
import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

import vast
from vast._bindings import Array, Integers, Vast, is_known, to_copy_mode, to_diagonal, to_integers
from vast.numpy._creation import arrange, to_fill_value
from vast.numpy._registry import (
    Registry,
    copy_array,
    is_dense,
    require,
    to_array,
    to_arrays,
    to_axes,
    to_dtype,
    to_read_only,
    to_scalar,
    to_shared,
)

FUNCTIONS = Registry(
    ndim=lambda a: to_shared(a).ndim,
    shape=lambda a: to_shared(a).shape,
    iscomplexobj=lambda x: to_shared(x).dtype.kind == "c",
    isrealobj=lambda x: to_shared(x).dtype.kind != "c",
    real=lambda val: Vast.real(to_shared(val)),
    imag=lambda val: Vast.imag(to_shared(val)),
    matrix_transpose=lambda x, /: Vast.matrix_transpose(to_shared(x)),
    unstack=lambda x, /, *, axis=0: tuple(vast.moveaxis(to_shared(x), axis, 0)),
    flip=lambda m, axis=None: to_scalar(vast.flip(to_shared(m), axis=axis)),
    fliplr=lambda m: vast.flip(to_shared(m), axis=1),
    flipud=lambda m: vast.flip(to_shared(m), axis=0),
    moveaxis=lambda a, source, destination: vast.moveaxis(to_shared(a), source, destination),
    broadcast_to=lambda array, shape, subok=False: vast.broadcast_to(to_shared(array), shape),
)

# Facts


@FUNCTIONS()
def size(a: Any, axis: Any = None) -> int:
    a = to_shared(a)
    return a.size if axis is None else math.prod(a.shape[i] for i in to_axes(axis, a.ndim))


def _to_numpy_dtype(x: Any) -> Any:
    return x.dtype.dtype if type(x) is Array else x.dtype if isinstance(x, Vast.DType) else x


FUNCTIONS.update(
    result_type=lambda *items: np.result_type(*map(_to_numpy_dtype, items)),
    can_cast=lambda from_, to, casting="safe": np.can_cast(
        _to_numpy_dtype(from_), _to_numpy_dtype(to), casting
    ),
)

# Arrays like others


@FUNCTIONS()
def copy(a: Any, order: str = "K", subok: bool = False) -> Array:
    return copy_array(to_array(a)) if order == "K" else arrange(to_array(a), order, copy=True)


@FUNCTIONS()
def astype(x: Any, dtype: Any, /, *, copy: bool = True, device: Any = None) -> Array:
    x = (to_array(x) if copy else to_shared(x)).astype(dtype, copy=copy)
    return x if device is None else x.to_device(device)


def _make_like(
    a: Any, value: Any, dtype: Any, order: str, shape: Integers | None, device: Any
) -> Array:
    """A `value` of None leaves the elements unspecified."""
    if isinstance(a, np.ndarray):
        require(type(a) is np.ndarray)
        shape = a.shape if shape is None else shape
    else:
        a = to_array(a)
        device = a.device if device is None and shape is not None else device
    if isinstance(dtype, list) and type(a) is Array:
        # On this error Dask keeps each field in an array of its own, and so on the device.
        raise TypeError("a Vast array has no fields; numpy.empty makes an array of records")
    dtype = to_dtype(a.dtype if dtype is None else dtype)
    if value is not None and type(value) is not bool:
        value = to_fill_value(value, dtype, a)
    options = {"dtype": dtype, "device": device}
    if shape is not None:
        x = vast.empty(shape, **options) if value is None else vast.full(shape, value, **options)
    elif device is not None:
        x = vast.full_like(a, value or 0, **options)
    else:
        x = Vast.empty_like(a, dtype) if value is None else vast.full_like(a, value, dtype=dtype)
    return x if order == "K" else arrange(x, order, copy=False)


def _filling_like(routine: Callable[..., Array], value: bool | None) -> Callable[..., Array]:
    def create(
        a: Any,
        dtype: Any = None,
        order: str = "K",
        subok: bool = True,
        shape: Integers | None = None,
        *,
        device: Any = None,
    ) -> Array:
        if type(a) is Array and order == "K" and shape is None and device is None:
            return routine(a, to_dtype(dtype))
        return _make_like(a, value, dtype, order, shape, device)

    return create


FUNCTIONS.update(
    empty_like=_filling_like(Vast.empty_like, None),
    ones_like=_filling_like(Vast.ones_like, True),
    zeros_like=_filling_like(Vast.zeros_like, False),
)


@FUNCTIONS()
def full_like(
    a: Any,
    fill_value: Any,
    dtype: Any = None,
    order: str = "K",
    subok: bool = True,
    shape: Integers | None = None,
    *,
    device: Any = None,
) -> Array:
    require(fill_value is not None)
    return _make_like(a, fill_value, dtype, order, shape, device)


# Views


@FUNCTIONS()
def reshape(a: Any, /, shape: Integers, order: Any = "C", *, copy: bool | None = None) -> Array:
    a = to_shared(a)
    # Indexing copies a scalar, so that no view can change it.
    a = a if a.ndim else a[...]
    if order == "F":
        return vast.reshape(a.T, to_integers(shape)[::-1], copy=copy).T
    require(order in ("C", None))
    return Vast.reshape(a, to_integers(shape), to_copy_mode(copy))


@FUNCTIONS()
def ravel(a: Any, order: str = "C") -> Array:
    """As in NumPy, it is a view only if it is dense."""
    flat = reshape(a, -1, order)
    return flat if is_dense(flat) else copy_array(flat)


@FUNCTIONS()
def transpose(a: Any, axes: Integers | None = None) -> Array:
    return to_shared(a).T if axes is None else vast.permute_dims(to_shared(a), axes)


@FUNCTIONS()
def swapaxes(a: Any, axis1: int, axis2: int) -> Array:
    a = to_shared(a)
    first, second = (normalize_axis_index(axis, a.ndim) for axis in (axis1, axis2))
    axes = list(range(a.ndim))
    axes[first], axes[second] = second, first
    return Vast.permute_dims(a, axes)


@FUNCTIONS()
def rollaxis(a: Any, axis: int, start: int = 0) -> Array:
    a = to_shared(a)
    axis, start = normalize_axis_index(axis, a.ndim), start + a.ndim if start < 0 else start
    require(0 <= start <= a.ndim)
    return vast.moveaxis(a, axis, start - (axis < start))


@FUNCTIONS()
def rot90(m: Any, k: int = 1, axes: Any = (0, 1)) -> Array:
    m = to_shared(m)
    first, second = to_axes(axes, m.ndim)
    for _ in range(operator.index(k) % 4):
        m = swapaxes(vast.flip(m, axis=second), first, second)
    return m[...]


@FUNCTIONS()
def squeeze(a: Any, axis: Integers | None = None) -> Array:
    a = to_shared(a)
    require(a.ndim > 0 or axis is None)
    return vast.squeeze(a, [i for i, n in enumerate(a.shape) if n == 1] if axis is None else axis)


@FUNCTIONS()
def expand_dims(a: Any, axis: Integers) -> Array:
    return vast.expand_dims(to_shared(a), axis)


def add_axes(x: Array, rank: int) -> Array:
    """As `atleast_1d` and its kin do. A third axis comes last."""
    if x.ndim >= rank:
        return x
    x = x[(None,) * (min(rank, 2) - x.ndim)]
    return x[..., None] if rank == 3 else x


def _at_least(rank: int) -> Callable[..., Any]:
    def widen(*arys: Any) -> Any:
        widened = tuple(add_axes(to_shared(x), rank) for x in arys)
        return widened[0] if len(widened) == 1 else widened

    return widen


FUNCTIONS.update({f"atleast_{rank}d": _at_least(rank) for rank in (1, 2, 3)})


@FUNCTIONS()
def broadcast_arrays(*args: Any, subok: bool = False) -> tuple[Array, ...]:
    """An array that has the shape already stays writable."""
    arrays = to_arrays(args)
    return tuple(
        x if x is given and all(map(is_known, view.shape)) and x.shape == view.shape else view
        for given, x, view in zip(args, arrays, Vast.broadcast_arrays(arrays), strict=True)
    )


def _are_positions(value: object) -> bool:
    return isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0


@FUNCTIONS()
def array_split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    ary = to_shared(ary)
    require(-ary.ndim <= axis < ary.ndim)
    if _are_positions(indices_or_sections):
        bounds = [None, *to_integers(indices_or_sections), None]
    else:
        count = int(indices_or_sections)
        require(count > 0)
        length, n_longer = divmod(operator.index(ary.shape[axis]), count)
        bounds = [i * length + min(i, n_longer) for i in range(count + 1)]
    before = (slice(None),) * (axis % ary.ndim)
    return [ary[(*before, slice(*pair))] for pair in itertools.pairwise(bounds)]


@FUNCTIONS()
def split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    ary = to_shared(ary)
    require(_are_positions(indices_or_sections) or ary.shape[axis] % indices_or_sections == 0)
    return array_split(ary, indices_or_sections, axis)


def _splitting(axis: int, least_rank: int) -> Callable[..., list[Array]]:
    def split_along(ary: Any, indices_or_sections: Any) -> list[Array]:
        ary = to_shared(ary)
        require(ary.ndim >= least_rank)
        return split(ary, indices_or_sections, min(axis, ary.ndim - 1))

    return split_along


FUNCTIONS.update(hsplit=_splitting(1, 1), vsplit=_splitting(0, 2), dsplit=_splitting(2, 3))


@FUNCTIONS()
def diagonal(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    return to_read_only(
        Vast.diagonal(to_shared(a), to_diagonal(offset), *to_integers((axis1, axis2)))
    )


@FUNCTIONS()
def diag(v: Any, k: int = 0) -> Array:
    v = to_array(v)
    require(v.ndim in (1, 2))
    if v.ndim == 2:
        return diagonal(v, k)
    padded = vast.pad(v, (max(k, 0), max(-k, 0)))
    return vast.where(vast.eye(len(padded), k=k, dtype=vast.bool, device=v.device), padded, False)


FUNCTIONS["diagflat"] = lambda v, k=0: diag(reshape(to_array(v), -1), k)


@FUNCTIONS("lib.stride_tricks.sliding_window_view")
def sliding_window_view(
    x: Any,
    window_shape: Integers,
    axis: Any = None,
    *,
    subok: bool = False,
    writeable: bool = False,
) -> Array:
    x, lengths = to_shared(x), to_integers(window_shape)
    axes = range(x.ndim) if axis is None else to_integers(axis)
    require(len(lengths) == len(axes) > 0 and not writeable)
    for length, one in zip(lengths, [normalize_axis_index(i, x.ndim) for i in axes], strict=True):
        x = Vast.sliding_windows(x, length, one)
    return x
