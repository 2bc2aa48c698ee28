"""Special functions, with the names and the results of `scipy.special`. They fuse.

They take real numbers. float32 stays float32, and integers are computed in float64.
"""

from collections.abc import Callable
from typing import Literal, Protocol, overload

from vast._bindings import Array, Integers, Number, Vast, deliver, require_operand, to_integers

__all__ = [
    "erf",
    "erfc",
    "erfinv",
    "expit",
    "gamma",
    "gammaln",
    "logit",
    "logsumexp",
    "ndtr",
    "softmax",
    "xlogy",
]


class _Unary(Protocol):
    def __call__(self, x: Array | Number, /, out: Array | None = None) -> Array: ...


def _unary(name: str, summary: str) -> _Unary:
    routine: Callable[[Array], Array] = getattr(Vast, name)

    def function(x: Array | Number, /, out: Array | None = None) -> Array:
        return deliver(routine(require_operand(x, out)), out)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = summary
    return function


erf = _unary("erf", "The error function.")
erfc = _unary("erfc", "1 - erf(x), accurately also where that is small.")
erfinv = _unary("erfinv", "The inverse of the error function.")
expit = _unary("expit", "The logistic function, 1 / (1 + exp(-x)).")
gamma = _unary("gamma", "The gamma function.")
gammaln = _unary("gammaln", "The logarithm of the magnitude of the gamma function.")
logit = _unary("logit", "log(x / (1 - x)), the inverse of `expit`.")
ndtr = _unary("ndtr", "The standard normal distribution function.")


def xlogy(x: Array | Number, y: Array | Number, /, out: Array | None = None) -> Array:
    """x * log(y), which is 0 where `x` is 0, unless `y` is NaN."""
    return deliver(Vast.xlogy(require_operand(x, y, out), require_operand(y, x, out)), out)


def softmax(x: Array, axis: Integers | None = None) -> Array:
    """exp(x), divided by its sum over some axes, or over all."""
    x = require_operand(x)
    return Vast.softmax(x, to_integers(range(x.ndim) if axis is None else axis))


@overload
def logsumexp(
    a: Array,
    axis: Integers | None = None,
    b: Array | Number | None = None,
    keepdims: bool = False,
    return_sign: Literal[False] = False,
) -> Array: ...
@overload
def logsumexp(
    a: Array,
    axis: Integers | None = None,
    b: Array | Number | None = None,
    keepdims: bool = False,
    *,
    return_sign: Literal[True],
) -> tuple[Array, Array]: ...
def logsumexp(
    a: Array,
    axis: Integers | None = None,
    b: Array | Number | None = None,
    keepdims: bool = False,
    return_sign: bool = False,
) -> Array | tuple[Array, Array]:
    """log(sum(b * exp(a))), without overflow. A negative sum gives NaN, unless `return_sign`."""
    a, weights = require_operand(a, b), None if b is None else require_operand(b, a)
    rank = max(a.ndim, 0 if weights is None else weights.ndim)
    axes = to_integers(range(rank) if axis is None else axis)
    if not return_sign:
        return Vast.logsumexp(a, weights, axes, keepdims)
    magnitude, sign = Vast.logsumexp_with_sign(a, weights, axes, keepdims)
    return magnitude, sign
