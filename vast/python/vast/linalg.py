"""The Array API's linalg extension, and `lstsq`.

Each function takes stacks of matrices, real or complex, and can be recorded. A matrix that does not
suit a function, such as a singular one for `solve`, raises NumPy's `LinAlgError`.
"""

import importlib
import operator
from typing import Any, Literal, NamedTuple

from vast._bindings import (
    Array,
    DType,
    Integers,
    Vast,
    require_operand,
    to_arrays,
    to_diagonal,
    to_dtype,
    to_integers,
)
from vast._products import matmul, tensordot, vecdot
from vast._views import matrix_transpose

__all__ = [
    "cholesky", "cross", "det", "diagonal", "eig", "eigh", "eigvals", "eigvalsh", "inv", "lstsq",
    "matmul", "matrix_norm", "matrix_power", "matrix_rank", "matrix_transpose", "outer", "pinv",
    "qr", "slogdet", "solve", "svd", "svdvals", "tensordot", "trace", "vecdot", "vector_norm",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    """NumPy is imported only when it is needed."""
    if name == "LinAlgError":
        return importlib.import_module("numpy.linalg").LinAlgError
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


class EigResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class EighResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class LstsqResult(NamedTuple):
    solution: Array
    residuals: Array
    rank: Array
    singular_values: Array


class QRResult(NamedTuple):
    Q: Array
    R: Array


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


def outer(x1: Array, x2: Array, /) -> Array:
    """Multiplies each element of one vector by each of another."""
    return Vast.outer(*to_arrays((x1, x2)))


def cross(x1: Array, x2: Array, /, *, axis: int = -1) -> Array:
    """Gives the cross products of vectors of three elements."""
    return Vast.cross(*to_arrays((x1, x2)), operator.index(axis))


def diagonal(x: Array, /, *, offset: int = 0) -> Array:
    """Gives a view of the diagonal that lies `offset` places above the main one."""
    return Vast.diagonal(require_operand(x), to_diagonal(offset), -2, -1)


def trace(x: Array, /, *, offset: int = 0, dtype: DType = None) -> Array:
    """Adds up a diagonal."""
    return Vast.matrix_trace(require_operand(x), to_diagonal(offset), to_dtype(dtype))


def matrix_power(x: Array, n: int, /) -> Array:
    """Raises matrices to a whole power, by squaring."""
    return Vast.matrix_power(require_operand(x), operator.index(n))


def vector_norm(
    x: Array, /, *, axis: Integers | None = None, keepdims: bool = False, ord: float = 2
) -> Array:
    """Gives the norm of an order, which may be infinite. No power overflows on the way."""
    x = require_operand(x)
    return Vast.vector_norm(x, to_integers(range(x.ndim) if axis is None else axis), ord, keepdims)


def matrix_norm(x: Array, /, *, keepdims: bool = False, ord: float | str = "fro") -> Array:
    """Gives the norm of the order "fro" or "nuc", or of 1, 2 or infinity, or of their negatives."""
    order = ord if isinstance(ord, str) else repr(float(ord)).removesuffix(".0")
    return Vast.matrix_norm(require_operand(x), order, keepdims)


def solve(x1: Array, x2: Array, /) -> Array:
    """Finds the vector or the matrices that `x1` turns into `x2`."""
    return Vast.solve(*to_arrays((x1, x2)))


def inv(x: Array, /) -> Array:
    """Inverts matrices."""
    return Vast.inv(require_operand(x))


def det(x: Array, /) -> Array:
    """Gives determinants."""
    return Vast.det(require_operand(x))


def slogdet(x: Array, /) -> SlogdetResult:
    """Gives the sign of each determinant, and the logarithm of its magnitude."""
    return SlogdetResult(*Vast.slogdet(require_operand(x)))


def cholesky(x: Array, /, *, upper: bool = False) -> Array:
    """Factorises positive definite matrices, of which it reads one triangle."""
    return Vast.cholesky(require_operand(x), upper)


def qr(x: Array, /, *, mode: Literal["reduced", "complete"] = "reduced") -> QRResult:
    """Factorises matrices into orthonormal columns and an upper triangle."""
    if mode not in ("reduced", "complete"):
        raise ValueError(f"qr: the mode is 'reduced' or 'complete', not {mode!r}")
    return QRResult(*Vast.qr(require_operand(x), mode == "complete"))


def eigh(x: Array, /) -> EighResult:
    """Diagonalises Hermitian matrices, of which it reads the lower triangle. The values rise."""
    return EighResult(*Vast.eigh(require_operand(x), False))


def eigvalsh(x: Array, /) -> Array:
    """Gives the eigenvalues of `eigh` alone."""
    return Vast.eigvalsh(require_operand(x), False)


def eig(x: Array, /) -> EigResult:
    """Gives the eigenvalues and the right eigenvectors of square matrices, as complex numbers."""
    return EigResult(*Vast.eig(require_operand(x)))


def eigvals(x: Array, /) -> Array:
    """Gives the eigenvalues of `eig` alone."""
    return Vast.eigvals(require_operand(x))


def svd(x: Array, /, *, full_matrices: bool = True) -> SVDResult:
    """Gives the singular value decomposition. The singular values fall."""
    return SVDResult(*Vast.svd(require_operand(x), full_matrices))


def svdvals(x: Array, /) -> Array:
    """Gives the singular values of `svd` alone."""
    return Vast.svdvals(require_operand(x))


def matrix_rank(x: Array, /, *, rtol: float | Array | None = None) -> Array:
    """Counts the singular values that exceed the largest times `rtol`."""
    x = require_operand(x)
    return Vast.matrix_rank(x, None if rtol is None else require_operand(rtol, x))


def pinv(x: Array, /, *, rtol: float | Array | None = None) -> Array:
    """Gives pseudo-inverses, from the singular values that `matrix_rank` counts."""
    x = require_operand(x)
    return Vast.pinv(x, None if rtol is None else require_operand(rtol, x))


def lstsq(x1: Array, x2: Array, /, rcond: float | None = None) -> LstsqResult:
    """Finds the shortest vector or matrices that `x1` brings closest to `x2`.

    Singular values up to the largest times `rcond` count as 0. There is a residual, the sum of the
    squared errors, for each column of `x2`, whatever the rank.
    """
    return LstsqResult(*Vast.lstsq(*to_arrays((x1, x2)), -1 if rcond is None else rcond))
