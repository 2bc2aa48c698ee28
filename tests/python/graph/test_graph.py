"""Recording a graph, and running it with an executor."""

import gc
import threading

import numpy as np
import pytest
from support import assert_same, counting, record

import vast


def floats(*values, **options):
    return vast.asarray(np.array(values, np.float32), **options)


def run(executor, *inputs):
    for i, x in enumerate(inputs):
        executor.set_input(f"x{i}", x)
    executor.run(None)
    return executor.get_output("y0")


def increment(x):
    x += 1
    return x[::-1]


def test_recording_launches_nothing_and_infers_what_it_can():
    with counting() as growth, vast.Graph() as graph:
        x = graph.add_input("x", vast.int16, (-1, 3))
        y = vast.mean(x[1:] + vast.ones(3), axis=0, keepdims=True)
    assert (x.shape, x.size, y.shape, y.dtype, y.device) == (
        (None, 3),
        None,
        (1, 3),
        vast.float64,
        None,
    )
    assert growth.launches == 0


def test_one_executor_takes_any_size_and_strides():
    executor = record(lambda x: x[1:] - vast.mean(x), [None])
    for host in (np.arange(4), np.arange(9), np.arange(8)[::-2]):
        x = host.astype(np.float32)
        assert_same(run(executor, vast.asarray(x[::-1])[::-1]), x[1:] - x.mean())


def test_a_held_output_is_never_overwritten():
    executor = record(lambda x: x + 1, [2])
    outputs = [run(executor, floats(i, i)) for i in range(4)]
    assert [y.tolist() for y in outputs] == [[i + 1, i + 1] for i in range(4)]


@pytest.mark.parametrize("device", [None, "cpu"])
def test_writes_reach_the_input_and_a_returned_view_shares_it(device):
    x = floats(1, 2, 3, 4, device=device)
    y = run(record(increment, [None]), x[::2])
    assert (x.tolist(), y.tolist()) == ([2, 2, 4, 4], [4, 2])
    assert y.get_mem_ref() is x.get_mem_ref()


@pytest.mark.kernels
def test_host_inputs_that_overlap_are_staged_together():
    def chase(a, b):
        a += 1
        return b + 0

    host = np.zeros(4, np.float32)
    inputs = [vast.asarray(part, device="cpu", copy=False) for part in (host[:3], host[1:])]
    with counting() as growth:
        y = run(record(chase, [3], [3]), *inputs)
    assert (y.tolist(), host.tolist(), growth.bytes_uploaded) == ([1, 1, 0], [1, 1, 1, 0], 16)


def test_a_weak_scalar_binds_to_an_input_of_rank_0():
    executor = record(vast.add, [2], [])
    assert run(executor, floats(1, 2), vast.Array.new_int(3)).tolist() == [4, 5]


def test_a_captured_array_is_read_at_each_run_and_never_written():
    weights = floats(1, 2)
    executor = record(lambda x: x + weights, [2])
    weights += 1
    assert run(executor, floats(1, 1)).tolist() == [3, 4]
    with pytest.raises(ValueError, match="captured"):
        record(lambda x: weights[:1].assign(x), [1])


def test_arrays_made_while_recording_start_afresh_at_each_run():
    def accumulate(x):
        total = vast.asarray([10, 20], dtype=vast.float32)
        total[1:] += x[1:]
        return total

    executor = record(accumulate, [2])
    assert [run(executor, floats(1, 1)).tolist() for _ in range(2)] == [[10, 21]] * 2


def test_recording_belongs_to_one_thread():
    results = []
    with vast.Graph():
        thread = threading.Thread(target=lambda: results.append((floats(1, 2) + 1).tolist()))
        thread.start()
        thread.join()
    assert results == [[2, 3]]


def test_a_graph_300000_nodes_deep_runs_and_is_freed():
    def deepen(x):
        one = vast.Array.new_int(1)
        for _ in range(300_000):
            x = vast.add(x, one)
        return x

    executor = record(deepen, [2])
    assert run(executor, floats(0, 1)).tolist() == [300_000, 300_001]
    del executor
    gc.collect()


def test_a_symbolic_array_is_refused_outside_its_graph():
    x = vast.Graph().add_input("x", vast.float32, [2])
    with pytest.raises(RuntimeError, match="symbolic"):
        x + 1
    with pytest.raises(ValueError, match="another graph"):
        record(lambda y: x + y, [2])
    for read in (np.asarray, bool, lambda x: record(abs, [2]).set_input("x0", x)):
        with pytest.raises(TypeError, match="symbolic array has no values"):
            read(x)


def test_names_and_recordings_cannot_repeat():
    graph = vast.Graph()
    graph.add_output("y", graph.add_input("x", vast.bool, ()))
    with pytest.raises(ValueError, match="already has an input 'x'"):
        graph.add_input("x", vast.bool, ())
    with pytest.raises(ValueError, match="already has an output 'y'"):
        graph.add_output("y", graph.get_input("x"))
    with graph, pytest.raises(RuntimeError, match="already"):
        graph.begin()
    with pytest.raises(RuntimeError, match="not the one"):
        graph.end()


@pytest.mark.parametrize(
    ("use", "error", "message"),
    [
        (lambda e: e.run(None), ValueError, "the input 'x0' is not bound"),
        (lambda e: e.get_output("y0"), RuntimeError, "before a run"),
        (lambda e: e.get_output("z"), ValueError, "no output 'z'; it has y0"),
        (lambda e: e.set_input("z", floats(1)), ValueError, "no input 'z'; it has x0, x1"),
        (lambda e: e.set_input("x1", floats(1)), ValueError, r"input 'x1': .* \(3,\), not \(1,\)"),
        (lambda e: e.set_input("x0", floats([1])), ValueError, r"\(\?,\), not \(1, 1\)"),
        (lambda e: e.set_input("x0", vast.empty(3)), TypeError, "takes float32, not float64"),
        (lambda e: run(e, floats(1, 2), floats(1, 2, 3)), ValueError, "add: the shapes"),
        (lambda e: e.call([floats(1)]), TypeError, "takes 2 inputs, not 1"),
    ],
)
def test_a_misused_executor_names_the_cause(use, error, message):
    with pytest.raises(error, match=message):
        use(record(vast.add, [None], [3]))


def test_a_run_that_is_refused_writes_nothing():
    x = floats(1, 2)
    with pytest.raises(ValueError, match="broadcast"):
        run(record(lambda a, b: increment(a) + b, [None], [None]), x, floats(1, 2, 3))
    assert x.tolist() == [1, 2]


@pytest.mark.shares
def test_a_host_input_that_shares_a_device_inputs_memory_sees_its_writes():
    def chase(a, b):
        a += 1
        return b + 0

    x = floats(0, 0)
    assert run(record(chase, [2], [2]), x, vast.asarray(x, device="cpu", copy=False)).tolist() == [
        1,
        1,
    ]
