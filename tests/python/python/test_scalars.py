"""As in NumPy, `+=` rebinds a scalar, and writes to an array of rank 0."""

import operator

import numpy as np
import pytest
from support import assert_same

import vast

EXPRESSIONS = [
    "m[0, 1]",
    "m[0][1]",
    "m[0, 1, ...]",
    "m[0, 1][...]",
    "m[0, 1, ...][()]",
    "m[k, k]",
    "m[0][k]",
    "m.sum()",
    "m.max().astype('float32')",
    "m[0] @ m[1]",
    "-m[0, 1, ...]",
    "m[0, 1, ...].astype('float32')",
    "m[:1, :1].reshape(())",
    "xp.zeros(())",
    "xp.zeros_like(m[0, 0])",
    "xp.asarray(2.0)",
    "xp.asarray(m[0, 0])",
    "xp.where(m[0, 0] > 0, m[0, 0], m[0, 1])",
]


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_an_update_rebinds_or_writes_as_in_numpy(expression, mode):
    def update(xp, m):
        total = first = eval(expression, {"xp": xp, "m": m, "k": xp.argmax(m[0])})
        total += 5
        return total - first

    expected = np.arange(1.0, 5).reshape(2, 2)
    m = vast.asarray(expected)
    assert_same(mode(lambda m: update(vast, m))(m), update(np, expected))
    assert_same(m, expected)


def test_a_history_of_totals_keeps_each_one(mode):
    def add_up(m):
        total, history = m[0].sum(), []
        for row in m[1:]:
            history.append(total)
            total += row.sum()
        return history

    assert [x.item() for x in mode(add_up)(vast.ones((4, 2)))] == [2, 4, 6]


def test_a_scalar_that_a_graph_gives_is_rebound():
    total = first = vast.record(lambda x: {"y": x.sum()}, x=("f8", (2,)))(x=vast.ones(2))["y"]
    total += 1
    assert (first.item(), total.item()) == (2, 3)


def test_a_scalar_is_a_key_for_its_value():
    x = vast.asarray([3.0, 3, 4, np.nan])
    assert {3: "a", 4: "b"}[x[1]] == "a"
    assert len(set(x)) == 3


def test_a_position_in_an_array_gives_a_view_also_in_a_graph(mode):
    def write(xp, m, k):
        row = m[k]
        row += 1
        k += 1
        m[k] += 10
        m *= 2
        row[1:][...] = row[0]
        m[k][k] -= 7
        return row + 0

    expected, m = np.arange(9).reshape(3, 3), vast.reshape(vast.arange(9), (3, 3))
    result = mode(lambda *arrays: write(vast, *arrays))(m, vast.asarray(0))
    assert_same(result, write(np, expected, np.int64(0)))
    assert_same(m, expected)


@pytest.mark.parametrize("value", [True, -(2**63), 2**64 - 1, 0.1, 1 - 2j])
def test_numbers_come_back_whole(value):
    x = vast.asarray([value])
    assert (x.item(), type(x.item())) == (value, type(value))
    assert (complex(x[0]), bool(x)) == (complex(value), True)


@pytest.mark.parametrize("convert", [float, int, complex, operator.index])
def test_several_elements_are_no_number(convert):
    with pytest.raises(TypeError):
        convert(vast.arange(2))
