"""Memory shared through DLPack with NumPy and JAX."""

import ctypes
import gc
import os
import weakref

import numpy as np
import pytest
from gi.repository import Vast
from support import DEBUG_KEYS, DTYPES, assert_same, recorded, run_python

import vast

VIEWS = [np.s_[...], np.s_[::-1, 1::2], np.s_[2, 3, ...], np.s_[:0], np.s_[None, 1:, ::-3]]


class Legacy:
    """A producer from before DLPack 1.0."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def live_bytes():
    gc.collect()
    vast.Device.open("cpu").synchronize()
    return vast.Device.open("cpu").get_stats().live_bytes


@pytest.mark.parametrize("wrap", [lambda x: x, Legacy], ids=["versioned", "legacy"])
@pytest.mark.parametrize("dtype", DTYPES)
def test_any_view_passes_both_ways_without_a_copy(dtype, wrap):
    host = (np.arange(20).reshape(4, 5) % 7).astype(dtype)
    x = vast.from_dlpack(wrap(host))
    for index in VIEWS:
        for passed in (
            np.from_dlpack(wrap(x[index])),
            np.asarray(vast.from_dlpack(wrap(host[index]))),
        ):
            assert_same(passed, host[index])
            assert passed.size == 0 or passed.ctypes.data == host[index].ctypes.data


def test_each_side_sees_the_others_writes_with_no_waiting():
    x = vast.arange(100_000, device="cpu") * 2
    shared = np.from_dlpack(x[::-1])
    for step in range(1, 20):
        x += 1
        assert shared[-1] == 2 * step - 1
        shared += 1
        assert vast.max(x).item() == 199_998 + 2 * step


def test_the_owner_lives_exactly_as_long_as_it_is_used():
    host = np.arange(5.0)
    alive, tail = weakref.ref(host), vast.from_dlpack(host)[3:]
    del host
    assert (alive() is not None, tail.tolist()) == (True, [3, 4])
    del tail
    before = live_bytes()
    assert alive() is None

    shared = np.from_dlpack(vast.ones(1000, device="cpu"))
    vast.zeros(1000, device="cpu")
    assert (live_bytes() > before, shared.sum()) == (True, 1000)
    del shared
    for version in (None, (1, 0)):
        vast.ones(1000, device="cpu").__dlpack__(max_version=version)
    assert live_bytes() == before


def test_read_only_memory_stays_so():
    host = np.arange(4.0)
    host.flags.writeable = False
    x = vast.from_dlpack(host)
    with pytest.raises(ValueError, match="read-only"):
        x[0] = 1
    assert not np.from_dlpack(x).flags.writeable
    assert not np.from_dlpack(vast.broadcast_to(vast.ones(1, device="cpu"), (3,))).flags.writeable
    with pytest.raises(BufferError, match="read-only"):
        x.__dlpack__()
    assert np.from_dlpack(x, copy=True).flags.writeable


def test_a_copy_or_another_device_can_be_asked_for():
    host = np.arange(4.0)
    copy, moved = vast.from_dlpack(host, copy=True), vast.from_dlpack(host, device="opencl")
    host[0] = 9
    assert (copy[0].item(), moved[0].item(), str(moved.device)) == (0, 0, "opencl:0")
    np.from_dlpack(moved, device="cpu", copy=True)[1] = 7
    np.from_dlpack(moved, device="cpu")[2] = 8
    assert moved.tolist() == [0, 1, 8, 3]
    if "discrete" in DEBUG_KEYS:
        with pytest.raises(BufferError, match="a copy is needed"):
            np.from_dlpack(moved, device="cpu", copy=False)


def test_an_opencl_array_comes_back_as_itself():
    x = vast.arange(6, device="opencl")[::-2]
    assert x.__dlpack_device__() == (4, 0)
    assert vast.from_dlpack(x.__dlpack__(max_version=(1, 0))) is x
    assert vast.from_dlpack(Legacy(x), device="cpu").tolist() == [5, 3, 1]


def test_a_consumer_may_delete_a_tensor_that_it_refuses_and_leave_the_capsule(opencl):
    """PyTorch does that."""
    x = vast.arange(6, device=opencl)
    references = x.__grefcount__
    capsule = x.__dlpack__(max_version=(1, 0))
    signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    tensor = signature(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")
    assert x.__grefcount__ == references + 1
    Vast.dlpack_delete(tensor, Vast.DlpackFlags.NONE)
    del capsule
    assert x.__grefcount__ == references


def test_what_cannot_be_exchanged_is_named_and_let_go():
    host = np.ones(3, np.float16)
    alive = weakref.ref(host)
    with pytest.raises(BufferError, match="16 bits"):
        vast.from_dlpack(host)
    del host
    gc.collect()
    assert alive() is None

    x = vast.ones(2, device="cpu")
    capsule = x.__dlpack__()
    vast.from_dlpack(capsule)
    for call, error, cause in [
        (lambda: vast.from_dlpack(capsule), ValueError, "already used"),
        (lambda: vast.from_dlpack([1]), AttributeError, "__dlpack__"),
        (lambda: x.__dlpack__(stream=1), ValueError, "stream"),
        (lambda: x.__dlpack__(dl_device=(2, 0)), BufferError, "cannot go"),
        (lambda: recorded(np.from_dlpack)(x), BufferError, "has memory"),
        (lambda: np.from_dlpack(x.to_device("opencl")), (BufferError, RuntimeError), "device"),
    ]:
        with pytest.raises(error, match=cause):
            call()


@pytest.mark.skipif("VAST_DEVICE" in os.environ, reason="it does not depend on the default device")
def test_jax_shares_memory_both_ways():
    program = """
        import jax.numpy as jnp
        theirs = jnp.arange(12, dtype="float32").reshape(3, 4) * 2
        ours = vast.from_dlpack(theirs)
        assert np.asarray(ours).ctypes.data == theirs.unsafe_buffer_pointer()
        assert ours.is_read_only()
        del theirs
        result = ours + 1
        address, back = np.asarray(result).ctypes.data, jnp.from_dlpack(result.T)
        del result
        vast.zeros((3, 4), dtype=vast.float32, device="cpu")
        print(back.unsafe_buffer_pointer() == address, back[1].tolist())
        """
    assert run_python(program, JAX_PLATFORMS="cpu") == "True [3.0, 11.0, 19.0]"
