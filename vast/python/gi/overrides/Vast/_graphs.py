"""Graphs as context managers and as functions."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping
from typing import Any, Literal, SupportsIndex

from gi.overrides import override  # type: ignore[attr-defined]

from ._conversions import from_host, is_host_data, require_operand, to_file
from ._dtypes import to_dtype
from ._errors import Vast
from ._extents import is_known

# The outputs of a function that returns no dict. A file keeps the names, and so the result's form.
_ONLY_OUTPUT = "return"
_NUMBERED_OUTPUT = "return_{}".format


def name_outputs(result: object) -> Mapping[str, object]:
    """Names what a recorded function returns. Calling the graph undoes this."""
    if isinstance(result, Mapping):
        return result
    if isinstance(result, tuple | list):
        return {_NUMBERED_OUTPUT(number): item for number, item in enumerate(result)}
    return {} if result is None else {_ONLY_OUTPUT: result}


def _gather_outputs(names: list[str], arrays: list[Any]) -> Any:
    if names == [_ONLY_OUTPUT]:
        return arrays[0]
    if all(name == _NUMBERED_OUTPUT(number) for number, name in enumerate(names)):
        return tuple(arrays) or None
    return dict(zip(names, arrays, strict=True))


def _find_device(values: Iterable[object]) -> Any:
    return next(filter(None, (x.device for x in values if isinstance(x, Vast.Array))), None)


@override
class Graph(Vast.Graph):
    """Recorded array code. It records in a `with` block, and runs when it is called."""

    # PyGObject takes the namespace of an override from this name.
    __module__ = __package__

    def __enter__(self) -> Graph:
        self.begin()
        return self

    def __exit__(self, *_exception: object) -> None:
        self.end()

    def add_input(self, name: str, dtype: object, shape: Iterable[SupportsIndex | None]) -> Any:
        """Declares an input. An extent of None or -1 accepts any."""
        extents: list[Any] = list(shape)
        numbers = [operator.index(extent) if is_known(extent) else -1 for extent in extents]
        return super().add_input(name, to_dtype(dtype), numbers)

    @staticmethod
    def load(file: object) -> Any:
        """Reads a graph from a path or a Gio.File."""
        return Vast.Graph.load(to_file(file))

    def save(self, file: object) -> Any:
        """Writes the graph as JSON to a path or a Gio.File."""
        return super().save(to_file(file))

    def differentiate(self, output: str, inputs: str | Iterable[str]) -> Any:
        """Gives a graph that also has the gradient of `output` for each input x, as `grad_x`."""
        return super().differentiate(output, [inputs] if isinstance(inputs, str) else list(inputs))

    def _to_input(self, name: str, inputs: dict[str, Any]) -> Any:
        """Host data is copied. The copy is read-only, so that a write to it cannot be lost."""
        value = inputs[name]
        if isinstance(value, Vast.Array):
            return value
        if not is_host_data(value):
            return require_operand(value)
        declared = self.get_input(name).dtype
        takes_declared = not hasattr(value, "dtype") and declared.kind in "fc"
        device = _find_device(inputs.values())
        copy = from_host(value, declared if takes_declared else None, device, copy=True)
        return Vast.broadcast_to(copy, copy.shape)

    def __call__(self, /, **inputs: object) -> Any:
        """Runs on the device of the inputs, and gives what the recorded function returned.

        A graph whose outputs have names gives a dict.
        """
        names = self.list_inputs()
        if inputs.keys() != set(names):
            raise TypeError(f"the graph takes the inputs {names}, not {list(inputs)}")
        outputs = self.call([self._to_input(name, inputs) for name in names])
        return _gather_outputs(self.list_outputs(), outputs)

    def explain(self, form: Literal["text", "dot", "source"] = "text", /, **inputs: object) -> str:
        """Describes the kernels for these inputs, and assumes dense arrays for those not given."""
        executor = Vast.GraphExecutor.new(self, _find_device(inputs.values()))
        forms = {
            "text": executor.explain,
            "dot": executor.explain_dot,
            "source": executor.explain_source,
        }
        if form not in forms:
            raise ValueError(f"a graph is explained as one of {list(forms)}, not as {form!r}")
        for name in inputs:
            executor.set_input(name, self._to_input(name, inputs))
        return str(forms[form]())
