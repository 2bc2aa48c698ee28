import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from gi.repository import Gio, GLib
from support import record

import vast


def start(executor, cancellable=None):
    """Gives a function that iterates the main loop until the callback, and gives the result."""
    calls = []
    executor.run_async(cancellable, lambda _, result: calls.append((result, threading.get_ident())))
    assert not calls

    def wait():
        while not calls:
            GLib.MainContext.default().iteration(True)
        assert calls[0][1] == threading.get_ident()
        return calls[0][0]

    return wait


def double_in_place(x):
    x *= 2
    return x + 0


def test_each_run_takes_the_inputs_that_were_bound_when_it_started():
    executor = record(lambda x: x + 1, [None])
    waits = []
    for i in range(20):
        executor.set_input("x0", vast.full(3, i, dtype=vast.float32))
        waits.append(start(executor))
    for i, wait in enumerate(waits):
        executor.run_finish(wait())
        assert executor.get_output("y0").tolist() == [i + 1] * 3


@pytest.mark.parametrize("device", [None, "cpu"])
def test_later_work_follows_a_run_without_the_main_loop(device):
    executor, x = (
        record(double_in_place, [None]),
        vast.ones(100_000, dtype=vast.float32, device=device),
    )
    executor.set_input("x0", x)
    waits = [start(executor) for _ in range(15)]
    assert float(x[-1]) == 2**15
    assert all(executor.run_finish(wait()) for wait in waits)


def test_errors_arrive_in_the_callback():
    executor = record(vast.add, [None], [None])
    with pytest.raises(ValueError, match="not bound"):
        executor.run_finish(start(executor)())
    executor.set_input("x0", vast.empty(2, dtype=vast.float32))
    executor.set_input("x1", vast.empty(3, dtype=vast.float32))
    with pytest.raises(ValueError, match="do not broadcast"):
        executor.run_finish(start(executor)())


def test_a_cancelled_run_leaves_the_executor_usable():
    executor, cancellable = record(lambda x: x + 1, [None]), Gio.Cancellable()
    executor.set_input("x0", vast.ones(3, dtype=vast.float32))
    cancellable.cancel()
    for run in (
        lambda: executor.run_finish(start(executor, cancellable)()),
        lambda: executor.run(cancellable),
    ):
        with pytest.raises(GLib.Error, match="ancelled"):
            run()
    executor.run_finish(start(executor)())
    assert executor.get_output("y0").tolist() == [2, 2, 2]


def test_threads_on_their_own_queues_share_one_array():
    total = vast.zeros(50_000, dtype=vast.int32)
    add = vast.fuse(lambda x, y: x.update("add", y))

    def work(amount):
        with vast.Queue.new(total.device):
            for _ in range(50):
                add(total, vast.full_like(total, amount))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, [1, 2, 3, 4]))
    assert set(total.tolist()) == {500}
