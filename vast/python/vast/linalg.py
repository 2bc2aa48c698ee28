"""A part of the Array API's linalg extension, made of Vast's own routines.

Each function takes stacks of matrices, and can be recorded. Those that factorise make a pass over
the matrix for each column, so they suit small matrices. A singular one gives infinities or NaN.
"""

import math
from typing import NamedTuple

import vast
from vast._bindings import (
    Array,
    DType,
    Integers,
    Vast,
    is_known,
    require_operand,
    to_arrays,
    to_diagonal,
    to_integers,
)
from vast._fuse import fuse
from vast._products import matmul, tensordot, vecdot
from vast._views import matrix_transpose

__all__ = [
    "cholesky",
    "cross",
    "det",
    "diagonal",
    "inv",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_transpose",
    "outer",
    "slogdet",
    "solve",
    "tensordot",
    "trace",
    "vecdot",
    "vector_norm",
]


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


def outer(x1: Array, x2: Array, /) -> Array:
    """Multiplies each element of one vector by each of another."""
    if any(x.ndim != 1 for x in to_arrays((x1, x2))):
        raise ValueError("outer: it takes two vectors")
    return x1[:, None] * x2


def cross(x1: Array, x2: Array, /, *, axis: int = -1) -> Array:
    """Gives the cross products of vectors of three elements."""
    a, b = (vast.moveaxis(x, axis, -1) for x in (x1, x2))
    if a.shape[-1] != 3 or b.shape[-1] != 3:
        raise ValueError("cross: it takes vectors of three elements")
    parts = [a[..., i - 2] * b[..., i - 1] - a[..., i - 1] * b[..., i - 2] for i in range(3)]
    return vast.stack(parts, axis=axis)


def diagonal(x: Array, /, *, offset: int = 0) -> Array:
    """Gives a view of the diagonal that lies `offset` places above the main one."""
    return Vast.diagonal(require_operand(x), to_diagonal(offset), -2, -1)


def trace(x: Array, /, *, offset: int = 0, dtype: DType = None) -> Array:
    """Adds up a diagonal."""
    return vast.sum(diagonal(x, offset=offset), axis=-1, dtype=dtype)


def vector_norm(
    x: Array, /, *, axis: Integers | None = None, keepdims: bool = False, ord: float = 2
) -> Array:
    """Gives the norm of an order, which may be infinite. No power overflows on the way."""
    x = require_operand(x)
    if ord == 2:
        return Vast.norm_over(x, to_integers(range(x.ndim) if axis is None else axis), keepdims)
    sizes = abs(x if x.dtype.kind in "fc" else vast.astype(x, vast.float64))
    if math.isinf(ord):
        if ord > 0 and is_known(x.size) and x.size == 0:
            return vast.sum(sizes, axis=axis, keepdims=keepdims)
        return (vast.max if ord > 0 else vast.min)(sizes, axis=axis, keepdims=keepdims)
    if ord in (0, 1):
        terms = sizes != 0 if ord == 0 else sizes
        return vast.sum(terms, axis=axis, dtype=sizes.dtype, keepdims=keepdims)
    if is_known(x.size) and x.size == 0:
        return vast.sum(sizes, axis=axis, keepdims=keepdims) ** (1 / ord)
    # In units of the element that weighs most, each power is at most 1.
    unit = (vast.max if ord > 0 else vast.min)(sizes, axis=axis, keepdims=True)
    unit = vast.where(vast.isfinite(unit) & (unit > 0), unit, 1)
    norms = unit * vast.sum((sizes / unit) ** ord, axis=axis, keepdims=True) ** (1 / ord)
    return norms if keepdims else vast.sum(norms, axis=axis)


def matrix_norm(x: Array, /, *, keepdims: bool = False, ord: float | str = "fro") -> Array:
    """Gives the norm of Frobenius, or of the order 1 or infinity, or of their negatives."""
    if ord == "fro":
        return vector_norm(x, axis=(-2, -1), keepdims=keepdims)
    if isinstance(ord, str) or abs(ord) not in (1, math.inf):
        raise ValueError(f"matrix_norm: the order {ord!r} is not available")
    sums = vector_norm(x, axis=-2 if abs(ord) == 1 else -1, keepdims=True, ord=1)
    return (vast.max if ord > 0 else vast.min)(sums, axis=(-2, -1), keepdims=keepdims)


def _check_square(name: str, x: Array) -> int:
    if require_operand(x).ndim < 2 or x.shape[-1] != x.shape[-2]:
        raise ValueError(f"{name}: it takes square matrices, not the shape {x.shape}")
    return x.shape[-1]


def _number_columns(m: Array) -> Array:
    return vast.arange(m.shape[-1], device=m.device)


def _pick(x: Array, is_picked: Array, axis: int) -> Array:
    """A sum takes the place of an index, which would be checked by the host."""
    return vast.sum(vast.where(is_picked, x, 0), axis=axis, keepdims=True)


