"""NumPy's functions that sort, or search what is sorted."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

import vast
from vast._bindings import Array, Vast, conversions, is_known, to_integers
from vast.numpy._host import run_on_host
from vast.numpy._joining import concatenate
from vast.numpy._registry import (
    FLOAT64,
    INT64,
    Registry,
    check,
    convert,
    copy_array,
    is_large_on_host,
    prefer_host,
    require,
    to_array,
    to_arrays,
    to_axes,
    to_index,
    to_inexact,
    to_out,
    to_scalar,
)

FUNCTIONS = Registry()

_KINDS = (None, "quicksort", "mergesort", "heapsort", "stable")


def _to_ordered(a: Any, *partners: Any) -> Array:
    """NumPy also orders complex numbers, by their parts."""
    a = to_array(a, *partners)
    require(a.dtype.kind != "c")
    return a


def _sorting(routine: Callable[..., Array]) -> Callable[..., Array]:
    """Each kind of sort gets the stable one."""

    def sort(
        a: Any, axis: Any = -1, kind: Any = None, order: Any = None, *, stable: Any = None
    ) -> Array:
        a = _to_ordered(a)
        require(kind in _KINDS and order is None and None in (kind, stable))
        require(a.ndim > 0 or axis is None)
        return routine(a.reshape(-1) if axis is None else a, operator.index(axis or 0), False)

    return sort


def _partitioning(sort: Callable[..., Array]) -> Callable[..., Array]:
    """What is sorted is partitioned at every position. NumPy's selection takes linear time."""

    def partition(a: Any, kth: Any, axis: Any = -1) -> Array:
        prefer_host(to_array(a))
        ordered, positions = sort(a, axis), np.asarray(kth)
        length = ordered.shape[axis or 0]
        require(positions.dtype.kind in "iu" and positions.ndim <= 1)
        require(not is_known(length) or all(-length <= k < length for k in positions.flat))
        return ordered

    return partition


FUNCTIONS.update(sort=_sorting(Vast.sort), argsort=_sorting(Vast.argsort))
FUNCTIONS.update({f"{x}partition": _partitioning(FUNCTIONS[f"{x}sort"]) for x in ("", "arg")})


@FUNCTIONS()
def lexsort(keys: Any, axis: int = -1) -> Array:
    keys = [_to_ordered(key) for key in to_arrays(keys)]
    require(keys and all(key.ndim > 0 and key.shape == keys[0].shape for key in keys))
    order = vast.argsort(keys[0], axis=axis)
    for key in keys[1:]:
        step = vast.argsort(vast.take_along_axis(key, order, axis=axis), axis=axis)
        order = vast.take_along_axis(order, step, axis=axis)
    return order


@FUNCTIONS()
def searchsorted(a: Any, v: Any, side: Any = "left", sorter: Any = None) -> Array:
    a, v = _to_ordered(a, v), _to_ordered(v, a)
    if sorter is not None:
        sorter = to_index(sorter, a)
        require(sorter.shape == a.shape)
        check((sorter >= 0) & (sorter < len(a)), "searchsorted: the sorter is out of range")
    return to_scalar(vast.searchsorted(a, v, side=side, sorter=sorter))


@FUNCTIONS()
def digitize(x: Any, bins: Any, right: bool = False) -> Array:
    x, bins = _to_ordered(x, bins), _to_ordered(bins, x)
    require(bins.ndim == 1 and len(bins) > 0)
    falls = bins[0] > bins[-1]
    rising = vast.where(falls, bins[::-1], bins)
    check(~(rising[1:] < rising[:-1]), "digitize: the bins must rise or fall throughout")
    positions = vast.searchsorted(rising, x, side="left" if right else "right")
    return to_scalar(vast.where(falls, len(bins) - positions, positions))


# Quantiles


def _interpolate(low: Array, high: Array, share: Any) -> Array:
    """It starts from the nearer end, as NumPy does. A gap that overflows is not used."""
    if low.dtype.kind in "iu":
        # The gap between two sorted integers is exact without a sign.
        gap = convert(convert(high, vast.uint64) - convert(low, vast.uint64), FLOAT64)
    else:
        gap = high - low
    inside = vast.where(share < 0.5, low + gap * share, high - gap * (1 - share))
    inside = vast.where(vast.isfinite(gap), inside, (1 - share) * low + share * high)
    return vast.where(share == 0, low, inside)


def _sort_slices(a: Array, axes: tuple[int, ...], q: float | None) -> Array:
    """Gives the elements along `axes` in one last axis.

    That axis is sorted, or at least the neighbours of the quantile `q` and the greatest are.
    """
    moved = vast.moveaxis(a, axes, range(-len(axes), 0))
    if len(axes) != 1:
        length = math.prod(to_integers(moved.shape[a.ndim - len(axes) :]))
        moved = moved.reshape(*moved.shape[: a.ndim - len(axes)], length)
    if q is None or not is_large_on_host(moved):
        return vast.sort(moved)
    last = moved.shape[-1] - 1
    places = [int(q * last), min(int(q * last) + 1, last), last]
    return run_on_host(np.partition, (moved, places), {}, warns=False)


