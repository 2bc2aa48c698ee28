"""Indexing by arrays and masks, scatters and histograms."""

import asyncio
import re

import numpy as np
import pytest
from kernels import ramp
from support import IS_GRID, assert_matches_numpy, assert_same, record, recorded

import vast

ROWS, COLUMNS = np.array([[3], [0], [-1]]), np.array([4, -5, 2, 2], np.int8)
KEYS = [
    np.s_[ROWS],
    np.s_[:, COLUMNS],
    np.s_[ROWS, COLUMNS],
    np.s_[ROWS, ::-2, COLUMNS],
    np.s_[1, :, COLUMNS],
    np.s_[None, 1:, 2, COLUMNS],
    np.s_[..., [5, 0]],
    np.s_[[], 1],
    np.s_[ramp(4) > 1],
    np.s_[ramp(4, 5) % 3 > 0],
    np.s_[::2, ramp(5, 6) % 4 == 0],
    np.s_[ramp(4) < 2, :, [1, 3]],
    np.s_[True],
    np.s_[False],
]


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
def test_an_index_reads_and_writes_as_in_numpy(key):
    host = ramp(4, 5, 6)
    x = vast.asarray(host[::-1])[::-1]
    assert_same(x[key], host[key])
    values = -ramp(*host[key].shape)
    for array in (host, x):
        array[key] = values
        np.add.at(array, key, 2)
    assert_same(x, host)


def gather_and_scatter(xp, m, order):
    taken = xp.take(m * 2, order, axis=0) + 1
    along = xp.take_along_axis(m, xp.argmax(m % 7, axis=1, keepdims=True), axis=1)
    totals = xp.zeros_like(m[0])
    np.add.at(totals, order % 9, m[0, 1:2])
    m[order[:50]] = m[50:100] + 1
    m[m % 5 == 0] = -1
    m[m[:, 1] > 99] = m[3]
    m[...] = m[:, ::-1][order[order[:1]] * 0 + xp.arange(len(m))]
    return {"taken": taken, "along": along, "totals": totals, "twice": m[order, order[::-1]]}


def test_large_indices_work_in_graphs_too(mode):
    order = np.random.default_rng(0).integers(-200, 200, 900).astype(np.int32)
    assert_matches_numpy(gather_and_scatter, ramp(200, 203), order, mode=mode)


def test_sums_at_one_index_keep_their_order():
    numbers = np.random.default_rng(0)
    index, terms = numbers.integers(0, 7, 40_000), numbers.normal(size=40_000).astype(np.float32)
    expected, actual = np.zeros(7, np.float32), vast.zeros(7, dtype=vast.float32)
    np.add.at(expected, index, terms)
    again = actual.copy()
    for sums in (actual, again):
        vast.add_at(sums, vast.asarray(index), vast.asarray(terms))
    assert_same(actual, again)
    # A GPU adds by a tree.
    assert_same(actual, expected, atol=1e-3 * IS_GRID, rtol=0)


def test_a_gather_fuses_with_what_follows():
    executor = record(
        lambda x, index: vast.sum(x[index % 500] * 2, axis=1), (500, 500), (800,), dtype="int32"
    )
    assert re.search("1 gather, .*1 add-reduction", executor.explain())


@pytest.mark.parametrize("index", [3, -4, 2**40, np.uint64(2**64 - 1)])
def test_an_index_out_of_range_is_an_error_and_touches_nothing(index, mode):
    memory = vast.arange(9)
    x, indices = memory[3:6], vast.asarray(np.array([0, index], np.asarray(index).dtype))
    for call in [
        lambda x, i: x[i],
        lambda x, i: x.__setitem__(i, 7),
        vast.take,
        vast.take_along_axis,
    ]:
        with pytest.raises(IndexError, match="out of range for axis 0, whose extent is 3"):
            mode(call)(x, indices)
    assert memory.tolist() == list(range(9))


def test_an_asynchronous_run_reports_its_index():
    async def run():
        executor = record(lambda x: x[x], [2], dtype="int64")
        executor.set_input("x0", vast.asarray([1, 5]))
        await executor.run_future()

    with pytest.raises(IndexError, match="index 5 is out"):
        asyncio.run(run())


def test_counts_are_numpys():
    numbers = np.random.default_rng(0)
    host, weights = numbers.integers(0, 40, 5000), numbers.integers(0, 9, 5000) / 2
    x, w = vast.asarray(host), vast.asarray(weights)
    assert_same(vast.bincount(x, minlength=50), np.bincount(host, minlength=50))
    assert_same(vast.bincount(x, w), np.bincount(host, weights))
    assert_same(recorded(lambda x: vast.bincount(x, length=5))(x - 2), np.bincount(host)[2:7])
    for options in [{}, {"bins": 7, "range": (3, 24), "density": True}, {"bins": [1, 2.5, 30]}]:
        for actual, expected in zip(
            vast.histogram(x, weights=w, **options),
            np.histogram(host, weights=weights, **options),
            strict=True,
        ):
            assert_same(actual, expected, rtol=1e-14)
    counted = recorded(vast.histogram)(vast.asarray([0, 1, np.nan, 2, 3]), 2, (0, 2))
    assert counted[0].tolist() == [1, 2]


@pytest.mark.parametrize(
    "function",
    [
        vast.nonzero,
        vast.unique_values,
        vast.unique_all,
        vast.bincount,
        vast.histogram,
        lambda x: x[x > 0],
        lambda x: vast.repeat(x, x),
        lambda x: x.__setitem__(x > 0, x),
        lambda x: x if x[0] > 0 else -x,
    ],
)
def test_what_depends_on_values_cannot_be_recorded(function):
    with pytest.raises(TypeError, match="cannot be recorded in a graph"):
        recorded(function)(vast.asarray([1, 2]))


@pytest.mark.parametrize("shape", [(0,), (2, 0), (0, 3), (2, 3, 0)])
def test_a_mask_with_an_empty_axis_selects_nothing(shape):
    mask, x = vast.zeros(shape, dtype="bool"), vast.zeros((2, 3, 4))
    assert x[mask].shape == np.zeros(x.shape)[np.asarray(mask)].shape
    x[mask] = 1
    assert not vast.any(x)


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        (np.s_[[0.5]], "not float64"),
        (np.s_[[True]], r"mask of the shape \(1,\) does not match axis 0"),
        (np.s_[[0, 1], [0, 1, 2]], "do not broadcast"),
        (np.s_[[0], [0], [0]], "too many items"),
    ],
)
def test_a_wrong_index_is_named(key, cause):
    with pytest.raises(IndexError, match=cause):
        vast.empty((2, 3))[key]
