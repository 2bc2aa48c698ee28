"""Python's and NumPy's numbers and data as Vast's."""

import functools
import importlib
import math
import os
import sys
from collections.abc import Iterable
from typing import Any

from gi.repository import Gio, GObject

from ._dtypes import HostOnlyError, has_dtype, import_numpy, to_dtype
from ._errors import Vast
from ._extents import Unknown

_SEQUENCES = (list, tuple)
_NUMBERS = frozenset((bool, int, float, complex))
_ARITHMETIC = ("__array_ufunc__", "__mul__")
# Up to this many bytes, two copies cost less than lending the memory for one.
_SMALL_SIZE = 1 << 16
# From this many scalars on, reading them costs less than a kernel that joins them.
_MANY_SCALARS = 9


def to_device(device: object) -> Any:
    if device is None or isinstance(device, Vast.Device):
        return device
    if not isinstance(device, str):
        raise TypeError(f"a device is a Device or a spec such as 'opencl', not {device!r}")
    return Vast.Device.open(device)


def to_copy_mode(copy: bool | None) -> Any:
    if copy is None:
        return Vast.CopyMode.IF_NEEDED
    return Vast.CopyMode.ALWAYS if copy else Vast.CopyMode.NEVER


def _integer_to_operand(value: int, partners: tuple[object, ...]) -> Any:
    if isinstance(value, bool):
        return Vast.Array.new_boolean(value)
    if -(2**63) <= value < 2**64:
        return Vast.Array.new_int(value) if value < 0 else Vast.Array.new_uint(value)
    if any(isinstance(x, Vast.Array) and x.dtype.kind in "fc" for x in partners):
        return Vast.Array.new_double(float(value))
    raise OverflowError(f"{value} is out of range for any integer dtype")


@functools.lru_cache(maxsize=256)
def _share_integer(value: int) -> Any:
    """A weak scalar never changes, so one serves each use of a number."""
    return _integer_to_operand(value, ())


def is_numpy_scalar(value: Any) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(value, numpy.generic | numpy.ndarray) and not value.ndim


def find_device(partners: Iterable[object]) -> Any:
    for x in partners:
        if isinstance(x, Vast.Array) and x.device is not None:
            return x.device
    return None


def holds_array(items: Iterable[Any], classes: Any = Vast.Array) -> bool:
    """Looks through nested lists, and spends little on each number."""
    types = set(map(type, items)) - _NUMBERS
    if not types or any(issubclass(cls, classes) for cls in types):
        return bool(types)
    return any(issubclass(cls, _SEQUENCES) for cls in types) and any(
        isinstance(x, _SEQUENCES) and holds_array(x, classes) for x in items
    )


def from_scalar(host: Any, device: Any) -> Any:
    """Makes an array of rank 0 of one of NumPy's, or of one of its scalars."""
    return Vast.full(device, to_dtype(host.dtype), [], to_operand(host.item()))


def _from_numpy(host: Any, partners: tuple[object, ...]) -> Any:
    """A subclass with arithmetic of its own, and a dtype that Vast lacks, are left to NumPy."""
    numpy, cls = import_numpy(), type(host)
    if isinstance(host, numpy.ndarray) and cls is not numpy.ndarray:
        _refuse_mask(host)
        if any(getattr(cls, x) is not getattr(numpy.ndarray, x) for x in _ARITHMETIC):
            return None
    if not has_dtype(host):
        return None
    if host.ndim > 0:
        return from_host(host, None, find_device(partners), copy=True)
    # Beside arrays of its own dtype, a scalar promotes as the cheaper weak scalar does.
    dtypes = [int(x.dtype) for x in partners if isinstance(x, Vast.Array)]
    if set(dtypes) == {int(to_dtype(host.dtype))}:
        return to_operand(host.item())
    return from_scalar(host, find_device(partners))


def introduce_to_dask() -> bool:
    """Dask declines any array whose type it was not told of. Gives whether it was told now."""
    is_due = "dask.array" in sys.modules and "vast.dask" not in sys.modules
    return is_due and bool(importlib.import_module("vast.dask"))


def to_operand(value: Any, *partners: object) -> Any:  # noqa: PLR0911
    """Gives an array, a number or a list as an array to be used with `partners`, and else None."""
    if type(value) is float:
        return Vast.Array.new_double(value)
    if type(value) is int and -(2**63) <= value < 2**64:
        return _share_integer(value)
    if isinstance(value, (Vast.Array, Unknown)):
        return value.to_operand(partners) if isinstance(value, Unknown) else value
    # NumPy's scalars have dtypes of their own, although its float64 is a float.
    numpy = sys.modules.get("numpy")
    if numpy is not None and isinstance(value, (numpy.generic, numpy.ndarray)):
        return _from_numpy(value, partners)
    if isinstance(value, float):
        return Vast.Array.new_double(value)
    if isinstance(value, complex):
        return Vast.Array.new_complex(value.real, value.imag)
    if isinstance(value, int):
        return _integer_to_operand(value, partners)
    if isinstance(value, list | tuple | range):
        return from_host(value, None, find_device(partners), copy=True)
    introduce_to_dask()
    return None


