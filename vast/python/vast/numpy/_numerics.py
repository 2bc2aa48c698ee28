"""NumPy's comparisons and small numerical tools."""

import math
from typing import Any

import vast
from vast._bindings import Array, deliver, require_operand, to_index, to_integers
from vast.numpy._registry import Registry, to_arrays, to_operands

FUNCTIONS = Registry()

# Elements


@FUNCTIONS()
def angle(z: Array, deg: bool = False) -> Array:
    radians = vast.atan2(z.imag, z.real)
    return radians * (180 / math.pi) if deg else radians


@FUNCTIONS()
def clip(
    a: Any, a_min: Any = None, a_max: Any = None, out: Array | None = None, **bounds: Any
) -> Array:
    return vast.clip(a, **{"min": a_min, "max": a_max} | bounds, out=out)


@FUNCTIONS("round", "around")
def round_to(a: Array, decimals: int = 0, out: Array | None = None) -> Array:
    if decimals == 0 or (decimals > 0 and a.dtype.kind not in "fc"):
        return vast.round(a, out=out)
    scale = 10.0 ** abs(decimals)
    rounded = vast.round(a * scale) / scale if decimals > 0 else vast.round(a / scale) * scale
    return deliver(rounded.astype(a.dtype, copy=False), out)


@FUNCTIONS()
def nan_to_num(x: Array, *, nan: float = 0.0, posinf: Any = None, neginf: Any = None) -> Array:
    if x.dtype.kind in "biu":
        return x.copy()
    highest = vast.finfo(x).max
    far = vast.where(
        x > 0,
        vast.full_like(x, highest if posinf is None else posinf),
        -highest if neginf is None else neginf,
    )
    return vast.where(vast.isnan(x), nan, vast.where(vast.isinf(x), far, x))


@FUNCTIONS()
def sinc(x: Array) -> Array:
    return vast.where(x == 0, 1.0, vast.sin(math.pi * x) / (math.pi * x))


@FUNCTIONS()
def isclose(
    a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Array:
    a, b = to_operands(a, b)
    b = vast.astype(b, vast.result_type(a, b, 1.0), copy=False, device=a.device)
    close = ((abs(a - b) <= atol + rtol * abs(b)) & vast.isfinite(b)) | (a == b)
    return close | (vast.isnan(a) & vast.isnan(b)) if equal_nan else close


@FUNCTIONS()
def allclose(a: Any, b: Any, *rest: Any, **options: Any) -> bool:
    return bool(vast.all(isclose(a, b, *rest, **options)))


@FUNCTIONS()
def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    a1, a2 = to_arrays((a1, a2))
    return a1.shape == a2.shape and bool(
        vast.all((a1 == a2) | (vast.isnan(a1) & vast.isnan(a2) & equal_nan))
    )


# Samples of functions


@FUNCTIONS()
def gradient(f: Array, *spacings: float, axis: Any = None) -> Any:
    """For samples that are evenly spaced."""
    axes = to_integers(range(f.ndim) if axis is None else axis)
    spacings = spacings if len(spacings) > 1 else (spacings or (1.0,)) * len(axes)
    if any(getattr(spacing, "ndim", 0) > 0 for spacing in spacings):
        raise TypeError("gradient: on Vast arrays it takes spacings, not coordinates")
    slopes = []
    for one, spacing in zip(axes, spacings, strict=True):
        g = vast.moveaxis(f * 1.0, one, 0)
        steps = vast.concat([g[1:2] - g[:1], (g[2:] - g[:-2]) / 2, g[-1:] - g[-2:-1]])
        slopes.append(vast.moveaxis(steps / float(spacing), 0, one))
    return slopes[0] if len(slopes) == 1 else tuple(slopes)


@FUNCTIONS()
def trapezoid(y: Array, x: Array | None = None, dx: float = 1.0, axis: int = -1) -> Array:
    y = vast.moveaxis(y, axis, -1)
    widths = dx if x is None else vast.diff(x if x.ndim == 1 else vast.moveaxis(x, axis, -1))
    return vast.sum(widths * (y[..., 1:] + y[..., :-1]) / 2.0, axis=-1)


@FUNCTIONS()
def interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Array:
    known = next(a for a in (x, xp, fp) if isinstance(a, Array))
    xp, fp = (
        to_index(a, known).astype(vast.result_type(to_index(a, known), vast.float64))
        for a in (xp, fp)
    )
    x = require_operand(x, known)
    above = vast.clip(vast.searchsorted(xp, x, side="right"), 1, len(xp) - 1)
    inside = fp[above - 1] + (x - xp[above - 1]) * (fp[above] - fp[above - 1]) / (
        xp[above] - xp[above - 1]
    )
    inside = vast.where(x == xp[-1], fp[-1], inside)
    return vast.where(
        x < xp[0],
        fp[0] if left is None else left,
        vast.where(x > xp[-1], fp[-1] if right is None else right, inside),
    )


@FUNCTIONS()
def polyval(p: Any, x: Any) -> Array:
    p, x = to_arrays((p, x))
    result = vast.zeros_like(x, device=p.device)
    for coefficient in p:
        result = result * x + coefficient
    return result


@FUNCTIONS()
def correlate(a: Any, v: Any, mode: str = "valid") -> Array:
    a, v = to_arrays((a, v))
    if a.ndim != 1 or v.ndim != 1 or 0 in (a.size, v.size):
        raise ValueError("correlate: it takes two vectors that are not empty")
    if len(v) > len(a):
        return correlate(v, a, mode)[::-1].conj()
    widths = {"valid": 0, "same": (len(v) // 2, (len(v) - 1) // 2), "full": len(v) - 1}
    if mode not in widths:
        raise ValueError(f"correlate: the mode is valid, same or full, not {mode!r}")
    return _slide(vast.pad(a, widths[mode]), v)


@vast.fuse
def _slide(a: Array, v: Array) -> Array:
    return vast.vecdot(v, a[vast.arange(len(a) - len(v) + 1)[:, None] + vast.arange(len(v))])


@FUNCTIONS()
def convolve(a: Any, v: Any, mode: str = "full") -> Array:
    short, long = sorted(to_arrays((v, a)), key=len)
    return correlate(long, short[::-1].conj(), mode)
