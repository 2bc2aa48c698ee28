"""Functions that record themselves as graphs."""

import functools
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, ParamSpec, TypeVar

from vast._bindings import Array, Device, Vast

_CACHED_GRAPHS = 128

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def _map_leaves(function: Callable[[Any], Any], tree: Any) -> Any:
    """Rebuilds nested tuples, lists and dicts with each other value replaced."""
    if isinstance(tree, dict):
        rebuilt = tree.copy()
        rebuilt.update({key: _map_leaves(function, value) for key, value in tree.items()})
        return rebuilt
    if isinstance(tree, tuple | list):
        items = [_map_leaves(function, item) for item in tree]
        return getattr(tree, "_make", type(tree))(items)
    return function(tree)


def _describe(value: Any, arrays: dict[Array, int]) -> Hashable:
    """Gives all that a recording may depend on, and numbers the distinct arrays in `arrays`."""
    if isinstance(value, Array):
        number = arrays.setdefault(value, len(arrays))
        if value.get_mem_ref() is None and not value.is_symbolic():
            raise TypeError("a fused function takes a Python number in place of a weak scalar")
        return Array, number, value.get_dtype(), *value.get_shape()
    if isinstance(value, dict):
        return type(value), *[(key, _describe(item, arrays)) for key, item in value.items()]
    if isinstance(value, tuple | list):
        return type(value), *[_describe(item, arrays) for item in value]
    if isinstance(value, slice):
        return slice, _describe((value.start, value.stop, value.step), arrays)
    if not isinstance(value, Hashable):
        raise TypeError(
            f"a fused function takes Vast arrays and hashable values, not {type(value).__name__}; "
            "vast.asarray converts other data"
        )
    # Equality would take 0.0 for -0.0, and never find a NaN.
    return type(value), repr(value) if hasattr(value, "is_integer") else value


class _Output:
    """Stands for a symbolic array in a result."""

    def __init__(self, number: int) -> None:
        self.number = number


class _Recording(NamedTuple):
    executor: Any
    result: Any


def _record(
    function: Callable[..., Any], arguments: Any, arrays: dict[Array, int], device: Device
) -> _Recording:
    graph = Vast.Graph.new()
    symbols = {x: graph.add_input(f"x{number}", x.dtype, x.shape) for x, number in arrays.items()}
    outputs: dict[Array, _Output] = {}

    def declare_output(leaf: Any) -> Any:
        if not (isinstance(leaf, Array) and leaf.is_symbolic()):
            return leaf
        if leaf not in outputs:
            graph.add_output(f"y{len(outputs)}", leaf)
            outputs[leaf] = _Output(len(outputs))
        return outputs[leaf]

    args, kwargs = _map_leaves(lambda x: symbols[x] if isinstance(x, Array) else x, arguments)
    with graph:
        result = _map_leaves(declare_output, function(*args, **kwargs))
    return _Recording(Vast.GraphExecutor.new(graph, device), result)


def fuse(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Makes a function run as a few fused kernels, with the results that it gives eagerly.

    It is recorded once for each signature: the shapes and dtypes of its arrays, which of them are
    the same, and the values of its other arguments. Arrays may be nested in tuples, lists and
    dicts.
    Its Python side effects happen only then. Writes to its arrays reach the caller's.
    """
    recordings: OrderedDict[Hashable, _Recording] = OrderedDict()
    lock = threading.Lock()

    @functools.wraps(function)
    def fused(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
        if Vast.Graph.get_recording() is not None:
            return function(*args, **kwargs)

        arrays: dict[Array, int] = {}
        signature = _describe((args, kwargs), arrays)
        device = (arrays and next(iter(arrays)).get_device()) or Vast.Device.get_current()
        with lock:
            recording = recordings.pop((signature, device), None)
            if recording is not None:
                recordings[signature, device] = recording
        if recording is None:
            recording = _record(function, (args, kwargs), arrays, device)
            with lock:
                recordings[signature, device] = recording
                if len(recordings) > _CACHED_GRAPHS:
                    recordings.popitem(last=False)

        outputs = recording.executor.call(list(arrays))
        return _map_leaves(
            lambda x: outputs[x.number] if isinstance(x, _Output) else x, recording.result
        )

    return fused
