import gc

import numpy as np
import pyopencl
import pyopencl.array
import pyopencl.tools
import pytest
from gates import held_up
from support import assert_same, counting

import vast

pytestmark = [pytest.mark.opencl, pytest.mark.filterwarnings("ignore::pyopencl.CompilerWarning")]


@pytest.fixture
def queue(opencl):
    """Another queue than Vast's, in the same context."""
    return pyopencl.CommandQueue(opencl.get_queue().to_pyopencl().context)


def test_a_view_of_theirs_is_shared(queue):
    host = np.arange(24, dtype=np.int32).reshape(4, 6)
    theirs = pyopencl.array.to_device(queue, host)
    with counting() as growth:
        ours = vast.asarray(theirs[::-2, 1:])
        ours += 100
    host[::-2, 1:] += 100
    assert_same(theirs.get(), host)
    assert (ours.device, growth.bytes_uploaded) == (vast.Device.open("opencl"), 0)
    view = np.asarray(ours)
    theirs.fill(1)
    assert np.asarray(ours).sum() == view.size


@pytest.mark.parametrize("pooled", [False, True])
def test_ours_is_shared_and_kept_alive(opencl, queue, pooled):
    opencl.set_allocator(vast.MemoryPool.new(opencl) if pooled else None)
    ours = vast.arange(10, dtype=vast.float32)
    theirs = ours[4:].to_pyopencl(queue)[1:]
    assert ours[::-3].to_pyopencl(queue).strides == (-12,)
    del ours
    gc.collect()
    vast.zeros(10, dtype=vast.float32)
    assert theirs.get().tolist() == [5, 6, 7, 8, 9]
    assert vast.asarray(theirs[::-2]).tolist() == [9, 7, 5]


def test_the_two_queues_follow_each_other(opencl, queue):
    ours = vast.zeros(4, dtype=vast.int32)
    theirs, result = ours.to_pyopencl(queue), np.empty(4, np.int32)
    with held_up(opencl):
        ours += 1
        pyopencl.enqueue_copy(
            queue, theirs.data, theirs.data, src_offset=0, dst_offset=8, byte_count=4
        )
        pyopencl.enqueue_fill_buffer(queue, theirs.data, np.int32(5), 0, 4)
        ours *= 2
        reading = pyopencl.enqueue_copy(queue, result, theirs.data, is_blocking=False)
        queue.flush()
    reading.wait()
    assert result.tolist() == [10, 2, 2, 2]


def test_a_buffer_of_their_pool_is_not_reused_while_vast_has_it(queue):
    pool = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue))
    ours = vast.asarray(pyopencl.array.to_device(queue, np.arange(3), allocator=pool))[1:]
    gc.collect()
    assert (pool.active_blocks, ours.tolist()) == (1, [1, 2])
    del ours
    gc.collect()
    assert pool.active_blocks == 0


def test_a_context_of_their_own_is_another_device(opencl):
    queue = pyopencl.CommandQueue(pyopencl.Context([opencl.get_queue().to_pyopencl().device]))
    ours = vast.asarray(pyopencl.array.to_device(queue, np.arange(3.0)))
    assert ours.device is not vast.Device.open("opencl")
    assert (ours.to_device("opencl") + vast.ones(3)).tolist() == [1, 2, 3]
    assert vast.asarray(pyopencl.array.empty(queue, (0, 2), np.int8)).shape == (0, 2)


def test_read_only_memory_stays_so(queue):
    buffer = pyopencl.Buffer(queue.context, pyopencl.mem_flags.READ_ONLY, 16)
    ours = vast.asarray(pyopencl.array.Array(queue, 4, np.int32, data=buffer))
    for use in (lambda: ours.__setitem__(0, 1), ours.to_pyopencl):
        with pytest.raises(ValueError, match="read-only"):
            use()


@pytest.mark.parametrize(
    "layout", [{"strides": (8,)}, {"offset": 4}, {"strides": (-4,)}, {"strides": (2**62,)}]
)
def test_a_layout_beyond_the_buffer_is_refused(queue, layout):
    buffer = pyopencl.Buffer(queue.context, pyopencl.mem_flags.READ_WRITE, 16)
    with pytest.raises(ValueError, match=r"passes the ends|too large"):
        vast.asarray(pyopencl.array.Array(queue, 4, np.int32, data=buffer, **layout))
