"""NumPy's functions that sort, or search what is sorted."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

import vast
from vast._bindings import Array, Vast, is_known
from vast.numpy._joining import concatenate
from vast.numpy._registry import (
    Registry,
    check,
    convert,
    prefer_host,
    require,
    to_array,
    to_arrays,
    to_axes,
    to_index,
    to_operand,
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
    require(bins.ndim > 0)
    return Vast.digitize(x, bins, right)


# Quantiles


def _to_slices(a: Array, axis: Any) -> tuple[int, ...]:
    """NumPy treats empty slices in several ways, with warnings or errors."""
    axes = to_axes(axis, a.ndim)
    require(not any(is_known(a.shape[i]) and a.shape[i] == 0 for i in axes))
    return axes


def _quantiles(routine: Callable[..., Array], *, takes_percent: bool) -> Callable[..., Array]:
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
        q = to_operand(q, a)
        require(method == "linear" and a.dtype.kind in "iuf" and q.dtype.kind != "c")
        # With a whole number for q, NumPy picks an element and keeps its dtype.
        require(takes_percent or "f" in (a.dtype.kind, q.dtype.kind))
        return to_out(routine(a, q, _to_slices(a, axis), keepdims), out)

    return quantile


def _medians(routine: Callable[..., Array]) -> Callable[..., Array]:
    def median(
        a: Any,
        axis: Any = None,
        out: Any = None,
        overwrite_input: bool = False,
        keepdims: bool = False,
    ) -> Array:
        a = _to_ordered(a)
        return to_out(routine(a, _to_slices(a, axis), keepdims), out)

    return median


FUNCTIONS.update(
    median=_medians(Vast.median_over),
    nanmedian=_medians(Vast.nanmedian_over),
    quantile=_quantiles(Vast.quantile_over, takes_percent=False),
    nanquantile=_quantiles(Vast.nanquantile_over, takes_percent=False),
    percentile=_quantiles(Vast.percentile_over, takes_percent=True),
    nanpercentile=_quantiles(Vast.nanpercentile_over, takes_percent=True),
)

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
    return Vast.isin(element, _to_ordered(test_elements, element), invert)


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
