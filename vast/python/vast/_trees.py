"""Arrays that are nested in tuples, lists, dicts and dataclasses."""

import copy
import dataclasses
from collections.abc import Callable, Iterable
from typing import Any


def map_leaves(function: Callable[[Any], Any], tree: Any) -> Any:
    """Gives a tree of the same form. None is a branch without leaves."""
    if tree is None:
        return None
    if isinstance(tree, tuple | list):
        make = getattr(tree, "_make", type(tree))
        return make([map_leaves(function, item) for item in tree])
    if isinstance(tree, dict):
        # A copy keeps the class and its settings, and runs no constructor.
        mapping = copy.copy(tree)
        mapping.update({key: map_leaves(function, item) for key, item in tree.items()})
        return mapping
    if dataclasses.is_dataclass(tree) and not isinstance(tree, type):
        record = copy.copy(tree)
        for field in dataclasses.fields(tree):
            object.__setattr__(record, field.name, map_leaves(function, getattr(tree, field.name)))
        return record
    return function(tree)


def list_leaves(tree: Any) -> list[Any]:
    leaves: list[Any] = []
    map_leaves(leaves.append, tree)
    return leaves


def replace_leaves(tree: Any, leaves: Iterable[Any]) -> Any:
    remaining = iter(leaves)
    return map_leaves(lambda _: next(remaining), tree)


def list_leaves_like(model: Any, tree: Any) -> list[Any]:
    """Gives what `tree` has where `model` has its leaves, in the order of those."""
    if model is None:
        return []
    if (
        isinstance(model, tuple | list)
        and isinstance(tree, tuple | list)
        and len(model) == len(tree)
    ):
        pairs = list(zip(model, tree, strict=True))
    elif isinstance(model, dict) and isinstance(tree, dict) and model.keys() == tree.keys():
        pairs = [(model[key], tree[key]) for key in model]
    elif dataclasses.is_dataclass(model) and type(tree) is type(model):
        pairs = [(getattr(model, x.name), getattr(tree, x.name)) for x in dataclasses.fields(model)]
    elif isinstance(model, tuple | list | dict) or dataclasses.is_dataclass(model):
        raise TypeError(
            f"the cotangent is not nested as the output is, which is a {type(model).__name__} here"
        )
    else:
        return [tree]
    return [leaf for pair in pairs for leaf in list_leaves_like(*pair)]
