"""The caches, limits, pinned memory and foreign memory."""

import ctypes
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from gates import held_up
from gi.repository import GObject, Vast
from support import counting, needs_cache, needs_driver, run_python, started

import vast

MIB = 2**20


def live(device):
    return device.get_stats().live_bytes


@needs_cache
def test_freed_memory_is_cached_until_it_is_trimmed(device):
    Vast.MemRef.new(device, 3 * MIB)
    with counting() as growth:
        Vast.MemRef.new(device, 3 * MIB - 5)
    assert growth.driver_allocations == 0
    assert device.get_stats().cached_bytes >= 3 * MIB
    device.get_allocator().trim()
    assert device.get_allocator().get_cached() == 0


def test_a_size_class_wastes_at_most_a_quarter(device):
    sizes = [2**power + step for power in range(12, 25) for step in (-1, 0, 1, 2**power // 4 + 1)]
    for size in sizes:
        before = live(device)
        memory = Vast.MemRef.new(device, size)
        assert size <= live(device) - before <= 1.25 * memory.get_size()
        del memory


@needs_cache
def test_the_cache_keeps_the_newest_blocks_within_its_limit(device):
    cache = device.get_allocator()
    cache.set_limit(5 * MIB)
    blocks = [cache.allocate(size * MIB) for size in (1, 2, 3, 6)]
    while blocks:
        del blocks[0]
    assert cache.get_cached() == 5 * MIB
    cache.set_limit_fraction(3.5 * MIB / device.get_memory_size())
    assert cache.get_cached() == 3 * MIB
    for fraction in (-0.1, 1.5, float("nan")):
        with pytest.raises(ValueError, match="from 0 to 1"):
            cache.set_limit_fraction(fraction)


@pytest.mark.parametrize("growth", [1.03, 1.5, 2, 1 / 1.03, 1 / 2])
def test_outgrown_sizes_leave_the_cache(device, growth):
    cache = device.get_allocator()
    size = MIB if growth > 1 else 256 * MIB
    while MIB <= size <= 256 * MIB:
        array = cache.allocate(size)
        assert cache.get_cached() <= 3 * array.get_size() + 8 * MIB
        size = int(size * growth)


@needs_cache
def test_a_loop_over_nearby_sizes_soon_allocates_nothing(device):
    def turn():
        for size in (4, 5, 6, 8, 12):
            [Vast.MemRef.new(device, size * MIB) for _ in range(2)]

    turn()
    turn()
    with counting() as growth:
        turn()
    assert growth.driver_allocations == 0


def test_cached_memory_makes_way_under_a_limit(device):
    device.set_memory_limit(live(device) + 64 * MIB)
    Vast.MemRef.new(device, 32 * MIB)
    held = vast.full(48 * MIB, 7, dtype=vast.uint8)
    figures = rf"{32 * MIB + 1} bytes requested, {live(device)} live, 0 cached"
    with pytest.raises(MemoryError, match=f"out of memory: {figures}"):
        Vast.MemRef.new(device, 32 * MIB + 1)
    assert np.all(np.asarray(held) == 7)


def test_a_new_limit_also_binds_what_was_cached_or_live_before(device):
    before, held = live(device), Vast.MemRef.new(device, 8 * MIB)
    Vast.MemRef.new(device, 8 * MIB)
    device.set_memory_limit(before + MIB)
    del held
    with pytest.raises(MemoryError):
        Vast.MemRef.new(device, 8 * MIB)


def test_threads_that_keep_within_a_limit_are_never_refused(device):
    def churn(seed):
        with vast.Queue.new(device):
            for size in np.random.default_rng(seed).integers(MIB // 8, MIB // 4, 400):
                memory = Vast.MemRef.new(device, size)
                memory.slice(0, size // 2).copy_to(memory.slice(size - size // 2, size))
                del memory
        return seed

    device.set_memory_limit(live(device) + MIB)
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(churn, range(3))) == [0, 1, 2]


def test_rounding_refuses_nothing_that_fits_the_limit(device):
    device.set_memory_limit(live(device) + 9 * MIB)
    assert Vast.MemRef.new(device, 9 * MIB).get_size() == 9 * MIB


def test_a_request_beyond_the_device_is_a_memory_error(device):
    for allocator in (device.get_allocator(), vast.MemoryPool.new(device)):
        for size in (2**50, 2**64 - 1):
            with pytest.raises(MemoryError, match="bytes requested"):
                allocator.allocate(size)


def test_every_allocation_goes_through_the_devices_allocator(device):
    own, sizes = device.get_allocator(), []

    class Offsetting(GObject.Object, Vast.Allocator):
        def do_allocate(self, size):
            sizes.append(size)
            return own.allocate(size + 16).slice(16, size + 16)

    device.set_allocator(Offsetting())
    assert (vast.asarray(np.ones(3), copy=True) + 1).tolist() == [2, 2, 2]
    assert sizes == [24, 24]


@pytest.mark.parametrize("pooled", [False, True])
def test_memory_that_another_queue_still_fills_is_not_overwritten(device, pooled):
    device.set_allocator(vast.MemoryPool.new(device) if pooled else None)
    slow_fill = vast.fuse(lambda: vast.linspace(1, 2, 2 * MIB) ** 2.5)
    for _ in range(3):
        with vast.Queue.new(device):
            slow_fill()
        with vast.Queue.new(device):
            zeros = vast.zeros(2 * MIB)
        device.synchronize()
        assert not np.asarray(zeros).any()


@pytest.mark.shares
def test_foreign_memory_is_shared_and_released_once():
    host, released = np.arange(4, dtype=np.int32), []
    for device in (None, vast.Device.get_default()):
        memory = Vast.MemRef.new_for_data(
            device, host.ctypes.data, host.nbytes, Vast.MapFlags.WRITE, released.append, device
        )
        x = Vast.Array.new_for_mem_ref(memory.slice(4, 16), vast.int32, [3])
        del memory
        x.get_mem_ref().slice(0, 4).copy_to(x.get_mem_ref().slice(8, 12))
        assert (host.tolist(), device in released) == ([0, 1, 2, 1], False)
        del x
        assert released.count(device) == 1
    with pytest.raises(ValueError, match="NULL"):
        Vast.MemRef.new_for_data(None, None, 4, Vast.MapFlags.READ, None)


def test_poison_fills_what_is_handed_out_and_taken_back():
    program = """
        from memory import test_allocators
        for device in map(vast.Device.open, ["opencl", "cpu"]):
            test_allocators.check_poison(device, device.get_allocator())
        test_allocators.check_poison(device, vast.MemoryPool.new(device))
        print("poisoned")
        """
    assert run_python(program, VAST_DEBUG="poison") == "poisoned"


def check_poison(device, allocator):
    view = allocator.allocate(1000).map(Vast.MapFlags.WRITE)
    address = Vast.mapping_get_address(view)
    assert ctypes.string_at(address, 1000) == b"\xa5" * 1000
    ctypes.memset(address, 0, 1000)
    del view
    device.synchronize()
    if isinstance(allocator, vast.MemoryPool) or allocator.get_limit() > 0:
        assert ctypes.string_at(address, 1000) == b"\xa5" * 1000


@needs_driver
class TestWhileTheDeviceIsBusy:
    @pytest.fixture
    def device(self, opencl):
        return opencl

    @needs_cache
    def test_a_block_is_reused_at_once_only_on_its_own_queue(self, device):
        with held_up(device):
            started(vast.ones(12345))
            with vast.Queue.new(device), counting() as elsewhere:
                kept = vast.empty(12345)
            with counting() as here:
                started(vast.empty_like(kept))
        assert (elsewhere.driver_allocations, here.driver_allocations) == (1, 0)

    def test_freeing_and_trimming_do_not_wait(self, device):
        pool = vast.MemoryPool.new(device)
        with held_up(device) as is_held_up:
            started(vast.ones(MIB))
            device.get_allocator().trim()
            pool.reserve_array(vast.float64, [MIB])[...] = 1
            del pool
            assert is_held_up()

    def test_a_lack_of_memory_waits_for_pending_frees(self, device):
        with held_up(device, seconds=0.2) as is_held_up:
            device.set_memory_limit(live(device) + 12 * MIB)
            started(vast.ones(MIB))
            with vast.Queue.new(device):
                started(vast.empty(MIB))
            assert not is_held_up()

    def test_pinned_memory_is_copied_in_the_background_and_not_reused_before(self, device):
        pinned = device.get_host_allocator()
        source, result = (
            vast.Array.new_for_mem_ref(pinned.allocate(80), vast.int64, [10]) for _ in "ab"
        )
        with source.mapped() as elements:
            elements[...] = range(10)
        del elements
        with held_up(device) as is_held_up:
            x = source.to_device(device) * 2
            x.get_mem_ref().copy_to(result.get_mem_ref())
            del source
            with vast.Array.new_for_mem_ref(
                pinned.allocate(80), vast.int64, [10]
            ).mapped() as other:
                other[...] = -1
            assert is_held_up()
        assert result.tolist() == list(range(0, 20, 2))


def test_a_discrete_device_uploads_through_the_pinned_cache_without_waiting():
    program = """
        from gates import held_up
        from support import assert_same
        device, host = vast.Device.open("opencl"), np.arange(9 * 2**20 + 3)
        with held_up(device, seconds=0.5) as is_held_up:
            small = vast.asarray(host[:1000], device=device)
            host[:1000] = 0
            print(is_held_up())
        large = vast.asarray(host, device=device)
        assert_same(large.to_device("cpu"), host)
        assert_same(small, np.arange(1000))
        view, memory = np.asarray(large), large.get_mem_ref()
        shared = vast.asarray(view[:-1], device="cpu", copy=False)
        shared.get_mem_ref().copy_to(memory.slice(8, memory.get_size()))
        assert_same(view[1:], host[:-1])
        pinned = device.get_host_allocator()
        print(pinned.get_cached() >= min(pinned.get_limit(), 2**24))
        """
    assert run_python(program, VAST_DEBUG="discrete").split() == ["True", "True"]
