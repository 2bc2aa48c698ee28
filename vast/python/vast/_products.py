"""Products of matrices and vectors."""

import operator
from collections.abc import Sequence

from vast._bindings import Array, Integers, Vast, deliver, to_arrays, to_integers


def matmul(x1: Array, x2: Array, /, *, out: Array | None = None) -> Array:
    """Multiplies vectors, matrices or stacks of matrices."""
    return deliver(Vast.matmul(*to_arrays((x1, x2))), out)


def tensordot(x1: Array, x2: Array, /, *, axes: int | Sequence[Integers] = 2) -> Array:
    """Sums products over pairs of axes, or over so many that end `x1` and start `x2`."""
    if not isinstance(axes, Sequence):
        if axes < 0:
            raise ValueError("tensordot: the number of axes cannot be negative")
        axes = range(-axes, 0), range(axes)
    first, second = axes
    return Vast.tensordot(*to_arrays((x1, x2)), to_integers(first), to_integers(second))


def vecdot(x1: Array, x2: Array, /, *, axis: int = -1, out: Array | None = None) -> Array:
    """Gives the inner products of vectors. Those of `x1` are conjugated."""
    return deliver(Vast.vecdot(*to_arrays((x1, x2)), operator.index(axis)), out)
