"""NumPy's comparisons and small numerical tools."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

import vast
from vast._bindings import Array, Vast
from vast.numpy._registry import (
    Registry,
    convert,
    copy_array,
    require,
    to_array,
    to_arrays,
    to_axes,
    to_dtype_on,
    to_inexact,
    to_operand,
    to_operands,
    to_out,
    to_row_major,
    to_scalar,
    to_shared,
)
from vast.numpy._shapes import add_axes

FUNCTIONS = Registry(
    iscomplex=lambda x: to_array(x).imag != 0,
    isreal=lambda x: to_array(x).imag == 0,
)

# Elements


def _to_real(x: Any) -> Array:
    x = to_array(x)
    require(x.dtype.kind != "c")
    return x


FUNCTIONS.update(
    fix=lambda x: vast.trunc(_to_real(x)),
    isneginf=lambda x: _to_real(x) == -math.inf,
    isposinf=lambda x: _to_real(x) == math.inf,
)


def _map_parts(function: Callable[[Array], Array], z: Array) -> Array:
    if z.dtype.kind != "c":
        return to_scalar(function(z))
    result = vast.empty_like(z)
    result.real, result.imag = function(z.real), function(z.imag)
    return to_scalar(result)


@FUNCTIONS()
def angle(z: Any, deg: bool = False) -> Array:
    z = to_array(z)
    z = to_inexact(z) if z.dtype.kind == "b" else z
    radians = vast.atan2(z.imag, z.real)
    return radians * (180 / math.pi) if deg else radians


@FUNCTIONS()
def clip(
    a: Any,
    a_min: Any = ...,
    a_max: Any = ...,
    out: Any = None,
    *,
    min: Any = None,
    max: Any = None,
) -> Array:
    if a_min is not ... or a_max is not ...:
        require(a_min is not ... and a_max is not ... and min is None and max is None)
        min, max = a_min, a_max
    a = to_array(a, min, max)
    low = None if min is None else to_operand(min, a)
    high = None if max is None else to_operand(max, a)
    require(all(x is None or x.dtype.kind != "c" for x in (a, low, high)))
    return to_out(Vast.clip(a, low, high), out)


def _round_floats(x: Array, decimals: int) -> Array:
    """A float whose scaled form overflows has no digit to lose."""
    if abs(decimals) > math.log10(vast.finfo(x).max):
        return _round_far(x, decimals)
    scale = 10.0 ** abs(decimals)
    if decimals < 0:
        return vast.round(x / scale) * scale
    scaled = x * scale
    return vast.where(vast.isinf(scaled), x, vast.round(scaled) / scale)


def _round_far(x: Array, decimals: int) -> Array:
    """For a power of ten that the dtype cannot hold."""
    if decimals < 0:
        return vast.where(vast.isfinite(x), x * 0, x)
    most = int(math.log10(vast.finfo(x).max))
    if decimals > 2 * most:
        return copy_array(x)
    first, second = 10.0**most, 10.0 ** (decimals - most)
    scaled = x * first * second
    return vast.where(abs(scaled) < 1 / vast.finfo(x).eps, vast.round(scaled) / second / first, x)


def _round_integers(x: Array, n_zeros: int) -> Array:
    """Halves go to the even multiple. No float takes part, so large integers stay exact."""
    if n_zeros > 19:
        return x * False
    unit, size = 10**n_zeros, convert(x, vast.uint64)
    size = vast.where(x < 0, -size, size)
    count, rest = size // unit, size % unit
    size = (count + ((rest > unit // 2) | ((rest == unit // 2) & (count % 2 == 1)))) * unit
    return convert(vast.where(x < 0, -size, size), x.dtype)


@FUNCTIONS("round", "around")
def round_to(a: Any, decimals: int = 0, out: Any = None) -> Array:
    a, decimals = to_array(a), operator.index(decimals)
    require(a.dtype.kind != "b" or decimals == 0)
    if decimals == 0 or (decimals > 0 and a.dtype.kind in "iu"):
        return to_out(Vast.round(a), out)
    if a.dtype.kind in "iu":
        return to_out(to_scalar(_round_integers(a, -decimals)), out)
    return to_out(_map_parts(lambda x: _round_floats(x, decimals), a), out)


@FUNCTIONS()
def nan_to_num(
    x: Any, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Array:
    x = to_array(x) if copy else to_shared(x)
    require(all(value is None or type(value) in (int, float) for value in (nan, posinf, neginf)))
    if x.dtype.kind in "biu":
        return to_scalar(copy_array(x) if copy else x)
    highest = vast.finfo(x).max

    def replace(part: Array) -> Array:
        part_or_far = vast.where(part == math.inf, highest if posinf is None else posinf, part)
        finite = vast.where(part == -math.inf, -highest if neginf is None else neginf, part_or_far)
        return vast.where(vast.isnan(part), nan, finite)

    return _map_parts(replace, x) if copy else to_scalar(to_out(_map_parts(replace, x), x))


@FUNCTIONS()
def sinc(x: Any) -> Array:
    y = math.pi * to_array(x)
    return to_scalar(vast.where(y == 0, 1.0, vast.sin(y) / y))


@FUNCTIONS()
def isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> Array:
    a, b = to_operands(a, b)
    b = to_dtype_on(b, vast.result_type(a, b, 1.0), a)
    close = ((abs(a - b) <= atol + rtol * abs(b)) & vast.isfinite(b)) | (a == b)
    return close | (vast.isnan(a) & vast.isnan(b)) if equal_nan else close


@FUNCTIONS()
def allclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> bool:
    return bool(Vast.all(isclose(a, b, rtol, atol, equal_nan)))


@FUNCTIONS()
def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    a1, a2 = to_arrays((a1, a2))
    if a1.shape != a2.shape:
        return False
    return bool(Vast.all((a1 == a2) | (vast.isnan(a1) & vast.isnan(a2)) if equal_nan else a1 == a2))


# Samples of functions


@FUNCTIONS()
def gradient(f: Any, *varargs: Any, axis: Any = None, edge_order: int = 1) -> Any:
    f = to_array(f, *varargs)
    axes = to_axes(axis, f.ndim)
    if not varargs or (len(varargs) == 1 and np.ndim(varargs[0]) == 0):
        varargs = (varargs or (1.0,)) * len(axes)
    require(len(varargs) == len(axes) and edge_order in (1, 2) and f.dtype.kind != "b")
    results = [
        Vast.gradient(f, to_operand(spacing, f), one, edge_order)
        for one, spacing in zip(axes, varargs, strict=True)
    ]
    return results[0] if len(results) == 1 else tuple(results)


@FUNCTIONS()
def trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: int = -1) -> Array:
    y = to_array(y, x)
    require(-y.ndim <= axis < y.ndim and y.dtype.kind != "b")
    y = to_inexact(y) if x is None and type(dx) in (int, float) else y
    if x is not None:
        x = to_array(x, y)
        require(x.ndim in (1, y.ndim) and x.dtype.kind != "b")
        # Integers would wrap in their differences and sums.
        dtype = vast.result_type(x, y, 1.0)
        x, y = convert(x, dtype), convert(y, dtype)
        dx = vast.diff(x if x.ndim == 1 else vast.moveaxis(x, axis, -1))
    else:
        require(np.ndim(dx) == 0)
        y = convert(y, vast.result_type(y, to_operand(dx, y), 1.0))
    y = vast.moveaxis(y, axis, -1)
    return vast.sum(dx * (y[..., 1:] + y[..., :-1]) / 2.0, axis=-1)


@FUNCTIONS()
def interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Array:
    arrays = to_arrays((x, xp, fp))
    ends = [end if end is None else to_operand(end, *arrays) for end in (left, right)]
    require(all(a is None or a.dtype.kind != "c" for a in (*arrays, *ends)))
    return Vast.interp(*arrays, *ends)


@FUNCTIONS()
def polyval(p: Any, x: Any) -> Array:
    p, x = to_arrays((p, x))
    require(p.ndim > 0 and len(p) > 0)
    result = vast.zeros_like(x)
    for coefficient in p:
        result = result * x + coefficient
    return result


@FUNCTIONS()
def cross(
    a: Any, b: Any, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> Array:
    a, b = to_arrays((a, b))
    axisa, axisb, axisc = (axisa, axisb, axisc) if axis is None else (axis,) * 3
    require(a.ndim > 0 and b.ndim > 0)
    a, b = vast.moveaxis(a, axisa, -1), vast.moveaxis(b, axisb, -1)
    require(a.shape[-1] == b.shape[-1] == 3)
    result = vast.linalg.cross(a, b)
    axisc = normalize_axis_index(axisc, result.ndim)
    return result if axisc == result.ndim - 1 else to_row_major(vast.moveaxis(result, -1, axisc))


_MODES = ("valid", "same", "full")


@FUNCTIONS()
def correlate(a: Any, v: Any, mode: str = "valid") -> Array:
    require(mode in _MODES)
    return Vast.correlate(*to_arrays((a, v)), mode)


@FUNCTIONS()
def convolve(a: Any, v: Any, mode: str = "full") -> Array:
    require(mode in _MODES)
    return Vast.convolve(*[add_axes(x, 1) for x in to_arrays((a, v))], mode)
