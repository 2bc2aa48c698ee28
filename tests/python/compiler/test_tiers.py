"""An OpenCL device on the host's cores runs the loops of `cpu` until kernels are compiled."""

import contextlib
import hashlib
import os
import random
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from kernels import COPY, kernel
from support import HAS_TIERS, assert_same, counting, run_python

import vast

pytestmark = [
    pytest.mark.opencl,
    pytest.mark.skipif(not HAS_TIERS, reason="the device has one tier"),
]

SHAPES = [(1, 1), (3, 5), (17, 33), (4, 20_011), (301, 257), (9001, 7)]
FORMULAS = [
    "{a} + {b}",
    "{a} - 0.3 * {b}",
    "{a} * {b} + {a}",
    "{a} / ({b} * {b} + 1)",
    "vast.sqrt(abs({a}))",
    "vast.where({a} < {b}, {a}, -{b})",
    "vast.maximum({a}, {b})",
    "{a}[::-1] + {b}[:, ::-1]",
    "vast.floor({a} * 7) + {b}",
    "{a} - vast.max({b}, axis={axis}, keepdims=True)",
    "{a} / vast.sum({b}, axis={axis}, keepdims=True)",
    "{a} - vast.mean({a} * {b}, axis={axis}, keepdims=True)",
    "vast.exp(-{a} * {a}) + vast.log(abs({b}))",
    "vast.sin({a}) * vast.tanh({b})",
    "abs({a}) ** {b}",
    "vast.cumulative_sum({a}, axis=1) + vast.roll({b}, 1, axis={axis})",
]


def digest_random_program(seed):
    """Gives the program's text, and a hash of the bits of its last values."""
    chance = random.Random(seed)
    shape, dtype = SHAPES[seed % len(SHAPES)], chance.choice(["float32", "float64"])
    numbers = np.random.default_rng(seed).standard_normal((2, *shape)).astype(dtype)
    values, lines = {"v0": vast.asarray(numbers[0]), "v1": vast.asarray(numbers[1])}, []
    for number in range(2, 9):
        a, b = f"v{number - 1}", chance.choice(list(values))
        lines.append(chance.choice(FORMULAS).format(a=a, b=b, axis=chance.choice([0, 1, None])))
        values[f"v{number}"] = eval(lines[-1], {"vast": vast}, values)
    results = [values["v5"], values["v8"]]
    values.clear()
    return lines, hashlib.sha256(b"".join(np.asarray(x).tobytes() for x in results)).hexdigest()


def run_with_empty_caches(tmp_path, program, **environment):
    folders = {"VAST_CACHE_DIR": tmp_path / "vast", "POCL_CACHE_DIR": tmp_path / "pocl"}
    return run_python(f"from compiler.test_tiers import *; {program}", **folders, **environment)


def count_compiles():
    return vast.Device.get_default().get_stats().kernels_compiled


def test_random_programs_give_the_same_bits_on_both_tiers():
    seeds = os.environ.get("VAST_TEST_SEEDS", "0:12").replace(":", ",")
    program = f"""
        from compiler.test_tiers import digest_random_program
        print(*map(digest_random_program, range({seeds})), sep="\\n")
        """
    first, compiled = (run_python(program, VAST_DEBUG=key) for key in ("", "compile-first"))
    assert first.splitlines() == compiled.splitlines()


def use_many_routines():
    device, host = vast.Device.get_default(), np.arange(60_000.0).reshape(200, 300) % 7
    for allocator in (None, vast.MemoryPool.new(device)):
        device.set_allocator(allocator)
        x = vast.asarray(host)
        assert_same(vast.sum(x * x + 1, axis=0), np.sum(host * host + 1, axis=0))
        assert_same(vast.sort(x), np.sort(host))
        assert_same(vast.cumulative_sum(x, axis=1), np.cumsum(host, axis=1))
        assert_same(x[x > 3], host[host > 3])
        assert_same(x @ x.T, host @ host.T)
    print(count_compiles(), device.get_stats().launches > 10)


