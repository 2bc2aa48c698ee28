"""Functions as graphs."""

from collections.abc import Callable, Iterable
from typing import Any

from vast._bindings import Array, require_operand
from vast._classes import Graph

# isort: split
from gi.overrides.Vast._graphs import name_outputs


def _declare(graph: Graph, name: str, description: Any) -> Array:
    if isinstance(description, tuple) and len(description) == 2:
        dtype, shape = description
    elif hasattr(description, "dtype") and not isinstance(description, int | type):
        dtype, shape = description.dtype, description.shape
    else:
        raise TypeError(
            f"the input '{name}' needs an example array or a pair such as "
            f"(vast.float32, (None, 3)), not {description!r}"
        )
    return graph.add_input(name, dtype, shape if isinstance(shape, Iterable) else [shape])


def record(function: Callable[..., object], /, **inputs: object) -> Graph:
    """Runs a function once on symbolic arrays, and gives a Graph that repeats it with no Python.

    Each keyword names an input of the function, and gives a pair of a dtype and a shape, or an
    example array. An extent of None accepts any. The function returns an array, a tuple of arrays,
    a dict that names them, or nothing. Whatever else it reads, such as a number, is frozen.
    """
    with Graph() as graph:
        symbols = {name: _declare(graph, name, inputs[name]) for name in inputs}
        for name, output in name_outputs(function(**symbols)).items():
            if isinstance(output, tuple | list | dict) or not isinstance(name, str):
                raise TypeError(
                    "a recorded function returns an array, or arrays in one tuple or in one dict "
                    f"with strings for keys; {name!r} is a {type(output).__name__}"
                )
            graph.add_output(name, require_operand(output))
    return graph
