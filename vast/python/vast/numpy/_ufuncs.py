"""NumPy's ufuncs and their methods."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

import vast
from vast._bindings import DTYPES, Array, HostOnlyError
from vast.numpy import _statistics
from vast.numpy._registry import (
    convert,
    copy_array,
    prefer_host,
    require,
    to_array,
    to_arrays,
    to_dtype,
    to_dtype_on,
    to_operands,
    to_out,
    to_row_major,
    to_scalar,
    to_shared,
)

_RENAMED = {
    "absolute": "abs",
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
}
# The ufuncs that are one routine of Vast, which promotes its operands as NumPy does.
OWN_NAMES = {
    x.__name__: own
    for x in vars(np).values()
    if isinstance(x, np.ufunc) and (own := _RENAMED.get(x.__name__, x.__name__)) in vast.__all__
}
ROUTINES: dict[str, Callable[..., Array]] = {x: getattr(vast, own) for x, own in OWN_NAMES.items()}


# NumPy also orders complex numbers, by their parts, and Vast does not.
ORDERING = {"fmax", "fmin", "greater", "greater_equal", "less", "less_equal", "maximum", "minimum"}


def _cube_root(x: Array) -> Array:
    """A step of Newton's method removes the error of the exponent."""
    root = vast.copysign(abs(x) ** (1 / 3), x)
    return vast.where(vast.isfinite(root) & (root != 0), root - (root - x / root**2) / 3, root)


def _truncated_remainder(a: Array, b: Array) -> Array:
    if a.dtype.kind == "f":
        return vast.copysign(abs(a) % abs(b), a)
    rest = a % b
    return vast.where((rest != 0) & ((a < 0) != (b < 0)), rest - b, rest)


def _split_fraction(x: Array) -> tuple[Array, Array]:
    whole = vast.trunc(x)
    return vast.copysign(vast.where(vast.isinf(x), 0, x - whole), x), whole


def _step(x: Array, at_zero: Array) -> Array:
    return to_scalar(vast.where(x == 0, at_zero, vast.maximum(vast.sign(x), 0)))


def _multiply_vector(m: Array, v: Array) -> Array:
    require(m.ndim > 1 and v.ndim > 0)
    return (m @ v[..., None])[..., 0]


