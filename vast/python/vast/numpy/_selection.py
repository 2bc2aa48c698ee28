"""NumPy's functions that pick elements, write to some, or compute with indices."""

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

import vast
from vast._bindings import Array, Integers, Vast, to_integers
from vast.numpy._registry import (
    INT64,
    Registry,
    check,
    convert,
    require,
    to_array,
    to_arrays,
    to_dtype_on,
    to_index,
    to_operand,
    to_operands,
    to_out,
    to_scalar,
    to_shared,
)

FUNCTIONS = Registry(
    nonzero=lambda a: vast.nonzero(to_array(a)),
    flatnonzero=lambda a: vast.nonzero(to_array(a).reshape(-1))[0],
)


@FUNCTIONS()
def argwhere(a: Any) -> Array:
    a = to_array(a)
    return vast.stack(vast.nonzero(a), axis=1) if a.ndim else argwhere(a[None])[:, :0]


@FUNCTIONS()
def where(condition: Any, /, *choices: Any) -> Any:
    require(len(choices) in (0, 2))
    if not choices:
        return vast.nonzero(to_array(condition))
    return Vast.where(to_array(condition, *choices), *to_operands(*choices, partner=condition))


@FUNCTIONS()
def select(condlist: Any, choicelist: Any, default: Any = 0) -> Array:
    conditions = to_arrays(condlist)
    require(len(conditions) == len(choicelist) > 0 and all(x.dtype.kind == "b" for x in conditions))
    *choices, result = to_operands(*choicelist, default, partner=conditions[0])
    result = to_dtype_on(result, vast.result_type(*choices, result), conditions[0])
    for condition, choice in zip(conditions[::-1], choices[::-1], strict=True):
        result = Vast.where(condition, choice, result)
    return result


def _bring_in_range(indices: Array, extent: Any, mode: str) -> Array:
    require(mode == "raise" or (mode in ("wrap", "clip") and extent > 0))
    if mode == "raise":
        return indices
    indices = convert(indices, None if indices.dtype == vast.uint64 else INT64)
    return indices % extent if mode == "wrap" else vast.clip(indices, 0, extent - 1)


@FUNCTIONS()
def take(
    a: Any, indices: Any, axis: int | None = None, out: Any = None, mode: str = "raise"
) -> Array:
    a = to_array(a, indices)
    a = a.reshape(-1) if axis is None or a.ndim == 0 else a
    axis = normalize_axis_index(axis or 0, a.ndim)
    indices = _bring_in_range(to_index(indices, a), a.shape[axis], mode)
    return to_out(to_scalar(Vast.take(a, indices, axis)), out)


@FUNCTIONS()
def take_along_axis(arr: Any, indices: Any, axis: int | None = -1) -> Array:
    arr, indices = to_arrays((arr, indices))
    require(indices.dtype.kind in "iu")
    return vast.take_along_axis(arr.reshape(-1) if axis is None else arr, indices, axis=axis or 0)


@FUNCTIONS()
def compress(condition: Any, a: Any, axis: int | None = None, out: Any = None) -> Array:
    condition, a = to_arrays((condition, a))
    require(condition.ndim == 1)
    return take(a, vast.nonzero(condition)[0], axis, out)


FUNCTIONS["extract"] = lambda condition, arr: compress(to_array(condition, arr).reshape(-1), arr)


@FUNCTIONS()
def choose(a: Any, choices: Any, out: Any = None, mode: str = "raise") -> Array:
    require(isinstance(choices, list | tuple | Array) and 0 < len(choices) <= 64)
    require(not any(type(x) in (int, float, complex) for x in choices))
    a, *choices = to_arrays((a, *choices))
    a = _bring_in_range(to_index(a), len(choices), mode)
    if mode == "raise":
        check((a >= 0) & (a < len(choices)), "choose: an index is out of range for the choices")
    result = select([a == i for i in range(len(choices))], choices, False)
    return to_out(to_scalar(result), out)


# Writes


