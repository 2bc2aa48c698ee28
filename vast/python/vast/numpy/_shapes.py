"""NumPy's functions that create and arrange."""

import itertools
import operator
from collections.abc import Iterable
from typing import Any

import vast
from vast._bindings import Array, Integers, is_known, require_operand, to_integers
from vast.numpy._registry import Registry, to_arrays

FUNCTIONS = Registry(
    astype=vast.astype,
    broadcast_arrays=lambda *arrays: tuple(vast.broadcast_arrays(*arrays)),
    broadcast_to=vast.broadcast_to,
    can_cast=vast.can_cast,
    imag=vast.imag,
    matrix_transpose=vast.matrix_transpose,
    ndim=lambda a: a.ndim,
    pad=vast.pad,
    real=vast.real,
    result_type=vast.result_type,
    shape=lambda a: a.shape,
    unstack=vast.unstack,
    size=lambda a, axis=None: a.size if axis is None else a.shape[axis],
    iscomplexobj=lambda x: x.dtype.kind == "c",
    isrealobj=lambda x: x.dtype.kind != "c",
    flip=lambda m, axis=None: vast.flip(m, axis=axis),
    fliplr=lambda m: vast.flip(m, axis=1),
    flipud=lambda m: vast.flip(m, axis=0),
    moveaxis=lambda a, source, destination: vast.moveaxis(a, source, destination),
    repeat=lambda a, repeats, axis=None: vast.repeat(a, repeats, axis=axis),
    roll=lambda a, shift, axis=None: vast.roll(a, shift, axis=axis),
    stack=lambda arrays, axis=0, out=None: vast.stack(arrays, axis=axis, out=out),
    tile=lambda x, reps: vast.tile(x, reps),
    tril=lambda m, k=0: vast.tril(m, k=k),
    triu=lambda m, k=0: vast.triu(m, k=k),
)

# Creation


@FUNCTIONS()
def full_like(
    a: Array,
    fill_value: Any,
    dtype: Any = None,
    order: str = "K",
    subok: bool = True,
    shape: Integers | None = None,
) -> Array:
    """The order of its memory is always Vast's."""
    if shape is None:
        return vast.full_like(a, fill_value, dtype=dtype)
    return vast.full(shape, fill_value, dtype=dtype or a.dtype, device=a.device)


FUNCTIONS["ones_like"] = lambda a, *rest, **options: full_like(a, 1, *rest, **options)
FUNCTIONS["zeros_like"] = lambda a, *rest, **options: full_like(a, 0, *rest, **options)


@FUNCTIONS()
def empty_like(
    a: Array,
    dtype: Any = None,
    order: str = "K",
    subok: bool = True,
    shape: Integers | None = None,
) -> Array:
    if shape is None:
        return vast.empty_like(a, dtype=dtype)
    return vast.empty(shape, dtype=dtype or a.dtype, device=a.device)


@FUNCTIONS()
def rot90(m: Array, k: int = 1, axes: tuple[int, int] = (0, 1)) -> Array:
    for _ in range(k % 4):
        m = vast.flip(m, axis=axes[1]).swapaxes(*axes)
    return m


@FUNCTIONS()
def copy(a: Array, order: str = "K") -> Array:
    return vast.astype(a, a.dtype)


@FUNCTIONS()
def meshgrid(*xi: Any, sparse: bool = False, indexing: Any = "xy") -> tuple[Array, ...]:
    grids = vast.meshgrid(*xi, indexing=indexing)
    axes = [1, 0, *range(2, len(xi))] if indexing == "xy" and len(xi) > 1 else range(len(xi))
    lines = [tuple(slice(None if i == axis else 1) for i in range(len(xi))) for axis in axes]
    return tuple(x[line] if sparse else x for x, line in zip(grids, lines, strict=True))


def linspace(start: Any, stop: Any, num: int = 50, endpoint: bool = True) -> Array:
    start, stop = to_arrays((start, stop))
    dtype = vast.result_type(start, stop, 1.0)
    shares = vast.linspace(
        0, 1, num, endpoint=endpoint, dtype=dtype, device=start.device or stop.device
    )
    shares = shares[(..., *[None] * max(start.ndim, stop.ndim))]
    return vast.where(shares == 1, stop, start + shares * (stop * 1.0 - start))


# Views


