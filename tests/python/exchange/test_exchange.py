"""Data on its way between NumPy, Python and a device."""

import copy
import gc
import pickle
import weakref

import numpy as np
import pytest
from gi.repository import GLib, Vast
from support import DTYPES, SHARES_MEMORY, assert_same, counting

import vast


@pytest.mark.parametrize("dtype", DTYPES)
def test_any_layout_makes_the_round_trip(dtype):
    base = np.arange(24).astype(dtype).reshape(4, 6)
    unaligned = np.frombuffer(b"." + base.tobytes(), dtype, offset=1)
    swapped = base.astype(base.dtype.newbyteorder())
    for host in (
        base,
        base.T,
        base[::-1, ::2],
        base[1, 1],
        base[:0],
        np.broadcast_to(base, (2, 4, 6)),
        unaligned,
        swapped,
    ):
        for device in ("opencl", "cpu"):
            assert_same(vast.asarray(host, device=device), host.astype(dtype))


def test_a_fortran_operand_is_added_by_position(mode):
    a = np.array([[0, 1], [0, 0]])
    fortran = vast.asarray(a.T.copy()).T
    assert mode(vast.add)(vast.asarray(a), fortran).tolist() == [[0, 2], [0, 0]]


@pytest.mark.opencl
@pytest.mark.shares
def test_asarray_shares_only_when_told_to():
    host = np.zeros(4, np.int32)
    with counting() as growth:
        shared = [vast.asarray(host, device="cpu", copy=False), vast.asarray(host, copy=False)]
    copies = [vast.asarray(host), vast.asarray(host, device="cpu")]
    host[0] = 5
    shared[1][1:] += 1
    assert growth.bytes_uploaded == 0
    assert [x.tolist() for x in (host, *shared)] == [[5, 1, 1, 1]] * 3
    assert [x.tolist() for x in copies] == [[0, 0, 0, 0]] * 2


def test_sharing_keeps_the_owner_alive_and_no_longer():
    host = np.arange(4)
    owner, x = weakref.ref(host), vast.asarray(host, device="cpu", copy=False)[1:]
    del host
    gc.collect()
    assert x.tolist() == [1, 2, 3]
    assert owner() is not None
    del x
    gc.collect()
    assert owner() is None


def test_copy_false_refuses_a_copy():
    for data, dtype in [([1, 2], None), (np.ones(2), vast.int8), (vast.ones(2), vast.int8)]:
        with pytest.raises(ValueError, match="copy"):
            vast.asarray(data, dtype=dtype, copy=False)


def test_read_only_memory_stays_read_only():
    x = vast.asarray(np.frombuffer(bytes(8), np.int32), device="cpu", copy=False)
    with pytest.raises(ValueError, match="read-only"):
        x += 1


def test_strides_that_repeat_an_element_make_an_array_read_only():
    windows = np.lib.stride_tricks.as_strided(np.zeros(9), (5, 5), (8, 8))
    assert vast.asarray(windows, device="cpu", copy=False).is_read_only()
    assert not vast.asarray(np.zeros((4, 6))[::-1, ::2].T, device="cpu", copy=False).is_read_only()


def test_numpys_view_is_live_and_read_only():
    x = vast.asarray([1, 2, 3], dtype=vast.int32)
    with counting() as growth:
        view = np.asarray(x[::-1])
    snapshot = np.array(x)
    x += 1
    del x
    assert (view.tolist(), snapshot.tolist()) == ([4, 3, 2], [1, 2, 3])
    assert not view.flags.writeable
    assert growth.bytes_downloaded == 0 or not SHARES_MEMORY


def test_the_device_sees_writes_through_a_mapping():
    x = vast.zeros(3, dtype=vast.int32)
    with x.mapped() as a:
        a[0] = 1
        x += 1
        a[2] += 5
    assert (x + 0).tolist() == [2, 1, 6]


def test_an_array_on_a_mapping_is_backed_by_its_mem_ref():
    memory = Vast.MemRef.new(None, 16)
    x = Vast.Array.new_for_bytes(memory.map(Vast.MapFlags.WRITE), vast.int32, [2, 2])
    plain = Vast.Array.new_for_bytes(GLib.Bytes.new(b"\1\2"), vast.uint8, [2])
    assert x.get_mem_ref() is memory
    assert (str(plain.device), plain.is_read_only(), plain.tolist()) == ("cpu", True, [1, 2])


def test_one_element_converts_to_a_python_number():
    x = vast.asarray([2**64 - 1, 3], dtype=vast.uint64)
    assert (x[0].item(), int(x[1]), float(x[1]), bool(x[1]), "abcd"[x[1]]) == (
        2**64 - 1,
        3,
        3.0,
        True,
        "d",
    )
    with pytest.raises(ValueError, match="not one number"):
        bool(x)


def test_copies_and_pickles_have_memory_of_their_own():
    x = vast.asarray([[1, 2], [3, 4]], dtype=vast.int32).T
    others = [copy.copy(x), copy.deepcopy(x), pickle.loads(pickle.dumps(x))]
    x[...] = 0
    for other in others:
        assert_same(other, np.int32([[1, 3], [2, 4]]))
        assert other.device is x.device
    assert len({x, x, *others}) == 4
