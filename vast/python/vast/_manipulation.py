"""New arrays of other arrays' elements."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import _vast_native
from vast._bindings import (
    Array,
    Integers,
    Number,
    Vast,
    conversions,
    deliver,
    require_operand,
    to_arrays,
    to_diagonal,
    to_index,
    to_integers,
)
from vast._views import reshape


def concat(arrays: Iterable[Array], /, *, axis: int | None = 0, out: Array | None = None) -> Array:
    """Joins arrays along an axis, or with None all their elements."""
    if axis is None:
        return deliver(Vast.concat_flat(to_arrays(arrays)), out)
    return deliver(Vast.concat(to_arrays(arrays), operator.index(axis)), out)


def stack(arrays: Iterable[Array], /, *, axis: int = 0, out: Array | None = None) -> Array:
    """Joins arrays of one shape along a new axis."""
    return deliver(Vast.stack(to_arrays(arrays), operator.index(axis)), out)


def meshgrid(*arrays: Array, indexing: Literal["xy", "ij"] = "xy") -> tuple[Array, ...]:
    """Gives the coordinates of each point of a grid."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"meshgrid: the indexing is 'xy' or 'ij', not {indexing!r}")
    return tuple(Vast.meshgrid(to_arrays(arrays), indexing == "xy"))


def roll(x: Array, /, shift: Integers, *, axis: Integers | None = None) -> Array:
    """Moves the elements to later positions. Those that pass the end come back at the start."""
    if axis is None:
        return Vast.roll_flat(require_operand(x), sum(to_integers(shift)))
    return Vast.roll(require_operand(x), to_integers(shift), to_integers(axis))


def tile(x: Array, repetitions: Integers, /) -> Array:
    """Repeats a whole array."""
    return Vast.tile(require_operand(x), to_integers(repetitions))


def repeat(x: Array, repeats: Array | int | Sequence[int], /, *, axis: int | None = None) -> Array:
    """Repeats each element. With an array of counts it cannot be recorded."""
    x = reshape(x, -1) if axis is None else require_operand(x)
    if isinstance(repeats, Array) or getattr(repeats, "ndim", isinstance(repeats, Iterable)):
        return Vast.repeat_each(x, to_index(repeats, x), operator.index(axis or 0))
    return Vast.repeat(x, *to_integers([repeats, axis or 0]))


def _to_widths(widths: Any, rank: int) -> list[list[int]]:
    is_nested = isinstance(widths, Iterable) and all(isinstance(x, Iterable) for x in widths)
    pairs = [to_integers(pair) for pair in (widths if is_nested else [widths])]
    if any(len(pair) not in (1, 2) for pair in pairs):
        raise ValueError("pad: the widths are a number, a pair, or a pair for each axis")
    pairs *= rank if len(pairs) == 1 else 1
    return [[pair[side] for pair in pairs] for side in (0, -1)]


def pad(
    x: Array, /, pad_width: Any, mode: str = "constant", *, constant_values: Array | Number = 0
) -> Array:
    """Extends an array as NumPy does, in the modes constant, edge, wrap, reflect and symmetric."""
    x = require_operand(x)
    return Vast.pad(x, *_to_widths(pad_width, x.ndim), mode, require_operand(constant_values, x))


def tril(x: Array, /, *, k: int = 0) -> Array:
    """Sets what lies above the diagonal `k` to 0."""
    return Vast.tril(require_operand(x), to_diagonal(k))


def triu(x: Array, /, *, k: int = 0) -> Array:
    """Sets what lies below the diagonal `k` to 0."""
    return Vast.triu(require_operand(x), to_diagonal(k))


def take(x: Array, indices: Array | Sequence[int], /, *, axis: int | None = None) -> Array:
    """Picks positions along an axis, or with None among all elements."""
    x = reshape(x, -1) if axis is None else require_operand(x)
    return Vast.take(x, to_index(indices, x), operator.index(axis or 0))


def take_along_axis(x: Array, indices: Array, /, *, axis: int = -1) -> Array:
    """Picks other positions for each line of an array, such as those that `argsort` gives."""
    x = require_operand(x)
    return Vast.take_along_axis(x, to_index(indices, x), operator.index(axis))


def add_at(x: Array, index: object, values: Array | Number, /) -> None:
    """As `numpy.add.at`: it adds every value, also where an element comes more than once."""
    # A list of floats stays floats, so that an array of integers converts the sums, not the terms.
    is_inexact = conversions.is_host_data(values) and require_operand(values, x).dtype.kind in "fc"
    terms = require_operand(values, x) if is_inexact else values
    _vast_native.add_to_item(require_operand(x), index, terms)
