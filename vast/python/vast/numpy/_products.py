"""NumPy's products and linear algebra."""

import itertools
import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

import vast
from vast._bindings import Array, HostOnlyError, Vast, is_known, may_match, to_integers
from vast.numpy._registry import (
    Registry,
    check,
    convert,
    is_eager,
    require,
    to_array,
    to_arrays,
    to_axes,
    to_dtype,
    to_out,
    to_row_major,
    to_scalar,
    to_shared,
)
from vast.numpy._shapes import diagonal

FUNCTIONS = Registry()


@FUNCTIONS()
def dot(a: Any, b: Any, out: Any = None) -> Array:
    if type(a) is not Array or type(b) is not Array:
        a, b = to_arrays((a, b))
    if a.ndim == 0 or b.ndim == 0:
        result = a * b
    else:
        result = Vast.matmul(a, b) if b.ndim <= 2 else Vast.tensordot(a, b, [-1], [-2])
    require(out is None or getattr(out, "dtype", None) == result.dtype)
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


# Einstein's notation


def _name_axes(term: str, rank: int, n_unnamed: int) -> list[str]:
    """The axes under an ellipsis get numbers for names, counted from its end."""
    before, ellipsis, after = term.partition("...")
    count = rank - len(before + after)
    if count < 0 or (count > 0 and not ellipsis):
        raise ValueError(f"einsum: '{term}' does not name {rank} axes")
    return [*before, *map(str, range(n_unnamed - count, n_unnamed)), *after]


_Term: TypeAlias = tuple[Array, list[str]]


def _take_diagonals(x: Array, names: list[str]) -> _Term:
    while (name := next((name for name in names if names.count(name) > 1), None)) is not None:
        axes = [axis for axis, other in enumerate(names) if other == name][:2]
        if not may_match([x.shape[axes[0]]], [x.shape[axes[1]]]):
            raise ValueError(f"einsum: the axes '{name}' of the shape {x.shape} differ")
        x = Vast.diagonal(x, 0, *axes)
        names = [*(other for i, other in enumerate(names) if i not in axes), name]
    return x, names


def _align(term: _Term, order: list[str]) -> Array:
    """Gives an operand an axis for each name in `order`."""
    x, names = term
    x = vast.permute_dims(x, [names.index(name) for name in order if name in names])
    return x[(*[slice(None) if name in names else None for name in order], ...)]


@vast.fuse
def _sum_products(factors: list[Array], n_kept: int) -> Array:
    product = math.prod(factors[1:], start=factors[0])
    return vast.sum(product, axis=range(n_kept, product.ndim), dtype=product.dtype)


def _contract(terms: list[_Term], kept: list[str]) -> Array:
    """As a product of matrices where it is one, and else as a product and a sum that are fused."""
    summed = sorted({name for _, names in terms for name in names} - set(kept))
    (a, left), (b, right) = terms[0], terms[-1]
    if len(terms) == 2 and summed and set(left) & set(right) == set(summed):
        axes = [left.index(name) for name in summed], [right.index(name) for name in summed]
        if may_match([a.shape[i] for i in axes[0]], [b.shape[i] for i in axes[1]]):
            free = [name for name in left + right if name not in summed]
            product = vast.tensordot(a, b, axes=axes)
            return product if free == kept else to_row_major(_align((product, free), kept))
    return _sum_products([_align(term, kept + summed) for term in terms], len(kept))


def _contract_cheapest_pair(terms: list[_Term], kept: list[str]) -> list[_Term]:
    """The cheapest is the one with the smallest result."""
    extents = {
        name: n
        for x, names in terms
        for name, n in zip(names, x.shape, strict=True)
        if is_known(n) and n != 1
    }
    choices = []
    for pair in itertools.combinations(range(len(terms)), 2):
        others = [term for i, term in enumerate(terms) if i not in pair]
        needed = {*kept, *(name for _, names in others for name in names)}
        names = sorted(needed & {name for i in pair for name in terms[i][1]})
        size = math.prod(extents.get(name) or 1 for name in names)
        choices.append((size, pair, names, others))
    _, pair, names, others = min(choices, key=lambda choice: choice[0])
    return [*others, (_contract([terms[i] for i in pair], names), names)]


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
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    terms = [*inputs.split(","), output]
    require(all(x.replace("...", "", 1).isalpha() or x in ("", "...") for x in terms))
    require(subscripts.isascii() and len(terms) == len(operands) + 1)
    arrays = [to_shared(operands[0])] if len(operands) == 1 else to_arrays(operands)
    own = vast.result_type(*arrays, *([out] if type(out) is Array else []))
    require(dtype is None or np.can_cast(own.dtype, to_dtype(dtype).dtype))
    texts = list(zip(terms, arrays, strict=False))
    n_unnamed = max(x.ndim - len(text.replace("...", "")) for text, x in texts)
    if not arrow:
        output = "..." + "".join(sorted(c for c in inputs if c.isalpha() and inputs.count(c) == 1))
    if any(c not in inputs or output.count(c) > 1 for c in output.replace("...", "")):
        raise ValueError(f"einsum: '{output}' must name axes of the operands, each once")
    kept = _name_axes(output, len(output.replace("...", "")) + n_unnamed, n_unnamed)
    factors = [_take_diagonals(x, _name_axes(text, x.ndim, n_unnamed)) for text, x in texts]
    if len(factors) == 1 and len(factors[0][1]) == len(kept) and out is None:
        return to_scalar(_align(factors[0], kept))
    factors = [(convert(x, own if dtype is None else dtype), names) for x, names in factors]
    while len(factors) > 2:
        factors = _contract_cheapest_pair(factors, kept)
    return to_out(to_scalar(_contract(factors, kept)), out)


