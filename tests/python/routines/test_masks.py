"""A selection by a mask is counted only when its length is needed."""

import threading

import numpy as np
import pytest
from support import assert_matches_numpy, assert_same, counting, recorded, started

import vast

RNG = np.random.default_rng(0)
X, Y = RNG.integers(-9, 9, (2, 60, 50)).astype("f4")

WRITES = [
    "x[m] = 3",
    "x[m] += 2",
    "x[m] *= y[m]",
    "x[m] = x[m] ** 2 + 1",
    "x[m] = xp.where(y[m] > 0, xp.abs(x[m]), xp.clip(y[m], -2, 2))",
    "x[m] = (x[m] > y[m]).astype('int8')",
    "x[m] -= y[m] * y[0, 0, ...]",
    "x[rows] += y[rows] * y[0]",
    "x[rows, 1] = -y[rows, 2]",
    "x.T[m.T] += 1",
]


def run(line, xp, x, y):
    exec(line, {"xp": xp, "x": x, "y": y, "m": y > x, "rows": x[:, 0] > 0})
    return {}


@pytest.mark.parametrize("line", WRITES)
def test_a_write_through_the_same_mask_matches_numpy(line, mode):
    assert_matches_numpy(lambda *arguments: run(line, *arguments), X, Y, mode=mode)


@pytest.mark.parametrize("line", WRITES)
def test_it_is_one_pass_with_no_count(line):
    x, y = vast.asarray(X), vast.asarray(Y)
    with counting() as growth:
        run(line, vast, x, y)
    # A mask or a value that is read from other elements of x is stored first.
    assert growth.launches <= 2
    assert growth.bytes_downloaded == 0


@pytest.mark.parametrize(
    "line",
    [
        "t = x[m]; x += 1; y[m] = t",
        "t = x[m]; m[...] = m[::-1]; x[m] = t",
        "t = x[m] + 1; float(x.sum()); x[m] = t",
        "t = x[m]; u = t; t += 1; y[m] = u * t.sum()",
        "t = x[m]; t[::2] = 0; t -= 1; x[m] = t",
        "x[m] = y[m[::-1]]",
        "x[m] += xp.arange(int(m.sum()))",
        "x[m] = x[m][::-1]",
        "x[rows] = y[rows, 0][:, None]",
        "y[0, :20] = [t.sum() for t in [x[x == k] * 2 for k in range(20)]]",
    ],
)
def test_any_other_use_matches_numpy(line):
    assert_matches_numpy(lambda *arguments: run(line, *arguments), X, Y, mode=lambda f: f)


def test_errors_name_the_packed_shapes():
    x = vast.arange(6)
    with pytest.raises(ValueError, match=r"\(2,\) and \(3,\)"):
        x[x > 3] + x[x > 2]
    with pytest.raises(TypeError, match="float64"):
        x[x > 3] += 0.5
    assert x.tolist() == list(range(6))


def test_a_graph_refuses_a_use_of_the_length():
    with pytest.raises(TypeError, match="cannot be recorded in a graph"):
        recorded(lambda x: x[x > 0].max())(vast.arange(3))


def test_selections_that_are_kept_take_little_memory(device):
    x = started(vast.arange(100_000))
    before = device.get_stats().live_bytes
    groups = [x[x % 100 == k] for k in range(100)]
    assert device.get_stats().live_bytes - before < 12 * x.nbytes
    assert [len(group) for group in groups] == [1000] * 100


def test_another_thread_may_write_to_the_source_meanwhile():
    for _ in range(20):
        x = started(vast.ones(50_000))
        selection = x[x > 0]
        writer = threading.Thread(target=lambda x=x: (x.fill(7), x[0].item()))
        writer.start()
        assert_same(selection, np.ones(50_000))
        writer.join()


@pytest.mark.parametrize("dtype", ["bool", "int8", "float32", "complex128"])
def test_sums_and_means_of_selections_need_no_count(dtype, mode):
    def reduce(xp, x, y):
        picked = xp.where(y > 0, x, xp.astype(y / 0, x.dtype) if x.dtype.kind == "f" else x)[y > 0]
        return {"sum": xp.sum(picked), "mean": picked.mean(), "none": x[y > 99].sum(axis=0)}

    assert_matches_numpy(reduce, X.astype(dtype), Y, mode=mode, rtol=1e-6)
