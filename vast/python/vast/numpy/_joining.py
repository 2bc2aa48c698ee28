"""NumPy's functions that make an array of other arrays' elements."""

import math
import operator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

import vast
from vast._bindings import Array, Integers, Vast, to_diagonal, to_integers
from vast.numpy._creation import to_fill_value
from vast.numpy._registry import (
    Registry,
    convert,
    copy_array,
    require,
    to_array,
    to_arrays,
    to_axes,
    to_dtype,
    to_index,
    to_out,
    to_read_only,
)
from vast.numpy._shapes import add_axes

FUNCTIONS = Registry()


def _convert_parts(parts: list[Array], out: Any, dtype: Any, casting: Any) -> list[Array]:
    require(out is None or (dtype is None and type(out) is Array))
    dtype = dtype if out is None else out.dtype
    if dtype is None and casting == "same_kind":
        return parts
    dtype = vast.result_type(*parts) if dtype is None else to_dtype(dtype)
    require(all(np.can_cast(x.dtype.dtype, dtype.dtype, casting) for x in parts))
    return [convert(x, dtype) for x in parts]


@FUNCTIONS()
def concatenate(
    arrays: Any,
    /,
    axis: int | None = 0,
    out: Any = None,
    *,
    dtype: Any = None,
    casting: str = "same_kind",
) -> Array:
    # Python's numbers are weak here, and only here.
    require(axis is not None or not any(type(x) in (int, float, complex) for x in arrays))
    parts = _convert_parts(to_arrays(arrays), out, dtype, casting)
    return to_out(vast.concat(parts, axis=axis), out)


@FUNCTIONS()
def stack(
    arrays: Any, axis: int = 0, out: Any = None, *, dtype: Any = None, casting: str = "same_kind"
) -> Array:
    parts = _convert_parts(to_arrays(arrays), out, dtype, casting)
    return to_out(Vast.stack(parts, operator.index(axis)), out)


@FUNCTIONS()
def hstack(tup: Any, *, dtype: Any = None, casting: str = "same_kind") -> Array:
    parts = [add_axes(x, 1) for x in to_arrays(tup)]
    return concatenate(parts, int(bool(parts) and parts[0].ndim > 1), dtype=dtype, casting=casting)


@FUNCTIONS()
def vstack(tup: Any, *, dtype: Any = None, casting: str = "same_kind") -> Array:
    return concatenate([add_axes(x, 2) for x in to_arrays(tup)], dtype=dtype, casting=casting)


FUNCTIONS.update(
    dstack=lambda tup: concatenate([add_axes(x, 3) for x in to_arrays(tup)], 2),
    column_stack=lambda tup: concatenate(
        [x if x.ndim > 1 else x.reshape(-1, 1) for x in to_arrays(tup)], 1
    ),
    append=lambda arr, values, axis=None: concatenate(to_arrays((arr, values)), axis),
    tile=lambda A, reps: vast.tile(to_array(A), reps),  # noqa: N803
)


@FUNCTIONS()
def block(arrays: Any) -> Array:
    """For a list of arrays, or a list of such lists."""
    require(type(arrays) is list and arrays)
    is_nested = type(arrays[0]) is list
    rows = arrays if is_nested else [arrays]
    require(all(type(row) is list and row for row in rows))
    items = [x for row in rows for x in row]
    require(not any(isinstance(x, list | tuple) for x in items))
    parts = to_arrays(items)
    rank, dtype = max(1 + is_nested, *(x.ndim for x in parts)), vast.result_type(*parts)
    widened = (convert(x, dtype)[(None,) * (rank - x.ndim)] for x in parts)
    joined = [Vast.concat([next(widened) for _ in row], -1) for row in rows]
    return Vast.concat(joined, -2) if is_nested else joined[0]


@FUNCTIONS()
def roll(a: Any, shift: Integers, axis: Integers | None = None) -> Array:
    if type(a) is Array and type(shift) is int and type(axis) is int:
        return Vast.roll(a, [shift], [axis])
    require(np.ndim(a) > 0 and (type(shift) is Array or np.asarray(shift).dtype.kind in "iu"))
    return vast.roll(to_array(a), shift, axis=axis)


