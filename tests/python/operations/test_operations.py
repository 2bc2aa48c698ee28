"""Built-in operations, subclasses, and operations as nodes of a graph."""

import json
import re

import numpy as np
import pytest
from gi.repository import Gio, Vast
from kernels import AXPY, COPY, HostCopy, kernel, ramp
from support import assert_same, count_kernels, counting, record, recorded

import vast


def test_every_routine_is_found_by_name_and_described():
    names = vast.Operation.list_names()
    assert {"add", "sum", "index", "assign", "eye"} <= set(names)
    described = {
        name: [p.name for p in vast.Operation.lookup(name).list_parameters()] for name in names
    }
    assert described["add"] == ["x1", "x2", "out"]
    assert described["var"] == ["x", "out", "axes", "keepdims", "correction"]
    assert described["update"] == ["destination", "value", "operation"]
    assert all(len(set(own)) == len(own) > 0 and "" not in own for own in described.values())
    assert [p.is_optional for p in vast.Operation.lookup("clip").list_parameters()] == [0, 1, 1, 0]


def test_a_routine_writes_into_its_last_argument(mode):
    add, total = (
        vast.Operation.lookup("add"),
        vast.Operation.lookup("sum", axes=[0], keepdims=False),
    )

    @mode
    def compute(x, z):
        add(x[::-1], 1, x)
        total(x, z)

    x, z = vast.asarray(ramp(2, 3)), vast.empty(3)
    compute(x, z)
    assert_same(x, ramp(2, 3)[::-1] + 1)
    assert z.tolist() == [5, 7, 9]
    assert [add.get_access(i, 3) for i in (1, 2)] == [vast.MapFlags.READ, vast.MapFlags.WRITE]


@pytest.mark.parametrize(
    ("use", "error", "message"),
    [
        (lambda x: vast.Operation.lookup("plus"), ValueError, "no operation 'plus'"),
        (lambda x: vast.Operation.lookup("sum", axis=0), TypeError, "no option 'axis'"),
        (lambda x: vast.Operation.lookup("sum", axes=0), TypeError, "'axes' must be a list"),
        (lambda x: vast.Operation.lookup("astype")(x, x), TypeError, "'dtype' is missing"),
        (
            lambda x: vast.Operation.lookup("add")(x, x),
            TypeError,
            "3 arguments with its output, not 2",
        ),
        (lambda x: vast.Operation.lookup("add")(x, 0.5, x), TypeError, "int8 cannot take"),
        (lambda x: vast.Operation.lookup("add")(x, x, x[1:]), ValueError, "does not broadcast"),
    ],
)
def test_a_misused_routine_is_named(use, error, message, mode):
    with pytest.raises(error, match=message):
        mode(use)(vast.empty(3, dtype=vast.int8))


def test_a_host_operation_runs_between_fused_kernels():
    copy = HostCopy()

    def compute(x):
        middle = vast.empty_like(x)
        copy((x * 2)[::-1], middle)
        return middle + x

    executor = record(compute, [None])
    assert copy.calls == []
    for n in (3, 4):
        assert_same(*executor.call([vast.asarray(ramp(n))]), 2 * ramp(n)[::-1] + ramp(n))
    assert copy.calls == [[True, False]] * 2
    assert re.search(
        r"operation 2\n.*HostCopy.*kernel 3.*follows +operation 2", executor.explain(), re.DOTALL
    )
    assert count_kernels(executor) == 2


def test_an_override_may_use_routines_while_another_graph_is_recorded():
    class Double(vast.Operation):
        def do_invokev(self, arrays):
            arrays[0] *= 2

    x, executor = vast.asarray(ramp(3)), record(lambda x: (Double()(x), x)[1], [3])
    with vast.Graph():
        executor.call([x])
    assert x.tolist() == [0, 2, 4]


def test_an_override_cannot_write_what_it_only_reads():
    class Liar(HostCopy):
        def do_get_access(self, index, n_arrays):
            return vast.MapFlags.READ

    with pytest.raises(ValueError, match="read-only"):
        recorded(Liar())(vast.empty(1), vast.empty(1))


def test_an_exception_in_an_override_reaches_the_caller(mode):
    failure = KeyError("mine")

    class Failing(vast.Operation):
        def do_invokev(self, arrays):
            raise failure

    class Silent(vast.Operation):
        def do_invokev(self, arrays):
            return False

    class Abstract(vast.Operation):
        pass

    with pytest.raises(KeyError) as caught:
        mode(Failing())(vast.empty(1))
    assert caught.value is failure
    for operation, message in [(Silent(), "did not say why"), (Abstract(), "does not override")]:
        with pytest.raises(RuntimeError, match=message):
            mode(operation)()


@pytest.mark.kernels
def test_a_subclass_chains_up_and_gets_the_kernels_errors(mode):
    class Add(vast.ClOperation):
        def do_invokev(self, arrays):
            return vast.ClOperation.do_invokev(self, [*arrays, vast.Array.new_int(1)])

    add, y = mode(Add(source=AXPY)), vast.asarray(ramp(3))
    add(vast.broadcast_to(vast.asarray(ramp(3)), 3), y)
    assert y.tolist() == [0, 2, 4]
    with pytest.raises(TypeError, match="takes float32, not float64"):
        add(vast.empty(3), y)


