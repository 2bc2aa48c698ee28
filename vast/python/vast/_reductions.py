"""Reductions and scans. `axis` is an axis, several, or None for all of them."""

import operator

from vast._bindings import (
    Array,
    DType,
    Integers,
    Number,
    Vast,
    deliver,
    require_operand,
    to_dtype,
    to_integers,
)


def _select(x: Array, axis: Integers | None) -> tuple[Array, list[int]]:
    x = require_operand(x)
    return x, to_integers(range(x.ndim) if axis is None else axis)


def _accumulate(name: str, x: Array, axis: Integers | None, dtype: DType, keepdims: bool) -> Array:
    """Narrow integers wrap to the same result whether that happens at each step or at the end."""
    options = (None, to_dtype(dtype), Vast.CopyMode.IF_NEEDED)
    x, axes = _select(x, axis)
    if dtype is None:
        return getattr(Vast, name)(x, axes, keepdims)
    return Vast.asarray(getattr(Vast, name)(Vast.asarray(x, *options), axes, keepdims), *options)


def sum(
    x: Array,
    /,
    *,
    axis: Integers | None = None,
    dtype: DType = None,
    keepdims: bool = False,
    out: Array | None = None,
) -> Array:
    """Adds up the elements, in `dtype` if that is given."""
    return deliver(_accumulate("sum_over", x, axis, dtype, keepdims), out)


def prod(
    x: Array,
    /,
    *,
    axis: Integers | None = None,
    dtype: DType = None,
    keepdims: bool = False,
    out: Array | None = None,
) -> Array:
    """Multiplies the elements, in `dtype` if that is given."""
    return deliver(_accumulate("prod_over", x, axis, dtype, keepdims), out)


def min(
    x: Array, /, *, axis: Integers | None = None, keepdims: bool = False, out: Array | None = None
) -> Array:
    """Finds the least element, or NaN if there is one."""
    return deliver(Vast.min_over(*_select(x, axis), keepdims), out)


def max(
    x: Array, /, *, axis: Integers | None = None, keepdims: bool = False, out: Array | None = None
) -> Array:
    """Finds the greatest element, or NaN if there is one."""
    return deliver(Vast.max_over(*_select(x, axis), keepdims), out)


def argmin(
    x: Array, /, *, axis: Integers | None = None, keepdims: bool = False, out: Array | None = None
) -> Array:
    """Finds the first position of the least element, counting over `axis` in row-major order."""
    return deliver(Vast.argmin_over(*_select(x, axis), keepdims), out)


def argmax(
    x: Array, /, *, axis: Integers | None = None, keepdims: bool = False, out: Array | None = None
) -> Array:
    """Finds the first position of the greatest element, counting over `axis` in row-major order."""
    return deliver(Vast.argmax_over(*_select(x, axis), keepdims), out)


def all(
    x: Array, /, *, axis: Integers | None = None, keepdims: bool = False, out: Array | None = None
) -> Array:
    """Checks whether every element is true."""
    return deliver(Vast.all_over(*_select(x, axis), keepdims), out)


def any(
    x: Array, /, *, axis: Integers | None = None, keepdims: bool = False, out: Array | None = None
) -> Array:
    """Checks whether some element is true."""
    return deliver(Vast.any_over(*_select(x, axis), keepdims), out)


def mean(
    x: Array, /, *, axis: Integers | None = None, keepdims: bool = False, out: Array | None = None
) -> Array:
    """Averages the elements."""
    return deliver(Vast.mean_over(*_select(x, axis), keepdims), out)


def var(
    x: Array,
    /,
    *,
    axis: Integers | None = None,
    correction: float = 0.0,
    keepdims: bool = False,
    out: Array | None = None,
    ddof: float = 0.0,
) -> Array:
    """Divides the sum of squared deviations by the count minus `correction`, alias `ddof`."""
    return deliver(Vast.var_over(*_select(x, axis), correction + ddof, keepdims), out)


def std(
    x: Array,
    /,
    *,
    axis: Integers | None = None,
    correction: float = 0.0,
    keepdims: bool = False,
    out: Array | None = None,
    ddof: float = 0.0,
) -> Array:
    """Gives the square root of `var`."""
    return deliver(Vast.std_over(*_select(x, axis), correction + ddof, keepdims), out)


def count_nonzero(x: Array, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """Counts the elements that are not 0."""
    return Vast.count_nonzero_over(*_select(x, axis), keepdims)


def _scan(name: str, x: Array, axis: int | None, dtype: DType, include_initial: bool) -> Array:
    x = require_operand(x)
    if axis is None and x.ndim > 1:
        raise ValueError(f"{name}: an array of {x.ndim} axes needs an axis")
    x = x[None] if x.ndim == 0 else x
    return getattr(Vast, name)(x, operator.index(axis or 0), to_dtype(dtype), include_initial)


def cumulative_sum(
    x: Array,
    /,
    *,
    axis: int | None = None,
    dtype: DType = None,
    include_initial: bool = False,
    out: Array | None = None,
) -> Array:
    """Adds up the elements up to each position."""
    return deliver(_scan("cumulative_sum", x, axis, dtype, include_initial), out)


def cumulative_prod(
    x: Array,
    /,
    *,
    axis: int | None = None,
    dtype: DType = None,
    include_initial: bool = False,
    out: Array | None = None,
) -> Array:
    """Multiplies the elements up to each position."""
    return deliver(_scan("cumulative_prod", x, axis, dtype, include_initial), out)


def diff(
    x: Array,
    /,
    *,
    axis: int = -1,
    n: int = 1,
    prepend: Array | Number | None = None,
    append: Array | Number | None = None,
) -> Array:
    """Subtracts from each element the one before it, `n` times."""
    ends = [None if end is None else require_operand(end, x) for end in (prepend, append)]
    return Vast.diff(require_operand(x), *to_integers((axis, n)), *ends)
