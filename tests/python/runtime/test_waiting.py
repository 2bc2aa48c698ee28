"""Futures, progress, cancellation and Ctrl-C. Events order these tests, never the clock."""

import asyncio
import threading

import numpy as np
import pytest
from gi.repository import Gio, GLib
from kernels import SPIN, kernel, make_axpy, ramp
from support import counting, record, run_compiled, run_python

import vast


class Gate(vast.Operation):
    """Holds its worker until it is opened, then adds 1 to its array."""

    def __init__(self):
        super().__init__()
        self.reached, self.opened = threading.Event(), threading.Event()

    def do_invokev(self, arrays):
        self.thread = threading.get_ident()
        self.reached.set()
        assert self.opened.wait(60)
        arrays[0] += 1


def chain(n_steps, before=lambda x: None):
    axpy = make_axpy()

    def compute(x, y):
        before(y)
        for _ in range(n_steps):
            axpy(x, y, 1)
        return y

    executor = record(compute, [3], [3])
    executor.set_input("x0", vast.asarray(ramp(3)))
    executor.set_input("x1", vast.zeros(3, dtype=vast.float32))
    return executor


def test_futures_work_under_plain_asyncio_and_keep_their_order():
    async def main():
        gate, x = Gate(), vast.asarray(ramp(3))
        futures = [gate.invoke_future(x), make_axpy().invoke_future(x, x, 1)]
        await asyncio.to_thread(gate.reached.wait)
        assert not any(future.done() for future in futures)
        gate.opened.set()
        await asyncio.gather(*futures)
        assert gate.thread != threading.get_ident()
        return x.tolist()

    assert asyncio.run(main()) == [2, 4, 6]


@pytest.mark.kernels
def test_a_future_raises_what_the_call_does():
    class Failing(vast.Operation):
        def do_invokev(self, arrays):
            raise KeyError("mine")

    async def main():
        with pytest.raises(KeyError, match="mine"):
            await Failing().invoke_future()
        with pytest.raises(RuntimeError, match="does not compile"):
            await kernel("nonsense").invoke_future()
        with pytest.raises(ValueError, match="not bound"):
            await record(abs, [1]).run_future()

    asyncio.run(main())


@pytest.mark.parametrize("way", ["run", "loop", "future"])
def test_progress_counts_every_step_on_the_callers_thread(way):
    executor, reports = chain(11), []
    executor.connect(
        "progress", lambda _, *counts: reports.append((*counts, threading.get_ident()))
    )

    async def main():
        await executor.run_future()

    if way == "loop":
        loop = GLib.MainLoop()
        executor.run_async(None, lambda _, result: (executor.run_finish(result), loop.quit()))
        loop.run()
    else:
        executor.run(None) if way == "run" else asyncio.run(main())
    assert reports == [(done, 11, threading.get_ident()) for done in range(1, 12)]
    assert executor.get_output("y0").tolist() == [0, 11, 22]


def test_cancelling_returns_while_the_worker_is_held_and_skips_the_rest():
    gate, cancellable, results = Gate(), Gio.Cancellable(), []
    executor = chain(20, gate)
    executor.run_async(cancellable, lambda _, result: results.append(result))
    assert gate.reached.wait(60)
    with counting() as growth:
        cancellable.cancel()
        assert not results
        while not results:
            GLib.MainContext.default().iteration(True)
        with pytest.raises(GLib.Error, match="ancelled"):
            executor.run_finish(results[0])
        gate.opened.set()
        vast.Device.get_default().synchronize()
    assert growth.launches <= 1

    executor.set_input("x1", vast.zeros(3, dtype=vast.float32))
    executor.run(None)
    assert executor.get_output("y0").tolist() == [1, 21, 41]


def test_cancelling_a_future_cancels_the_call():
    async def main():
        gate, x = Gate(), vast.asarray(ramp(3))
        first, second = gate.invoke_future(x), make_axpy().invoke_future(x, x, 1)
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(second, 0.01)
        await asyncio.sleep(0)
        gate.opened.set()
        await first
        return x.tolist()

    assert asyncio.run(main()) == [1, 2, 3]


def test_a_run_stops_within_a_few_steps_of_a_cancellation():
    executor, cancellable = chain(100), Gio.Cancellable()
    executor.connect("progress", lambda *_: cancellable.cancel())
    with counting() as growth, pytest.raises(GLib.Error, match="ancelled"):
        executor.run(cancellable)
    assert growth.launches <= 8


@pytest.mark.parametrize(
    "wait", [lambda x: x.device.synchronize(), lambda x: x.device.get_queue().finish()]
)
def test_waiting_for_a_queue_includes_calls_still_on_a_worker(wait):
    gate, x = Gate(), vast.asarray(ramp(3))
    gate.invokev_async([x], None, None)
    threading.Timer(0.05, gate.opened.set).start()
    with counting() as growth:
        wait(x)
    assert growth.launches == 1


@pytest.mark.shares
def test_another_wrapper_of_the_same_host_memory_follows_an_asynchronous_write():
    gate, host = Gate(), ramp(3)
    first, second = (vast.asarray(host, copy=False) for _ in range(2))
    gate.invokev_async([first], None, None)
    threading.Timer(0.05, gate.opened.set).start()
    assert (second * 1).tolist() == [1, 2, 3]


def test_calls_from_several_threads_never_wait_for_one_without_a_worker():
    axpy, x, y = make_axpy(), vast.asarray(ramp(3)), vast.zeros(3, dtype=vast.float32)

    def start_many():
        for _ in range(300):
            axpy.invokev_async([x, y, vast.Array.new_int(1)], None, None)

    threads = [threading.Thread(target=start_many) for _ in range(2)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert np.array(y).tolist() == [0, 600, 1200]


def test_an_asynchronous_call_cannot_be_recorded():
    async def main():
        with vast.Graph():
            future = Gate().invoke_future()
        with pytest.raises(RuntimeError, match="cannot be recorded"):
            await future

    asyncio.run(main())


@pytest.mark.kernels
def test_ctrl_c_interrupts_each_kind_of_wait():
    """The kernel would run for days, so the program leaves without waiting for it."""
    program = f"""
        import os, signal, threading
        from support import record
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
        x, spin = vast.zeros(1, dtype=vast.uint32), vast.ClOperation(source={SPIN!r})
        executor = record(lambda x: x + 1, [1], dtype="uint32")
        executor.set_input("x0", x)
        executor.run(None)
        spin(x, 10**15)
        waits = [x.item, x.__array__, x.device.synchronize, lambda: executor.run(None)]
        for wait in waits:
            threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
            try:
                wait()
            except KeyboardInterrupt:
                print("interrupted", flush=True)
        os._exit(0)
        """
    assert run_python(program).split() == ["interrupted"] * 4


@pytest.mark.kernels
def test_exit_during_the_first_compile_is_clean(tmp_path):
    program = """
        import time
        from support import record
        executor = record(vast.sin, [None], dtype="float64")
        for _ in range(20):
            executor.set_input("x0", vast.asarray(np.ones(99), device="cpu"))
            executor.run_async(None, lambda *_: None)
        time.sleep(0.05)
        print("leaving")
        """
    assert run_compiled(program, VAST_CACHE_DIR=tmp_path, POCL_CACHE_DIR=tmp_path) == "leaving"