@pytest.mark.kernels
def test_an_executor_uploads_a_host_input_once_for_all_its_kernels():
    axpy = kernel(AXPY)

    def compute(x):
        y = vast.zeros_like(x)
        for _ in range(5):
            axpy(x, y, 1)
        return y

    executor = record(compute, [8])
    executor.set_input("x0", vast.asarray(ramp(8), device="cpu"))
    with counting() as growth:
        executor.run(None)
    assert (growth.bytes_uploaded, growth.bytes_downloaded) == (32, 0)
    assert_same(executor.get_output("y0"), 5 * ramp(8))


def list_edges(executor):
    return {
        (int(a), int(b)) for a, b in re.findall(r"step(\d+) -> step(\d+)", executor.explain_dot())
    }


@pytest.mark.kernels
def test_independent_steps_have_no_edge_and_their_own_streams():
    copy = kernel(COPY)

    def compute(x, z):
        copy(x[:, 0], z[:, 0])
        copy(x[:, 1], z[:, 1])
        z[:, 2] = x[:, 2] * 2
        copy(z[1], z[0])
        return z

    executor = record(compute, (4, 3), (4, 3))
    assert list_edges(executor) == {(1, 4), (2, 4), (3, 4)}
    assert re.findall(r"stream +(\d)", executor.explain()) == ["1", "2", "3", "1"]
    assert len(re.findall("follows", executor.explain())) == 1


@pytest.mark.kernels
def test_reusing_memory_adds_no_edge():
    copy = kernel(COPY)

    def compute(*pairs):
        for x in pairs:
            middle = vast.empty_like(x[0])
            copy(x[0], middle)
            copy(middle, x[1])
        return pairs[0]

    assert list_edges(record(compute, (2, 9), (2, 9))) == {(1, 2), (3, 4)}


@pytest.mark.kernels
def test_many_writes_to_one_buffer_keep_their_order():
    axpy = kernel(AXPY)

    def compute(ones, z):
        for row in [*range(100), *range(100)]:
            axpy(ones, z[row], 1)
            axpy(z[row], z[(row * 7 + 1) % 100], -1)

    expected = np.zeros((100, 32), np.float32)
    for row in [*range(100), *range(100)]:
        expected[row] += 1
        expected[(row * 7 + 1) % 100] -= expected[row]
    z = vast.zeros((100, 32), dtype=vast.float32)
    recorded(compute)(vast.ones(32, dtype=vast.float32), z)
    assert_same(z, expected)


@pytest.mark.kernels
def test_a_graph_with_kernels_saves_with_their_includes_and_sizes(tmp_path):
    (tmp_path / "axpy.h").write_text(AXPY)
    (tmp_path / "main.cl").write_text('#include <cl/vast.h>\n#include "axpy.h"\n')
    axpy, file = (
        vast.ClOperation.new_from_file(None, tmp_path / "main.cl", "axpy"),
        Gio.File.new_for_path(str(tmp_path / "graph.json")),
    )
    with vast.Graph() as graph:
        x = graph.add_input("x", vast.float32, [4])
        y = x + 1
        axpy(x, y, 10)
        axpy.set_global_size(2)
        axpy.set_local_size(2)
        axpy.set_local_memory("unused", 8)
        axpy(x, y, 0.5)
        graph.add_output("y", y)
    graph.save(file)
    text = (tmp_path / "graph.json").read_text()
    for name in ("axpy.h", "main.cl"):
        (tmp_path / name).unlink()

    loaded = vast.Graph.load(file)
    assert vast.GraphExecutor.new(loaded, None).call([vast.asarray(ramp(4))])[0].tolist() == [
        1,
        12.5,
        23,
        34,
    ]
    loaded.save(file)
    assert (tmp_path / "graph.json").read_text() == text
    assert len(json.loads(text)["kernels"]) == 1
    assert str(tmp_path) not in text


@pytest.mark.parametrize(
    "make", [HostCopy, lambda: type("Mine", (Vast.ClOperation,), {})(source=COPY)]
)
def test_a_graph_with_a_subclass_refuses_to_save(make, tmp_path):
    with vast.Graph() as graph:
        make()(graph.add_input("x", vast.float32, [1]), graph.add_input("y", vast.float32, [1]))
    with pytest.raises(
        RuntimeError, match=r"subclass \S*(HostCopy|Mine).*only a plain ClOperation"
    ):
        graph.save(Gio.File.new_for_path(str(tmp_path / "graph.json")))
    assert list(tmp_path.iterdir()) == []


def test_on_cpu_a_host_operation_runs_and_a_kernel_is_refused():
    x, z = (vast.asarray(ramp(3) * k, device="cpu") for k in (1, 0))
    recorded(HostCopy())(x, z)
    assert_same(z, ramp(3))
    with pytest.raises(RuntimeError, match="needs an OpenCL or CUDA device"):
        recorded(kernel(COPY))(x, z)
