import gc

import numpy as np
import pytest
from gates import held_up
from gi.repository import Vast
from kernels import kernel
from support import DEBUG_KEYS, assert_same, counting, record, run_python

import vast

KIB = 2**10
MIB = 2**20


@pytest.fixture
def pool(device):
    return vast.MemoryPool.new(device)


def reserve_filled(pool, n_bytes, seed):
    """Gives an array and what it must hold."""
    expected = np.random.default_rng(seed).integers(0, 256, n_bytes, np.uint8)
    x = pool.reserve_array(vast.uint8, [n_bytes])
    vast.asarray(expected, device="cpu", copy=False).get_mem_ref().copy_to(x.get_mem_ref())
    return x, expected


def assert_intact(*pairs):
    for x, expected in pairs:
        assert_same(x, expected)


def test_a_reservation_returns_with_its_last_slice_or_view(pool):
    part = pool.reserve(1000).slice(10, 20)
    view = np.asarray(pool.reserve_array(vast.int16, [3, 5])[1:])
    assert (pool.get_n_reservations(), pool.get_reserved()) == (2, 1024 + 128)
    del part, view
    assert (pool.get_n_reservations(), pool.get_reserved()) == (0, 0)
    for _ in range(2):
        pool.shrink_to_fit()
        assert pool.get_size() == 0


def test_growth_is_geometric(pool):
    held, sizes = [], set()
    for _ in range(4096):
        held.append(pool.reserve(4 * KIB))
        sizes.add(pool.get_size())
    assert sorted(sizes) == [2**power for power in range(16, 25)]


