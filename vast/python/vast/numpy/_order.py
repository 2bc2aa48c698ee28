"""NumPy's functions that sort, or search what is sorted."""

import math
from collections.abc import Callable
from typing import Any

import vast
from vast._bindings import Array, deliver, to_index, to_integers
from vast.numpy._registry import Registry, to_arrays

FUNCTIONS = Registry(
    unique_all=vast.unique_all,
    unique_counts=vast.unique_counts,
    unique_inverse=vast.unique_inverse,
    unique_values=vast.unique_values,
    searchsorted=lambda a, v, side="left", sorter=None: vast.searchsorted(
        *to_arrays((a, v)), side=side, sorter=sorter
    ),
)


def _ordering(function: Callable[..., Array]) -> Callable[..., Array]:
    """Each kind of sort gets the stable one."""
    return lambda a, axis=-1, kind=None, *, stable=None: function(
        a.ravel() if axis is None else a, axis=-1 if axis is None else axis
    )


FUNCTIONS.update(sort=_ordering(vast.sort), argsort=_ordering(vast.argsort))
# What is sorted is partitioned at every position.
FUNCTIONS.update(
    partition=lambda a, kth, axis=-1: FUNCTIONS["sort"](a, axis),
    argpartition=lambda a, kth, axis=-1: FUNCTIONS["argsort"](a, axis),
)


@FUNCTIONS()
def lexsort(keys: Any, axis: int = -1) -> Array:
    first, *others = to_arrays(keys)
    order = vast.argsort(first, axis=axis)
    for key in others:
        step = vast.argsort(vast.take_along_axis(key, order, axis=axis), axis=axis)
        order = vast.take_along_axis(order, step, axis=axis)
    return order


@FUNCTIONS()
def digitize(x: Array, bins: Any, right: bool = False) -> Array:
    bins = to_index(bins, x)
    if len(bins) == 0:
        return vast.zeros_like(x, dtype=vast.int64)
    falls = bins[0] > bins[-1]
    rising = vast.where(falls, bins[::-1], bins)
    positions = vast.searchsorted(rising, x, side="left" if right else "right")
    return vast.where(falls, len(bins) - positions, positions)


def _interpolate(low: Array, high: Array, share: float) -> Array:
    """The difference to an infinity would make NaN of it."""
    gap = high - low
    return vast.where(vast.isfinite(gap), low + share * gap, (1 - share) * low + share * high)


@FUNCTIONS()
def quantile(
    a: Array, q: Any, axis: Any = None, out: Any = None, *, keepdims: bool = False
) -> Array:
    """By NumPy's default method, which interpolates."""
    if hasattr(q, "__len__") and getattr(q, "ndim", 1) > 0:
        return deliver(vast.stack([quantile(a, one, axis, keepdims=keepdims) for one in q]), out)
    if not 0 <= q <= 1:
        raise ValueError(f"a quantile lies from 0 to 1, not at {q}")

    axes = [range(a.ndim)[i] for i in to_integers(range(a.ndim) if axis is None else axis)]
    moved = vast.moveaxis(a, axes, range(-len(axes), 0))
    ordered = vast.sort(moved.reshape(*moved.shape[: a.ndim - len(axes)], -1)) * 1.0
    share, below = math.modf(float(q) * (to_integers(ordered.shape[-1])[0] - 1))
    result = ordered[..., int(below)]
    result = _interpolate(result, ordered[..., int(below) + 1], share) if share else result
    result = vast.where(vast.isnan(ordered[..., -1]), math.nan, result)
    return deliver(
        result.reshape([1 if i in axes else n for i, n in enumerate(a.shape)])
        if keepdims
        else result,
        out,
    )


@FUNCTIONS()
def percentile(a: Array, q: Any, *rest: Any, **options: Any) -> Array:
    is_several = hasattr(q, "__len__") and getattr(q, "ndim", 1) > 0
    return quantile(a, [one / 100 for one in q] if is_several else q / 100, *rest, **options)


FUNCTIONS["median"] = lambda a, *rest, **options: quantile(a, 0.5, *rest, **options)


@FUNCTIONS()
def unique(
    ar: Array, return_index: bool = False, return_inverse: bool = False, return_counts: bool = False
) -> Any:
    """NumPy counts all NaNs as one, and they come last."""
    wanted = return_index, return_inverse, return_counts
    values, indices, inverse, counts = (
        vast.unique_all(ar) if any(wanted) else (vast.unique_values(ar),) * 4
    )
    n_nans = int(vast.count_nonzero(vast.isnan(values))) if ar.dtype.kind in "fc" else 0
    length = len(values) - max(n_nans - 1, 0)
    if not any(wanted):
        return values[:length]
    if n_nans > 1:
        inverse, counts[length - 1] = vast.minimum(inverse, length - 1), n_nans
    extras = indices[:length], inverse, counts[:length]
    return values[:length], *[x for x, is_wanted in zip(extras, wanted, strict=True) if is_wanted]


@FUNCTIONS()
def isin(element: Array, test_elements: Any, *, invert: bool = False) -> Array:
    ordered = vast.sort(vast.asarray(test_elements, device=element.device).ravel())
    found = vast.searchsorted(ordered, element, side="right") > vast.searchsorted(ordered, element)
    return (found & ~vast.isnan(element)) ^ invert