@fuse
def _eliminate_column(m: Array, sign: Array, k: Array) -> tuple[Array, ...]:
    """One step of Gauss's elimination, with partial pivoting. A swap of rows turns `sign`."""
    rows, columns = vast.arange(m.shape[-2], device=m.device)[:, None], _number_columns(m)
    column = _pick(m, columns == k, -1)
    best = vast.argmax(vast.where(rows >= k, abs(column), -1), axis=-2, keepdims=True)
    pivot, pivot_row = _pick(column, rows == best, -2), _pick(m, rows == best, -2)
    column = vast.where(rows == best, _pick(column, rows == k, -2), column)
    swapped = vast.where(rows == best, _pick(m, rows == k, -2), m)
    reduced = swapped - vast.where(pivot == 0, 0, column / pivot) * pivot_row
    m = vast.where(rows < k, m, vast.where(rows == k, pivot_row, reduced))
    return m, vast.where(best == k, sign, -sign), k + 1


@fuse
def _substitute_row(m: Array, x: Array, k: Array) -> tuple[Array, Array]:
    """Solves for row `k` of `x`, and takes its share out of the rows above."""
    rows = vast.arange(m.shape[-2], device=m.device)[:, None]
    column = _pick(m, _number_columns(m) == k, -1)
    solved = _pick(x, rows == k, -2) / _pick(column, rows == k, -2)
    return vast.where(rows > k, x, vast.where(rows == k, solved, x - column * solved)), k - 1


def _eliminate(m: Array) -> tuple[Array, Array]:
    """Makes the square at the left triangular. Also gives the sign of the permutation."""
    m = m.astype(vast.result_type(m, 1.0))
    sign = vast.ones((*m.shape[:-2], 1, 1), dtype=m.dtype, device=m.device)
    k = vast.zeros((), dtype=vast.int64, device=m.device)
    for _ in range(m.shape[-2]):
        m, sign, k = _eliminate_column(m, sign, k)
    return m, sign[..., 0, 0]


def solve(x1: Array, x2: Array, /) -> Array:
    """Finds the vector or the matrices that `x1` turns into `x2`."""
    side = _check_square("solve", x1)
    columns = x2[:, None] if require_operand(x2).ndim == 1 else x2
    if columns.shape[-2:-1] != (side,):
        raise ValueError(f"solve: the shapes {x1.shape} and {x2.shape} do not match")
    stack = vast.broadcast_arrays(x1[..., :0, :0], columns[..., :0, :0])[0].shape[:-2]
    joined = vast.concat(
        [vast.broadcast_to(x, stack + x.shape[-2:]) for x in (x1, columns)], axis=-1
    )
    m = _eliminate(joined)[0]
    x, k = m[..., side:].copy(), vast.full((), side - 1, device=m.device)
    for _ in range(side):
        x, k = _substitute_row(m[..., :side], x, k)
    return x[..., 0] if x2.ndim == 1 else x


def inv(x: Array, /) -> Array:
    """Inverts matrices."""
    return solve(x, vast.eye(_check_square("inv", x), dtype=x.dtype, device=x.device))


def slogdet(x: Array, /) -> SlogdetResult:
    """Gives the sign of each determinant, and the logarithm of its magnitude."""
    _check_square("slogdet", x)
    m, sign = _eliminate(x)
    pivots = diagonal(m)
    sign = sign * vast.prod(vast.sign(pivots), axis=-1) + 0
    return SlogdetResult(sign, vast.sum(vast.log(abs(pivots)), axis=-1))


def _scale(x: Array, exponents: Array) -> Array:
    """Multiplies by whole powers of two, in two steps since the dtype may not hold them."""
    half = vast.floor(exponents / 2)
    return vast.where(x == 0, x, x * 2**half * 2 ** (exponents - half))


def det(x: Array, /) -> Array:
    """Gives determinants."""
    _check_square("det", x)
    m, sign = _eliminate(x)
    pivots = diagonal(m)
    # The powers of two are added apart, so that no partial product leaves the range of the dtype.
    totals = vast.cumulative_sum(vast.log2(abs(pivots)), axis=-1, include_initial=True)
    totals = vast.round(vast.where(vast.isfinite(totals), totals, 0))
    product = vast.prod(_scale(pivots, -vast.diff(totals)), axis=-1)
    return sign * _scale(product, totals[..., -1]) + 0


@fuse
def _factor_column(m: Array, k: Array) -> tuple[Array, Array]:
    rows, columns = _number_columns(m)[:, None], _number_columns(m)
    column = _pick(m, columns == k, -1)
    column = column / vast.sqrt(_pick(column, rows == k, -2).real)
    rest = vast.where(columns > k, m - column * vast.conj(column.mT), m)
    return vast.where(columns == k, column, rest), k + 1


def cholesky(x: Array, /, *, upper: bool = False) -> Array:
    """Factorises positive definite matrices, of which it reads one triangle. Others give NaN."""
    side = _check_square("cholesky", x)
    m = (vast.conj(x.mT) if upper else x).astype(vast.result_type(x, 1.0))
    k = vast.zeros((), dtype=vast.int64, device=x.device)
    for _ in range(side):
        m, k = _factor_column(m, k)
    return vast.conj(vast.tril(m).mT) if upper else vast.tril(m)


def matrix_power(x: Array, n: int, /) -> Array:
    """Raises matrices to a whole power, by squaring."""
    identity = vast.eye(_check_square("matrix_power", x), dtype=x.dtype, device=x.device)
    if n < 0:
        return matrix_power(inv(x), -n)
    if n < 2:
        return (x if n == 1 else vast.broadcast_to(identity, x.shape)).copy()
    half = matrix_power(x, n // 2)
    return half @ half @ x if n % 2 else half @ half
