"""NumPy's reductions, scans, sorts and counts."""

import math
from collections.abc import Callable
from typing import Any

import vast
from vast._bindings import Array, deliver, to_index, to_integers
from vast._numpy.registry import Registry

FUNCTIONS = Registry(
    bincount=vast.bincount,
    cumulative_prod=vast.cumulative_prod,
    cumulative_sum=vast.cumulative_sum,
    histogram=vast.histogram,
    unique_all=vast.unique_all,
    unique_counts=vast.unique_counts,
    unique_inverse=vast.unique_inverse,
    unique_values=vast.unique_values,
    count_nonzero=lambda a, axis=None, *, keepdims=False: vast.count_nonzero(
        a, axis=axis, keepdims=keepdims
    ),
    diff=lambda a, n=1, axis=-1, prepend=None, append=None: vast.diff(
        a, n=n, axis=axis, prepend=prepend, append=append
    ),
    ptp=lambda a, axis=None, *, keepdims=False: (
        a.max(axis, keepdims=keepdims) - a.min(axis, keepdims=keepdims)
    ),
    searchsorted=lambda a, v, side="left", sorter=None: vast.searchsorted(
        a, v, side=side, sorter=sorter
    ),
    digitize=lambda x, bins, right=False: vast.searchsorted(
        to_index(bins, x), x, side="left" if right else "right"
    ),
)


def _plain(function: Callable[..., Array]) -> Callable[..., Array]:
    return lambda a, axis=None, out=None, keepdims=False: function(
        a, axis=axis, keepdims=keepdims, out=out
    )


def _convert(a: Array, dtype: Any) -> Array:
    return a if dtype is None else vast.astype(a, dtype, copy=False)


def _accumulating(function: Callable[..., Array], neutral: int) -> Callable[..., Array]:
    def reduce(
        a: Array,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        keepdims: bool = False,
        *,
        where: Any = True,
    ) -> Array:
        a = a if where is True else vast.where(where, a, bool(neutral))
        return function(a, axis=axis, dtype=dtype, keepdims=keepdims, out=out)

    return reduce


def _spread(function: Callable[..., Array]) -> Callable[..., Array]:
    return lambda a, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, correction=0: (
        function(
            _convert(a, dtype), axis=axis, correction=ddof or correction, keepdims=keepdims, out=out
        )
    )


def _running(function: Callable[..., Array]) -> Callable[..., Array]:
    return lambda a, axis=None, dtype=None, out=None: function(
        a.ravel() if axis is None else a, axis=axis, dtype=dtype, out=out
    )


def _ordering(function: Callable[..., Array]) -> Callable[..., Array]:
    """Each kind of sort gets the stable one."""
    return lambda a, axis=-1, kind=None, *, stable=None: function(
        a.ravel() if axis is None else a, axis=-1 if axis is None else axis
    )


FUNCTIONS.update(
    {name: _plain(getattr(vast, name)) for name in ("all", "any", "argmax", "argmin", "max", "min")}
)
FUNCTIONS.update(
    amax=_plain(vast.max),
    amin=_plain(vast.min),
    sum=_accumulating(vast.sum, 0),
    prod=_accumulating(vast.prod, 1),
    var=_spread(vast.var),
    std=_spread(vast.std),
    cumsum=_running(vast.cumulative_sum),
    cumprod=_running(vast.cumulative_prod),
    sort=_ordering(vast.sort),
    argsort=_ordering(vast.argsort),
)


@FUNCTIONS()
def mean(
    a: Array, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: bool = False
) -> Array:
    return vast.mean(_convert(a, dtype), axis=axis, keepdims=keepdims, out=out)


@FUNCTIONS()
def average(
    a: Array, axis: Any = None, weights: Array | None = None, *, keepdims: bool = False
) -> Array:
    if weights is None:
        return a.mean(axis, keepdims=keepdims)
    if weights.shape != a.shape:
        weights = vast.moveaxis(weights[(None,) * (a.ndim - 1)], -1, axis)
    return (a * weights).sum(axis, keepdims=keepdims) / weights.sum(axis, keepdims=keepdims)


@FUNCTIONS()
def nansum(
    a: Array, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: bool = False
) -> Array:
    return vast.where(vast.isnan(a), False, a).sum(axis, dtype, out, keepdims)


@FUNCTIONS()
def nanmean(
    a: Array, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: bool = False
) -> Array:
    total = nansum(a, axis, dtype, keepdims=keepdims)
    count = vast.count_nonzero(~vast.isnan(a), axis=axis, keepdims=keepdims)
    return vast.divide(total, count.astype(total.dtype), out=out)


def _ignoring_nan(function: Callable[..., Array], filler: float) -> Callable[..., Array]:
    def reduce(a: Array, axis: Any = None, *, keepdims: bool = False) -> Array:
        if a.dtype.kind != "f":
            return function(a, axis=axis, keepdims=keepdims)
        extreme = function(vast.where(vast.isnan(a), filler, a), axis=axis, keepdims=keepdims)
        return vast.where(vast.isnan(a).all(axis, keepdims=keepdims), math.nan, extreme)

    return reduce


FUNCTIONS.update(
    nanmax=_ignoring_nan(vast.max, -math.inf), nanmin=_ignoring_nan(vast.min, math.inf)
)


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
    share, below = math.modf(float(q) * (ordered.shape[-1] - 1))
    result = ordered[..., int(below)]
    result = result + share * (ordered[..., int(below) + 1] - result) if share else result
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
