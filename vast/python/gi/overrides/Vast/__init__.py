"""Python's idioms for the classes of Vast. All behaviour lives in C; this only translates."""

from __future__ import annotations

import contextlib
import struct
import warnings
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeAlias

from gi.repository import GLib

from gi.overrides import override  # type: ignore[attr-defined]

from . import _exchange, _extents, _indexing, _methods, _operations
from ._conversions import (
    DTYPES,
    STRUCT_CODES,
    import_numpy,
    to_device,
    to_file,
    to_operand,
)
from ._errors import Vast
from ._graphs import Graph

if TYPE_CHECKING:
    from numpy.typing import NDArray

    class _IntrospectedClass(type):
        def __getattr__(cls, name: str) -> Any: ...

    class _IntrospectedArray(metaclass=_IntrospectedClass):
        """With a base of unknown type, an array would pass for a float or anything else."""

        def __getattr__(self, name: str) -> Any: ...

else:
    _IntrospectedArray = Vast.Array

__all__ = ["Array", "Device", "Graph", "Profile", "Queue"]

Operand: TypeAlias = "Array | complex"


def _restore(data: bytes, dtype: str, shape: tuple[int, ...], spec: str | None) -> Any:
    """A process that cannot use the device, as a forked one cannot, still gets the values."""
    host = Vast.Array.new_for_bytes(GLib.Bytes.new(data), DTYPES[dtype], shape)
    try:
        device = to_device(spec) or Vast.Device.get_default()
        return Vast.asarray(host, device, Vast.DType.INVALID, Vast.CopyMode.ALWAYS)
    except RuntimeError as error:
        warnings.warn(f"an array is unpickled to cpu: {error}", RuntimeWarning, stacklevel=2)
        return Vast.asarray(host, host.device, Vast.DType.INVALID, Vast.CopyMode.ALWAYS)


# Operators


def _unary(name: str) -> Callable[[Array], Array]:
    function = getattr(Vast, name)
    return lambda self: function(self)


def _binary(function: Callable[[Array, Array], Array]) -> Callable[[Array, object], Array]:
    def apply(self: Array, other: object) -> Any:
        if type(other) is Array:
            return function(self, other)
        operand = to_operand(other, self)
        return NotImplemented if operand is None else function(self, operand)

    return apply


def _arithmetic(name: str) -> tuple[Callable[[Array, Operand], Array], ...]:
    """Gives an operator, its reflection and its in-place form."""
    function = getattr(Vast, name)

    def update(self: Array, other: Array) -> Array:
        self.update(name, other)
        return self

    return _binary(function), _binary(lambda self, other: function(other, self)), _binary(update)