def require_operand(value: object, *partners: object) -> Any:
    if isinstance(value, Vast.Array):
        return value
    operand = to_operand(value, *partners)
    if operand is None:
        kind = f"{type(value).__name__} of {value.dtype}" if hasattr(value, "dtype") else None
        raise HostOnlyError(
            f"an array, a number or a list is needed, not {kind or type(value).__name__}; "
            "vast.asarray converts other data"
        )
    return operand


def _refuse_mask(data: object) -> None:
    masked = sys.modules.get("numpy.ma")
    if masked is None:
        return
    is_list = isinstance(data, _SEQUENCES)
    if isinstance(data, masked.MaskedArray) or (is_list and holds_array(data, masked.MaskedArray)):  # type: ignore[arg-type]
        raise TypeError(
            "a Vast array has no mask, so the mask of a masked array would be lost; "
            "pass its filled(value) or its compressed()"
        )


def _are_few_alike(items: Any) -> bool:
    """Whether they are only a few arrays, on one device."""
    if len(items) >= _MANY_SCALARS:
        return False
    devices = {x.device if isinstance(x, Vast.Array) else None for x in items}
    return len(devices) == 1 and None not in devices


def _stack(items: Any, dtype: object, device: Any) -> Any:
    """Joins the items of a list that holds Vast arrays, which stay on their device."""
    if dtype is None and device is None and _are_few_alike(items):
        return Vast.stack(list(items), 0)
    device = device or find_device(items)
    own, mode = to_dtype(dtype), Vast.CopyMode.IF_NEEDED
    if (
        len(items) >= _MANY_SCALARS
        and not any(isinstance(x, _SEQUENCES) or getattr(x, "ndim", 0) for x in items)
        and Vast.Graph.get_recording() is None
        and not any(isinstance(x, Vast.Array) and x.is_differentiated() for x in items)
    ):
        numbers = [x.dtype.type(x.item()) if isinstance(x, Vast.Array) else x for x in items]
        return from_host(numbers, dtype, device, copy=True)
    return Vast.stack(
        [
            Vast.asarray(x, device, own, mode)
            if isinstance(x, Vast.Array)
            else from_host(x, dtype, device, copy=True)
            for x in items
        ],
        0,
    )


def from_host(data: object, dtype: object, device: Any, copy: bool | None) -> Any:
    """Makes an array of anything that NumPy can. It shares memory only if `copy` is False."""
    numpy = import_numpy()
    if type(data) is not numpy.ndarray:
        if isinstance(data, _SEQUENCES) and copy is not False and holds_array(data):
            return _stack(data, dtype, device)
        _refuse_mask(data)
    wanted = None if dtype is None else to_dtype(dtype).dtype
    host = numpy.asarray(data, dtype=wanted, copy=False if copy is False else None)
    own_dtype = to_dtype(host.dtype)
    is_small = copy is not False and host.nbytes <= _SMALL_SIZE and host.dtype.isnative
    if is_small and Vast.Graph.get_recording() is None:
        return Vast.Array.new_from_data(device, own_dtype, host.shape, host.tobytes())
    # The fields of a record may be aligned and yet lie a fraction of an element apart.
    address, read_only = host.__array_interface__["data"]
    if not host.dtype.isnative or math.gcd(address, *host.strides) % host.itemsize:
        if copy is False:
            raise ValueError("the array is not aligned or not little-endian, so a copy is needed")
        host = numpy.array(host, dtype=own_dtype.dtype)
        address, read_only = host.__array_interface__["data"]

    owner = GObject.Object()
    owner.host = host
    # A graph keeps a copy of read-only memory, where it would read any other anew at each run.
    shared = Vast.Array.new_for_address(
        address, own_dtype, host.shape, host.strides, read_only or copy is not False, owner
    )
    mode = Vast.CopyMode.NEVER if copy is False else Vast.CopyMode.ALWAYS
    return Vast.asarray(shared, device or Vast.Device.get_current(), own_dtype, mode)


def is_host_data(value: object) -> bool:
    if isinstance(value, Vast.Array):
        return False
    return isinstance(value, list | tuple | range) or hasattr(value, "__array__")


def to_file(file: object) -> Any:
    """Takes a Gio.File or a path."""
    return Gio.File.new_for_path(os.fspath(file)) if isinstance(file, str | os.PathLike) else file
