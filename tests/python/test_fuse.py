"""The Python side of `vast.fuse`."""

import collections
import math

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
        vast.fuse(vast.add)(vast.ones(3), vast.asarray(np.ones(3), device="cpu"))
