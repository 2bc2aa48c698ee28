"""`vast.record`, calling a graph, and extents of None."""

import gc
import math

import numpy as np
import pytest
from support import assert_same, counting

import vast

ANY_MATRIX = (vast.float32, (None, None))
MATRIX = np.arange(12, dtype="float32").reshape(3, 4)


def to_lists(result):
    if isinstance(result, dict):
        return {name: x.tolist() for name, x in result.items()}
    if isinstance(result, tuple):
        return tuple(x.tolist() for x in result)
    return result if result is None else result.tolist()


@pytest.mark.parametrize(
    "function",
    [
        lambda x, y: x - y,
        lambda x, y: (x - y,),
        lambda x, y: (y, x * 2),
        lambda x, y: {"b": x - y, "a": x.sum()},
        lambda x, y: x.fill(y[0]),
    ],
)
def test_a_graph_gives_what_its_function_gives_also_from_a_file(function, tmp_path):
    graph = vast.record(function, x=ANY_MATRIX, y=MATRIX[0])
    graph.save(tmp_path / "graph.json")
    for callable_graph in (graph, vast.Graph.load(tmp_path / "graph.json")):
        x, host = vast.asarray(MATRIX), MATRIX.copy()
        result = callable_graph(y=vast.asarray(MATRIX[1]), x=x)
        assert to_lists(result) == to_lists(function(host, MATRIX[1]))
        assert_same(x, host)


def test_a_graph_runs_on_the_device_of_its_inputs_and_takes_host_data():
    graph = vast.record(lambda x, k: x * k, x=(vast.float32, None), k=(vast.float32, ()))
    for device in ("cpu", None):
        x = vast.asarray(MATRIX[0], device=device)
        assert graph(x=x, k=np.float32(2)).device == x.device
    assert_same(graph(x=MATRIX[0], k=3), MATRIX[0] * 3)
    assert_same(graph(x=[1, 2], k=0.5), np.float32([0.5, 1]))


def test_a_write_to_host_data_is_refused():
    with pytest.raises(ValueError, match="read-only"):
        vast.record(lambda x: x.fill(0), x=MATRIX)(x=MATRIX)


def test_a_graph_that_has_grown_gives_its_new_outputs():
    with vast.Graph() as graph:
        x = graph.add_input("x", vast.int64, ())
        graph.add_output("a", x + 1)
    assert to_lists(graph(x=1)) == {"a": 2}
    graph.add_output("b", x)
    assert to_lists(graph(x=1)) == {"a": 2, "b": 1}


def test_a_graph_that_was_called_is_freed():
    graph = vast.record(lambda x: x + 1, x=MATRIX)
    graph(x=MATRIX)
    reference = graph.weak_ref()
    del graph
    gc.collect()
    assert reference() is None


def test_explaining_runs_nothing():
    graph = vast.record(lambda x: vast.exp(x) + 1, x=ANY_MATRIX)
    x = vast.asarray(MATRIX)
    with counting() as growth:
        assert "input x: float32 (3, 4)\n" in graph.explain(x=x)
        assert "assumed" in graph.explain()
        assert graph.explain("dot").startswith("digraph")
    assert growth.launches == 0


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: vast.record(abs, x=vast.float32), "example array or a pair"),
        (lambda: vast.record(abs, x=2.5), "example array or a pair"),
        (lambda: vast.record(lambda x: (x, (x, x)), x=MATRIX), "'return_1' is a tuple"),
        (lambda: vast.record(lambda x: x, x=MATRIX)(y=MATRIX), r"inputs \['x'\], not \['y'\]"),
        (lambda: vast.record(lambda x: x, x=MATRIX)(x=MATRIX.astype(int)), "takes float32"),
    ],
)
def test_misuse_is_named(use, message):
    with pytest.raises(TypeError, match=message):
        use()
    assert vast.Graph.get_recording() is None


def compute_with_extents(xp, x):
    rows, columns = x.shape
    scaled = x + 0
    scaled /= rows + 1
    return {
        "size": x / (x.size + 1),
        "in place": scaled,
        "reflected": (columns - 1) * x - 1 / (1 + rows),
        "integers": x.astype(xp.int64) + -columns // 2,
        "root": xp.sqrt(columns) + x.astype(xp.float64),
        "ufunc": np.multiply(x, rows),
        "choice": xp.where(xp.greater(rows, 2), x, -x),
        "out": np.add(x, 1, out=xp.zeros_like(x)),
        "extent": columns,
        "power": x * columns**-1,
        "numpy scalar": x * (np.float32(2) * columns),
        "ravel": x.ravel(),
        "einsum": np.einsum("ij,kj,kl->il", x, x, x),
        "average": np.average(x, axis=1, weights=x + 1),
    }


def test_unknown_extents_work_as_operands():
    graph = vast.record(lambda x: compute_with_extents(vast, x), x=ANY_MATRIX)
    for host in (MATRIX, MATRIX[:2, :3], MATRIX[:0]):
        actual = graph(x=host)
        for name, expected in compute_with_extents(np, host).items():
            assert_same(actual[name], expected, name, rtol=1e-6)


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (lambda x: x[1 : x.shape[0]], "from the end"),
        (lambda x: x[1 : 1 + (x.shape[0] - 2)], "from the end"),
        (lambda x: x[:: x.size], "from the end"),
        (lambda x: x / len(x), r"x\.shape\[0\] for len"),
        (list, r"x\.shape\[0\] for len"),
        (lambda x: vast.zeros(x.shape), "zeros_like"),
        (lambda x: x.reshape(x.shape[0], -1), "-1 in reshape"),
        (lambda x: x / math.sqrt(x.size), r"vast\.sqrt"),
        (lambda x: x if x.shape[0] == 3 else -x, r"vast\.where"),
        (lambda x: x if x.shape[0] != x.shape[1] else -x, r"vast\.where"),
        (lambda x: x / round(x.size / 2), r"vast\.sqrt"),
        (lambda x: x if x.size else -x, r"vast\.where"),
        (lambda x: x * max(x.shape), r"vast\.where"),
        (lambda x: x.astype(vast.int8) + x.size, "to int64 or to a float"),
    ],
)
def test_a_use_that_needs_an_unknown_extent_says_what_to_write(function, advice):
    with pytest.raises(TypeError, match=advice):
        vast.record(lambda x: function(x), x=ANY_MATRIX)
