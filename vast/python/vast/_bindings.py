"""The classes of the library, and the conversions that its functions share."""

import operator
from collections.abc import Iterable
from typing import Any, SupportsIndex, TypeAlias

from vast._classes import Array, Device, Operation, Vast

# The override can only be imported once the line above has loaded it.
# isort: split
from _vast_native import UfuncBase
from gi.overrides.Vast import _conversions as conversions
from gi.overrides.Vast import _exchange as exchange
from gi.overrides.Vast import _methods as methods
from gi.overrides.Vast._conversions import from_host, require_operand, to_copy_mode, to_device
from gi.overrides.Vast._dtypes import DTYPES, HostOnlyError, has_dtype, to_dtype
from gi.overrides.Vast._extents import is_known, may_match

__all__ = [
    "DTYPES",
    "Array",
    "Device",
    "HostOnlyError",
    "UfuncBase",
    "Vast",
    "conversions",
    "exchange",
    "from_host",
    "has_dtype",
    "is_known",
    "may_match",
    "methods",
    "require_operand",
    "to_copy_mode",
    "to_device",
    "to_dtype",
]

DType: TypeAlias = Any
DeviceLike: TypeAlias = Device | str | None
Integers: TypeAlias = SupportsIndex | Iterable[SupportsIndex]
Number: TypeAlias = bool | int | float | complex

_INT = frozenset([int])
_ARRAY = frozenset([Array])


def to_integers(values: Any) -> list[int]:
    """Takes a shape or some axes. PyGObject by itself would cut 2.7 down to 2."""
    if type(values) is int:
        return [values]
    if type(values) is tuple and _INT.issuperset(map(type, values)):
        return list(values)
    is_several = isinstance(values, Iterable) and getattr(values, "ndim", 1) > 0
    items = list(values) if is_several else [values]
    if any(item is None for item in items):
        raise TypeError(
            "None is no extent or axis; in reshape, -1 stands for one that depends on the inputs"
        )
    return [operator.index(item) for item in items]


def to_arrays(values: Iterable[object]) -> list[Array]:
    items = list(values)
    if _ARRAY.issuperset(map(type, items)):
        return items  # type: ignore[return-value]
    # One partner of each kind keeps the time linear in the number of items.
    partners = {(x.dtype, x.get_device()) if isinstance(x, Array) else type(x): x for x in items}
    return [require_operand(x, *partners.values()) for x in items]


def to_index(indices: object, x: Array) -> Array:
    """Indices and counts may come from the host, as they may between brackets."""
    if isinstance(indices, Array | int):
        return require_operand(indices)
    is_empty = isinstance(indices, list | tuple) and not indices
    return from_host(indices, "int64" if is_empty else None, x.device, copy=True)


def deliver(result: Array, out: Array | None) -> Array:
    """Writes a result to `out`, if that is given."""
    if out is None:
        return result
    if not isinstance(out, Array):
        raise TypeError(f"out must be a Vast array, not {type(out).__name__}")
    if not may_match(out.shape, result.shape):
        raise ValueError(f"out has the shape {out.shape}, and the result {result.shape}")
    Operation.lookup("astype", dtype=result.dtype)(result, out)
    return out


def to_diagonal(k: SupportsIndex) -> int:
    """All that lie beyond 64 bits miss every matrix alike."""
    return max(-(2**62), min(operator.index(k), 2**62))
