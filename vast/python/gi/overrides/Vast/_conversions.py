"""Python's and NumPy's dtypes, numbers and data as Vast's."""

import operator
import os
import sys
from types import ModuleType
from typing import Any

from gi.repository import Gio, GObject

from ._errors import Vast
from ._extents import Unknown

# Dtypes

STRUCT_CODES = {
    "bool": "?",
    **{"int8": "b", "int16": "h", "int32": "i", "int64": "q"},
    **{"uint8": "B", "uint16": "H", "uint32": "I", "uint64": "Q"},
    **{"float32": "f", "float64": "d", "complex64": "ff", "complex128": "dd"},
}
DTYPES = {name: getattr(Vast.DType, name.upper()) for name in STRUCT_CODES}


def import_numpy() -> ModuleType:
    """NumPy is needed only by programs that exchange data with it."""
    import numpy  # noqa: PLC0415

    return numpy


def to_dtype(dtype: object) -> Any:
    """Takes Vast's dtypes and whatever NumPy takes. None asks for the dtype to be inferred."""
    if dtype is None or isinstance(dtype, Vast.DType):
        return dtype or Vast.DType.INVALID
    name = import_numpy().dtype(dtype).name
    if name not in DTYPES:
        raise TypeError(f"{name} arrays are not supported")
    return DTYPES[name]


def _dtype_equals(self: Any, other: object) -> bool:
    """NumPy's names and scalar types stand for the same dtypes."""
    if isinstance(other, int):
        return int(self) == int(other)
    try:
        return other is not None and int(to_dtype(other)) == int(self)
    except (TypeError, ValueError):
        return False


def _pass_to_numpy(_self: Any, function: Any, _types: object, arguments: Any, keywords: Any) -> Any:
    """`numpy.result_type` and its kin would take a dtype for the integer that it also is."""

    def convert(x: Any) -> Any:
        return x.dtype if isinstance(x, Vast.DType) else x

    return function(*map(convert, arguments), **{key: convert(x) for key, x in keywords.items()})


Vast.DType.__eq__ = _dtype_equals
Vast.DType.__ne__ = lambda self, other: not _dtype_equals(self, other)
Vast.DType.__hash__ = int.__hash__
Vast.DType.__str__ = lambda self: Vast.DType.get_name(self)
Vast.DType.__repr__ = lambda self: f"vast.{self!s}"
# NumPy takes any object with this attribute as a dtype.
Vast.DType.dtype = property(lambda self: import_numpy().dtype(str(self)))
Vast.DType.kind = property(lambda self: str(self)[0])
Vast.DType.itemsize = property(Vast.DType.get_size)
Vast.DType.__array_function__ = _pass_to_numpy
for _name in ("char", "fields", "hasobject", "names", "shape", "str", "type"):
    setattr(Vast.DType, _name, property(operator.attrgetter(f"dtype.{_name}")))

# Conversions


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


def is_numpy_scalar(value: Any) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(value, numpy.generic | numpy.ndarray) and not value.ndim


def _find_device(partners: tuple[object, ...]) -> Any:
    return next(filter(None, (x.device for x in partners if isinstance(x, Vast.Array))), None)


def to_operand(value: Any, *partners: object) -> Any:
    """Gives an array, a number or a list as an array to be used with `partners`, and else None."""
    if isinstance(value, Vast.Array | Unknown):
        return value.to_operand(partners) if isinstance(value, Unknown) else value
    # NumPy's scalars have dtypes of their own, although its float64 is a float.
    if is_numpy_scalar(value):
        device, dtype = _find_device(partners), to_dtype(value.dtype)
        return Vast.asarray(to_operand(value.item()), device, dtype, Vast.CopyMode.IF_NEEDED)
    if isinstance(value, float):
        return Vast.Array.new_double(value)
    if isinstance(value, complex):
        return Vast.Array.new_complex(value.real, value.imag)
    if isinstance(value, int):
        return _integer_to_operand(value, partners)
    is_list = isinstance(value, list | tuple | range)
    return from_host(value, None, _find_device(partners), copy=True) if is_list else None


def require_operand(value: object, *partners: object) -> Any:
    operand = to_operand(value, *partners)
    if operand is None:
        raise TypeError(
            f"a Vast array, a number or a list is needed, not {type(value).__name__}; "
            "vast.asarray converts other data"
        )
    return operand


def from_host(data: object, dtype: object, device: Any, copy: bool | None) -> Any:
    """Makes an array of anything that NumPy can, sharing its memory on the way."""
    numpy = import_numpy()
    wanted = None if dtype is None else to_dtype(dtype).dtype
    host = numpy.asarray(data, dtype=wanted, copy=False if copy is False else None)
    own_dtype = to_dtype(host.dtype)
    # NumPy takes a complex array as aligned if its parts are.
    steps = [host.__array_interface__["data"][0], *host.strides] if own_dtype.kind == "c" else []
    if not (host.dtype.isnative and host.flags.aligned) or any(x % host.itemsize for x in steps):
        if copy is False:
            raise ValueError("the array is not aligned or not little-endian, so a copy is needed")
        host = numpy.array(host, dtype=own_dtype.dtype)

    owner = GObject.Object()
    owner.host = host
    address, read_only = host.__array_interface__["data"]
    target = device or Vast.Device.get_current()
    is_new = host is not data and host.base is None
    shares = copy is False or (copy is None and not is_new and target == Vast.Device.open("cpu"))
    # A graph keeps a copy of read-only memory, where it would read any other anew at each run.
    if not shares and Vast.Graph.get_recording() is not None:
        read_only = copy = True
    shared = Vast.Array.new_for_address(
        address, own_dtype, host.shape, host.strides, read_only, owner
    )
    return Vast.asarray(shared, target, own_dtype, to_copy_mode(copy))


def is_host_data(value: object) -> bool:
    return isinstance(value, list | tuple | range) or hasattr(value, "__array_interface__")


def to_file(file: object) -> Any:
    """Takes a Gio.File or a path."""
    return Gio.File.new_for_path(os.fspath(file)) if isinstance(file, str | os.PathLike) else file
