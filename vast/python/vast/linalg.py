"""A part of the Array API's linalg extension, made of Vast's own routines.

Each function takes stacks of matrices, and can be recorded. Those that factorise make a pass over
the matrix for each column, so they suit small matrices. A singular one gives infinities or NaN.
"""

import math
from typing import NamedTuple

import vast
from vast._bindings import Array, DType, Integers, require_operand, to_arrays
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
    """Gives the diagonal that lies `offset` places above the main one."""
    x = require_operand(x)[..., max(-offset, 0) :, max(offset, 0) :]
    side = min(x.shape[-2:])
    return vast.reshape(x[..., :side, :side], (*x.shape[:-2], side * side))[..., :: side + 1].copy()


def trace(x: Array, /, *, offset: int = 0, dtype: DType = None) -> Array:
    """Adds up a diagonal."""
    return vast.sum(diagonal(x, offset=offset), axis=-1, dtype=dtype)


def vector_norm(
    x: Array, /, *, axis: Integers | None = None, keepdims: bool = False, ord: float = 2
) -> Array:
    """Gives the norm of an order, which may be infinite."""
    sizes = abs(require_operand(x) * 1.0) if x.dtype.kind != "c" else abs(x)
    if math.isinf(ord):
        return (vast.max if ord > 0 else vast.min)(sizes, axis=axis, keepdims=keepdims)
    terms = sizes != 0 if ord == 0 else sizes if ord == 1 else sizes**ord
    total = vast.sum(terms, axis=axis, dtype=sizes.dtype, keepdims=keepdims)
    return total if ord in (0, 1) else total ** (1 / ord)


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


def _pick(x: Array, is_picked: Array, axis: int) -> Array:
    """A sum takes the place of an index, which would be checked by the host."""
    return vast.sum(vast.where(is_picked, x, 0), axis=axis, keepdims=True)


@fuse
def _eliminate_column(m: Array, sign: Array, size: Array, k: Array) -> tuple[Array, ...]:
    """One step of Gauss and Jordan's method, with partial pivoting."""
    rows = vast.arange(m.shape[-2])[:, None]
    column = _pick(m, vast.arange(m.shape[-1]) == k, -1)
    best = vast.argmax(vast.where(rows >= k, abs(column), -1), axis=-2, keepdims=True)
    pivot = _pick(column, rows == best, -2)
    unit = _pick(m, rows == best, -2) / pivot
    factors = vast.where(rows == best, _pick(column, rows == k, -2), column)
    swapped = vast.where(rows == best, _pick(m, rows == k, -2), m)
    turn = vast.where(best == k, vast.sign(pivot), -vast.sign(pivot))
    is_singular = sign == 0
    return (
        vast.where(rows == k, unit, swapped - factors * unit),
        vast.where(is_singular, sign, sign * turn),
        vast.where(is_singular, size, size + vast.log(abs(pivot))),
        k + 1,
    )


def _eliminate(m: Array) -> tuple[Array, Array, Array]:
    """Also gives the sign of the determinant of the square at the left, and its logarithm."""
    m = m.astype(vast.result_type(m, 1.0))
    sign = vast.ones((*m.shape[:-2], 1, 1), dtype=m.dtype, device=m.device)
    size, k = vast.zeros_like(sign.real), vast.zeros((), dtype=vast.int64, device=m.device)
    for _ in range(m.shape[-2]):
        m, sign, size, k = _eliminate_column(m, sign, size, k)
    return m, sign[..., 0, 0], size[..., 0, 0]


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
    return _eliminate(joined)[0][..., side if x2.ndim == 1 else slice(side, None)].copy()


def inv(x: Array, /) -> Array:
    """Inverts matrices."""
    return solve(x, vast.eye(_check_square("inv", x), dtype=x.dtype, device=x.device))


def slogdet(x: Array, /) -> SlogdetResult:
    """Gives the sign of each determinant, and the logarithm of its magnitude."""
    _check_square("slogdet", x)
    return SlogdetResult(*_eliminate(x)[1:])


def det(x: Array, /) -> Array:
    """Gives determinants."""
    sign, size = slogdet(x)
    return sign * vast.exp(size)


@fuse
def _factor_column(m: Array, k: Array) -> tuple[Array, Array]:
    rows, columns = vast.arange(m.shape[-1])[:, None], vast.arange(m.shape[-1])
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
