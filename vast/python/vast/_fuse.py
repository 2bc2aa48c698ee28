"""Functions that record themselves as graphs."""

import functools
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple, ParamSpec, TypeVar

from vast._bindings import Array, Device, Vast
from vast._trees import describe, find_symbols, map_leaves

_CACHED_GRAPHS = 128

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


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
    if any(x.get_mem_ref() is None and not x.is_symbolic() for x in arrays):
        raise TypeError("a fused function takes a Python number in place of a weak scalar")
    symbols = {x: graph.add_input(f"x{number}", x.dtype, x.shape) for x, number in arrays.items()}
    outputs: dict[Array, _Output] = {}

    def declare_output(leaf: Any) -> Any:
        if not (isinstance(leaf, Array) and leaf.is_symbolic()):
            return leaf
        if leaf not in outputs:
            graph.add_output(f"y{len(outputs)}", leaf)
            outputs[leaf] = _Output(len(outputs))
        return outputs[leaf]

    args, kwargs = map_leaves(lambda x: symbols[x] if isinstance(x, Array) else x, arguments)
    before = describe((args, kwargs), None, depth=0)
    with graph:
        result = map_leaves(declare_output, function(*args, **kwargs))

    if describe((args, kwargs), None, depth=0) != before or list(find_symbols(arguments)):
        raise TypeError(
            "a fused function cannot rebind the items or attributes of its arguments; "
            "return the new array, or write into one with `[...] =`"
        )
    if list(find_symbols(result)):
        raise TypeError(
            "a fused function returns its arrays in tuples, lists, dicts or dataclasses"
        )
    return _Recording(Vast.GraphExecutor.new(graph, device), result)


def _choose_device(arrays: Iterable[Array]) -> Device:
    devices = {x.get_device(): None for x in arrays if x.get_device() is not None}
    if len(devices) > 1:
        names = " and ".join(map(str, devices))
        raise ValueError(f"the arrays are on different devices, {names}; move them with asarray")
    return next(iter(devices), None) or Vast.Device.get_current()


class _Recordings:
    """The latest graphs of one function. A copy for another process starts with none."""

    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, _Recording] = OrderedDict()
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Recordings, ()

    def find(self, key: Hashable) -> _Recording | None:
        with self._lock:
            recording = self._entries.pop(key, None)
            if recording is not None:
                self._entries[key] = recording
        return recording

    def add(self, key: Hashable, recording: _Recording) -> None:
        with self._lock:
            self._entries[key] = recording
            if len(self._entries) > _CACHED_GRAPHS:
                self._entries.popitem(last=False)

    def call(self, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        if Vast.Graph.get_recording() is not None:
            return function(*args, **kwargs)

        arrays: dict[Array, int] = {}
        signature = describe((args, kwargs), arrays)
        device = _choose_device(arrays)
        recording = self.find((signature, device))
        if recording is None:
            recording = _record(function, (args, kwargs), arrays, device)
            self.add((signature, device), recording)

        outputs = recording.executor.call(list(arrays))
        return map_leaves(
            lambda x: outputs[x.number] if isinstance(x, _Output) else x, recording.result
        )


def fuse(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Makes a function run as a few fused kernels, with the results that it gives eagerly.

    It is recorded once for each signature: the shapes and dtypes of its arrays, which of them are
    the same, and the values of its other arguments. Arrays may be nested in tuples, lists, dicts
    and dataclasses. Python side effects happen only then. Writes to its arrays reach the caller's.
    """
    recordings = _Recordings()

    @functools.wraps(function)
    def fused(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
        return recordings.call(function, args, kwargs)

    return fused
