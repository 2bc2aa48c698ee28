"""Plain calls fuse, and nothing but their speed shows it."""

import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import workloads
from programs import Program, assign, fresh
from support import DEBUG_KEYS, assert_same, counting, run_python, started

import vast

N = 50_000
defers = pytest.mark.skipif("no-defer" in DEBUG_KEYS, reason="deferral is turned off")


@defers
@pytest.mark.parametrize("name", ["chain", "softmax", "potential"])
def test_plain_code_is_one_launch(name):
    function, *_ = workloads.WORKLOADS[name]
    shape = {"chain": (N,), "softmax": (300, 300), "potential": (300, 3)}[name]
    count = function.__code__.co_argcount - 1
    hosts = [np.random.default_rng(i).random(shape, "f4") for i in range(count)]
    arrays = [vast.asarray(x) for x in hosts]
    with counting() as growth:
        result = function(vast, *arrays)
    assert growth.launches == 1
    assert_same(result, function(np, *hosts), rtol=1e-4, atol=1e-5)


@defers
def test_a_dropped_result_is_never_computed():
    x = started(vast.ones(N))
    with counting() as growth:
        vast.sin(x) + 1
    assert growth.launches == 0


@defers
def test_a_long_loop_holds_flat_memory_and_few_kernels(device):
    u, expected = started(vast.zeros(5000)), np.zeros(5000)
    before = device.get_stats()
    for step in range(2000):
        for v in (u, expected):
            v[1:-1] += 0.25 * (v[2:] - 2 * v[1:-1] + v[:-2]) + step / 1000
    after = device.get_stats()
    assert_same(u, expected)
    assert after.live_bytes == before.live_bytes
    assert after.kernels_compiled - before.kernels_compiled < 8
    assert after.launches - before.launches <= 2 * 2000 + 100


@defers
def test_dropped_inputs_are_not_kept_for_long():
    program = """
        total, piece = vast.zeros(2**21), np.ones(2**21)
        for _ in range(40):
            total += vast.asarray(piece)
        print(total.device.get_stats().peak_bytes // piece.nbytes, total[0].item())
        """
    peak, total = run_python(program).split()
    assert int(peak) < 10
    assert float(total) == 40


def test_a_flush_starts_the_calls(device):
    x = vast.ones(N)
    x += 1
    assert device.get_queue().flush()
    assert x[-1].item() == 2


def test_a_view_on_the_host_follows_each_write():
    x = vast.zeros(N)
    x += 1
    view = np.asarray(x)
    x += 1
    assert view[0] == 2


def test_a_write_by_the_host_comes_after_the_calls_that_read():
    x = vast.ones(N)
    before = x * 2
    with x.mapped() as elements:
        elements[:] = 5
        during = x * 2
        elements[:] = 7
    assert (before[0].item(), during[0].item()) == (2, 10)


@pytest.mark.shares
def test_shared_memory_is_read_and_written_by_the_call():
    host = np.ones(N)
    x = vast.asarray(host, copy=False)
    doubled = x * 2
    x += 1
    assert host[0] == 2
    host[:] = 0
    assert doubled[0].item() == 2


def test_views_and_parts_of_a_pending_result_share_its_memory():
    z = vast.ones(N, dtype=vast.complex128) * (1 + 2j)
    imaginary, tail = z.imag, z[10:]
    imaginary[::2] += 1
    tail.real[...] = tail.imag * 2
    assert z[9:12].tolist() == [1 + 2j, 6 + 3j, 4 + 2j]


def test_equal_results_do_not_share_memory():
    x = vast.zeros(N)
    first, second = vast.exp(x), vast.exp(x)
    first += 1
    assert (first[0].item(), second[0].item()) == (2, 1)


def test_other_queues_and_threads_see_pending_calls(device):
    x = vast.zeros(N)
    x += 1
    with vast.Queue.new(device):
        x *= 3
    with ThreadPoolExecutor(1) as pool:
        y = pool.submit(lambda: x + 1).result()
        x += 100
    assert (x[0].item(), y[0].item()) == (103, 4)


