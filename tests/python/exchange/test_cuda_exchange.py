"""CUDA memory shared with a stand-in for CuPy, Numba or PyTorch, which calls the driver itself."""

import contextlib
import ctypes
import gc
import weakref
from ctypes import byref, c_size_t, c_uint64, c_void_p

import numpy as np
import pytest
from support import assert_same

import vast

pytestmark = pytest.mark.cuda
NON_BLOCKING = 1


class Library:
    def __init__(self):
        self.driver = ctypes.CDLL("libcuda.so.1")
        self.context, stream = c_void_p(), c_void_p()
        assert self.driver.cuDevicePrimaryCtxRetain(byref(self.context), 0) == 0
        self.call("cuStreamCreate", byref(stream), NON_BLOCKING)
        self.stream = stream.value

    def call(self, name, *arguments):
        self.driver.cuCtxPushCurrent_v2(self.context)
        assert getattr(self.driver, name)(*arguments) == 0
        self.driver.cuCtxPopCurrent_v2(byref(c_void_p()))

    def allocate(self, size):
        address = c_uint64()
        self.call("cuMemAlloc_v2", byref(address), c_size_t(size))
        return address.value

    def fill(self, address, value, size, stream):
        self.call("cuMemsetD8Async", c_uint64(address), value, c_size_t(size), c_void_p(stream))

    def read(self, address, size, stream):
        host = np.empty(size, np.uint8)
        places = c_void_p(host.ctypes.data), c_uint64(address)
        self.call("cuMemcpyDtoHAsync_v2", *places, c_size_t(size), c_void_p(stream))
        self.call("cuStreamSynchronize", c_void_p(stream))
        return host.tolist()


class Described:
    def __init__(self, address, read_only=False, **fields):
        interface = {"version": 3, "typestr": "|u1", "data": (address, read_only)}
        self.__cuda_array_interface__ = interface | fields


class Tensor(ctypes.Structure):
    """The start of a DLManagedTensor."""

    _fields_ = (("data", c_uint64), ("type", ctypes.c_int32), ("id", ctypes.c_int32))


def open_capsule(capsule):
    signature = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)
    address = signature(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
    return Tensor.from_address(address)


@pytest.fixture
def library():
    return Library()


def test_an_import_follows_the_producers_stream_and_keeps_its_owner(library):
    address = library.allocate(8)
    library.fill(address, 3, 8, library.stream)
    library.fill(address + 7, 5, 1, library.stream)
    producer = Described(address + 7, shape=(4,), strides=(-2,), stream=library.stream)
    x, alive = vast.asarray(producer, copy=False), weakref.ref(producer)
    del producer
    library.call("cuStreamDestroy_v2", c_void_p(library.stream))
    x *= 2
    assert library.read(address, 8, 1) == [3, 6, 3, 6, 3, 6, 3, 10]

    device = x.device
    assert alive() is not None
    del x
    device.synchronize()
    assert alive() is None
    library.call("cuMemFree_v2", c_uint64(address))


def test_an_export_is_ordered_both_ways_with_the_stream_that_it_names(library):
    x = vast.arange(6, dtype=vast.uint8) + 1
    interface = x[2:].__cuda_array_interface__
    (address, read_only), stream = interface["data"], interface["stream"]
    assert (interface["shape"], interface["strides"], read_only) == ((4,), None, False)
    assert library.read(address, 4, stream) == [3, 4, 5, 6]
    library.fill(address, 9, 2, stream)
    x += 1
    assert library.read(address, 4, stream) == [10, 10, 6, 7]
    assert x[::-2].__cuda_array_interface__["strides"] == (-2,)


def test_a_tensor_follows_the_work_before_it_on_the_consumers_stream(library):
    x = (vast.arange(6, dtype=vast.uint8) * 2)[1:]
    capsule = x.__dlpack__(stream=library.stream)
    tensor = open_capsule(capsule)
    assert (tensor.type, tensor.id) == x.__dlpack_device__() == (2, 0)
    assert library.read(tensor.data, 5, library.stream) == [2, 4, 6, 8, 10]


def test_a_producer_of_tensors_is_told_the_stream(library):
    x, streams = vast.arange(4, dtype=vast.uint8), []

    class Producer:
        def __dlpack_device__(self):
            return 2, 0

        def __dlpack__(self, stream=None):
            """Its own deleter keeps Vast from knowing the tensor."""
            streams.append(stream)
            self.own = x.__dlpack__(stream=stream)
            self.copy = ctypes.create_string_buffer(64)
            ctypes.memmove(self.copy, byref(open_capsule(self.own)), 48)
            signature = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, ctypes.c_char_p, c_void_p)
            return signature(("PyCapsule_New", ctypes.pythonapi))(self.copy, b"dltensor", None)

    producer = Producer()
    shared = vast.from_dlpack(producer)
    shared[::-1] += x
    assert (streams, shared is x, x.tolist()) == ([1], False, [3, 3, 3, 3])
    del shared
    x.device.synchronize()


def test_memory_is_not_reused_while_the_other_library_works_on_it(library):
    x = vast.zeros(4096, dtype=vast.uint8)
    library.fill(x.__cuda_array_interface__["data"][0], 9, 4096, 1)
    del x
    gc.collect()
    fresh = vast.zeros(4096, dtype=vast.uint8)
    fresh.device.synchronize()
    library.call("cuStreamSynchronize", c_void_p(1))
    assert_same(fresh, np.zeros(4096, np.uint8))


def test_what_cannot_be_shared_is_named(library):
    address, host = library.allocate(4), np.zeros(4, np.uint8)
    assert vast.asarray(Described(0, shape=(0, 3))).__cuda_array_interface__["data"] == (0, False)
    assert not hasattr(vast.ones(1, device="cpu"), "__cuda_array_interface__")
    with contextlib.ExitStack() as stack:
        mapped = vast.ones(1)
        stack.view = stack.enter_context(mapped.mapped())
        for call, error, cause in [
            (
                lambda: vast.asarray(Described(host.ctypes.data, shape=(4,))),
                ValueError,
                "not one of",
            ),
            (lambda: vast.asarray(Described(address, shape=(4,), mask=host)), TypeError, "mask"),
            (
                lambda: vast.asarray(Described(address, shape=(4,), stream=0)),
                ValueError,
                "no stream",
            ),
            (
                lambda: vast.asarray(Described(address, True, shape=(4,))).assign(mapped),
                ValueError,
                "read-only",
            ),
            (lambda: mapped.__dlpack__(stream=0), ValueError, "no stream"),
            (mapped.__dlpack__, BufferError, "is mapped"),
        ]:
            with pytest.raises(error, match=cause):
                call()


def test_a_plain_pointer_to_misaligned_memory_is_given_an_aligned_copy(library):
    address = library.allocate(32)
    library.fill(address, 1, 32, 0)
    x = vast.asarray(Described(address + 1, shape=(16,), stream=1), copy=False)
    source = "__global__ void k (unsigned char *x) { if (!threadIdx.x) *(int4 *) x = {}; }"
    vast.CudaOperation(source=source)(x)
    assert library.read(address, 18, 0) == [1, *[0] * 16, 1]