@FUNCTIONS()
def reshape(a: Array, /, shape: Integers, order: str = "C", *, copy: bool | None = None) -> Array:
    if order == "F":
        return vast.reshape(a.T, to_integers(shape)[::-1], copy=copy).T
    if order != "C":
        raise ValueError(f"the order is 'C' or 'F', not {order!r}")
    return vast.reshape(a, shape, copy=copy)


@FUNCTIONS()
def ravel(a: Array, order: str = "C") -> Array:
    """As in NumPy, it is a view only if it is dense."""
    flat = reshape(a, -1, order)
    is_dense = (is_known(flat.size) and flat.size <= 1) or flat.strides == (flat.itemsize,)
    return flat if is_dense else flat.copy()


@FUNCTIONS()
def transpose(a: Array, axes: Integers | None = None) -> Array:
    return a.T if axes is None else vast.permute_dims(a, axes)


@FUNCTIONS()
def swapaxes(a: Array, axis1: int, axis2: int) -> Array:
    axes = list(range(a.ndim))
    axes[axis1], axes[axis2] = axes[axis2], axes[axis1]
    return vast.permute_dims(a, axes)


@FUNCTIONS()
def squeeze(a: Array, axis: Integers | None = None) -> Array:
    return vast.squeeze(a, [i for i, n in enumerate(a.shape) if n == 1] if axis is None else axis)


@FUNCTIONS()
def expand_dims(a: Array, axis: Integers) -> Array:
    axes = to_integers(axis)
    return vast.moveaxis(a[(None,) * len(axes)], range(len(axes)), axes)


def _at_least(rank: int, a: Any) -> Array:
    a = vast.asarray(require_operand(a))
    return a[(None,) * (rank - a.ndim)]


FUNCTIONS["atleast_1d"] = lambda a: _at_least(1, a)
FUNCTIONS["atleast_2d"] = lambda a: _at_least(2, a)


def _are_positions(value: object) -> bool:
    return isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0


@FUNCTIONS()
def array_split(ary: Array, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    if _are_positions(indices_or_sections):
        bounds = [None, *to_integers(indices_or_sections), None]
    else:
        count = operator.index(indices_or_sections)
        size, n_longer = divmod(ary.shape[axis], count)
        bounds = [i * size + min(i, n_longer) for i in range(count + 1)]
    before = (slice(None),) * range(ary.ndim)[axis]
    return [ary[(*before, slice(*pair))] for pair in itertools.pairwise(bounds)]


@FUNCTIONS()
def split(ary: Array, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    if not _are_positions(indices_or_sections) and ary.shape[axis] % indices_or_sections:
        raise ValueError(f"{ary.shape[axis]} does not split into {indices_or_sections} equal parts")
    return array_split(ary, indices_or_sections, axis)


@FUNCTIONS()
def diagonal(a: Array, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    return vast.linalg.diagonal(vast.moveaxis(a, (axis1, axis2), (-2, -1)), offset=offset)


@FUNCTIONS()
def diag(v: Array, k: int = 0) -> Array:
    if v.ndim == 2:
        return diagonal(v, k)
    padded = vast.pad(v, (max(k, 0), max(-k, 0)))
    return vast.where(vast.eye(len(padded), k=k, dtype=vast.bool, device=v.device), padded, False)


# Joining


@FUNCTIONS()
def concatenate(
    arrays: Iterable[Any], /, axis: int | None = 0, out: Array | None = None, *, dtype: Any = None
) -> Array:
    parts = [x if dtype is None else x.astype(dtype, copy=False) for x in to_arrays(arrays)]
    return vast.concat(parts, axis=axis, out=out)


@FUNCTIONS()
def hstack(tup: Iterable[Array]) -> Array:
    arrays = [_at_least(1, x) for x in to_arrays(tup)]
    return vast.concat(arrays, axis=0 if arrays[0].ndim == 1 else 1)


FUNCTIONS["vstack"] = lambda tup: vast.concat([_at_least(2, x) for x in to_arrays(tup)])
FUNCTIONS["dstack"] = lambda tup: vast.concat(
    [x if x.ndim > 2 else _at_least(2, x)[..., None] for x in to_arrays(tup)], axis=2
)
FUNCTIONS["column_stack"] = lambda tup: vast.concat(
    [x[:, None] if x.ndim == 1 else x for x in to_arrays(tup)], axis=1
)
FUNCTIONS["append"] = lambda arr, values, axis=None: vast.concat(
    to_arrays([arr, values]), axis=axis
)
