"""Sorting, searching, sets and histograms."""

import math
import operator
from collections.abc import Sequence
from typing import Literal, NamedTuple

from vast._bindings import Array, Number, Vast, require_operand, to_index


class UniqueAllResult(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    values: Array
    inverse_indices: Array


def sort(x: Array, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Array:
    """Sorts along an axis. It is always stable, and NaN counts as the greatest."""
    return Vast.sort(require_operand(x), operator.index(axis), descending)


def argsort(x: Array, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Array:
    """Gives the positions from which `sort` takes its elements."""
    return Vast.argsort(require_operand(x), operator.index(axis), descending)


def searchsorted(
    x1: Array,
    x2: Array | Number,
    /,
    *,
    side: Literal["left", "right"] = "left",
    sorter: Array | None = None,
) -> Array:
    """Finds where each of `x2` would go in `x1`, which is sorted, or would be by `sorter`."""
    if side not in ("left", "right"):
        raise ValueError(f"searchsorted: the side is 'left' or 'right', not {side!r}")
    x1 = require_operand(x1)
    x1 = x1 if sorter is None else Vast.take(x1, to_index(sorter, x1), 0)
    return Vast.searchsorted(x1, require_operand(x2, x1), side == "right")


def isin(x1: Array | Number, x2: Array | Number, /, *, invert: bool = False) -> Array:
    """Tells which elements of `x1` are among those of `x2`."""
    return Vast.isin(require_operand(x1, x2), require_operand(x2, x1), invert)


def nonzero(x: Array, /) -> tuple[Array, ...]:
    """Finds the positions, along each axis, of the elements that are not 0."""
    return tuple(Vast.nonzero(require_operand(x)))


def unique_all(x: Array, /) -> UniqueAllResult:
    """Finds the distinct elements, sorted. Each NaN is distinct."""
    return UniqueAllResult(*Vast.unique_all(require_operand(x)))


def unique_counts(x: Array, /) -> UniqueCountsResult:
    """Like `unique_all`, with only the counts."""
    return UniqueCountsResult(*Vast.unique_counts(require_operand(x)))


def unique_inverse(x: Array, /) -> UniqueInverseResult:
    """Like `unique_all`, with only the inverse."""
    return UniqueInverseResult(*Vast.unique_inverse(require_operand(x)))


def unique_values(x: Array, /) -> Array:
    """Like `unique_all`, for the elements alone."""
    return Vast.unique_values(require_operand(x))


def bincount(
    x: Array, /, weights: Array | None = None, minlength: int = 0, *, length: int | None = None
) -> Array:
    """Counts each integer. With a `length`, it ignores those beyond it, and can be recorded."""
    arrays = require_operand(x), None if weights is None else require_operand(weights)
    if length is None:
        return Vast.bincount(*arrays, operator.index(minlength))
    return Vast.bincount_within(*arrays, operator.index(length))


def histogram(
    x: Array,
    /,
    bins: Array | int | Sequence[float] = 10,
    range: tuple[float, float] | None = None,
    density: bool | None = False,
    weights: Array | None = None,
) -> tuple[Array, Array]:
    """Gives counts and edges as NumPy does. With edges or a range, it can be recorded."""
    x = require_operand(x)
    if isinstance(bins, str):
        raise TypeError(f"histogram: it has no estimator {bins!r}; give a number of bins, or edges")
    if getattr(bins, "ndim", isinstance(bins, Sequence)):
        edges = to_index(bins, x)
    else:
        ends = (math.nan, math.nan) if range is None else range
        edges = Vast.histogram_edges(x, operator.index(bins), *ends)  # type: ignore[arg-type]
    counts = Vast.histogram(x, edges, None if weights is None else require_operand(weights))
    return counts / (edges[1:] - edges[:-1]) / Vast.sum(counts) if density else counts, edges