def _find_quantiles(a: Array, q: Any, axis: Any, keepdims: bool, *, skips_nan: bool) -> Array:
    """By NumPy's default method. `q` is a Python number, or an array of floats."""
    axes = to_axes(axis, a.ndim)
    is_one = type(q) is not Array and not skips_nan
    ordered = _sort_slices(a, axes, q if is_one else None)
    length = to_integers(ordered.shape[-1])[0]
    require(length > 0)
    dtype = vast.result_type(to_inexact(ordered), q)
    if is_one:
        share, below = math.modf(q * (length - 1))
        low, high = ordered[..., int(below)], ordered[..., min(int(below) + 1, length - 1)]
        result = _interpolate(low, high, vast.full((), share, dtype=dtype, device=a.device))
    else:
        q = convert(to_array(q, a), FLOAT64)
        ordered = ordered[(*[None] * q.ndim, ...)]
        last: Any = length - 1
        if skips_nan:
            last = vast.maximum((~vast.isnan(ordered)).sum(-1, keepdims=True) - 1, 0)
        place = q[(..., *[None] * (ordered.ndim - q.ndim))] * last
        first = convert(place, INT64)
        low, high = (
            vast.take_along_axis(ordered, i) for i in (first, vast.minimum(first + 1, last))
        )
        result = _interpolate(low, high, convert(place - first, dtype))[..., 0]
    if a.dtype.kind == "f" and not skips_nan:
        result = vast.where(vast.isnan(ordered[..., -1]), math.nan, result)
    if keepdims:
        result = result[(..., *[None if i in axes else slice(None) for i in range(a.ndim)])]
    return to_scalar(result)


def _quantiles(whole: int, *, skips_nan: bool) -> Callable[..., Array]:
    def quantile(
        a: Any,
        q: Any,
        axis: Any = None,
        out: Any = None,
        overwrite_input: bool = False,
        method: str = "linear",
        keepdims: bool = False,
    ) -> Array:
        a = to_array(a, q)
        require(method == "linear" and a.dtype.kind in "iuf")
        message = f"a quantile lies from 0 to {whole}"
        if conversions.holds_array([q]):
            q = to_array(q, a)
            check((q >= 0) & (q <= whole), message)
        elif not np.all((np.asarray(q) >= 0) & (np.asarray(q) <= whole)):
            raise ValueError(f"{message}, not at {q}")
        # With a whole number for q, NumPy picks an element and keeps its dtype.
        require(whole != 1 or a.dtype.kind == "f" or to_array(q, a).dtype.kind == "f")
        q = (q if type(q) in (int, float) else to_array(q, a)) / whole
        skips = skips_nan and a.dtype.kind == "f"
        return to_out(_find_quantiles(a, q, axis, keepdims, skips_nan=skips), out)

    return quantile


def _medians(quantile: Callable[..., Array]) -> Callable[..., Array]:
    def median(
        a: Any,
        axis: Any = None,
        out: Any = None,
        overwrite_input: bool = False,
        keepdims: bool = False,
    ) -> Array:
        a = to_array(a)
        return quantile(
            to_inexact(a) if a.dtype.kind == "b" else a, 0.5, axis, out, keepdims=keepdims
        )

    return median


for _prefix in ("", "nan"):
    FUNCTIONS[f"{_prefix}quantile"] = _quantiles(1, skips_nan=bool(_prefix))
    FUNCTIONS[f"{_prefix}percentile"] = _quantiles(100, skips_nan=bool(_prefix))
    FUNCTIONS[f"{_prefix}median"] = _medians(FUNCTIONS[f"{_prefix}quantile"])

# Sets


def _finding_distinct(function: Callable[[Array], Any]) -> Callable[[Any], Any]:
    return lambda x: function(_to_ordered(x))


FUNCTIONS.update(
    {
        f"unique_{name}": _finding_distinct(getattr(vast, f"unique_{name}"))
        for name in ("all", "counts", "inverse", "values")
    }
)


@FUNCTIONS()
def unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: Any = None,
    *,
    equal_nan: bool = True,
) -> Any:
    """With `equal_nan`, all NaNs count as one. They come last."""
    require(axis is None)
    ar, wanted = _to_ordered(ar), (return_index, return_inverse, return_counts)
    values, indices, inverse, counts = (
        vast.unique_all(ar) if any(wanted) else (vast.unique_values(ar),) * 4
    )
    merges_nans = equal_nan and ar.dtype.kind == "f"
    n_nans = int(vast.count_nonzero(vast.isnan(values))) if merges_nans else 0
    length = len(values) - max(n_nans - 1, 0)
    if not any(wanted):
        return values[:length]
    if n_nans > 1:
        inverse, counts[length - 1] = vast.minimum(inverse, length - 1), n_nans
    extras = indices[:length], inverse, counts[:length]
    return values[:length], *[x for x, is_wanted in zip(extras, wanted, strict=True) if is_wanted]


@FUNCTIONS()
def isin(
    element: Any, test_elements: Any, assume_unique: bool = False, invert: bool = False
) -> Array:
    element = _to_ordered(element, test_elements)
    ordered = vast.sort(_to_ordered(test_elements, element).reshape(-1))
    found = vast.searchsorted(ordered, element, side="right") > vast.searchsorted(ordered, element)
    result = (found & ~vast.isnan(element)) ^ bool(invert)
    return result if result.ndim else copy_array(result)[...]


@FUNCTIONS()
def union1d(ar1: Any, ar2: Any) -> Array:
    return unique(concatenate((ar1, ar2), axis=None))


@FUNCTIONS()
def intersect1d(ar1: Any, ar2: Any) -> Array:
    ar1, ar2 = to_arrays((ar1, ar2))
    values = unique(ar1)
    return unique(convert(values[isin(values, ar2)], vast.result_type(ar1, ar2)))


@FUNCTIONS()
def setdiff1d(ar1: Any, ar2: Any) -> Array:
    values = unique(to_array(ar1, ar2))
    return values[isin(values, ar2, invert=True)]
