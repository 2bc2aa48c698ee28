"""NumPy's products, comparisons and small numerical tools."""

import math
from typing import Any

import vast
from vast._bindings import Array, deliver, require_operand, to_arrays, to_index, to_integers
from vast._numpy.registry import Registry

FUNCTIONS = Registry(
    cross=vast.linalg.cross,
    angle=lambda z: vast.atan2(z.imag, z.real),
    outer=lambda a, b, out=None: vast.multiply(*_as_column_and_row(a, b), out=out),
    tensordot=lambda a, b, axes=2: vast.tensordot(a, b, axes=axes),
    trace=lambda a, offset=0, axis1=0, axis2=1: a.diagonal(offset, axis1, axis2).sum(-1),
    vdot=lambda a, b: vast.vecdot(*[x.ravel() for x in to_arrays((a, b))]),
)
FUNCTIONS.update({f"linalg.{name}": getattr(vast.linalg, name) for name in vast.linalg.__all__})


def _as_column_and_row(a: Any, b: Any) -> tuple[Array, Array]:
    a, b = to_arrays((a, b))
    return a.reshape(-1, 1), b.reshape(1, -1)


# Products


@FUNCTIONS()
def dot(a: Any, b: Any, out: Array | None = None) -> Array:
    a, b = to_arrays((a, b))
    if a.ndim == 0 or b.ndim == 0:
        return deliver(a * b, out)
    return deliver(a @ b if b.ndim <= 2 else vast.tensordot(a, b, axes=(-1, -2)), out)


@FUNCTIONS()
def inner(a: Any, b: Any) -> Array:
    a, b = to_arrays((a, b))
    return a * b if a.ndim == 0 or b.ndim == 0 else vast.tensordot(a, b, axes=(-1, -1))


def _name_axes(term: str, rank: int, n_unnamed: int) -> list[str]:
    """The axes under an ellipsis get numbers for names, counted from its end."""
    before, ellipsis, after = term.partition("...")
    count = rank - len(before + after)
    if count < 0 or (count > 0 and not ellipsis):
        raise ValueError(f"einsum: '{term}' does not name {rank} axes")
    return [*before, *map(str, range(n_unnamed - count, n_unnamed)), *after]


def _align(x: Array, names: list[str], order: list[str]) -> Array:
    """Gives an operand an axis for each name in `order`, and takes diagonals of repeated ones."""
    while (name := next((name for name in names if names.count(name) > 1), None)) is not None:
        axes = [axis for axis, other in enumerate(names) if other == name][:2]
        x, names = x.diagonal(0, *axes), [*(n for i, n in enumerate(names) if i not in axes), name]
    x = vast.permute_dims(x, [names.index(name) for name in order if name in names])
    return x[tuple(slice(None) if name in names else None for name in order)]


@FUNCTIONS()
def einsum(
    subscripts: str,
    *operands: Any,
    out: Array | None = None,
    dtype: Any = None,
    optimize: object = False,
) -> Array:
    """As one product and one sum, which are fused."""
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    arrays = [x if dtype is None else x.astype(dtype, copy=False) for x in to_arrays(operands)]
    terms = list(zip(inputs.split(","), arrays, strict=True))
    n_unnamed = max(x.ndim - len(term.replace("...", "")) for term, x in terms)
    if not arrow:
        output = "..." + "".join(sorted(c for c in inputs if c.isalpha() and inputs.count(c) == 1))
    kept = _name_axes(output, len(output.replace("...", "")) + n_unnamed, n_unnamed)
    order = kept + sorted({c for c in inputs if c.isalpha()} - set(kept))
    factors = [_align(x, _name_axes(term, x.ndim, n_unnamed), order) for term, x in terms]
    return deliver(_sum_products(factors, len(kept)), out)


@vast.fuse
def _sum_products(factors: list[Array], n_kept: int) -> Array:
    product = math.prod(factors[1:], start=factors[0])
    return vast.sum(product, axis=range(n_kept, product.ndim), dtype=product.dtype)


@FUNCTIONS("linalg.norm")
def norm(x: Array, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Array:
    axes = to_integers(range(x.ndim) if axis is None else axis)
    if ord is None or len(axes) == 1:
        return vast.linalg.vector_norm(
            x, axis=axes, keepdims=keepdims, ord=2 if ord is None else ord
        )
    norms = vast.linalg.matrix_norm(vast.moveaxis(x, axes, (-2, -1)), keepdims=keepdims, ord=ord)
    return vast.moveaxis(norms, (-2, -1), axes) if keepdims else norms


# Elements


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
    a, b = to_arrays((a, b))
    b = vast.astype(b, vast.result_type(a, b, 1.0), copy=False, device=a.device)
    close = ((abs(a - b) <= atol + rtol * abs(b)) & vast.isfinite(b)) | (a == b)
    return close | (vast.isnan(a) & vast.isnan(b)) if equal_nan else close


FUNCTIONS["allclose"] = lambda *arguments, **options: bool(vast.all(isclose(*arguments, **options)))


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
def polyval(p: Any, x: Array) -> Array:
    result = vast.zeros_like(x)
    for coefficient in p:
        result = result * x + coefficient
    return result


@FUNCTIONS()
def cov(m: Array, *, rowvar: bool = True, ddof: int = 1) -> Array:
    rows = m[None] if m.ndim == 1 else m if rowvar else m.T
    centred = rows.astype(vast.result_type(rows, vast.float64))
    centred = centred - centred.mean(1, keepdims=True)
    return (centred @ centred.T.conj() / (rows.shape[1] - ddof)).squeeze()