@override
class Array(_IntrospectedArray):
    """An n-dimensional array on a device, with NumPy's operators, indexing and methods."""

    __neg__ = _unary("negative")
    __pos__ = _unary("positive")
    __abs__ = _unary("abs")
    __invert__ = _unary("bitwise_invert")

    __add__, __radd__, __iadd__ = _arithmetic("add")
    __sub__, __rsub__, __isub__ = _arithmetic("subtract")
    __mul__, __rmul__, __imul__ = _arithmetic("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _arithmetic("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _arithmetic("floor_divide")
    __mod__, __rmod__, __imod__ = _arithmetic("remainder")
    __pow__, __rpow__, __ipow__ = _arithmetic("pow")
    __and__, __rand__, __iand__ = _arithmetic("bitwise_and")
    __or__, __ror__, __ior__ = _arithmetic("bitwise_or")
    __xor__, __rxor__, __ixor__ = _arithmetic("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _arithmetic("bitwise_left_shift")
    __rshift__, __rrshift__, __irshift__ = _arithmetic("bitwise_right_shift")

    __eq__ = _binary(Vast.equal)  # type: ignore[assignment]
    __ne__ = _binary(Vast.not_equal)  # type: ignore[assignment]
    __lt__ = _binary(Vast.less)
    __le__ = _binary(Vast.less_equal)
    __gt__ = _binary(Vast.greater)
    __ge__ = _binary(Vast.greater_equal)
    __hash__ = object.__hash__

    __matmul__ = _binary(Vast.matmul)
    __rmatmul__ = _binary(lambda self, other: Vast.matmul(other, self))

    def __imatmul__(self, other: Array) -> Array:  # type: ignore[misc]
        return _methods.call("matmul", self, other, out=self)

    def __divmod__(self, other: Operand) -> tuple[Array, Array]:
        return self // other, self % other

    @property
    def shape(self) -> tuple[Any, ...]:
        extents = enumerate(self.get_shape())
        return tuple([_extents.unknown_extent(self, axis) if n < 0 else n for axis, n in extents])

    @property
    def size(self) -> Any:
        size: int = self.get_size()
        return _extents.unknown_size(self) if size < 0 else size

    ndim = property(Vast.Array.get_rank)
    dtype = property(Vast.Array.get_dtype)
    device = property(Vast.Array.get_device)
    mT = property(Vast.matrix_transpose)  # noqa: N815

    @property
    def T(self) -> Array:  # noqa: N802
        return Vast.permute_dims(self, range(self.ndim)[::-1])

    __getitem__ = _indexing.get_item
    __setitem__ = _indexing.set_item

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("an array of shape () has no length")
        length: int = self.get_shape()[0]
        return _extents.unknown_length(self) if length < 0 else length

    def __iter__(self) -> Iterator[Array]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: object) -> bool:
        return bool(Vast.any(self == value))

    def item(self) -> Any:
        """Waits for the only element, and gives it as a Python number."""
        if not self.is_symbolic() and self.size != 1:
            raise ValueError(f"an array of shape {self.shape} is not one number")
        parts = struct.unpack(STRUCT_CODES[str(self.dtype)], self.to_bytes().get_data())
        return complex(*parts) if len(parts) > 1 else parts[0]

    def tolist(self) -> Any:
        """Waits for the elements, and gives them as nested lists."""
        return self.__array__().tolist()

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __index__(self) -> int:
        if self.ndim > 0 or "int" not in str(self.dtype):
            raise TypeError("only an integer array of rank 0 can be used as an integer")
        return int(self)

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if spec else str(self)

    def __str__(self) -> str:
        return str(self.to_string())

    def __repr__(self) -> str:
        return str(self.describe()) if self.dtype else "Array(unset)"

    def __array__(self, dtype: object = None, copy: bool | None = None) -> NDArray[Any]:
        """Waits, then gives a read-only view that follows later writes to this array."""
        view = _exchange.view_on_host(self, writable=False)
        return import_numpy().asarray(view, dtype=dtype, copy=copy)

    @contextlib.contextmanager
    def mapped(self) -> Iterator[NDArray[Any]]:
        """Gives a writable NumPy view. Work on this array is synchronous while that exists."""
        yield _exchange.view_on_host(self, writable=True)

    def to_device(self, device: Device | str, /, *, stream: None = None) -> Array:
        """Gives this array if it is on `device`, and else a copy that is."""
        if stream is not None:
            raise ValueError("Vast orders the copy itself, so it takes no stream")
        return Vast.asarray(self, to_device(device), self.dtype, Vast.CopyMode.IF_NEEDED)

    __dlpack__ = _exchange.to_dlpack
    __dlpack_device__ = _exchange.dlpack_device
    __cuda_array_interface__ = property(_exchange.describe_for_cuda)
    to_pyopencl = _exchange.array_to_pyopencl

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        import vast  # noqa: PLC0415

        if api_version not in (None, "2021.12", "2022.12", "2023.12", "2024.12"):
            raise ValueError(f"version {api_version} of the Array API is not supported")
        return vast

    def __sizeof__(self) -> int:
        """Counts the elements too, so that Dask can weigh its chunks."""
        return object.__sizeof__(self) + (self.nbytes if self.get_mem_ref() else 0)

    def __copy__(self) -> Array:
        return Vast.asarray(self, None, self.dtype, Vast.CopyMode.ALWAYS)

    def __deepcopy__(self, memo: object) -> Array:
        return self.__copy__()

    def __reduce__(self) -> tuple[Any, ...]:
        """An array of the default device goes to the default device of whoever loads it."""
        is_default = self.device in (None, Vast.Device.get_default())
        spec = None if is_default else self.device.get_spec()
        return _restore, (self.to_bytes().get_data(), str(self.dtype), self.shape, spec)


@override
class Device(Vast.Device):
    def __str__(self) -> str:
        return str(self.get_spec())

    def __repr__(self) -> str:
        return f"<Vast.Device {self}: {self.get_name()}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return to_device, (str(self),)


@override
class Profile(Vast.Profile):
    """Times the kernels in a `with` block."""

    def __enter__(self) -> Profile:
        self.begin()
        return self

    def __exit__(self, *_exception: object) -> None:
        self.end()

    def __str__(self) -> str:
        return str(self.to_string())

    def save(self, file: object) -> bool:
        return super().save(to_file(file))


@override
class Queue(Vast.Queue):
    """Is this thread's default queue in a `with` block."""

    to_pyopencl = _exchange.queue_to_pyopencl

    def __enter__(self) -> Queue:
        self.push_thread_default()
        return self

    def __exit__(self, *_exception: object) -> None:
        self.pop_thread_default()


_operations.install()
_methods.install(Array)
