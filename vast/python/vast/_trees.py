"""Arguments and results as trees, whose branches are tuples, lists, dicts and dataclasses."""

import copy
import dataclasses
import enum
import operator
import types
from collections.abc import Callable, Hashable, Iterator
from typing import Any

from vast._bindings import Array

# How far the attributes of an ordinary object are followed.
_MAX_OBJECT_DEPTH = 4
_STATELESS = (type, types.ModuleType, types.FunctionType, enum.Enum, int)


def _list_branches(tree: Any) -> list[tuple[Any, Any]] | None:
    if isinstance(tree, tuple | list):
        return list(enumerate(tree))
    if isinstance(tree, dict):
        return list(tree.items())
    if dataclasses.is_dataclass(tree) and not isinstance(tree, type):
        return [(field.name, getattr(tree, field.name)) for field in dataclasses.fields(tree)]
    return None


def map_leaves(function: Callable[[Any], Any], tree: Any) -> Any:
    """Rebuilds a tree with each leaf replaced."""
    branches = None if isinstance(tree, Array) else _list_branches(tree)
    if branches is None:
        return function(tree)
    mapped = {key: map_leaves(function, branch) for key, branch in branches}
    if isinstance(tree, tuple | list):
        return getattr(tree, "_make", type(tree))(mapped.values())
    rebuilt = copy.copy(tree)
    for key, branch in mapped.items():
        (operator.setitem if isinstance(tree, dict) else object.__setattr__)(rebuilt, key, branch)
    return rebuilt


def _get_attributes(value: object) -> dict[str, Any] | None:
    return None if isinstance(value, _STATELESS) else getattr(value, "__dict__", None)


def find_symbols(value: object, depth: int = _MAX_OBJECT_DEPTH) -> Iterator[Array]:
    """Gives the symbolic arrays in a tree, and in the attributes of its leaves."""
    if isinstance(value, Array):
        yield from [value] if value.is_symbolic() else []
    elif (branches := _list_branches(value)) is not None:
        for _, branch in branches:
            yield from find_symbols(branch, depth)
    elif depth > 0 and (attributes := _get_attributes(value)):
        yield from find_symbols(attributes, depth - 1)


class _Identity:
    """Equals only a holder of the very same object, which it keeps alive."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other.value is self.value


def describe(
    value: Any, arrays: dict[Array, int] | None, depth: int = _MAX_OBJECT_DEPTH
) -> Hashable:
    """Gives all that a recording may depend on, and numbers the distinct arrays in `arrays`.

    That is None among the attributes of an object, where a graph can only capture an array.
    """
    if isinstance(value, Array) and arrays is not None:
        number = arrays.setdefault(value, len(arrays))
        return Array, number, int(value.get_dtype()), *value.get_shape()
    if (branches := _list_branches(value)) is not None:
        return type(value), *[(key, describe(branch, arrays, depth)) for key, branch in branches]
    if isinstance(value, slice):
        return slice, describe((value.start, value.stop, value.step), arrays, depth)
    if depth > 0 and (attributes := _get_attributes(value)):
        return _Identity(value), describe(attributes, None, depth - 1)
    if isinstance(value, Hashable) and not isinstance(value, Array):
        # Equality would take 0.0 for -0.0, and never find a NaN.
        return type(value), repr(value) if hasattr(value, "is_integer") else value
    if arrays is not None:
        raise TypeError(
            f"a fused function takes Vast arrays and hashable values, not {type(value).__name__}; "
            "vast.asarray converts other data"
        )
    return _Identity(value)