@FUNCTIONS()
def fill_diagonal(a: Any, val: Any, wrap: bool = False) -> None:
    a = to_shared(a)
    require(not wrap and (a.ndim == 2 or (a.ndim > 2 and len(set(a.shape)) == 1)))
    while a.ndim > 1:
        a = Vast.diagonal(a, 0, 0, 1)
    if np.ndim(val) == 0:
        a[...] = val
    else:
        a.flat[...] = val


@FUNCTIONS()
def copyto(dst: Any, src: Any, casting: Any = "same_kind", where: Any = True) -> None:
    require(isinstance(dst, Array | np.ndarray))
    dst = to_shared(dst)
    value = to_operand(src, dst)
    own = vast.result_type(dst, value) if type(src) in (int, float, complex) else value.dtype
    require(np.can_cast(own.dtype, dst.dtype.dtype, casting))
    require(own.kind != "c" or dst.dtype.kind == "c")
    if where is not True:
        mask, chosen = to_array(where, dst), vast.empty_like(dst)
        require(mask.dtype.kind == "b")
        chosen[...] = value
        value = Vast.where(mask, chosen, dst)
    dst[...] = value


@FUNCTIONS()
def put(a: Any, ind: Any, v: Any, mode: str = "raise") -> None:
    require(isinstance(a, Array | np.ndarray))
    a = to_shared(a)
    require(a.size > 0)
    a.flat[_bring_in_range(to_index(ind, a).reshape(-1), a.size, mode)] = v


@FUNCTIONS()
def putmask(a: Any, /, mask: Any, values: Any) -> None:
    require(isinstance(a, Array | np.ndarray) and np.ndim(values) == 0)
    a = to_shared(a)
    mask = convert(to_array(mask, a), vast.bool).reshape(a.shape)
    copyto(a, values, "safe" if type(values) is Array else "same_kind", mask)


@FUNCTIONS()
def put_along_axis(arr: Any, indices: Any, values: Any, axis: int) -> None:
    arr = to_shared(arr)
    indices = to_array(indices, arr)
    require(axis is not None and indices.ndim == arr.ndim and indices.dtype.kind in "iu")
    key = list(ix_(*[vast.arange(n, device=arr.device) for n in to_integers(arr.shape)]))
    key[normalize_axis_index(axis, arr.ndim)] = indices
    arr[tuple(key)] = values


# Indices


@FUNCTIONS()
def ix_(*args: Any) -> tuple[Array, ...]:
    lines = to_arrays(args)
    require(all(x.ndim == 1 for x in lines) and all(type(x) is Array or len(x) for x in args))
    lines = [vast.nonzero(x)[0] if x.dtype.kind == "b" else x for x in lines]
    return tuple(
        x[(*[None] * i, slice(None), *[None] * (len(lines) - 1 - i))] for i, x in enumerate(lines)
    )


def _check_range(name: str, indices: Array, extent: int) -> Array:
    message = f"{name}: an index is out of range for the extent {extent}"
    check((indices >= 0) & (indices < extent), message)
    return convert(indices, INT64)


def _to_extents(shape: Integers, order: str) -> list[int]:
    """Gives them from the slowest axis to the fastest."""
    extents = to_integers(shape)
    require(order in ("C", "F") and extents and min(extents) > 0 and math.prod(extents) < 2**63)
    return extents if order == "C" else extents[::-1]


@FUNCTIONS()
def unravel_index(indices: Any, shape: Integers, order: str = "C") -> tuple[Array, ...]:
    extents = _to_extents(shape, order)
    rest = _check_range("unravel_index", to_index(indices), math.prod(extents))
    positions: list[Array] = []
    for extent in reversed(extents):
        rest, position = rest // extent, rest % extent
        positions.append(position)
    return tuple(positions[::-1] if order == "C" else positions)


@FUNCTIONS()
def ravel_multi_index(
    multi_index: Any, dims: Integers, mode: Any = "raise", order: str = "C"
) -> Any:
    extents, indices = _to_extents(dims, order), to_arrays(multi_index)
    require(len(indices) == len(extents))
    total: Any = 0
    for index, extent in zip(indices if order == "C" else indices[::-1], extents, strict=True):
        inside = _bring_in_range(to_index(index), extent, mode)
        total = total * extent + _check_range("ravel_multi_index", inside, extent)
    return total
