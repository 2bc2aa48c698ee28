"""The Python side of `vast.fuse`."""

import collections
import dataclasses
import math
import types

import numpy as np
import pytest
from support import counting

import vast


def test_a_function_is_recorded_once_for_each_signature():
    recorded = []

    @vast.fuse
    def scale(x, y, factor=2):
        recorded.append((x.shape, x is y, factor))
        return x * factor

    a, b = vast.ones(3), vast.ones(3)
    for _ in range(2):
        scale(a, b), scale(b, a), scale(a, a), scale(a[1:], b), scale(a, b, factor=math.nan)
    assert len(recorded) == 4
    assert [math.copysign(1, scale(a, b, zero)[0]) for zero in (0.0, -0.0)] == [1, -1]


def test_equal_numbers_of_different_types_are_told_apart():
    add = vast.fuse(vast.add)
    x = vast.empty(0, dtype=vast.bool)
    assert [add(x, one).dtype for one in (True, 1, 1.0)] == [vast.bool, vast.int64, vast.float64]


def test_old_recordings_are_dropped():
    recorded = []
    note = vast.fuse(recorded.append)
    for number in [*range(1000), 999, 0]:
        note(number)
    assert recorded == [*range(1000), 0]


def test_containers_pass_in_and_out():
    Pair = collections.namedtuple("Pair", "first second")

    @vast.fuse
    def swap(state, *, pair):
        return {"pair": Pair(pair.second, pair.first), "rest": [state["x"][1:], None, "text"]}

    x, y = vast.asarray([1, 2]), vast.asarray([3])
    result = swap({"x": x}, pair=Pair(x, y))
    assert [a.tolist() for a in (result["pair"].first, result["rest"][0])] == [[3], [2]]
    assert result["rest"][1:] == [None, "text"]


def test_a_nested_function_joins_the_outer_kernel():
    inner = vast.fuse(lambda x: x * 2)
    x = vast.ones(3)
    with counting() as growth:
        y = vast.fuse(lambda x: inner(inner(x) + 1))(x)
    assert (y.tolist(), growth.launches) == ([6, 6, 6], 1)


def test_an_exception_ends_the_recording():
    with pytest.raises(TypeError, match="symbolic array has no values"):
        vast.fuse(lambda x: x if x > 0 else -x)(vast.ones(()))
    assert vast.Graph.get_recording() is None


def test_host_arrays_are_refused():
    with pytest.raises(TypeError, match=r"not ndarray; vast\.asarray"):
        vast.fuse(abs)(np.ones(3))
    with pytest.raises(ValueError, match="different devices"):
        vast.fuse(vast.add)(vast.ones(3, device="opencl"), vast.asarray(np.ones(3), device="cpu"))


def test_the_attributes_of_an_object_are_part_of_the_signature():
    class Model:
        def __init__(self):
            self.factor, self.weights = 2, vast.asarray([1.0])

        @vast.fuse
        def apply(self, x):
            return x * self.factor * self.weights

    model, x = Model(), vast.asarray([1.0])
    assert model.apply(x).item() == 2
    model.factor = 3
    assert model.apply(x).item() == 3
    model.weights = vast.asarray([10.0])
    assert model.apply(x).item() == 30


def test_a_dataclass_is_a_container():
    @dataclasses.dataclass(frozen=True)
    class State:
        x: vast.Array
        factor: float

    step = vast.fuse(lambda state: State(state.x * state.factor, 0))
    results = [step(State(vast.asarray([3]), factor)).x for factor in (2, 2.0)]
    assert [(x.item(), x.dtype) for x in results] == [(6, vast.int64), (6, vast.float64)]


def test_an_array_cannot_leave_by_a_way_that_a_later_call_would_miss():
    x = vast.ones(1)
    with pytest.raises(TypeError, match="cannot rebind"):
        vast.fuse(lambda state: state.update(x=state["x"] + 1))({"x": x})
    with pytest.raises(TypeError, match="cannot rebind"):
        vast.fuse(lambda state: setattr(state, "x", state.x + 1))(types.SimpleNamespace(x=x))
    with pytest.raises(TypeError, match="returns its arrays in"):
        vast.fuse(lambda x: types.SimpleNamespace(x=x))(x)


def test_a_moved_capture_is_read_at_each_call_and_a_list_is_not():
    host = vast.asarray(np.zeros(2), device="cpu")
    moved, listed = (
        vast.fuse(lambda: host.to_device("opencl")),
        vast.fuse(lambda: vast.asarray([1.0])),
    )
    moved(), listed()
    with host.mapped() as elements:
        elements[:] = 5
    assert moved().tolist() == [5, 5]
    with counting() as growth:
        assert listed().tolist() == [1]
    assert growth.bytes_uploaded == 0


def test_reshape_without_a_copy_goes_by_the_true_strides():
    flatten = vast.fuse(lambda x: vast.reshape(x.T, -1, copy=False))
    assert flatten(vast.asarray([[1, 2], [3, 4]]).T).tolist() == [1, 2, 3, 4]
