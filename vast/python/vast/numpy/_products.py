"""NumPy's products."""

from typing import Any

import numpy as np

import vast
from vast._bindings import Array, Vast, to_integers
from vast.numpy._registry import (
    Registry,
    convert,
    require,
    to_array,
    to_arrays,
    to_dtype,
    to_out,
    to_scalar,
    to_shared,
)
from vast.numpy._shapes import diagonal

FUNCTIONS = Registry()


@FUNCTIONS()
def dot(a: Any, b: Any, out: Any = None) -> Array:
    if type(a) is not Array or type(b) is not Array:
        a, b = to_arrays((a, b))
    if a.ndim and (rank := b.ndim):
        result = a @ b if rank <= 2 else Vast.tensordot(a, b, [-1], [-2])
    else:
        result = a * b
    if out is None:
        return result
    require(getattr(out, "dtype", None) == result.dtype)
    return to_out(result, out)


@FUNCTIONS()
def inner(a: Any, b: Any, /) -> Array:
    a, b = to_arrays((a, b))
    return a * b if a.ndim == 0 or b.ndim == 0 else to_scalar(Vast.tensordot(a, b, [-1], [-1]))


@FUNCTIONS()
def outer(a: Any, b: Any, out: Any = None) -> Array:
    if type(a) is not Array or type(b) is not Array:
        a, b = to_arrays((a, b))
    column = (a if a.ndim == 1 else a.reshape(-1))[:, None]
    return to_out(column * (b if b.ndim == 1 else b.reshape(-1)), out)


@FUNCTIONS()
def vdot(a: Any, b: Any, /) -> Array:
    return vast.vecdot(*[x.reshape(-1) for x in to_arrays((a, b))])


@FUNCTIONS()
def tensordot(a: Any, b: Any, axes: Any = 2) -> Array:
    a, b = to_arrays((a, b))
    axes = axes.tolist() if isinstance(axes, Array | np.ndarray | np.generic) else axes
    require(type(axes) is not int or 0 <= axes <= min(a.ndim, b.ndim))
    return vast.tensordot(a, b, axes=axes)[...]


@FUNCTIONS()
def trace(
    a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None, out: Any = None
) -> Array:
    return diagonal(to_array(a), offset, axis1, axis2).sum(-1, dtype, out)


@FUNCTIONS()
def kron(a: Any, b: Any) -> Array:
    a, b = to_arrays((a, b))
    rank = max(a.ndim, b.ndim)
    a, b = (x[(*[None] * (rank - x.ndim), ...)] for x in (a, b))
    product = a[(slice(None), None) * rank] * b[(None, slice(None)) * rank]
    shape = [m * n for m, n in zip(to_integers(a.shape), b.shape, strict=True)]
    return to_scalar(product.reshape(shape))


@FUNCTIONS()
def einsum(
    subscripts: str,
    *operands: Any,
    out: Array | None = None,
    dtype: Any = None,
    optimize: object = False,
) -> Array:
    """It always contracts a pair at a time. With one operand and no sum, it gives a view."""
    require(isinstance(subscripts, str) and operands)
    arrays = [to_shared(operands[0])] if len(operands) == 1 else to_arrays(operands)
    if out is not None or dtype is not None:
        own = vast.result_type(*arrays, *([out] if type(out) is Array else []))
        require(dtype is None or np.can_cast(own.dtype, to_dtype(dtype).dtype))
        arrays = [convert(x, own if dtype is None else dtype) for x in arrays]
    return to_out(to_scalar(Vast.einsum(subscripts, arrays)), out)
