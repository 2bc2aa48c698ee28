"""NumPy's linear algebra, covariance and fitting, where their conventions differ from Vast's."""

import functools
import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

import vast
from vast import linalg
from vast._bindings import Array, Device, HostOnlyError, Vast, is_known, may_match, to_integers
from vast.numpy._products import tensordot, trace
from vast.numpy._registry import (
    FLOAT64,
    Registry,
    convert,
    is_eager,
    require,
    to_array,
    to_arrays,
    to_axes,
    to_inexact,
    to_scalar,
    to_shared,
)
from vast.numpy._shapes import diagonal

FUNCTIONS = Registry()

_SINGLES = {vast.float64: vast.float32, vast.complex128: vast.complex64}
_DOUBLES = {single: double for double, single in _SINGLES.items()}
_PINV_RTOL = 1e-15
_MATRIX_ORDERS = ("fro", "nuc", 1, -1, 2, -2, math.inf, -math.inf)


@functools.cache
def _has_lapack() -> bool:
    return "LAPACK" in Device.open("cpu").list_libraries()


def _need_lapack() -> None:
    """NumPy brings a LAPACK of its own."""
    if not _has_lapack() and is_eager():
        raise HostOnlyError(warns=False)


def _widen(x: Array) -> Array:
    has_doubles = (x.device or Device.get_current()).has_float64()
    return convert(x, _DOUBLES[x.dtype]) if x.dtype in _DOUBLES and has_doubles else x


def _factorise(function: Callable[..., Any], *operands: Any) -> Any:
    """NumPy computes in double precision, and rounds the results if all operands are single."""
    _need_lapack()
    arrays = to_arrays(operands)
    results = function(*map(_widen, arrays))
    if not all(x.dtype in _DOUBLES for x in arrays):
        return results
    if isinstance(results, Array):
        return convert(results, _SINGLES.get(results.dtype))
    return type(results)(*[convert(x, _SINGLES.get(x.dtype)) for x in results])


