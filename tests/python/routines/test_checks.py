"""Errors that depend on values come alike from plain calls, fused functions and graphs."""

import numpy as np
import pytest
from gi.repository import Gio, Vast
from support import assert_same, record

import vast


def call_plainly(function, *arrays):
    return function(*arrays)


def call_fused(function, *arrays):
    return vast.fuse(function)(*arrays)


@pytest.fixture(params=["plain", "fused", "graph", "file"])
def call(request, tmp_path):
    def call_graph(function, *arrays):
        with vast.Graph() as graph:
            symbols = [graph.add_input(f"x{i}", x.dtype, x.shape) for i, x in enumerate(arrays)]
            graph.add_output("y", function(*symbols))
        if request.param == "file":
            file = Gio.File.new_for_path(str(tmp_path / "graph.json"))
            graph.save(file)
            graph = Vast.Graph.load(file)
        return vast.GraphExecutor.new(graph, None).call(list(arrays))[0]

    return {"plain": call_plainly, "fused": call_fused}.get(request.param, call_graph)


def test_a_required_condition_fails_with_its_own_message_before_later_writes(call):
    def step(x):
        x += 1
        x *= 2
        Vast.require(x < 9, Vast.Error.OVERFLOW, "x passes 100% of {}")
        x -= 1
        return x

    x = vast.asarray([0, 1])
    assert call(step, x).tolist() == [1, 3]
    assert call(step, x).tolist() == [3, 7]
    with pytest.raises(OverflowError, match=r"^x passes 100% of \{\}$"):
        call(step, x)
    assert x.tolist() == [8, 16]


def test_a_condition_without_elements_holds():
    assert Vast.require(vast.zeros((0, 3)), Vast.Error.VALUE, "never")


@pytest.mark.parametrize("edges", [[0, 2, 1, 3], [0, np.nan, 3]])
def test_falling_edges_are_refused(call, edges):
    with pytest.raises(ValueError, match=r"^histogram: the edges must not fall"):
        call(lambda x, e: Vast.histogram(x, e, None), vast.ones(3), vast.asarray(edges))


@pytest.mark.parametrize(
    ("dtype", "extent", "index"),
    [
        ("int8", 127, 127),
        ("int8", 127, -128),
        ("uint8", 255, 255),
        ("int64", 5, 2**32),
        ("int64", 5, -(2**32)),
        ("uint32", 5, 2**32 - 1),
    ],
)
def test_an_index_just_out_of_range_is_refused(call, dtype, extent, index):
    message = f"^take: index {index} is out of range for axis 0, whose extent is {extent}$"
    with pytest.raises(IndexError, match=message):
        call(vast.take, vast.zeros(extent), vast.asarray(np.array([0, index], dtype)))


@pytest.mark.parametrize(("dtype", "extent"), [("uint8", 256), ("int8", 128), ("int8", 300)])
def test_an_index_that_its_dtype_keeps_in_range_needs_no_check(dtype, extent):
    table, indices = np.arange(extent) * 3, np.arange(256).astype(dtype)
    assert_same(vast.take(vast.asarray(table), vast.asarray(indices)), table[indices])
    for length, is_checked in [(extent, False), (127, True)]:
        executor = record(vast.take, [length], [256], dtype=dtype)
        assert ("invokes   check" in executor.explain()) == is_checked
