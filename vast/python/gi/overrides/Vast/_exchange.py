"""Memory shared through NumPy's and CUDA's array interfaces, DLPack and PyOpenCL."""

import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from gi.repository import GLib, GObject

import _vast_native

from ._dtypes import import_numpy
from ._errors import Vast

_HOST = (1, 0)
_CUDA_TYPES = (2, 13)
_DEFAULT_STREAM = 1


class _Mapping:
    """Lends mapped bytes to NumPy, whose arrays keep this object, and so the mapping, alive."""

    def __init__(self, array: Any, *, writable: bool) -> None:
        self.mapping = array.map(Vast.MapFlags.WRITE if writable else Vast.MapFlags.READ)
        self.__array_interface__ = {
            "version": 3,
            "data": (Vast.mapping_get_address(self.mapping), not writable),
            "shape": (self.mapping.get_size(),),
            "typestr": "|u1",
        }


def describe_for_host(self: Any, *, writable: bool = False) -> dict[str, Any]:
    """NumPy's array interface. The data is a buffer, as an address would not keep the mapping."""
    return {
        "version": 3,
        "data": import_numpy().asarray(_Mapping(self, writable=writable)).data,
        "offset": self.get_offset(),
        "shape": self.shape,
        "strides": tuple(self.get_strides()),
        "typestr": self.dtype.dtype.str,
    }


def refuse_differentiated(self: Any, what: str) -> None:
    """What another library computes would count as a constant, and give a wrong gradient."""
    if self.is_differentiated():
        raise TypeError(
            f"the array is being differentiated, and {what} has no gradient; "
            "vast.stop_gradient makes it a constant"
        )


def describe_for_numpy(self: Any) -> dict[str, Any]:
    refuse_differentiated(self, "a NumPy array of its values")
    return describe_for_host(self)


def view_on_host(self: Any, *, writable: bool) -> Any:
    """Waits, then gives a NumPy array that follows later writes to this one."""
    interface = describe_for_host(self, writable=writable)
    return import_numpy().asarray(SimpleNamespace(__array_interface__=interface))


def copy_to_host(self: Any) -> Any:
    """Downloads only the array's own elements, where a view takes all of its memory."""
    data = self.to_bytes().get_data() or b""
    return import_numpy().frombuffer(data, self.dtype.dtype).reshape(self.shape)


def dlpack_device(self: Any) -> tuple[int, int]:
    if self.get_device() is None:
        raise BufferError("only an array that has memory can be exchanged")
    return tuple(self.get_device().get_dlpack_device())


def _check_stream(stream: object, device: tuple[int, ...]) -> None:
    if stream is None:
        return
    if device[0] not in _CUDA_TYPES:
        raise ValueError("DLPack has streams only for CUDA, so stream must be None")
    if not isinstance(stream, int) or stream == 0 or stream < -1:
        raise ValueError(f"{stream!r} is no stream; the default one is 1, and -1 stands for none")


def to_dlpack(
    self: Any,
    /,
    *,
    stream: int | None = None,
    max_version: tuple[int, int] | None = None,
    dl_device: tuple[int, int] | None = None,
    copy: bool | None = None,
) -> object:
    """Lends the memory in a capsule, after the work on it. It can also be asked for on the host."""
    own = dlpack_device(self)
    refuse_differentiated(self, "an export")
    wanted = own if dl_device is None else tuple(dl_device)
    _check_stream(stream, wanted)
    if wanted not in (own, _HOST):
        raise BufferError(
            f"an array on {self.get_device()} cannot go to the DLPack device {wanted}"
        )

    is_legacy = max_version is None or max_version[0] < 1
    flags = Vast.DlpackFlags.LEGACY if is_legacy else Vast.DlpackFlags.NONE
    flags |= Vast.DlpackFlags.COPY if copy else Vast.DlpackFlags.NONE
    flags |= Vast.DlpackFlags.HOST if wanted == _HOST else Vast.DlpackFlags.NONE
    try:
        if copy is False and wanted != own:
            Vast.asarray(self, Vast.Device.open("cpu"), self.get_dtype(), Vast.CopyMode.NEVER)
        capsule = _vast_native.wrap_tensor(self.to_dlpack(flags), is_legacy, wanted == _HOST)
        # The default stream now follows the tensor's work, and the consumer's is put behind it.
        if stream is not None and stream > _DEFAULT_STREAM:
            # A copy must not leave its source lent, so any other array stands in.
            (Vast.Array.new(self.get_device(), self.dtype, [1]) if copy else self).get_cuda_address(
                stream
            )
        return capsule
    except (MemoryError, KeyboardInterrupt):
        raise
    except GLib.Error as error:
        raise BufferError(error.message) from None


def _ask_for_capsule(producer: Any, **requests: object) -> object:
    """A producer from before DLPack 1.0 takes only a stream.

    The default stream is named, since some producers order nothing for None.
    """
    describe = getattr(producer, "__dlpack_device__", lambda: _HOST)
    is_on_cuda = "dl_device" not in requests and describe()[0] in _CUDA_TYPES
    stream = {"stream": _DEFAULT_STREAM} if is_on_cuda else {}
    try:
        return producer.__dlpack__(max_version=(1, 0), **stream, **requests)
    except TypeError:
        return producer.__dlpack__(**stream)


def _is_read_only(producer: Any) -> bool:
    """A legacy capsule cannot say so, and JAX lends its immutable arrays in one."""
    try:
        return memoryview(producer).readonly
    except (TypeError, ValueError, BufferError):
        pass
    try:
        return producer.__cuda_array_interface__["data"][1]
    except (AttributeError, RuntimeError):
        return False


