"""Python's idioms for the classes of Vast. All behaviour lives in C; this only translates."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Iterator
from types import ModuleType, SimpleNamespace
from typing import TYPE_CHECKING, Any, TypeAlias

from gi.repository import GLib

from gi.overrides import override  # type: ignore[attr-defined]

from . import _errors

# The extension can only be loaded once the line above has loaded the library.
# isort: split
import _vast_native

from . import _exchange, _extents, _indexing, _methods, _operations
from ._conversions import to_device, to_file, to_operand
from ._dtypes import DTYPES, SCALAR_DTYPES, import_numpy
from ._errors import Vast
from ._graphs import Graph

if TYPE_CHECKING:
    from numpy.typing import NDArray

    class _IntrospectedClass(type):
        def __getattr__(cls, name: str) -> Any: ...

    class _IntrospectedArray(metaclass=_IntrospectedClass):
        """With a base of unknown type, an array would pass for a float or anything else."""

        def __getattr__(self, name: str) -> Any: ...

    class _ArrayBase:
        def __floordiv__(self, other: Operand) -> Array: ...
        def __mod__(self, other: Operand) -> Array: ...

else:
    _IntrospectedArray, _ArrayBase = Vast.Array, _vast_native.ArrayBase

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


@override
class Array(_ArrayBase, _IntrospectedArray):
    """An n-dimensional array on a device, with NumPy's operators, indexing and methods."""

    def __imatmul__(self, other: Array) -> Array:
        return _methods.call("matmul", self, other, out=self)

    def __divmod__(self, other: Operand) -> tuple[Array, Array]:
        return self // other, self % other

    mT = property(Vast.matrix_transpose)  # noqa: N815

    def __iter__(self) -> Iterator[Array]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: object) -> bool:
        return bool(Vast.any(self == value))

    def tolist(self) -> Any:
        """Waits for the elements, and gives them as nested lists."""
        return _exchange.copy_to_host(self).tolist()

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if spec else str(self)

    def __str__(self) -> str:
        return str(self.to_string())

    def __repr__(self) -> str:
        return str(self.describe()) if self.dtype else "Array(unset)"

    def __array__(self, dtype: object = None, copy: bool | None = None) -> NDArray[Any]:
        """Waits, then gives a read-only view that follows later writes to this array."""
        _exchange.refuse_differentiated(self, "a NumPy array of its values")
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

        if api_version not in (None, "2021.12", "2022.12", "2023.12", "2024.12", "2025.12"):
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


_vast_native.bind(
    SimpleNamespace(
        array_type=Array,
        dtypes=(Vast.DType.INVALID, *sorted(DTYPES.values(), key=int)),
        copy_if_needed=Vast.CopyMode.IF_NEEDED,
        view_with_shape=_methods.view_with_shape,
        scalar_dtypes=SCALAR_DTYPES,
        ufunc_routines=_methods.ROUTINES,
        apply_ufunc=_methods.apply_ufunc,
        make_exception=_errors.make_exception,
        refuse_number=_errors.refuse_number,
        to_operand=to_operand,
        to_item=_indexing.to_item,
        to_value=_indexing.to_value,
        unknown_extent=_extents.unknown_extent,
        unknown_size=_extents.unknown_size,
        unknown_length=_extents.unknown_length,
    )
)
_vast_native.speed_up(Vast)
_exchange.announce_cuda_libraries()
_operations.install()
_methods.install(Array)