# Each gets operands that have the dtypes of NumPy's loop.
_FORMULAS: dict[str, Callable[..., Any]] = {
    "cbrt": _cube_root,
    "deg2rad": lambda x: x * (math.pi / 180),
    "radians": lambda x: x * (math.pi / 180),
    "rad2deg": lambda x: x * (180 / math.pi),
    "degrees": lambda x: x * (180 / math.pi),
    "divmod": lambda a, b: (a // b, a % b),
    "exp2": lambda x: 2**x,
    "fabs": vast.abs,
    "float_power": vast.pow,
    "fmax": lambda a, b: vast.where(vast.isnan(b) | (a >= b), a, b),
    "fmin": lambda a, b: vast.where(vast.isnan(b) | (a <= b), a, b),
    "fmod": _truncated_remainder,
    "heaviside": _step,
    "matvec": _multiply_vector,
    "modf": _split_fraction,
    "rint": vast.round,
    "vecmat": lambda v, m: _multiply_vector(m.mT, v.conj()),
}


def is_on_device(ufunc: object) -> bool:
    return isinstance(ufunc, np.ufunc) and (
        ufunc.__name__ in ROUTINES or ufunc.__name__ in _FORMULAS
    )


@functools.lru_cache(maxsize=4096)
def _choose_loop(ufunc: np.ufunc, kinds: tuple[Any, ...], dtype: Any, casting: str) -> list[Any]:
    """Asks NumPy for the dtypes in which it would compute. Vast's narrowest float is float32."""
    fixed = {} if dtype is None else {"signature": (None,) * ufunc.nin + (dtype,) * ufunc.nout}
    loop = ufunc.resolve_dtypes(kinds, casting=casting, **fixed)  # type: ignore[arg-type]
    return [DTYPES["float32"] if x == np.float16 else to_dtype(x) for x in loop[: ufunc.nin]]


def _convert_operands(
    ufunc: np.ufunc, inputs: tuple[Any, ...], outs: tuple[Any, ...], dtype: Any, casting: str
) -> list[Array]:
    operands = to_operands(*inputs)
    kinds: list[Any] = [
        type(given) if type(given) in (int, float, complex) else x.dtype.dtype
        for given, x in zip(inputs, operands, strict=True)
    ]
    kinds += [None if out is None else out.dtype.dtype for out in outs]
    wanted = None if dtype is None else to_dtype(dtype).dtype
    loop = _choose_loop(ufunc, tuple(kinds), wanted, casting)
    partner = next((x for x in operands if x.device is not None), operands[0])
    return [to_dtype_on(x, own, partner) for x, own in zip(operands, loop, strict=True)]


def _call(
    ufunc: np.ufunc,
    *arguments: Any,
    out: Any = None,
    where: Any = True,
    dtype: Any = None,
    casting: str = "same_kind",
    order: str = "K",
    subok: bool = True,
    **core: Any,
) -> Any:
    name, inputs, outs = ufunc.__name__, arguments[: ufunc.nin], arguments[ufunc.nin :]
    require(is_on_device(ufunc) and len(inputs) == ufunc.nin and not (outs and out is not None))
    require(ufunc.nout == 1 or out is None or isinstance(out, tuple))
    outs = outs or (out if isinstance(out, tuple) else (out,) * ufunc.nout)
    require(len(outs) == ufunc.nout and order in ("A", "C", "K"))
    require(not core or (name == "vecdot" and set(core) == {"axis"}))
    require(where is True or not ufunc.signature)
    if any(x is not None and type(x) is not Array for x in outs):
        raise HostOnlyError(warns=False)
    require(name not in ORDERING or all(x.dtype.kind != "c" for x in to_operands(*inputs)))

    routine = ROUTINES.get(name)
    if routine and dtype is None and casting == "same_kind":
        operands = to_operands(*inputs)
        if where is True:
            return routine(*operands, out=outs[0], **core)
        if outs[0] is not None:
            _convert_operands(ufunc, inputs, outs, dtype, casting)
    else:
        operands = _convert_operands(ufunc, inputs, outs, dtype, casting)
    results = (routine or _FORMULAS[name])(*operands, **core)
    if ufunc.nout == 1:
        return _store(results, outs[0], where)
    return tuple(_store(x, out, where) for x, out in zip(results, outs, strict=True))


def _store(result: Array, out: Array | None, where: Any) -> Array:
    """Without `out`, the elements that `where` excludes are 0. NumPy leaves them unspecified."""
    require(out is None or result.dtype.kind != "c" or out.dtype.kind in "bc")
    if where is not True:
        mask = to_array(where, result)
        if mask.dtype.kind != "b" and isinstance(where, Array | np.ndarray):
            raise TypeError(f"where is an array of bool, not of {mask.dtype}")
        if out is None:
            return to_scalar(vast.where(mask, result, False))
        result = vast.where(mask, convert(result, out.dtype), out)
    if out is None:
        return to_scalar(result)
    out[...] = vast.broadcast_to(result, out.shape) if result.ndim > out.ndim else result
    return out


def _outer(ufunc: np.ufunc, a: Any, b: Any, /, **options: Any) -> Any:
    require(ufunc.nin == 2 and not ufunc.signature)
    a, b = to_arrays((a, b))
    return _call(ufunc, a[(..., *[None] * b.ndim)], b, **options)


_REDUCTIONS = {
    "add": "sum",
    "multiply": "prod",
    "maximum": "max",
    "minimum": "min",
    "logical_and": "all",
    "logical_or": "any",
}


def _unwrap_out(out: Any) -> Any:
    return out[0] if isinstance(out, tuple) and len(out) == 1 else out


def _reduce(
    ufunc: np.ufunc,
    array: Any,
    axis: Any = 0,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    **options: Any,
) -> Array:
    name = _REDUCTIONS.get(ufunc.__name__)
    require(name and options.get("initial", 0) is not None)
    require(set(options) <= ({"where"} if name in ("all", "any") else {"where", "initial"}))
    if dtype is not None:
        require(name in ("sum", "prod"))
        options["dtype"] = dtype
    reduce = _statistics.FUNCTIONS[str(name)]
    return reduce(array, axis, out=_unwrap_out(out), keepdims=keepdims, **options)


def _accumulate_by_doubling(function: Callable[..., Array], x: Array, axis: int) -> Array:
    """For a function to which it is the same whether an element comes once or twice."""
    x, reach = vast.moveaxis(x, axis, 0), 1
    while reach < len(x):
        x, reach = vast.concat([x[:reach], function(x[:-reach], x[reach:])]), 2 * reach
    x = vast.moveaxis(x, 0, axis)
    return copy_array(x) if reach == 1 else to_row_major(x)


def _accumulate(
    ufunc: np.ufunc, array: Any, axis: int = 0, dtype: Any = None, out: Any = None
) -> Array:
    name, x = ufunc.__name__, to_array(array)
    require(x.ndim > 0 and isinstance(axis, int))
    if name in ("add", "multiply"):
        scan = _statistics.FUNCTIONS["cumsum" if name == "add" else "cumprod"]
        return scan(x, axis, dtype, _unwrap_out(out))
    require(name in ("maximum", "minimum") and x.dtype.kind != "c")
    prefer_host(x)
    return to_out(
        _accumulate_by_doubling(ROUTINES[name], convert(x, dtype), axis), _unwrap_out(out)
    )


def _at(ufunc: np.ufunc, a: Any, indices: Any, b: Any = None, /) -> None:
    require(ufunc.__name__ in ("add", "subtract") and b is not None)
    a = to_shared(a)
    values = to_array(b, a)
    require(a.dtype.kind != "b" and (values.dtype.kind != "c" or a.dtype.kind == "c"))
    # Without an array in the index, Vast adds as `+=` does, which gives integers no floats.
    items = indices if isinstance(indices, tuple) else (indices,)
    require(a.dtype.kind in "fc" or values.dtype.kind != "f" or any(map(np.ndim, items)))
    # Integers wrap to the same result whether that happens before the sum or after it.
    if values.dtype.kind not in "fc":
        values = convert(values, a.dtype)
    vast.add_at(a, indices, values if ufunc is np.add else -values)


def _reduce_at(_ufunc: np.ufunc, *_arguments: Any, **_options: Any) -> None:
    raise HostOnlyError


METHODS: dict[str, Callable[..., Any]] = {
    "__call__": _call,
    "accumulate": _accumulate,
    "at": _at,
    "outer": _outer,
    "reduce": _reduce,
    "reduceat": _reduce_at,
}
