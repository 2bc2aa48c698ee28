"""NumPy's functions that pick elements, write to some, or compute with indices."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

import vast
from vast._bindings import Array, Integers, deliver, require_operand, to_index, to_integers
from vast.numpy._registry import Registry, is_eager, to_arrays

FUNCTIONS = Registry(
    nonzero=vast.nonzero,
    argwhere=lambda a: vast.stack(vast.nonzero(a), axis=1),
    flatnonzero=lambda a: vast.nonzero(vast.reshape(a, (-1,)))[0],
    take=lambda a, indices, axis=None, out=None: deliver(vast.take(a, indices, axis=axis), out),
    take_along_axis=lambda arr, indices, axis=-1: vast.take_along_axis(arr, indices, axis=axis),
)


@FUNCTIONS()
def where(condition: Array, *choices: Any) -> Any:
    return vast.where(condition, *choices) if choices else vast.nonzero(condition)


@FUNCTIONS()
def select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        default = vast.where(condition, choice, default)
    return default


@FUNCTIONS()
def delete(arr: Array, obj: Any, axis: int | None = None) -> Array:
    arr, axis = (arr.ravel(), 0) if axis is None else (arr, axis)
    kept = np.delete(np.arange(arr.shape[axis]), np.asarray(obj) if isinstance(obj, Array) else obj)
    return vast.take(arr, to_index(kept, arr), axis=axis)


# Writes


@FUNCTIONS()
def fill_diagonal(a: Array, val: Any) -> None:
    a[(vast.arange(min(a.shape), device=a.device),) * a.ndim] = val


@FUNCTIONS()
def copyto(dst: Array, src: Any, casting: Any = "same_kind", where: Any = True) -> None:
    dst, src = require_operand(dst), require_operand(src, dst)
    own = vast.result_type(dst, src) if src.device is None and not src.is_symbolic() else src.dtype
    if not np.can_cast(own, dst.dtype, casting):
        raise TypeError(f"copyto: the rule '{casting}' does not cast {src.dtype} to {dst.dtype}")
    dst[...] = src if where is True else vast.where(where, src, dst)


@FUNCTIONS()
def put_along_axis(arr: Array, indices: Any, values: Any, axis: int) -> None:
    key = list(ix_(*[vast.arange(n, device=arr.device) for n in to_integers(arr.shape)]))
    key[axis] = indices
    arr[tuple(key)] = values


# Indices


@FUNCTIONS()
def ix_(*args: Any) -> tuple[Array, ...]:
    lines = [vast.nonzero(x)[0] if x.dtype == vast.bool else x for x in to_arrays(args)]
    return tuple(
        x[(slice(None), *[None] * (len(lines) - 1 - i))][(None,) * i] for i, x in enumerate(lines)
    )


def _check_range(name: str, indices: Array, extent: int) -> Array:
    """Only an eager call can."""
    if is_eager() and ((indices < 0) | (indices >= extent)).any():
        raise ValueError(f"{name}: an index is out of range for the extent {extent}")
    return indices.astype(vast.int64, copy=False)


@FUNCTIONS()
def unravel_index(indices: Array, shape: Integers) -> tuple[Array, ...]:
    indices = _check_range("unravel_index", indices, math.prod(to_integers(shape)))
    positions: list[Array] = []
    for extent in reversed(to_integers(shape)):
        indices, position = indices // extent, indices % extent
        positions.insert(0, position)
    return tuple(positions)


@FUNCTIONS()
def ravel_multi_index(multi_index: Iterable[Any], dims: Integers) -> Any:
    total: Any = 0
    for index, extent in zip(to_arrays(multi_index), to_integers(dims), strict=True):
        total = total * extent + _check_range("ravel_multi_index", index, extent)
    return total