@FUNCTIONS()
def repeat(a: Any, repeats: Any, axis: int | None = None) -> Array:
    a = add_axes(to_array(a, repeats), 1)
    return vast.repeat(a, repeats if type(repeats) is int else to_index(repeats, a), axis=axis)


@FUNCTIONS()
def resize(a: Any, new_shape: Integers) -> Array:
    line, shape = to_array(a).reshape(-1), to_integers(new_shape)
    require(min(shape, default=0) >= 0 and line.size > 0)
    size = math.prod(shape)
    return vast.tile(line, -(-size // line.size))[:size].reshape(shape)


@FUNCTIONS()
def pad(
    array: Any, pad_width: Any, mode: Any = "constant", *, constant_values: Any = None
) -> Array:
    x = to_array(array)
    require(mode in ("constant", "edge", "wrap", "reflect", "symmetric") and x.ndim > 0)
    require(not isinstance(pad_width, dict) and (constant_values is None or mode == "constant"))
    widths = np.asarray(pad_width)
    require(widths.dtype.kind == "i" and widths.size > 0)
    before, after = np.broadcast_to(widths, (x.ndim, 2)).T.tolist()
    if np.ndim(constant_values) == 0:
        value = to_fill_value(0 if constant_values is None else constant_values, x.dtype, x)
        return Vast.pad(x, before, after, mode, value)

    # A later axis fills the corners, as in NumPy.
    values = np.broadcast_to(np.asarray(constant_values), (x.ndim, 2)).tolist()
    for axis, side in np.ndindex(x.ndim, 2):
        one_side = np.zeros((2, x.ndim), int)
        one_side[side, axis] = (before, after)[side][axis]
        x = Vast.pad(x, *one_side.tolist(), mode, to_fill_value(values[axis][side], x.dtype))
    return x


def _triangle(routine: Any) -> Any:
    def keep(m: Any, k: int = 0) -> Array:
        m = to_array(m)
        require(m.ndim > 0)
        return routine(vast.broadcast_to(m, m.shape * 2) if m.ndim == 1 else m, to_diagonal(k))

    return keep


FUNCTIONS.update(tril=_triangle(Vast.tril), triu=_triangle(Vast.triu))


@FUNCTIONS()
def meshgrid(
    *xi: Any, copy: bool = True, sparse: bool = False, indexing: str = "xy"
) -> tuple[Array, ...]:
    require(indexing in ("xy", "ij"))
    axes = [1, 0, *range(2, len(xi))] if indexing == "xy" and len(xi) > 1 else range(len(xi))
    grids = [
        x.reshape([-1 if i == axis else 1 for i in range(len(xi))])
        for x, axis in zip(to_arrays(xi), axes, strict=True)
    ]
    if not sparse:
        grids = Vast.broadcast_arrays(grids)
    return tuple(map(copy_array if copy else to_read_only, grids))


@FUNCTIONS()
def delete(arr: Any, obj: Any, axis: int | None = None) -> Array:
    arr = to_array(arr, obj)
    arr, axis = (arr.reshape(-1), 0) if axis is None else (arr, axis)
    positions = np.arange(arr.shape[normalize_axis_index(axis, arr.ndim)])
    kept = np.delete(positions, np.asarray(obj) if type(obj) is Array else obj)
    return Vast.take(arr, to_array(kept, arr), axis)


@FUNCTIONS()
def insert(arr: Any, obj: Any, values: Any, axis: int | None = None) -> Array:
    """For one position."""
    require(isinstance(obj, int | np.integer) or (type(obj) is Array and obj.ndim == 0))
    arr, position = to_array(arr, values), operator.index(obj)
    arr, axis = (arr.reshape(-1), 0) if axis is None else (arr, to_axes(axis, arr.ndim)[0])
    require(-arr.shape[axis] <= position <= arr.shape[axis])
    new = to_array(values if type(values) is Array else np.asarray(values, arr.dtype.dtype), arr)
    require(new.ndim <= arr.ndim)
    new = vast.moveaxis(convert(new, arr.dtype)[(None,) * (arr.ndim - new.ndim)], 0, axis)
    new = vast.broadcast_to(new, (*arr.shape[:axis], new.shape[axis], *arr.shape[axis + 1 :]))
    before = (slice(None),) * axis
    parts = arr[(*before, slice(position))], new, arr[(*before, slice(position, None))]
    return Vast.concat(parts, axis)
