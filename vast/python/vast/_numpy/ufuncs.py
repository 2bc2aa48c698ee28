"""NumPy's ufuncs and their methods."""

import math
from collections.abc import Callable
from typing import Any

import vast
from vast._bindings import Array, deliver, require_operand, to_arrays
from vast._numpy.registry import Registry

_RENAMED = {
    "absolute": "abs",
    "fabs": "abs",
    "arccos": "acos",
    "arccosh": "acosh",
    "arcsin": "asin",
    "arcsinh": "asinh",
    "arctan": "atan",
    "arctan2": "atan2",
    "arctanh": "atanh",
    "conjugate": "conj",
    "invert": "bitwise_invert",
    "left_shift": "bitwise_left_shift",
    "right_shift": "bitwise_right_shift",
    "power": "pow",
    "rint": "round",
}
_REDUCTIONS = {
    "add": "sum",
    "multiply": "prod",
    "maximum": "max",
    "minimum": "min",
    "logical_and": "all",
    "logical_or": "any",
}
_SCANS = {"add": vast.cumulative_sum, "multiply": vast.cumulative_prod}
# The dtype of these is that of the result alone.
_PREDICATES = ("equal", "not_equal", "less", "greater", "is", "logical", "signbit")


def _accumulate_by_doubling(function: Callable[..., Array], x: Array, axis: int) -> Array:
    """For a function to which it is the same whether an element comes once or twice."""
    x, reach = vast.moveaxis(x, axis, 0).copy(), 1
    while reach < len(x):
        x, reach = vast.concat([x[:reach], function(x[:-reach], x[reach:])]), 2 * reach
    return vast.moveaxis(x, 0, axis)


def _as_float(x: Any) -> Array:
    x = require_operand(x)
    return x if x.dtype.kind in "fc" else vast.astype(x, vast.result_type(x, vast.float32))


def _cube_root(x: Array) -> Array:
    """A step of Newton's method removes the error of the exponent."""
    root = vast.copysign(abs(_as_float(x)) ** (1 / 3), x)
    return vast.where(vast.isfinite(root) & (root != 0), root - (root - x / root**2) / 3, root)


def _truncated_remainder(a: Any, b: Any) -> Array:
    rest = vast.abs(a) % vast.abs(b)
    return vast.copysign(rest, a) if rest.dtype.kind == "f" else vast.where(a < 0, -rest, rest)


_COMPOSED: dict[str, Callable[..., Any]] = {
    "cbrt": _cube_root,
    "deg2rad": lambda x: _as_float(x) * (math.pi / 180),
    "radians": lambda x: _as_float(x) * (math.pi / 180),
    "rad2deg": lambda x: _as_float(x) * (180 / math.pi),
    "degrees": lambda x: _as_float(x) * (180 / math.pi),
    "divmod": lambda a, b: (vast.floor_divide(a, b), vast.remainder(a, b)),
    "exp2": lambda x: 2 ** _as_float(x),
    "float_power": lambda a, b: vast.astype(a, vast.result_type(a, b, vast.float64)) ** b,
    "fmax": lambda a, b: vast.where(vast.isnan(b) | (a > b), a, b),
    "fmin": lambda a, b: vast.where(vast.isnan(b) | (a < b), a, b),
    "fmod": _truncated_remainder,
    "heaviside": lambda x, at_zero: vast.where(
        x == 0, at_zero, vast.maximum(vast.sign(_as_float(x)), 0)
    ),
    "matvec": lambda m, v: (m @ v[..., None])[..., 0],
}


def refuse(name: str) -> TypeError:
    return TypeError(
        f"numpy.{name} is not available for Vast arrays; numpy.asarray reads one on the host"
    )


def _call(
    name: str, *inputs: Any, out: Any = None, where: Any = True, dtype: Any = None, **options: Any
) -> Any:
    own = _RENAMED.get(name, name)
    if name not in _COMPOSED and own not in vast.__all__:
        raise refuse(name)
    function = _COMPOSED.get(name) or getattr(vast, own)
    operands = to_arrays(inputs)
    if dtype is not None and not own.startswith(_PREDICATES):
        operands = [vast.astype(x, dtype, copy=False) for x in operands]
    if unknown := set(options) - {"axis"}:
        raise refuse(f"{name} with {', '.join(sorted(unknown))}")
    if out is None:
        return function(*operands, **options)
    if where is True and name not in _COMPOSED:
        return function(*operands, out=out, **options)
    return deliver(vast.where(where, function(*operands, **options), out), out)


def apply_ufunc(name: str, method: str, inputs: tuple[Any, ...], options: dict[str, Any]) -> Any:
    if "out" in options:
        if len(options["out"]) > 1:
            raise refuse(f"{name} with two outputs")
        options["out"] = options["out"][0]
    if method == "__call__":
        return _call(name, *inputs, **options)
    if method == "outer":
        first, second = to_arrays(inputs)
        return _call(name, first[(..., *[None] * second.ndim)], second, **options)
    options.setdefault("axis", 0)
    if method == "reduce" and name in _REDUCTIONS:
        return getattr(vast, _REDUCTIONS[name])(*inputs, **options)
    if method == "accumulate" and name in _SCANS:
        return _SCANS[name](*inputs, **options)
    if method == "accumulate" and name in ("maximum", "minimum") and len(options) == 1:
        return _accumulate_by_doubling(getattr(vast, name), inputs[0], options["axis"])
    if method == "at" and name in ("add", "subtract"):
        return vast.add_at(inputs[0], inputs[1], inputs[2] if name == "add" else -inputs[2])
    raise refuse(f"{name}.{method}")


# Those that are also methods of an array, or that an operator needs.
FUNCTIONS = Registry(conj=vast.conj, conjugate=vast.conj, matmul=vast.matmul)