# Linear algebra


def _taking_arrays(function: Callable[..., Any], n_arrays: int) -> Callable[..., Any]:
    return lambda *arguments, **options: function(
        *to_arrays(arguments[:n_arrays]), *arguments[n_arrays:], **options
    )


def _factorising(function: Callable[..., Any], cause: str | None) -> Callable[..., Any]:
    """LAPACK on the host is much faster than Vast's passes, but only those can be recorded."""

    def call(*operands: Any, **options: Any) -> Any:
        if is_eager():
            raise HostOnlyError(warns=False)
        arrays = to_arrays(operands)
        result = function(*arrays, **options)
        if cause is not None:
            is_given_finite = vast.all(vast.stack([vast.isfinite(x).all() for x in arrays]))
            message = f"{function.__name__}: the matrix is {cause}"
            check(vast.isfinite(result).all() | ~is_given_finite, message)
        return result

    return call


_FAILURES = {"solve": "singular", "inv": "singular", "cholesky": "not positive definite"}
for _name in (*_FAILURES, "det", "slogdet"):
    FUNCTIONS[f"linalg.{_name}"] = _factorising(getattr(vast.linalg, _name), _FAILURES.get(_name))
for _name in ("cross", "matmul", "outer", "vecdot"):
    FUNCTIONS[f"linalg.{_name}"] = _taking_arrays(getattr(vast.linalg, _name), 2)
FUNCTIONS.update(
    {
        "linalg.diagonal": lambda x, /, *, offset=0: diagonal(x, offset, -2, -1),
        "linalg.matrix_transpose": lambda x, /: Vast.matrix_transpose(to_shared(x)),
        "linalg.tensordot": lambda x1, x2, /, *, axes=2: tensordot(x1, x2, axes),
        "linalg.trace": lambda x, /, *, offset=0, dtype=None: trace(x, offset, -2, -1, dtype),
    }
)


@FUNCTIONS("linalg.matrix_power")
def matrix_power(a: Any, n: int) -> Array:
    a = to_shared(a) if n == 1 else to_array(a)
    require(a.ndim >= 2 and may_match(a.shape[-1:], a.shape[-2:-1]))
    require(isinstance(n, int | np.integer))
    if n < 0:
        a, n = np.linalg.inv(a), -n
    return a if n == 1 else vast.linalg.matrix_power(a, n)


@FUNCTIONS("linalg.vector_norm")
def vector_norm(x: Any, /, *, axis: Any = None, keepdims: bool = False, ord: Any = 2) -> Array:
    require(not isinstance(ord, str))
    order = 2 if ord is None else float(ord)
    return vast.linalg.vector_norm(to_array(x), axis=axis, keepdims=keepdims, ord=order)


@FUNCTIONS("linalg.norm")
def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Array:
    x = to_array(x)
    if ord is None and (axis is None or type(axis) is int):
        return Vast.norm_over(x, list(range(x.ndim)) if axis is None else [axis], keepdims)
    axes = to_axes(axis, x.ndim)
    if len(axes) == 1 or (ord is None and len(axes) == 2):
        return vector_norm(x, axis=axes, keepdims=keepdims, ord=ord)
    require(len(axes) == 2 and ord in ("fro", 1, -1, math.inf, -math.inf))
    norms = vast.linalg.matrix_norm(vast.moveaxis(x, axes, (-2, -1)), keepdims=keepdims, ord=ord)
    return vast.moveaxis(norms, (-2, -1), axes) if keepdims else norms


@FUNCTIONS("linalg.matrix_norm")
def matrix_norm(x: Any, /, *, keepdims: bool = False, ord: Any = "fro") -> Array:
    return norm(x, ord, (-2, -1), keepdims)