@pytest.mark.parametrize("presized", [True, False])
@pytest.mark.parametrize("sizes", [[MIB] * 4, [128, 9 * MIB + 1] * 2, range(1000, 300_000, 7001)])
def test_all_the_free_space_serves_one_request_without_a_second_copy(device, pool, sizes, presized):
    pool.resize(sum(size + 128 for size in sizes) if presized else 0)
    kept = [reserve_filled(pool, size, seed) for seed, size in enumerate(sizes)][1::2]
    before = pool.get_size()
    device.set_memory_limit(device.get_stats().live_bytes + (0 if presized else before // 2))
    kept.append(reserve_filled(pool, before - pool.get_reserved(), 0))
    assert pool.get_size() == pool.get_reserved() == before
    device.set_memory_limit(0)
    assert_intact(*kept)


def test_slabs_are_merged_when_the_limit_leaves_no_room_at_all(device, pool):
    held = []
    for size in (4, 8):
        pool.resize(size * MIB)
        held += [reserve_filled(pool, MIB, seed) for seed in range(4)]
    held = held[::2]
    device.set_memory_limit(device.get_stats().live_bytes)
    pool.reserve(4 * MIB)
    assert pool.get_size() == 8 * MIB
    device.set_memory_limit(0)
    assert_intact(*held)


def test_a_move_that_lacks_room_leaves_the_size(device, pool):
    pool.resize(8 * MIB)
    kept = reserve_filled(pool, 6 * MIB, 0)
    pool.resize(9 * MIB)
    device.set_memory_limit(device.get_stats().live_bytes)
    for call, cause in [
        (pool.reserve, f"{3 * MIB} bytes requested"),
        (pool.resize, "for a moment"),
    ]:
        with pytest.raises(MemoryError, match=cause):
            call(3 * MIB if call == pool.reserve else 7 * MIB)
        assert pool.get_size() == 9 * MIB
    device.set_memory_limit(0)
    assert_intact(kept)


def test_a_dropped_view_leaves_no_copy_behind(opencl):
    host = vast.Device.open("cpu")
    x, expected = reserve_filled(vast.MemoryPool.new(opencl), MIB, 0)
    before = host.get_stats().live_bytes
    assert_same(x, expected)
    assert host.get_stats().live_bytes == before


@pytest.mark.skipif("discrete" in DEBUG_KEYS, reason="the driver places a slab")
def test_a_kernel_sees_the_alignment(opencl):
    pool = vast.MemoryPool.new(opencl)
    pool.set_alignment(4096)
    z = pool.reserve_array(vast.uint64, [1])
    kernel("__kernel void find (__global ulong *z) { z[0] = (ulong) z; }")(z)
    assert z.item() % 4096 == 0


def test_a_short_move_of_much_data_takes_few_steps_and_little_memory(device, pool):
    pool.resize(16 * MIB)
    first, kept = pool.reserve(128), reserve_filled(pool, 15 * MIB + 77, 0)
    del first
    before = device.get_stats()
    pool.reserve(pool.get_size() - pool.get_reserved())
    assert device.get_stats().cached_bytes - before.cached_bytes <= 4 * MIB
    assert_intact(kept)


def test_views_aliases_and_bound_executors_survive_a_move(pool):
    gap, x = pool.reserve(KIB), pool.reserve_array(vast.float32, [4, 6])
    x[...] = vast.reshape(vast.arange(24, dtype=vast.float32), (4, 6))
    flat = Vast.Array.new_for_mem_ref(x.get_mem_ref().slice(24, 96), vast.float32, [18])

    def add_backwards(a, b):
        a += b[::-1]
        return a * 2

    executor = record(add_backwards, [6], [6])
    executor.set_input("x0", x[1])
    executor.set_input("x1", flat[:6])
    del gap
    for expected in (17, 34):
        pool.resize(pool.get_reserved() + expected * KIB)
        pool.shrink_to_fit()
        executor.run(None)
        assert flat[:7].tolist() == [expected] * 6 + [12]
        assert executor.get_output("y0").tolist() == [2 * expected] * 6


def test_queued_work_survives_a_move_which_does_not_wait_for_it(opencl):
    pool = vast.MemoryPool.new(opencl)
    pool.resize(3 * KIB)
    gap, x = pool.reserve(KIB), pool.reserve_array(vast.int64, [128])
    with held_up(opencl) as is_held_up:
        x[...] = vast.arange(128)
        del gap
        with vast.Queue.new(opencl):
            other = pool.reserve_array(vast.int64, [256])
            other[...] = -1
            x += 1
        assert is_held_up()
    assert (pool.get_size(), x.tolist()) == (3 * KIB, list(range(1, 129)))


def test_a_mapped_reservation_stays_while_the_pool_compacts_and_grows(pool):
    pool.resize(6 * KIB)
    held = [reserve_filled(pool, KIB, seed) for seed in range(6)]
    view = np.asarray(held[1][0])
    held = held[1::2]
    for size, pool_size in [(2 * KIB, 6 * KIB), (2 * KIB, 70 * KIB)]:
        held.append(reserve_filled(pool, size, size))
        assert pool.get_size() == pool_size
    assert np.asarray(held[0][0]).ctypes.data == view.ctypes.data
    assert_intact((view, held[0][1]), *held)


def test_a_refused_call_changes_nothing(device, pool):
    pool.resize(8 * KIB)
    kept = reserve_filled(pool, 2 * KIB, 0)
    view = np.asarray(kept[0])
    device.set_memory_limit(device.get_stats().live_bytes + MIB)
    for call, argument, error, cause in [
        (pool.resize, KIB, ValueError, "2048 are reserved"),
        (pool.resize, 4 * KIB, RuntimeError, "mapped or exported"),
        (pool.resize, 2 * MIB, MemoryError, "out of memory"),
        (pool.reserve, 2 * MIB, MemoryError, f"{2 * MIB} bytes requested"),
        (pool.set_alignment, 4096, RuntimeError, "pinned"),
        (pool.set_alignment, 0, ValueError, "power of two"),
        (pool.set_alignment, 384, ValueError, "power of two"),
    ]:
        with pytest.raises(error, match=cause):
            call(argument)
        assert (pool.get_size(), pool.get_alignment()) == (8 * KIB, 128)
    assert_intact(kept, (view, kept[1]))


def test_under_a_limit_a_pool_grows_by_no_more_than_it_must(device, pool):
    pool.resize(4 * MIB)
    kept = reserve_filled(pool, MIB, 0)
    device.set_memory_limit(device.get_stats().live_bytes + 2 * MIB)
    large = pool.reserve(5 * MIB)
    assert pool.get_size() == MIB + large.get_size()
    device.set_memory_limit(0)
    assert_intact(kept)


def test_a_new_alignment_holds_for_old_reservations_too(pool):
    held = [reserve_filled(pool, size, size) for size in (1, 8192, 300, 70_000)]
    assert_intact(*held[:2])
    pool.set_alignment(8192)
    held.append(reserve_filled(pool, 5, 5))
    assert pool.get_reserved() == 13 * 8192
    assert [np.asarray(x).ctypes.data % 8192 for x, _ in held] == [0] * 5
    assert_intact(*held)


def test_reservations_outlive_the_pool(device):
    before = device.get_stats().live_bytes
    kept = reserve_filled(vast.MemoryPool.new(device), 1000, 0)
    gc.collect()
    assert_intact(kept)
    del kept
    assert device.get_stats().live_bytes <= before


def test_a_pool_serves_a_device_or_one_executor(device, pool):
    executor = record(lambda x: x - vast.mean(x), [1000])
    executor.set_allocator(pool)
    executor.set_input("x0", vast.ones(1000, dtype=vast.float32))
    executor.run(None)
    assert pool.get_n_reservations() == 1
    with counting() as growth:
        executor.run(None)
    assert growth.driver_allocations == 0

    device.set_allocator(pool)
    x = vast.arange(5) * 2
    assert (x.tolist(), pool.get_n_reservations()) == ([0, 2, 4, 6, 8], 2)


def test_an_executor_refuses_memory_of_another_device(opencl):
    executor = record(vast.sin, [2])
    executor.set_allocator(vast.MemoryPool.new(vast.Device.open("cpu")))
    with pytest.raises(ValueError, match="gave memory of cpu, not of opencl"):
        executor.call([vast.ones(2, dtype=vast.float32)])


def test_an_exported_reservation_keeps_its_handle(opencl):
    pool = vast.MemoryPool.new(opencl)
    gap, memory = pool.reserve(KIB), pool.reserve(KIB)
    handle = memory.get_cl_mem(None).buffer
    del gap
    with pytest.raises(RuntimeError, match="exported"):
        pool.resize(KIB)
    pool.reserve(pool.get_size() - KIB)
    assert memory.get_cl_mem(None).buffer == handle != 0


def test_kernels_on_a_moving_pool_with_views_are_clean_under_oclgrind(oclgrind):
    program = """
        import test_cl_operation, test_pool
        device = vast.Device.get_default()
        pool = vast.MemoryPool.new(device)
        test_pool.test_views_aliases_and_bound_executors_survive_a_move(pool)
        device.set_allocator(pool)
        with vast.empty(3).mapped():
            test_cl_operation.test_a_plain_kernel_keeps_within_a_slice(32, "opencl", vast.fuse)
        print(device.get_name())
        """
    assert run_python(program, **oclgrind) == "Oclgrind Simulator"
