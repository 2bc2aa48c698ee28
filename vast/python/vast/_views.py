"""Other arrangements of an array's elements, which share its memory."""

import operator

from vast._bindings import (
    Array,
    Integers,
    Vast,
    require_operand,
    to_arrays,
    to_copy_mode,
    to_integers,
)


def reshape(x: Array, /, shape: Integers, *, copy: bool | None = None) -> Array:
    """Gives the elements another shape, copying them if their strides demand it."""
    return Vast.reshape(require_operand(x), to_integers(shape), to_copy_mode(copy))


def permute_dims(x: Array, /, axes: Integers) -> Array:
    """Reorders the axes."""
    return Vast.permute_dims(require_operand(x), to_integers(axes))


def matrix_transpose(x: Array, /) -> Array:
    """Swaps the last two axes."""
    return Vast.matrix_transpose(require_operand(x))


def broadcast_to(x: Array, /, shape: Integers) -> Array:
    """Repeats an array to fill a shape. The result is read-only."""
    return Vast.broadcast_to(require_operand(x), to_integers(shape))


def expand_dims(x: Array, /, axis: Integers = 0) -> Array:
    """Adds axes of extent 1, which have these positions in the result."""
    x, axes = require_operand(x), to_integers(axis)
    if len(axes) == 1:
        return Vast.expand_dims(x, axes[0])
    return moveaxis(x[(*[None] * len(axes), ...)], range(len(axes)), axes)


def squeeze(x: Array, /, axis: Integers) -> Array:
    """Removes axes of extent 1."""
    return Vast.squeeze(require_operand(x), to_integers(axis))


def flip(x: Array, /, *, axis: Integers | None = None) -> Array:
    """Reverses the order along some axes, or along all."""
    x = require_operand(x)
    if axis is None and x.ndim:
        return x[(slice(None, None, -1),) * x.ndim]
    return Vast.flip(x, to_integers(range(x.ndim) if axis is None else axis))


def moveaxis(x: Array, source: Integers, destination: Integers, /) -> Array:
    """Moves some axes, and keeps the order of the others."""
    return Vast.moveaxis(require_operand(x), to_integers(source), to_integers(destination))


def broadcast_arrays(*arrays: Array) -> tuple[Array, ...]:
    """Gives arrays the shape that they broadcast to together. The results are read-only."""
    return tuple(Vast.broadcast_arrays(to_arrays(arrays)))


def broadcast_shapes(*shapes: Integers) -> tuple[int, ...]:
    """Gives the shape that arrays of these shapes broadcast to together."""
    import numpy  # noqa: PLC0415

    return numpy.broadcast_shapes(*map(to_integers, shapes))


def unstack(x: Array, /, *, axis: int = 0) -> tuple[Array, ...]:
    """Takes an array apart along an axis."""
    return tuple(Vast.unstack(require_operand(x), operator.index(axis)))
