"""A process's surroundings: its kernel cache, its disk, its signals and its terminal."""

import os
import pty
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from gi.repository import Gio
from support import assert_same, run_compiled, run_python

import vast

COUNT_COMPILES = """
    x = vast.arange(3)
    x.tolist()
    print(x * 7, vast.Device.get_default().get_stats().kernels_compiled)
    """


@pytest.mark.kernels
def test_a_shared_or_damaged_cache_only_costs_compiles(tmp_path):
    def run(folder=tmp_path):
        return run_compiled(COUNT_COMPILES, VAST_CACHE_DIR=folder)

    with ThreadPoolExecutor(3) as pool:
        assert all(text.startswith("[ 0  7 14]") for text in pool.map(run, [tmp_path] * 3))
    assert run() == "[ 0  7 14] 0"
    first, second = tmp_path.iterdir()
    first.write_bytes(first.read_bytes()[:-100] + bytes(100))
    second.write_bytes(second.read_bytes()[:70])
    assert [run(), run()] == ["[ 0  7 14] 2", "[ 0  7 14] 0"]
    # Nobody can write there, not even root.
    assert run("/proc/self") == run(first) == "[ 0  7 14] 2"


@pytest.mark.kernels
@pytest.mark.parametrize(("count", "size", "n_kept"), [(4200, 1, 4094), (10, 2**26, 3)])
def test_the_cache_on_disk_drops_what_has_gone_unused_for_longest(tmp_path, count, size, n_kept):
    old = [tmp_path / f"{number:064x}" for number in range(count)]
    other = tmp_path / "notes.txt"
    for age, path in enumerate([*old, other]):
        path.touch()
        os.truncate(path, size)
        os.utime(path, (0, 10**9 - age))
    for expected in ("[ 0  7 14] 2", "[ 0  7 14] 0"):
        assert run_compiled(COUNT_COMPILES, VAST_CACHE_DIR=tmp_path) == expected
    assert [path for path in old if path.exists()] == old[:n_kept]
    assert other.exists()


@pytest.mark.kernels
def test_programs_that_nothing_uses_leave_memory():
    """Planning looks programs up without compiling them. Nothing is cached on disk."""
    program = """
        from kernels import COPY, kernel
        from support import counting, record
        x, held = vast.asarray(np.ones(2, np.float32)), kernel(COPY)

        def count_compiles():
            with counting() as growth:
                for source in (COPY, COPY + " "):
                    kernel(source)(x, vast.empty_like(x))
            return growth.kernels_compiled

        def formula(y, number):
            for bit in f"{number:09b}":
                y = vast.sin(y) if bit == "1" else vast.cos(y)
            return y

        print(count_compiles(), count_compiles())
        held(x, vast.empty_like(x))
        for number in range(300):
            record(lambda y: formula(y, number), [9]).explain_source()
        print(count_compiles())
        """
    assert run_python(program, VAST_CACHE_DIR="/dev/null").split() == ["2", "0", "1"]


@pytest.mark.parametrize("save", [vast.save, vast.savez, vast.savetxt])
def test_a_full_disk_is_named(save, tmp_path):
    path = tmp_path / ("a.npz" if save is vast.savez else "a.npy")
    path.symlink_to("/dev/full")
    with pytest.raises(OSError, match=r"cannot write .*a\.np.*No space"):
        save(path, vast.ones(100_000))


def test_the_applications_signal_handlers_stay():
    program = """
        import os, signal
        numbers, seen = [signal.SIGUSR1, signal.SIGUSR2, signal.SIGTERM, signal.SIGHUP], []
        for number in numbers:
            signal.signal(number, lambda number, _: seen.append(number))
        float(vast.sum(vast.sinh(vast.ones(5)) * os.getpid()))
        for number in numbers:
            signal.raise_signal(number)
        print(seen == numbers)
        """
    assert run_compiled(program, VAST_CACHE_DIR="/dev/null", POCL_KERNEL_CACHE=0) == "True"


def test_eight_threads_share_a_device_and_a_fused_function():
    shared, step = vast.arange(5000), vast.fuse(lambda x, y: (x + y) % 1000)

    def work(number):
        x = vast.full(5000, number)
        for _ in range(20):
            x = step(x, shared)
        return np.array(x)

    with ThreadPoolExecutor(8) as pool:
        for number, result in enumerate(pool.map(work, range(8))):
            assert_same(result, (number + 20 * np.arange(5000)) % 1000)


def test_a_long_run_shows_its_progress_on_a_terminal(tmp_path):
    """The run would take minutes, and is ended once it has said something."""
    with vast.Graph() as graph:
        x = vast.arange(2000.0)
        for _ in range(5000):
            x = vast.sum(vast.sin(x[:, None, None] * x[:, None] * x[:8]), axis=(1, 2))
        graph.add_output("x", x)
    graph.save(Gio.File.new_for_path(str(tmp_path / "graph.json")))
    screen, terminal = pty.openpty()
    command = ["vast", "run", "--device", "cpu", tmp_path / "graph.json"]
    with subprocess.Popen(command, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        try:
            while b" steps" not in shown:
                shown += os.read(screen, 1000)
        finally:
            process.kill()
            os.close(screen)
    assert b" of 5" in shown
