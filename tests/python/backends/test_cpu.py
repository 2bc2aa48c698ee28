"""What is special to the cpu back end: blocks and their ends, panels, threads and its queue."""

import numpy as np
import pytest
from support import assert_matches_numpy, assert_same, run_python

import vast


@pytest.fixture(autouse=True)
def on_cpu():
    with vast.Device.open("cpu").get_queue():
        yield


def whole_numbers(shape, dtype):
    return np.random.default_rng(0).integers(0, 8, shape).astype(dtype)


def views_and_reductions(xp, x):
    turned = xp.permute_dims(x, range(x.ndim)[::-1])
    results = {"turned": turned + 1, "both ways": turned[::-1] * turned, "all": xp.max(x)}
    for axis in range(x.ndim):
        results[f"sum {axis}"] = xp.sum(x, axis=axis)
        results[f"argmax {axis}"] = xp.argmax(x[..., ::-1], axis=axis)
        results[f"centred {axis}"] = x - xp.min(x, axis=axis, keepdims=True)
    return results


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "float64"])
@pytest.mark.parametrize(
    "shape",
    [(15,), (4097,), (70_001, 3), (3, 70_001), (531, 519), (20_001, 17), (67, 65, 33), (5,) * 7],
)
def test_blocks_panels_and_tiles_cover_odd_shapes(shape, dtype, mode):
    assert_matches_numpy(views_and_reductions, whole_numbers(shape, dtype), mode=mode)


def test_a_panel_is_kept_only_while_it_is_right():
    def distances(xp, points, centres):
        return {"nearest": xp.min(xp.sum((points[:, None] - centres) ** 2, axis=2), axis=1)}

    for width in (2, 16, 21):
        inputs = [whole_numbers((n, width), "float32") for n in (3001, 7)]
        assert_matches_numpy(distances, *inputs)


def test_no_loop_touches_memory_past_an_array():
    """Each array ends where a page that cannot be touched begins."""
    program = """
        import ctypes, mmap
        pages = mmap.mmap(-1, 5 * mmap.PAGESIZE)
        host = np.frombuffer(pages, np.float32)
        end = 4 * mmap.PAGESIZE // 4
        guard = ctypes.c_void_p(host[end:].ctypes.data)
        assert ctypes.CDLL(None).mprotect(guard, mmap.PAGESIZE, 0) == 0
        for n in [*range(1, 40), 255, 257, 2049]:
            x = vast.asarray(host[end - n : end], device="cpu")
            x[...] = 1
            x += x
            assert vast.sum(vast.reshape(x, (-1, 1)).T).item() == 2 * n
        print("whole")
        """
    assert run_python(program) == "whole"


def test_equal_rows_give_equal_sums_that_stay_accurate():
    row = np.random.default_rng(0).random(300_001, np.float32)
    rows = vast.asarray(np.tile(row, (40, 1)))
    for sums in (vast.sum(rows, axis=1), vast.sum(vast.asarray(rows.T, copy=True), axis=0)):
        assert np.unique(np.asarray(sums)).size == 1
        assert_same(sums[0], np.float32(row.sum(dtype=np.float64)), rtol=1e-6)


@pytest.mark.parametrize(("keys", "threads"), [("no-avx2", 1), ("no-avx512", 5)])
def test_any_instruction_set_and_number_of_threads_gives_the_results(keys, threads):
    program = """
        import test_cpu
        from support import assert_matches_numpy
        assert_matches_numpy(test_cpu.views_and_reductions, test_cpu.whole_numbers((531, 519), "f"))
        x = np.linspace(-800, 5, 999)
        functions = lambda xp, x: {f: getattr(xp, f)(x) for f in ("exp", "sin", "floor", "log")}
        assert_matches_numpy(functions, x, rtol=1e-14, atol=1e-320)
        print(vast.Device.get_default().get_name())
        """
    name = run_python(program, VAST_DEVICE="cpu", VAST_DEBUG=keys, VAST_THREADS=threads)
    assert name.startswith(f"Host, {threads} thread")
    assert name.endswith("baseline" if keys == "no-avx2" else ("AVX2", "baseline"))


@pytest.mark.parametrize(("keys", "is_done"), [("", "True"), ("async-cpu", "False")])
def test_the_queue_blocks_unless_told_otherwise(keys, is_done):
    program = """
        x, queue = vast.ones(2**16), vast.Device.get_default().get_queue()
        print(all((x + 1, queue.record_event().is_complete())[1] for _ in range(200)))
        """
    assert run_python(program, VAST_DEVICE="cpu", VAST_DEBUG=keys) == is_done


def test_ctrl_c_interrupts_a_long_kernel():
    program = """
        import os, signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
        endless = vast.broadcast_to(vast.ones(1000), (10**12, 1000))
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            vast.sum(endless).item()
        except KeyboardInterrupt:
            print("interrupted", flush=True)
        os._exit(0)
        """
    assert run_python(program, VAST_DEVICE="cpu") == "interrupted"


def test_a_forked_child_computes_with_threads_of_its_own():
    program = """
        import os, sys
        x = vast.ones(2**20) + 1
        x.device.synchronize()
        if os.fork() == 0:
            print(vast.sum(x + 1).item())
            sys.exit()
        assert os.wait()[1] == 0
        """
    assert run_python(program, VAST_DEVICE="cpu") == str(3.0 * 2**20)


def test_a_kernel_of_opencl_is_refused_by_name():
    with pytest.raises(
        RuntimeError, match="needs an OpenCL or CUDA device, since cpu has no compiler"
    ):
        vast.ClOperation(source="__kernel void k (__global int *x) {}")(
            vast.empty(1, dtype="int32")
        )
