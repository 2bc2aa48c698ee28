"""Reductions. `axis` is an axis, several, or None for all of them."""

from vast._bindings import Array, DType, Integers, Vast, require_operand, to_dtype, to_integers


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
    x: Array, /, *, axis: Integers | None = None, dtype: DType = None, keepdims: bool = False
) -> Array:
    """Adds up the elements, in `dtype` if that is given."""
    return _accumulate("sum_over", x, axis, dtype, keepdims)


def prod(
    x: Array, /, *, axis: Integers | None = None, dtype: DType = None, keepdims: bool = False
) -> Array:
    """Multiplies the elements, in `dtype` if that is given."""
    return _accumulate("prod_over", x, axis, dtype, keepdims)


def min(x: Array, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """Finds the least element, or NaN if there is one."""
    return Vast.min_over(*_select(x, axis), keepdims)


def max(x: Array, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """Finds the greatest element, or NaN if there is one."""
    return Vast.max_over(*_select(x, axis), keepdims)


def argmin(x: Array, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """Finds the first position of the least element, counting over `axis` in row-major order."""
    return Vast.argmin_over(*_select(x, axis), keepdims)


def argmax(x: Array, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """Finds the first position of the greatest element, counting over `axis` in row-major order."""
    return Vast.argmax_over(*_select(x, axis), keepdims)


def all(x: Array, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """Checks whether every element is true."""
    return Vast.all_over(*_select(x, axis), keepdims)


def any(x: Array, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """Checks whether some element is true."""
    return Vast.any_over(*_select(x, axis), keepdims)


def mean(x: Array, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """Averages the elements."""
    return Vast.mean_over(*_select(x, axis), keepdims)


def var(
    x: Array, /, *, axis: Integers | None = None, correction: float = 0.0, keepdims: bool = False
) -> Array:
    """Divides the sum of squared deviations by the count minus `correction`."""
    return Vast.var_over(*_select(x, axis), correction, keepdims)


def std(
    x: Array, /, *, axis: Integers | None = None, correction: float = 0.0, keepdims: bool = False
) -> Array:
    """Gives the square root of `var`."""
    return Vast.std_over(*_select(x, axis), correction, keepdims)