def from_dlpack(producer: Any, *, on_host: bool, copy: bool | None) -> Any:
    """Takes a producer, or a capsule that one made."""
    if type(producer).__name__ == "PyCapsule":
        capsule = producer
    elif on_host and tuple(producer.__dlpack_device__()) != _HOST:
        capsule = _ask_for_capsule(producer, dl_device=_HOST, copy=copy)
    else:
        capsule = _ask_for_capsule(producer, **({"copy": False} if copy is False else {}))

    tensor, is_legacy = _vast_native.take_tensor(capsule)
    flags = Vast.DlpackFlags.LEGACY if is_legacy else Vast.DlpackFlags.NONE
    if is_legacy and _is_read_only(producer):
        flags |= Vast.DlpackFlags.READ_ONLY
    try:
        return Vast.Array.new_from_dlpack(tensor, flags)
    except GLib.Error as error:
        Vast.dlpack_delete(tensor, flags)
        raise BufferError(error.message) from None


def describe_for_cuda(self: Any) -> dict[str, object]:
    """Version 3 of the CUDA array interface, which only an array on a CUDA device has."""
    if self.get_device() is None or dlpack_device(self)[0] not in _CUDA_TYPES:
        raise AttributeError("only an array on a CUDA device has a __cuda_array_interface__")
    refuse_differentiated(self, "an export")
    return {
        "version": 3,
        "data": (self.get_cuda_address(0), self.is_read_only()),
        "shape": self.shape,
        "strides": None if self.is_contiguous() else tuple(self.get_strides()),
        "typestr": self.dtype.dtype.str,
        "stream": _DEFAULT_STREAM,
    }


def from_cuda_interface(producer: object, interface: dict[str, Any], dtype: Any) -> Any:
    if interface.get("mask") is not None or interface["typestr"].startswith(">"):
        raise TypeError("a CUDA array that has a mask, or is big-endian, cannot be shared")
    if interface.get("stream") == 0:
        raise ValueError("0 is no stream in the CUDA array interface")
    owner = GObject.Object()
    owner.producer = producer
    address, read_only = interface["data"]
    layout = interface["shape"], interface.get("strides") or ()
    stream = interface.get("stream") or 0
    return Vast.Array.new_for_cuda_address(address or 0, dtype, *layout, read_only, stream, owner)


def is_pyopencl_array(value: object) -> bool:
    module = sys.modules.get("pyopencl.array")
    return module is not None and isinstance(value, module.Array)


def _wrap_queue(queue: Any) -> Any:
    device = Vast.Device.open_cl_context(queue.context.int_ptr, queue.device.int_ptr)
    own = device.get_queue()
    is_own = own.get_cl_queue() == queue.int_ptr
    return own if is_own else Vast.Queue.new_for_cl_queue(device, queue.int_ptr)


def queue_to_pyopencl(self: Any) -> Any:
    """Gives the same queue as a pyopencl.CommandQueue, whose context is the device's."""
    import pyopencl  # noqa: PLC0415

    return pyopencl.CommandQueue.from_int_ptr(self.get_cl_queue())


def from_pyopencl(array: Any, dtype: Any) -> Any:
    import pyopencl  # noqa: PLC0415

    if array.queue is None:
        raise ValueError("the PyOpenCL array needs a queue, which with_queue gives it")
    queue, buffer = _wrap_queue(array.queue), array.base_data
    if buffer is None:
        return Vast.Array.new(queue.get_device(), dtype, array.shape)
    if not isinstance(buffer, pyopencl.MemoryObjectHolder):
        raise TypeError(f"a PyOpenCL array must lie in a buffer, not in {type(buffer).__name__}")
    if array.events:
        pyopencl.enqueue_barrier(array.queue, wait_for=array.events)

    memory = getattr(buffer, "_vast_memory", None)
    if memory is None:
        memory = Vast.MemRef.new_for_cl_mem(queue, buffer.int_ptr)
        # A buffer of a pool goes back to it with this object, whoever has retained the handle.
        memory.owner = buffer
        start = 0
    else:
        start = memory.get_cl_mem(queue).offset
    return Vast.Array.new_strided(memory, dtype, array.shape, array.strides, array.offset - start)


def array_to_pyopencl(self: Any, queue: Any = None) -> Any:
    """Gives a pyopencl.array.Array over the same memory, on `queue` or on the device's own.

    Work on that queue and Vast's follow each other, with no waiting by hand.
    """
    import pyopencl.array  # noqa: PLC0415

    memory = self.get_mem_ref()
    if memory is None or self.is_read_only():
        raise ValueError("PyOpenCL needs an array that has memory, and is not read-only")
    refuse_differentiated(self, "an export")
    queue = queue_to_pyopencl(self.get_device().get_queue()) if queue is None else queue
    _, handle, start = memory.get_cl_mem(_wrap_queue(queue))
    buffer: Any = pyopencl.Buffer.from_int_ptr(handle)
    buffer._vast_memory = memory
    return pyopencl.array.Array(
        queue,
        self.shape,
        self.dtype.dtype,
        data=buffer,
        offset=start + self.get_offset(),
        strides=tuple(self.get_strides()),
    )


def announce_cuda_libraries() -> None:
    """pip's `nvidia` packages have a folder each, and conda's lie beside Python's own library."""
    wheels = [folder for entry in sys.path for folder in Path(entry, "nvidia").glob("*/lib")]
    for folder in [*wheels, Path(sys.prefix, "lib")]:
        Vast.add_cuda_library_folder(str(folder))