def test_threads_that_end_lose_no_write():
    x = vast.zeros(N, dtype=vast.int32)

    def count():
        for _ in range(50):
            x[...] += 1

    threads = [threading.Thread(target=count) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert_same(x, np.full(N, 200, "int32"))


def test_errors_come_from_the_call_and_lose_nothing(device):
    x = vast.zeros(N)
    x += 1
    with pytest.raises(ValueError, match="broadcast"):
        x + x[1:]
    with pytest.raises(IndexError, match="out of range"):
        x[vast.arange(N) + 1]
    with pytest.raises(MemoryError):
        vast.broadcast_to(x, (N, N, N)) + x
    device.set_memory_limit(device.get_stats().live_bytes + x.nbytes * 3 // 2)
    x += 1
    kept = x + 1
    with pytest.raises(MemoryError):
        x + 2
    assert (x[0].item(), kept[0].item()) == (2, 3)


@defers
def test_only_the_call_that_lacks_memory_fails(device):
    x = started(vast.zeros(N))
    device.set_memory_limit(device.get_stats().live_bytes + 4 * x.nbytes)
    results = []

    @vast.fuse
    def compute():
        x[...] += 1
        results.extend([x[:, None] + x, x + 1])

    with pytest.raises(MemoryError):
        compute()
    assert (x[0].item(), results[1][0].item()) == (1, 2)
    with pytest.raises(MemoryError, match="could not be computed"):
        results[0][0, 0].item()


def test_a_forked_child_has_the_pending_calls():
    program = """
        import os
        x = vast.ones(50_000)
        x += 1
        if os.fork() == 0:
            os._exit(int(x.sum()) // 50_000)
        print(os.waitstatus_to_exitcode(os.wait()[1]), x[0].item())
        """
    assert run_python(program, VAST_DEVICE="cpu", VAST_DEBUG="") == "2 2.0"


class Disturber:
    """Runs a random program line by line, and looks at its arrays between the lines."""

    def __init__(self, seed, pool):
        self.program, self.pool = Program(seed, length=16), pool
        self.random, self.views = random.Random(seed), []
        self.actual, self.expected = (
            {"xp": xp, "fresh": fresh, "assign": assign}
            | {f"v{i}": xp.asarray(x.copy()) for i, x in enumerate(self.program.inputs)}
            for xp in (vast, np)
        )

    def read(self, name):
        assert_same(np.array(self.actual[name]), self.expected[name], name)

    def view(self, name):
        self.views.append((np.asarray(self.actual[name]), self.expected[name]))

    def export(self, name):
        self.views.append((np.from_dlpack(self.actual[name], device="cpu"), self.expected[name]))

    def write(self, name):
        if self.expected[name].flags.writeable:
            with self.actual[name].mapped() as elements:
                elements[...] = self.expected[name][...] = 1

    def read_elsewhere(self, name):
        self.pool.submit(self.read, name).result()

    def drop_unused(self, rest):
        for name in self.list_names():
            if name not in rest and name not in self.program.outputs:
                del self.actual[name], self.expected[name]

    def list_names(self):
        return [name for name in self.actual if name.startswith("v")]

    def run(self):
        actions = [self.read, self.view, self.export, self.write, self.read_elsewhere]
        for number, line in enumerate(self.program.lines):
            exec(line, self.expected)
            if self.random.random() < 0.15:
                self.pool.submit(exec, line, self.actual).result()
            else:
                exec(line, self.actual)
            for view, expected in self.views:
                assert_same(view, expected, f"a view after {line}")
            self.views = [pair for pair in self.views if self.random.random() < 0.7]
            if self.random.random() < 0.7:
                self.drop_unused(" ".join(self.program.lines[number + 1 :]))
            if self.random.random() < 0.3 and self.list_names():
                self.random.choice(actions)(self.random.choice(self.list_names()))
        for name in self.list_names():
            self.read(name)


def disturb(seeds):
    with ThreadPoolExecutor(1) as pool, np.errstate(all="ignore"):
        for seed in seeds:
            Disturber(seed, pool).run()


@pytest.mark.parametrize(
    "seed", range(*map(int, os.environ.get("VAST_TEST_SEEDS", "31:47").split(":")))
)
def test_a_disturbed_program_matches_numpy(seed):
    disturb([seed])


def test_so_it_does_without_deferral():
    program = """
        import test_deferral, support
        test_deferral.disturb(range(31, 39))
        x = vast.ones(50_000)
        with support.counting() as growth:
            y = (x + 1) * 2
        print(growth.launches)
        """
    assert run_python(program, VAST_DEVICE="cpu", VAST_DEBUG="no-defer") == "2"
