"""NumPy's products and linear algebra."""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

import vast
from vast._bindings import Array, deliver, is_known, may_match, to_integers
from vast.numpy._registry import Registry, is_eager, to_arrays

FUNCTIONS = Registry(
    cross=vast.linalg.cross,
    outer=lambda a, b, out=None: vast.multiply(*_as_column_and_row(a, b), out=out),
    tensordot=lambda a, b, axes=2: vast.tensordot(a, b, axes=axes),
    trace=lambda a, offset=0, axis1=0, axis2=1: a.diagonal(offset, axis1, axis2).sum(-1),
    vdot=lambda a, b: vast.vecdot(*[x.ravel() for x in to_arrays((a, b))]),
)
FUNCTIONS.update({f"linalg.{name}": getattr(vast.linalg, name) for name in vast.linalg.__all__})


def _as_column_and_row(a: Any, b: Any) -> tuple[Array, Array]:
    a, b = to_arrays((a, b))
    return a.reshape(-1, 1), b.reshape(1, -1)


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


_Term: TypeAlias = tuple[Array, list[str]]


def _take_diagonals(x: Array, names: list[str]) -> _Term:
    while (name := next((name for name in names if names.count(name) > 1), None)) is not None:
        axes = [axis for axis, other in enumerate(names) if other == name][:2]
        if x.shape[axes[0]] != x.shape[axes[1]]:
            raise ValueError(f"einsum: the axes '{name}' of the shape {x.shape} differ")
        x, names = x.diagonal(0, *axes), [*(n for i, n in enumerate(names) if i not in axes), name]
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
            return _align((vast.tensordot(a, b, axes=axes), free), kept)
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
    """It always contracts a pair at a time."""
    if not isinstance(subscripts, str):
        raise TypeError("einsum: on Vast arrays it takes its subscripts as text")
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    arrays = to_arrays(operands)
    dtype = vast.result_type(*arrays) if dtype is None else dtype
    texts = list(zip(inputs.split(","), arrays, strict=True))
    n_unnamed = max(x.ndim - len(text.replace("...", "")) for text, x in texts)
    if not arrow:
        output = "..." + "".join(sorted(c for c in inputs if c.isalpha() and inputs.count(c) == 1))
    if any(c not in inputs or output.count(c) > 1 for c in output.replace("...", "")):
        raise ValueError(f"einsum: '{output}' must name axes of the operands, each once")
    kept = _name_axes(output, len(output.replace("...", "")) + n_unnamed, n_unnamed)
    terms = [
        _take_diagonals(x.astype(dtype, copy=False), _name_axes(text, x.ndim, n_unnamed))
        for text, x in texts
    ]
    while len(terms) > 2:
        terms = _contract_cheapest_pair(terms, kept)
    return deliver(_contract(terms, kept), out)


@FUNCTIONS()
def kron(a: Any, b: Any) -> Array:
    a, b = to_arrays((a, b))
    rank = max(a.ndim, b.ndim)
    a, b = (x[(*[None] * (rank - x.ndim), ...)] for x in (a, b))
    product = a[(slice(None), None) * rank] * b[(None, slice(None)) * rank]
    return product.reshape([m * n for m, n in zip(to_integers(a.shape), b.shape, strict=True)])


def _refusing(function: Callable[..., Array], cause: str) -> Callable[..., Array]:
    """NumPy's callers expect an error, which only an eager call can give."""

    @functools.wraps(function)
    def call(*operands: Any, **options: Any) -> Array:
        arrays = to_arrays(operands)
        result = function(*arrays, **options)
        if (
            is_eager()
            and not vast.isfinite(result).all()
            and all(vast.isfinite(x).all() for x in arrays)
        ):
            raise np.linalg.LinAlgError(f"{function.__name__}: the matrix is {cause}")
        return result

    return call


FUNCTIONS["linalg.solve"] = _refusing(vast.linalg.solve, "singular")
FUNCTIONS["linalg.inv"] = _refusing(vast.linalg.inv, "singular")
FUNCTIONS["linalg.cholesky"] = _refusing(vast.linalg.cholesky, "not positive definite")


@FUNCTIONS("linalg.norm")
def norm(x: Array, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Array:
    axes = to_integers(range(x.ndim) if axis is None else axis)
    if ord is None or len(axes) == 1:
        return vast.linalg.vector_norm(
            x, axis=axes, keepdims=keepdims, ord=2 if ord is None else ord
        )
    norms = vast.linalg.matrix_norm(vast.moveaxis(x, axes, (-2, -1)), keepdims=keepdims, ord=ord)
    return vast.moveaxis(norms, (-2, -1), axes) if keepdims else norms
