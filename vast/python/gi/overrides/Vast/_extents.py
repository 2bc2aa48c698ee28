"""Extents that a graph learns only when it runs.

An unknown extent works as an operand, since the graph can compute it. Whatever needs the number
while the graph is being recorded raises an error, so that no guess is ever recorded.
"""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from ._errors import Vast

_AS_INTEGER = (
    "an index, a length or part of a shape. Count slices from the end, as in x[i:i - 2 or None]; "
    "write -1 in reshape; use zeros_like and its kin; or write x.shape[0] for len(x) in arithmetic"
)


def _refuse(use: str) -> Callable[..., NoReturn]:
    def refuse(*_arguments: object) -> NoReturn:
        raise TypeError(
            f"an extent of None is unknown until the graph runs, so it cannot be {use}. "
            "Otherwise, record the graph with a number for that extent"
        )

    return refuse


def _arithmetic(function: Callable[[Any, Any], Any]) -> tuple[Callable[..., Any], ...]:
    """Gives an operator and its reflection. An array answers for itself, through `to_operand`."""

    def apply(*operands: Any) -> Any:
        if not all(type(x) in (Unknown, bool, int, float) for x in operands):
            return NotImplemented
        return Unknown(
            lambda: function(*[x.record() if type(x) is Unknown else x for x in operands])
        )

    return apply, lambda self, other: apply(other, self)


def _power(base: Any, exponent: Any) -> Any:
    """Python makes a float of a negative power of an integer, whereas an array refuses it."""
    return base ** (float(exponent) if type(exponent) is int and exponent < 0 else exponent)


class Unknown:
    """Stands for an unknown extent, or for a number computed from such. It prints as None."""

    def __init__(self, record: Callable[[], Any]) -> None:
        self.record = record

    __add__, __radd__ = _arithmetic(operator.add)
    __sub__, __rsub__ = _arithmetic(operator.sub)
    __mul__, __rmul__ = _arithmetic(operator.mul)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv)
    __floordiv__, __rfloordiv__ = _arithmetic(operator.floordiv)
    __mod__, __rmod__ = _arithmetic(operator.mod)
    __pow__, __rpow__ = _arithmetic(_power)

    __index__ = __int__ = _refuse(_AS_INTEGER)
    __float__ = _refuse("a Python number. Use Vast's functions, such as vast.sqrt for math.sqrt")
    __abs__ = __round__ = __trunc__ = __float__
    __bool__ = _refuse("tested. Choose between arrays with vast.where(vast.greater(n, 0), a, b)")
    __lt__ = __le__ = __gt__ = __ge__ = __bool__
    __hash__ = object.__hash__

    def __neg__(self) -> Any:
        return 0 - self

    def __eq__(self, other: object) -> bool:
        return other is self or other is None or self.__bool__()

    def __repr__(self) -> str:
        return "None"

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: object) -> Any:
        """A NumPy scalar comes here too, when it is multiplied by an extent."""
        operands = [x.to_operand(inputs) if type(x) is Unknown else x for x in inputs]
        return getattr(ufunc, method)(*operands, **options)

    def to_operand(self, partners: Sequence[Any]) -> Any:
        """Gives an array that promotes with `partners` as a Python number would."""
        array = self.record()
        names = [str(x.dtype).upper() for x in partners if hasattr(x, "dtype")]
        dtypes = [getattr(Vast.DType, name) for name in names if hasattr(Vast.DType, name)]
        if inexact := [dtype for dtype in dtypes if dtype.kind in "fc"]:
            return Vast.astype(array, functools.reduce(Vast.DType.promote, inexact))
        if array.dtype.kind == "i" and any(str(x) not in ("bool", "int64") for x in dtypes):
            raise TypeError(
                "an extent of None is unknown until the graph runs, and may not fit in "
                f"{' or '.join(map(str, dtypes))}; convert that array to int64 or to a float first"
            )
        return array


def _record_extent(array: Any, axis: int) -> Any:
    """Cuts the other axes to nothing and reduces them, which reads no element of the array."""
    others = [other for other in range(array.ndim) if other != axis]
    line = array[tuple(slice(0 if other in others else None) for other in range(array.ndim))]
    line = line.any(axis=tuple(others)) if others else line
    return Vast.sum(Vast.ones_like(line, Vast.DType.INT64))


def unknown_extent(array: Any, axis: int) -> Any:
    """The item of `array.shape` for an axis whose extent is unknown."""
    return Unknown(functools.partial(_record_extent, array, axis))


def unknown_size(array: Any) -> Any:
    """`array.size`, if that is unknown."""
    return math.prod(array.shape)


def unknown_length(array: Any) -> int:
    """Refuses `len(array)` for a first axis whose extent is unknown."""
    return operator.index(unknown_extent(array, 0))


def is_known(extent: object) -> bool:
    return extent is not None and type(extent) is not Unknown


def may_match(shape: Sequence[object], other: Sequence[object]) -> bool:
    """Whether two shapes can be equal when the graph runs."""
    return len(shape) == len(other) and all(
        a == b for a, b in zip(shape, other, strict=True) if is_known(a) and is_known(b)
    )
