"""NumPy's reductions, scans and counts."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

import vast
from vast._bindings import Array, Vast, is_known, may_match, to_integers
from vast.numpy._creation import to_fill_value
from vast.numpy._registry import (
    Registry,
    check,
    convert,
    get_inexact,
    require,
    to_array,
    to_axes,
    to_dtype,
    to_inexact,
    to_out,
    to_scalar,
)

FUNCTIONS = Registry()

_Function = Callable[..., Array]


def _list_axes(a: Array, axis: Any) -> list[int]:
    """An array of rank 0 also takes the axes of a vector, as in NumPy."""
    if axis is None:
        return list(range(a.ndim))
    if type(axis) is int:
        return [axis] if a.ndim or axis not in (0, -1) else []
    require(not isinstance(axis, list))
    return to_integers(axis)


def _to_mask(where: Any, a: Array) -> Array:
    mask = to_array(where, a)
    require(mask.dtype.kind == "b")
    if all(map(is_known, a.shape)):
        return Vast.broadcast_to(mask, a.shape)
    return Vast.broadcast_arrays([mask, a])[0]


def _choose_dtype(a: Array, dtype: Any, out: Any) -> Any:
    """NumPy accumulates in the dtype that an array and `out` promote to."""
    return vast.result_type(a, out) if dtype is None and type(out) is Array else dtype


def _replace_nan(a: Array, neutral: bool) -> Array:
    return vast.where(vast.isnan(a), neutral, a) if a.dtype.kind in "fc" else a


def _mask_with_nan(a: Array, where: Any) -> Array:
    """What `where` leaves out counts no more than NaN does."""
    return a if where is True else vast.where(_to_mask(where, a), a, math.nan)


# Sums and products


def _accumulating(
    routine: _Function, pair: _Function, neutral: bool, *, skips_nan: bool = False
) -> _Function:
    def reduce(
        a: Any,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = None,
        where: Any = True,
    ) -> Array:
        if type(a) is not Array:
            a = to_array(a)
        if out is not None or dtype is not None:
            dtype = _choose_dtype(a, dtype, out)
            a = convert(_replace_nan(a, neutral) if skips_nan else a, dtype)
        if where is not True:
            a = Vast.where(_to_mask(where, a), a, Vast.Array.new_boolean(neutral))
        # Narrow integers wrap to the same result whether that happens at each step or at the end.
        result = routine(a, _list_axes(a, axis), keepdims)
        if dtype is not None:
            result = to_scalar(convert(result, dtype))
        if initial is not None:
            result = pair(result, to_fill_value(initial, result.dtype, a))
        return result if out is None else to_out(result, out)

    return reduce


total = FUNCTIONS["sum"] = _accumulating(Vast.sum_over, Vast.add, False)
FUNCTIONS["prod"] = _accumulating(Vast.prod_over, Vast.multiply, True)
FUNCTIONS["nansum"] = _accumulating(Vast.nansum_over, Vast.add, False, skips_nan=True)
FUNCTIONS["nanprod"] = _accumulating(Vast.nanprod_over, Vast.multiply, True, skips_nan=True)


def _count(a: Array, axis: Any, keepdims: bool, where: Any) -> Array:
    return Vast.count_nonzero_over(_to_mask(where, a), _list_axes(a, axis), keepdims)


@FUNCTIONS()
def mean(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Array:
    a = to_array(a)
    require(a.ndim > 0 or axis is None)
    if dtype is not None:
        require(to_dtype(dtype).kind in "fc")
        a = convert(a, dtype)
    if where is True:
        return to_out(Vast.mean_over(a, _list_axes(a, axis), keepdims), out)
    sums = total(to_inexact(a), axis, keepdims=keepdims, where=where)
    return to_out(sums / convert(_count(a, axis, keepdims, where), sums.real.dtype), out)


def _spreading(routine: _Function, finish: _Function, *, skips_nan: bool) -> _Function:
    def spread(
        a: Any,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        ddof: Any = 0,
        keepdims: bool = False,
        *,
        where: Any = True,
        correction: Any = None,
    ) -> Array:
        a = to_array(a)
        require((correction is None or ddof == 0) and (a.ndim > 0 or axis is None))
        ddof = float(ddof if correction is None else correction)
        if dtype is not None:
            require(to_dtype(dtype).kind == "f")
            a = convert(a, dtype)
        if skips_nan and a.dtype.kind in "fc":
            a, where = _mask_with_nan(a, where), True
        if where is True:
            return to_out(routine(a, _list_axes(a, axis), ddof, keepdims), out)
        gaps = a - mean(a, axis, keepdims=True, where=where)
        squares = gaps * gaps if a.dtype.kind != "c" else gaps.real**2 + gaps.imag**2
        sums = total(squares, axis, keepdims=keepdims, where=where)
        freedom = convert(_count(a, axis, keepdims, where), sums.dtype) - ddof
        return to_out(finish(sums / vast.maximum(freedom, 0)), out)

    return spread


FUNCTIONS.update(
    var=_spreading(Vast.var_over, to_scalar, skips_nan=False),
    std=_spreading(Vast.std_over, Vast.sqrt, skips_nan=False),
    nanvar=_spreading(Vast.nanvar_over, to_scalar, skips_nan=True),
    nanstd=_spreading(Vast.nanstd_over, Vast.sqrt, skips_nan=True),
)


@FUNCTIONS()
def average(
    a: Any, axis: Any = None, weights: Any = None, returned: bool = False, *, keepdims: bool = False
) -> Any:
    a = to_array(a, weights)
    axis = axis if axis is None else to_axes(axis, a.ndim)
    if weights is None:
        require(not returned)
        return mean(a, axis, keepdims=keepdims)
    weights = to_array(weights, a)
    weights = convert(weights, vast.result_type(get_inexact(a.dtype), weights))
    if not may_match(weights.shape, a.shape):
        require(axis is not None)
        if not may_match(weights.shape, [a.shape[i] for i in axis]):
            raise ValueError(
                f"average: weights of the shape {weights.shape} fit neither the shape {a.shape} "
                f"nor its axes {axis}"
            )
        widened = weights[(..., *[None] * (a.ndim - len(axis)))]
        weights = vast.moveaxis(widened, range(len(axis)), axis)
    scale = total(weights, axis, keepdims=keepdims)
    check(scale != 0, "average: the weights add up to 0", ZeroDivisionError)
    result = total(a * weights, axis, keepdims=keepdims) / scale
    return (result, scale + vast.zeros_like(result)) if returned else result


# Extremes and tests


def _extreme(routine: _Function, pair: _Function) -> _Function:
    def reduce(
        a: Any,
        axis: Any = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = None,
        where: Any = True,
    ) -> Array:
        a = to_array(a)
        require(a.dtype.kind != "c" and (where is True or initial is not None))
        axes = _list_axes(a, axis)
        if initial is None:
            return to_out(routine(a, axes, keepdims), out)
        start = to_fill_value(initial, a.dtype, a)
        if is_known(a.size) and a.size == 0:
            return to_out(
                to_scalar(vast.full_like(Vast.any_over(a, axes, keepdims), start, dtype=a.dtype)),
                out,
            )
        if where is not True:
            a = Vast.where(_to_mask(where, a), a, start)
        return to_out(pair(routine(a, axes, keepdims), start), out)

    return reduce


FUNCTIONS["max"] = FUNCTIONS["amax"] = _extreme(Vast.max_over, Vast.maximum)
FUNCTIONS["min"] = FUNCTIONS["amin"] = _extreme(Vast.min_over, Vast.minimum)


@FUNCTIONS()
def ptp(a: Any, axis: Any = None, out: Any = None, keepdims: bool = False) -> Array:
    highest, lowest = (FUNCTIONS[x](a, axis, keepdims=keepdims) for x in ("max", "min"))
    return to_out(highest - lowest, out)


def _locating(routine: _Function) -> _Function:
    def locate(a: Any, axis: Any = None, out: Any = None, *, keepdims: bool = False) -> Array:
        a = to_array(a)
        require(a.dtype.kind != "c")
        axes = _list_axes(a, axis if axis is None else operator.index(axis))
        return to_out(routine(a, axes, keepdims), out)

    return locate


def _testing(routine: _Function, neutral: bool) -> _Function:
    def test(
        a: Any, axis: Any = None, out: Any = None, keepdims: bool = False, *, where: Any = True
    ) -> Array:
        a = to_array(a)
        if where is not True:
            a = vast.where(_to_mask(where, a), a, neutral)
        return to_out(routine(a, _list_axes(a, axis), keepdims), out)

    return test


FUNCTIONS.update(
    argmax=_locating(Vast.argmax_over),
    argmin=_locating(Vast.argmin_over),
    nanargmax=_locating(Vast.nanargmax_over),
    nanargmin=_locating(Vast.nanargmin_over),
    all=_testing(Vast.all_over, True),
    any=_testing(Vast.any_over, False),
)


@FUNCTIONS()
def count_nonzero(a: Any, axis: Any = None, *, keepdims: bool = False) -> Array:
    a = to_array(a)
    return Vast.count_nonzero_over(a, _list_axes(a, axis), keepdims)


# Scans


def _running(function: _Function) -> _Function:
    def scan(a: Any, axis: Any = None, dtype: Any = None, out: Any = None) -> Array:
        a = to_array(a)
        dtype = _choose_dtype(a, dtype, out)
        line = a.reshape(-1) if axis is None else a
        return to_out(function(convert(line, dtype), axis=axis, dtype=dtype), out)

    return scan


def _cumulative(function: _Function) -> _Function:
    return lambda x, /, *, axis=None, dtype=None, out=None, include_initial=False: to_out(
        function(
            convert(to_array(x), dtype), axis=axis, dtype=dtype, include_initial=include_initial
        ),
        out,
    )


FUNCTIONS.update(
    cumsum=_running(vast.cumulative_sum),
    cumprod=_running(vast.cumulative_prod),
    cumulative_sum=_cumulative(vast.cumulative_sum),
    cumulative_prod=_cumulative(vast.cumulative_prod),
)


@FUNCTIONS()
def diff(a: Any, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Array:
    require(n > 0)
    a = to_array(a, prepend, append)
    before, after = (end if end is None else to_array(end, a) for end in (prepend, append))
    return vast.diff(a, n=n, axis=axis, prepend=before, append=after)


# Without NaN


def _running_without_nan(name: str, neutral: bool) -> _Function:
    return lambda a, axis=None, dtype=None, out=None: FUNCTIONS[name](
        _replace_nan(to_array(a), neutral), axis, dtype, out
    )


FUNCTIONS.update(
    nancumsum=_running_without_nan("cumsum", False),
    nancumprod=_running_without_nan("cumprod", True),
)


@FUNCTIONS()
def nanmean(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Array:
    a = to_array(a)
    if a.dtype.kind not in "fc":
        return mean(a, axis, dtype, out, keepdims, where=where)
    require((a.ndim > 0 or axis is None) and (dtype is None or to_dtype(dtype).kind in "fc"))
    numbers = _mask_with_nan(convert(a, dtype), where)
    return to_out(Vast.nanmean_over(numbers, _list_axes(a, axis), keepdims), out)


def _extreme_without_nan(routine: _Function) -> _Function:
    def reduce(a: Any, axis: Any = None, out: Any = None, keepdims: bool = False) -> Array:
        a = to_array(a)
        require(a.dtype.kind != "c")
        return to_out(routine(a, _list_axes(a, axis), keepdims), out)

    return reduce


FUNCTIONS.update(
    nanmax=_extreme_without_nan(Vast.nanmax_over), nanmin=_extreme_without_nan(Vast.nanmin_over)
)

# Counts


@FUNCTIONS()
def bincount(x: Any, /, weights: Any = None, minlength: int = 0) -> Array:
    x = to_array(x, weights)
    weights = weights if weights is None else to_array(weights, x)
    require(x.dtype.kind in "biu" and (weights is None or weights.dtype.kind != "c"))
    return vast.bincount(x, weights, minlength)


@FUNCTIONS()
def histogram(
    a: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> tuple[Array, Array]:
    a = to_array(a, bins, weights)
    weights = weights if weights is None else to_array(weights, a)
    require(not isinstance(bins, str) and a.dtype.kind in "iuf")
    if np.ndim(bins) > 0:
        bins = to_array(bins, a)
        require(bins.dtype.kind in "iuf")
    elif range is not None:
        if a.dtype == vast.float32:
            a = convert(a, vast.result_type(a, *range))
        range = tuple(map(float, range))
        require(len(range) == 2 and not math.isnan(range[0]))
    return vast.histogram(a, bins, range, density, weights)


def _has_axes(bins: Any) -> bool:
    return bool(getattr(bins, "ndim", isinstance(bins, list | tuple)))


def _to_edges(x: Array, bins: Any, ends: Any) -> Array:
    if _has_axes(bins):
        edges = to_array(bins, x)
        require(edges.dtype.kind in "iuf")
        return edges
    require(ends is None or not math.isnan(ends[0]))
    low, high = (math.nan, math.nan) if ends is None else map(float, ends)
    return Vast.histogram_edges(x, operator.index(bins), low, high)


@FUNCTIONS()
def histogram2d(
    x: Any, y: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> tuple[Array, Array, Array]:
    x, y = to_array(x, y, weights), to_array(y, x, weights)
    weights = weights if weights is None else convert(to_array(weights, x), vast.float64)
    dtype, n_items = vast.result_type(x, y), len(bins) if _has_axes(bins) else 0
    require(dtype.kind in "iuf" and n_items != 1 and (range is None or len(range) == 2))
    edges = [
        _to_edges(convert(line, dtype if ends is None else vast.float64), own, ends)
        for line, own, ends in zip(
            (x, y),
            bins if n_items == 2 else (bins, bins),
            (None, None) if range is None else range,
            strict=True,
        )
    ]
    counts = convert(Vast.histogram2d(x, y, *edges, weights), vast.float64)
    if density:
        counts = counts / vast.diff(edges[0])[:, None] / vast.diff(edges[1]) / Vast.sum(counts)
    return counts, edges[0], edges[1]
