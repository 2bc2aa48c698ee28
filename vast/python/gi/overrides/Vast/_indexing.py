"""What stands between Python's brackets, as the text and the arrays that C takes."""

import contextlib
import operator
from typing import Any, SupportsIndex

from ._conversions import from_host, import_numpy, is_host_data, require_operand
from ._errors import Vast


def _format_bound(bound: SupportsIndex | None) -> str:
    return "" if bound is None else str(operator.index(bound))


def _to_array(item: Any, device: Any) -> Any:
    """Gives None for an item of basic indexing. An integer of rank 0 is one, if it can be read."""
    if isinstance(item, Vast.Array):
        is_integer = item.ndim == 0 and item.dtype.kind in "iu"
        return None if is_integer and Vast.Graph.get_recording() is None else item
    if not (isinstance(item, bool) or is_host_data(item)):
        return None
    host = import_numpy().asarray(item)
    if host.ndim == 0 and host.dtype.kind in "iu":
        return None
    if host.size > 0 and host.dtype.kind not in "biu":
        raise IndexError(f"an index is an integer or a mask, not {host.dtype}")
    return from_host(host, None if host.dtype.kind in "biu" else "int64", device, copy=True)


def _format_item(item: Any, device: Any, arrays: list[Any]) -> str:
    if type(item) is int:
        return str(item)
    if isinstance(item, slice):
        bounds = f"{_format_bound(item.start)}:{_format_bound(item.stop)}"
        return bounds if item.step is None else f"{bounds}:{_format_bound(item.step)}"
    if item is None or item is Ellipsis:
        return "None" if item is None else "..."
    if (array := _to_array(item, device())) is not None:
        arrays.append(array)
        return "*"
    with contextlib.suppress(TypeError):
        return str(operator.index(item))
    raise IndexError(
        f"an index is an integer, a slice, an array, None or ..., not {type(item).__name__}"
    )


def _parse(self: Any, key: object) -> tuple[str, list[Any]]:
    arrays: list[Any] = []
    items = key if isinstance(key, tuple) else (key,)
    return ", ".join([_format_item(item, self.get_device, arrays) for item in items]), arrays


def _to_value(self: Any, value: object) -> Any:
    if isinstance(value, Vast.Array) or not is_host_data(value):
        return require_operand(value, self)
    return from_host(value, self.dtype, self.device, copy=None)


def _copy_element(view: Any) -> Any:
    """A plain copy of the bytes needs no kernel, and so no compile."""
    memory = view.get_mem_ref()
    if memory is None or Vast.Graph.get_recording() is not None:
        return Vast.astype(view, view.dtype)
    element, start = Vast.Array.new(view.device, view.dtype, []), view.get_offset()
    memory.slice(start, start + view.itemsize).copy_to(element.get_mem_ref())
    return element


def get_item(self: Any, key: object) -> Any:
    """One element is a copy, as NumPy's scalar is, unless `...` asks for a view."""
    index, arrays = _parse(self, key)
    if arrays:
        return self.select(index, arrays)
    view = self.index(index)
    return view if ":" in index or "." in index or view.get_rank() > 0 else _copy_element(view)


def set_item(self: Any, key: object, value: object) -> None:
    index, arrays = _parse(self, key)
    if arrays:
        self.assign_at(index, arrays, _to_value(self, value))
    else:
        self.index(index).assign(_to_value(self, value))


def add_at(self: Any, key: object, value: object) -> None:
    index, arrays = _parse(self, key)
    if arrays:
        self.add_at(index, arrays, _to_value(self, value))
    else:
        self.index(index).update("add", _to_value(self, value))
