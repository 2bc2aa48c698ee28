"""The classes of the library, and the conversions that its functions share."""

import operator
from collections.abc import Iterable
from typing import Any, SupportsIndex, TypeAlias

import gi

gi.require_version("Vast", "1.0")  # type: ignore[attr-defined]

from gi.repository import Vast  # noqa: E402

# The override can only be imported once the line above has loaded it.
# isort: split
from gi.overrides.Vast import (  # noqa: E402
    Array,
    Device,
    from_host,
    require_operand,
    to_copy_mode,
    to_device,
    to_dtype,
)
from gi.overrides.Vast import _exchange as exchange  # noqa: E402

__all__ = [
    "Array",
    "Device",
    "Vast",
    "exchange",
    "from_host",
    "require_operand",
    "to_copy_mode",
    "to_device",
    "to_dtype",
]

DType: TypeAlias = Any
DeviceLike: TypeAlias = Device | str | None
Integers: TypeAlias = SupportsIndex | Iterable[SupportsIndex]
Number: TypeAlias = bool | int | float


def to_integers(values: Any) -> list[int]:
    """Takes a shape or some axes. PyGObject by itself would cut 2.7 down to 2."""
    is_several = isinstance(values, Iterable) and getattr(values, "ndim", 1) > 0
    items = list(values) if is_several else [values]
    if any(item is None for item in items):
        raise TypeError(
            "None is not an extent or an axis; in a graph, an "
            "extent that depends on the inputs cannot be part of a new shape, "
            "but -1 in reshape and the _like functions can stand for it"
        )
    return [operator.index(item) for item in items]
