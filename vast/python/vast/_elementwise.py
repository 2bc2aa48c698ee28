"""The elementwise functions. Each takes arrays or numbers, and broadcasts and promotes them."""

import functools
from collections.abc import Callable
from typing import Any, Protocol

from vast._bindings import Array, Number, Vast, deliver, require_operand


class _Unary(Protocol):
    def __call__(self, x: Array | Number, /, *, out: Array | None = None) -> Array: ...


class _Binary(Protocol):
    def __call__(
        self, x1: Array | Number, x2: Array | Number, /, *, out: Array | None = None
    ) -> Array: ...


def _rename(function: Callable[..., Array], name: str) -> None:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"The Array API's `{name}`. It writes to `out`, if that is given."


_find_operation = functools.cache(Vast.Operation.lookup)


def _compute_into(name: str, out: Any, *operands: Array) -> Array:
    if not isinstance(out, Array):
        raise TypeError(f"out must be a Vast array, not {type(out).__name__}")
    _find_operation(name).invokev([*operands, out])
    return out


def _unary(name: str) -> _Unary:
    routine: Callable[[Array], Array] = getattr(Vast, name)

    def function(x: Array | Number, /, *, out: Array | None = None) -> Array:
        if out is None and type(x) is Array:
            return routine(x)
        operand = require_operand(x, out)
        return routine(operand) if out is None else _compute_into(name, out, operand)

    _rename(function, name)
    return function


def _binary(name: str) -> _Binary:
    routine: Callable[[Array, Array], Array] = getattr(Vast, name)

    def function(x1: Array | Number, x2: Array | Number, /, *, out: Array | None = None) -> Array:
        if out is None and type(x1) is type(x2) is Array:
            return routine(x1, x2)
        operands = require_operand(x1, x2, out), require_operand(x2, x1, out)
        return routine(*operands) if out is None else _compute_into(name, out, *operands)

    _rename(function, name)
    return function


abs = _unary("abs")
acos = _unary("acos")
acosh = _unary("acosh")
add = _binary("add")
asin = _unary("asin")
asinh = _unary("asinh")
atan = _unary("atan")
atan2 = _binary("atan2")
atanh = _unary("atanh")
bitwise_and = _binary("bitwise_and")
bitwise_invert = _unary("bitwise_invert")
bitwise_left_shift = _binary("bitwise_left_shift")
bitwise_or = _binary("bitwise_or")
bitwise_right_shift = _binary("bitwise_right_shift")
bitwise_xor = _binary("bitwise_xor")
ceil = _unary("ceil")
conj = _unary("conj")
copysign = _binary("copysign")
cos = _unary("cos")
cosh = _unary("cosh")
divide = _binary("divide")
equal = _binary("equal")
exp = _unary("exp")
expm1 = _unary("expm1")
floor = _unary("floor")
floor_divide = _binary("floor_divide")
greater = _binary("greater")
greater_equal = _binary("greater_equal")
hypot = _binary("hypot")
imag = _unary("imag")
isfinite = _unary("isfinite")
isinf = _unary("isinf")
isnan = _unary("isnan")
less = _binary("less")
less_equal = _binary("less_equal")
log = _unary("log")
log10 = _unary("log10")
log1p = _unary("log1p")
log2 = _unary("log2")
logaddexp = _binary("logaddexp")
logical_and = _binary("logical_and")
logical_not = _unary("logical_not")
logical_or = _binary("logical_or")
logical_xor = _binary("logical_xor")
maximum = _binary("maximum")
minimum = _binary("minimum")
multiply = _binary("multiply")
negative = _unary("negative")
nextafter = _binary("nextafter")
not_equal = _binary("not_equal")
positive = _unary("positive")
pow = _binary("pow")
real = _unary("real")
reciprocal = _unary("reciprocal")
remainder = _binary("remainder")
round = _unary("round")
sign = _unary("sign")
signbit = _unary("signbit")
sin = _unary("sin")
sinh = _unary("sinh")
sqrt = _unary("sqrt")
square = _unary("square")
subtract = _binary("subtract")
tan = _unary("tan")
tanh = _unary("tanh")
trunc = _unary("trunc")


def where(condition: Array, x1: Array | Number, x2: Array | Number, /) -> Array:
    """Takes each element from `x1` where `condition` is true, and else from `x2`."""
    operands = (condition, x1, x2)
    return Vast.where(*[require_operand(x, *operands) for x in operands])


def clip(
    x: Array,
    /,
    min: Array | Number | None = None,
    max: Array | Number | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """Moves each element that lies beyond a bound to that bound."""
    bounds = [None if bound is None else require_operand(bound, x) for bound in (min, max)]
    return deliver(Vast.clip(require_operand(x), *bounds), out)
