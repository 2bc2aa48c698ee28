"""NumPy's reductions, scans and counts."""

import math
from collections.abc import Callable
from typing import Any

import vast
from vast._bindings import Array, deliver, is_known, may_match, to_integers
from vast.numpy._registry import Registry, to_arrays

FUNCTIONS = Registry(
    bincount=vast.bincount,
    cumulative_prod=vast.cumulative_prod,
    cumulative_sum=vast.cumulative_sum,
    histogram=vast.histogram,
    count_nonzero=lambda a, axis=None, *, keepdims=False: vast.count_nonzero(
        a, axis=axis, keepdims=keepdims
    ),
    ptp=lambda a, axis=None, *, keepdims=False: (
        a.max(axis, keepdims=keepdims) - a.min(axis, keepdims=keepdims)
    ),
)


def _plain(function: Callable[..., Array]) -> Callable[..., Array]:
    return lambda a, axis=None, out=None, keepdims=False: function(
        a, axis=axis, keepdims=keepdims, out=out
    )


def _extreme(function: Callable[..., Array], pair: Callable[..., Array]) -> Callable[..., Array]:
    def reduce(
        a: Array, axis: Any = None, out: Any = None, keepdims: bool = False, initial: Any = None
    ) -> Array:
        if initial is None:
            return function(a, axis=axis, keepdims=keepdims, out=out)
        if is_known(a.size) and a.size == 0:
            return deliver(vast.full_like(a.sum(axis, a.dtype, keepdims=keepdims), initial), out)
        extreme = function(a, axis=axis, keepdims=keepdims)
        return pair(extreme, vast.full_like(extreme, initial), out=out)

    return reduce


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


FUNCTIONS.update({name: _plain(getattr(vast, name)) for name in ("all", "any", "argmax", "argmin")})
FUNCTIONS["max"] = FUNCTIONS["amax"] = _extreme(vast.max, vast.maximum)
FUNCTIONS["min"] = FUNCTIONS["amin"] = _extreme(vast.min, vast.minimum)
FUNCTIONS.update(
    sum=_accumulating(vast.sum, 0),
    prod=_accumulating(vast.prod, 1),
    var=_spread(vast.var),
    std=_spread(vast.std),
    cumsum=_running(vast.cumulative_sum),
    cumprod=_running(vast.cumulative_prod),
)


@FUNCTIONS()
def diff(a: Any, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Array:
    before, after = (end if end is None else to_arrays((end, a))[0] for end in (prepend, append))
    return vast.diff(a, n=n, axis=axis, prepend=before, append=after)


@FUNCTIONS()
def mean(
    a: Array,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Array:
    if where is True:
        return vast.mean(_convert(a, dtype), axis=axis, keepdims=keepdims, out=out)
    total = FUNCTIONS["sum"](_convert(a, dtype) * 1.0, axis, keepdims=keepdims, where=where)
    count = vast.where(where, vast.ones_like(a, dtype=total.dtype), 0).sum(axis, keepdims=keepdims)
    return vast.divide(total, count, out=out)


@FUNCTIONS()
def average(a: Any, axis: Any = None, weights: Any = None, *, keepdims: bool = False) -> Array:
    if weights is None:
        return mean(a, axis, keepdims=keepdims)
    a, weights = to_arrays((a, weights))
    weights = weights.astype(vast.result_type(a * 1.0, weights), copy=False)
    if not may_match(weights.shape, a.shape):
        weights = vast.moveaxis(weights[(None,) * (a.ndim - 1)], -1, axis)
    return (a * weights).sum(axis, keepdims=keepdims) / weights.sum(axis, keepdims=keepdims)


@FUNCTIONS()
def cov(
    m: Any, y: Any = None, rowvar: bool = True, bias: bool = False, ddof: int | None = None
) -> Array:
    parts = to_arrays([m] if y is None else [m, y])
    rows = vast.concat([x[None] if x.ndim == 1 else x if rowvar else x.T for x in parts])
    centred = rows.astype(vast.result_type(rows, vast.float64))
    centred = centred - centred.mean(1, keepdims=True)
    count = to_integers(rows.shape)[1] - (int(not bias) if ddof is None else ddof)
    return (centred @ centred.T.conj() / count).squeeze()


@FUNCTIONS()
def corrcoef(x: Any, y: Any = None, rowvar: bool = True) -> Array:
    c = cov(x, y, rowvar)
    if c.ndim == 0:
        return c / c
    deviations = vast.sqrt(c.diagonal().real)
    c = c / deviations[:, None] / deviations
    return c if c.dtype.kind == "c" else vast.clip(c, -1, 1)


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


@FUNCTIONS()
def nanvar(a: Array, axis: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Array:
    squares = abs(a - nanmean(a * 1.0, axis, keepdims=True)) ** 2
    total = vast.where(vast.isnan(a), 0, squares).sum(axis, keepdims=keepdims)
    count = vast.count_nonzero(~vast.isnan(a), axis=axis, keepdims=keepdims) - ddof
    return vast.where(count > 0, total / count.astype(total.dtype), math.nan)


FUNCTIONS["nanstd"] = lambda *arguments, **options: vast.sqrt(nanvar(*arguments, **options))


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