def test_no_routine_waits_for_a_compile(tmp_path):
    assert run_with_empty_caches(tmp_path, "use_many_routines()") == "0 True"


def heat(until):
    """Repeats one large kernel, and checks each result."""
    host = np.arange(2**20, dtype=np.int32)
    x, expected, deadline = vast.asarray(host), (host * 3 + 1) ^ host, time.monotonic() + 100
    while not until():
        assert np.array_equal(np.asarray((x * 3 + 1) ^ x), expected)
        assert time.monotonic() < deadline


def has_loaded_code():
    """PoCL maps the code of a kernel from its cache, at the first launch."""
    return os.environ["POCL_CACHE_DIR"] in Path("/proc/self/maps").read_text()


def test_a_hot_kernel_is_compiled_in_the_background_and_found_by_the_next_process(tmp_path):
    program = """heat(until=has_loaded_code); turns = iter(range(40, -1, -1)); \
        heat(until=lambda: not next(turns)); print(count_compiles())"""
    for expected in ("1", "0"):
        assert run_with_empty_caches(tmp_path, program) == expected
    assert len(list((tmp_path / "vast").iterdir())) == 1


def find_helper(parent):
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            _, name, _, own_parent, *_ = path.read_text().split()
            if name.startswith("(vast-") and int(own_parent) == parent:
                return int(path.parent.name)
    return None


def disturb_helper(way):
    heat(until=lambda: find_helper(os.getpid()))
    helper = find_helper(os.getpid())
    # It would never finish, so a wait for it would show.
    os.kill(helper, signal.SIGSTOP)
    if way == "fork":
        child = os.fork()
        if child == 0:
            raise SystemExit(int(vast.sum(vast.ones(7, device="cpu"))))
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
    elif way == "interrupt":
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
        with pytest.raises(KeyboardInterrupt):
            heat(until=lambda: signal.raise_signal(signal.SIGINT))
    elif way == "crash":
        os.kill(helper, signal.SIGKILL)
        heat(until=lambda: not find_helper(os.getpid()))
    print(helper)


def is_running(process):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{process}/stat").read_text().split()[2] != "Z"
    return False


@pytest.mark.parametrize("way", ["exit", "fork", "interrupt", "crash"])
def test_a_background_compile_holds_nothing_up_and_ends_with_the_process(tmp_path, way):
    helper = int(run_with_empty_caches(tmp_path, f"disturb_helper({way!r})"))
    deadline = time.monotonic() + 20
    while is_running(helper):
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("pooled", [False, True])
def test_memory_passes_between_routines_and_own_kernels(opencl, pooled):
    pool = vast.MemoryPool.new(opencl)
    opencl.set_allocator(pool if pooled else None)
    copy, x = kernel(COPY), vast.zeros(5000, dtype=vast.float32)
    for _ in range(10):
        y = vast.empty_like(x)
        copy(x + 1, y)
        pool.shrink_to_fit()
        x = y * 2
    assert_same(x, np.full(5000, 2046, np.float32))


def interrupt_a_long_run():
    with vast.Graph() as graph:
        x = graph.add_input("x", "int32", [2000, 2000])
        for _ in range(150):
            x[...] = vast.max(x, axis=0) + 1
    executor, x = vast.GraphExecutor.new(graph, None), vast.zeros((2000, 2000), dtype=vast.int32)
    executor.set_input("x", x)
    executor.run(None)
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            executor.run(None)
    assert [value % 150 for value in np.unique(np.asarray(x))] == [0]


def test_an_interruption_between_steps_loses_no_work(tmp_path):
    run_with_empty_caches(tmp_path, "interrupt_a_long_run()")


def test_launches_count_the_steps_of_the_first_tier(opencl):
    x = vast.asarray(np.ones(100_000))
    with counting() as growth:
        y = x + 1
    assert (growth.launches, growth.kernels_compiled, float(y[0])) == (1, 0, 2)