def _taking_arrays(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments, **options: function(*to_arrays(arguments), **options)


for _name in ("cross", "matmul", "outer", "vecdot"):
    FUNCTIONS[f"linalg.{_name}"] = _taking_arrays(getattr(linalg, _name))
FUNCTIONS.update(
    {
        "linalg.det": lambda a: _factorise(linalg.det, a),
        "linalg.diagonal": lambda x, /, *, offset=0: diagonal(x, offset, -2, -1),
        "linalg.inv": lambda a: _factorise(linalg.inv, a),
        "linalg.matrix_transpose": lambda x, /: Vast.matrix_transpose(to_shared(x)),
        "linalg.slogdet": lambda a: _factorise(linalg.slogdet, a),
        "linalg.solve": lambda a, b: _factorise(linalg.solve, a, b),
        "linalg.svdvals": lambda x, /: _factorise(linalg.svdvals, x),
        "linalg.tensordot": lambda x1, x2, /, *, axes=2: tensordot(x1, x2, axes),
        "linalg.trace": lambda x, /, *, offset=0, dtype=None: trace(x, offset, -2, -1, dtype),
    }
)


@FUNCTIONS("linalg.cholesky")
def cholesky(a: Any, /, *, upper: bool = False) -> Array:
    return _factorise(lambda x: Vast.cholesky(x, upper), a)


@FUNCTIONS("linalg.qr")
def qr(a: Any, mode: Any = "reduced") -> Any:
    require(mode in ("reduced", "complete", "r"))
    factors = _factorise(lambda x: linalg.QRResult(*Vast.qr(x, mode == "complete")), a)
    return factors.R if mode == "r" else factors


@FUNCTIONS("linalg.svd")
def svd(a: Any, full_matrices: bool = True, compute_uv: bool = True) -> Any:
    with_vectors = functools.partial(linalg.svd, full_matrices=full_matrices)
    return _factorise(with_vectors if compute_uv else linalg.svdvals, a)


def _reads_upper(triangle: Any) -> bool:
    require(triangle in ("L", "l", "U", "u"))
    return triangle in "Uu"


@FUNCTIONS("linalg.eigh")
def eigh(a: Any, UPLO: str = "L") -> Any:  # noqa: N803
    return _factorise(lambda x: linalg.EighResult(*Vast.eigh(x, _reads_upper(UPLO))), a)


@FUNCTIONS("linalg.eigvalsh")
def eigvalsh(a: Any, UPLO: str = "L") -> Array:  # noqa: N803
    return _factorise(lambda x: Vast.eigvalsh(x, _reads_upper(UPLO)), a)


@functools.cache
def _numpy_gives_real_eigenvalues() -> bool:
    return np.linalg.eigvals(np.ones((1, 1))).dtype.kind == "f"


def _has_real_spectrum(a: Any, values: Array) -> bool:
    """The dtype of NumPy's result then depends on values, which a graph cannot record."""
    if np.iscomplexobj(a) or not _numpy_gives_real_eigenvalues():
        return False
    require(is_eager())
    return not values.imag.any()


@FUNCTIONS("linalg.eig")
def eig(a: Any) -> Any:
    results = _factorise(linalg.eig, a)
    is_real = _has_real_spectrum(a, results.eigenvalues)
    return linalg.EigResult(*[x.real.copy() for x in results]) if is_real else results


@FUNCTIONS("linalg.eigvals")
def eigvals(a: Any) -> Array:
    values = _factorise(linalg.eigvals, a)
    return values.real.copy() if _has_real_spectrum(a, values) else values


@FUNCTIONS("linalg.pinv")
def pinv(a: Any, rcond: Any = None, *, rtol: Any = _PINV_RTOL) -> Array:
    a = to_array(a)
    require(rcond is None or rtol is _PINV_RTOL)
    if rcond is None and rtol is None:
        rtol = max(to_integers(a.shape[-2:])) * vast.finfo(a).eps
    return _factorise(lambda x: linalg.pinv(x, rtol=rtol if rcond is None else rcond), a)


@FUNCTIONS("linalg.matrix_rank")
def matrix_rank(A: Any, tol: Any = None, *, rtol: Any = None) -> Array:  # noqa: N803
    x = to_array(A)
    _need_lapack()
    require(x.ndim >= 2 and (tol is None or rtol is None))
    if tol is None:
        return linalg.matrix_rank(x, rtol=rtol)
    return vast.count_nonzero(linalg.svdvals(x) > to_array(tol, x)[..., None], axis=-1)


def _to_numpys_fit(fit: linalg.LstsqResult, n_rows: int) -> tuple[Array, ...]:
    """NumPy gives residuals only for an overdetermined system of full rank. A graph always does."""
    n_columns = fit.solution.shape[0]
    is_blank = is_known(n_rows) and is_known(n_columns) and n_rows <= n_columns
    if is_blank or (is_eager() and int(fit.rank) < n_columns):
        fit = fit._replace(residuals=fit.residuals[:0].copy())
    return tuple(fit._replace(rank=convert(fit.rank, vast.int32)))


@FUNCTIONS("linalg.lstsq")
def lstsq(a: Any, b: Any, rcond: Any = None) -> tuple[Array, ...]:
    a, b = to_arrays((a, b))
    require(a.ndim == 2 and b.ndim in (1, 2))
    if rcond is not None and rcond < 0:
        rcond = vast.finfo(FLOAT64).eps / 2
    return _to_numpys_fit(
        _factorise(functools.partial(linalg.lstsq, rcond=rcond), a, b), a.shape[0]
    )


@FUNCTIONS()
def polyfit(x: Any, y: Any, deg: Any, rcond: Any = None, full: bool = False, w: Any = None) -> Any:
    _need_lapack()
    x, y = map(to_inexact, to_arrays((x, y)))
    require(x.ndim == 1 and (rcond is None or rcond >= 0))
    if rcond is None and (full or is_known(x.shape[0])):
        rcond = len(x) * np.finfo(x.dtype.dtype).eps
    weights = None if w is None else to_array(w, x)
    cutoff = -1 if rcond is None else float(rcond)
    fit = linalg.LstsqResult(*Vast.polyfit(_widen(x), _widen(y), weights, int(deg), cutoff))
    if full:
        return (*_to_numpys_fit(fit, x.shape[0]), rcond)
    if is_eager() and int(fit.rank) <= int(deg):
        warnings.warn("Polyfit may be poorly conditioned", np.exceptions.RankWarning, stacklevel=3)
    return fit.solution


@FUNCTIONS("linalg.matrix_power")
def matrix_power(a: Any, n: int) -> Array:
    a = to_shared(a) if n == 1 else to_array(a)
    require(a.ndim >= 2 and may_match(a.shape[-1:], a.shape[-2:-1]))
    require(isinstance(n, int | np.integer) and abs(int(n)) < 2**63)
    if n < 0:
        a, n = _factorise(linalg.inv, a), -n
    return a if n == 1 else linalg.matrix_power(a, n)


@FUNCTIONS("linalg.vector_norm")
def vector_norm(x: Any, /, *, axis: Any = None, keepdims: bool = False, ord: Any = 2) -> Array:
    require(not isinstance(ord, str))
    order = 2 if ord is None else float(ord)
    return linalg.vector_norm(to_array(x), axis=axis, keepdims=keepdims, ord=order)


@FUNCTIONS("linalg.norm")
def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Array:
    x = to_array(x)
    if ord is None and (axis is None or type(axis) is int):
        return Vast.norm_over(x, list(range(x.ndim)) if axis is None else [axis], keepdims)
    axes = to_axes(axis, x.ndim)
    if len(axes) == 1 or (ord is None and len(axes) == 2):
        return vector_norm(x, axis=axes, keepdims=keepdims, ord=ord)
    require(len(axes) == 2 and ord in _MATRIX_ORDERS)
    if ord in ("nuc", 2, -2):
        _need_lapack()
    norms = linalg.matrix_norm(vast.moveaxis(x, axes, (-2, -1)), keepdims=keepdims, ord=ord)
    return vast.moveaxis(norms, (-2, -1), axes) if keepdims else norms


@FUNCTIONS("linalg.matrix_norm")
def matrix_norm(x: Any, /, *, keepdims: bool = False, ord: Any = "fro") -> Array:
    return norm(x, ord, (-2, -1), keepdims)


@FUNCTIONS("linalg.cond")
def cond(x: Any, p: Any = None) -> Array:
    x = to_array(x)
    require(p in (None, 2, -2) and all(not is_known(n) or n > 0 for n in x.shape))
    values = _factorise(linalg.svdvals, x)
    ratios = values[..., -1] / values[..., 0] if p == -2 else values[..., 0] / values[..., -1]
    return to_scalar(vast.where(vast.isnan(ratios), math.inf, ratios))


def _to_rows(m: Any, y: Any, rowvar: bool) -> Array:
    """Gives a row for each variable, in double precision."""
    parts = to_arrays([m] if y is None else [m, y])
    require(all(x.ndim in (1, 2) for x in parts))
    require(all(not is_known(n) or n > 1 or x.ndim == 1 for x in parts for n in x.shape))
    parts = [x[None] if x.ndim == 1 else x if rowvar else x.T for x in parts]
    rows = parts[0] if y is None else vast.concat(parts)
    return convert(rows, vast.result_type(rows, FLOAT64))


@FUNCTIONS()
def cov(
    m: Any,
    y: Any = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: Any = None,
    aweights: Any = None,
) -> Array:
    rows = _to_rows(m, y, rowvar)
    weights = [None if w is None else to_array(w, rows) for w in (fweights, aweights)]
    require(ddof is None or ddof == int(ddof))
    require(all(w is None or may_match(w.shape, rows.shape[1:]) for w in weights))
    require(weights[0] is None or weights[0].dtype.kind in "biu")
    matrix = Vast.cov(rows, *weights, int(not bias) if ddof is None else ddof)
    return matrix[0, 0, ...] if matrix.get_shape()[0] == 1 else matrix


@FUNCTIONS()
def corrcoef(x: Any, y: Any = None, rowvar: bool = True) -> Array:
    ratios = Vast.corrcoef(_to_rows(x, y, rowvar))
    return ratios[0, 0] if ratios.get_shape()[0] == 1 else ratios
