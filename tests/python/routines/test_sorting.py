"""Scans, sorts, searches and sets."""

import bisect

import numpy as np
import pytest
from gi.repository import Vast
from support import assert_matches_numpy, assert_same, run_python

import vast

SHAPES = [(1,), (37,), (70_001,), (3, 9000), (2100, 19)]


def draw(shape, dtype):
    """With many ties, and for floats with both zeros, infinities and NaN."""
    numbers = np.random.default_rng(0)
    x = numbers.integers(-60, 60, shape).astype(dtype)
    if x.dtype.kind == "f":
        x[numbers.random(shape) < 0.1] = np.nan
        x[x == 5], x[x == 6], x[x == 7] = -0.0, np.inf, -np.inf
    return x


@pytest.mark.parametrize("dtype", ["float32", "int64", "uint8"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_sort_is_stable_and_puts_nan_last(shape, dtype):
    host = draw(shape, dtype)
    x = vast.asarray(host)
    for axis in range(host.ndim):
        order = np.argsort(host, axis, stable=True)
        assert_same(vast.argsort(x, axis=axis), order)
        assert (
            np.asarray(vast.sort(x, axis=axis)).tobytes()
            == np.take_along_axis(host, order, axis).tobytes()
        )
    backwards = shape[-1] - 1 - np.argsort(host[..., ::-1], stable=True)[..., ::-1]
    assert_same(vast.argsort(x, descending=True), backwards)


@pytest.mark.parametrize("dtype", ["bool", "int16", "uint32", "uint64", "float64"])
def test_every_bit_counts_in_a_long_sort(dtype):
    noise = np.random.default_rng(0).integers(
        0, 2 if dtype == "bool" else 256, (2, 24_000), "uint8"
    )
    host = noise.view(dtype)
    assert_same(vast.argsort(vast.asarray(host)), np.argsort(host, stable=True))


@pytest.mark.parametrize("shape", SHAPES)
def test_running_sums_and_products_are_numpys(shape, mode):
    def scan(xp, x):
        signs = xp.astype(x > 0, xp.float32) * 2 - 1
        return {
            f"{name} {axis}": result
            for axis in range(x.ndim)
            for name, result in [
                ("sum", xp.cumulative_sum(x, axis=axis, include_initial=True)),
                ("narrow", xp.cumulative_sum(x[::-1], axis=axis, dtype=xp.int8)),
                ("prod", xp.cumulative_prod(signs, axis=axis)),
            ]
        }

    assert_matches_numpy(scan, draw(shape, "int8"), mode=mode)


def test_a_long_running_sum_of_floats_is_accurate():
    host = np.random.default_rng(0).random(300_000, np.float32)
    assert_same(
        vast.cumulative_sum(vast.asarray(host)),
        np.cumsum(host, dtype=np.float64).astype(np.float32),
        rtol=1e-5,
    )


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_search_finds_each_place(side, mode):
    def search(xp, ordered, values):
        return {n: xp.searchsorted(ordered[n:], values, side=side) for n in (0, 298, 299, 300)} | {
            "number": xp.searchsorted(ordered, 2.5, side=side)
        }

    assert_matches_numpy(search, np.sort(draw(300, "float32")), draw((20, 9), "float32"), mode=mode)


@pytest.mark.parametrize("shape", [(0,), (5,), (300, 250)])
def test_sets_and_positions_are_numpys(shape):
    host = draw(shape, "float32")
    x = vast.asarray(host)
    for actual, expected in zip(
        [*vast.unique_all(x), *vast.nonzero(x > 9)],
        [*np.unique_all(host), *np.nonzero(host > 9)],
        strict=True,
    ):
        assert_same(actual, expected)
    assert_same(vast.unique_counts(x).counts, np.unique_counts(host).counts)
    assert_same(vast.count_nonzero(x, axis=0), np.count_nonzero(host, axis=0))


@pytest.mark.parametrize("schedule", ["vector", "grid"])
def test_no_procedure_races_or_overruns(oclgrind, schedule):
    program = """
        host = np.random.default_rng(0).integers(0, 50, (3, 150))
        x, totals = vast.asarray(host), vast.zeros(50, dtype=vast.int64)
        vast.add_at(totals, x, 1)
        print(totals.tolist() == np.bincount(host.ravel()).tolist(),
              vast.unique_inverse(x).inverse_indices.tolist() == host.tolist(),
              vast.searchsorted(vast.cumulative_sum(totals), 450).item(),
              vast.cumulative_sum(vast.roll(x, 1, axis=1), axis=0)[2, 0] == host[:, -1].sum())
        """
    assert run_python(program, VAST_SCHEDULE=schedule, **oclgrind) == "True True 49 True"


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_search_compares_signed_and_unsigned_integers_exactly(side):
    signed = [-(2**63), -1, 0, 2**62 + 24, 2**62 + 25, 2**63 - 1]
    unsigned = [0, 2**62 + 25, 2**62 + 26, 2**63 - 1, 2**63, 2**64 - 1]
    arrays = [vast.asarray(signed), vast.asarray(unsigned, dtype=vast.uint64)]
    for ordered, values in (arrays, arrays[::-1]):
        find = getattr(bisect, f"bisect_{side}")
        expected = [find(ordered.tolist(), value) for value in values.tolist()]
        assert vast.searchsorted(ordered, values, side=side).tolist() == expected
        assert [vast.searchsorted(ordered, n, side=side) for n in values.tolist()] == expected


@pytest.mark.parametrize("share", [0, 0.0005, 0.02, 0.5, 0.999, 1])
def test_positions_are_found_in_sparse_and_in_full_masks(share):
    mask = np.random.default_rng(0).random(70_001) < share
    assert_same(vast.nonzero(vast.asarray(mask))[0], np.flatnonzero(mask))


@pytest.mark.parametrize("axis", [0, 1])
def test_one_sort_gives_the_elements_and_their_indices(axis, mode):
    def sort(xp, x):
        if xp is np:
            return {0: np.sort(x, axis), 1: np.argsort(x, axis, stable=True) + 1}
        elements, indices = Vast.sort_with_indices(x, axis, False)
        return {0: elements, 1: indices + 1}

    assert_matches_numpy(sort, draw((70, 50), "float32"), mode=mode)


def test_a_routine_with_two_results_is_saved_and_is_an_operation(tmp_path):
    path, x = tmp_path / "sort.json", vast.asarray([5.0, 7.0, 6.0])
    vast.record(lambda x: Vast.sort_with_indices(x, 0, True)[1], x=("float64", [None])).save(path)
    assert '"id": ["v1", "v2"], "op": "sort_with_indices"' in path.read_text()
    assert vast.Graph.load(path)(x=x).tolist() == [1, 2, 0]

    path.write_text(path.read_text().replace('["v1", "v2"]', '"v2"'))
    with pytest.raises(ValueError, match="must name each result of the op, which has 2"):
        vast.Graph.load(path)

    elements, indices = vast.empty(3), vast.empty(3, dtype=vast.int64)
    vast.Operation.lookup("sort_with_indices", axis=0)(x, elements, indices)
    assert (elements.tolist(), indices.tolist()) == ([5, 6, 7], [0, 2, 1])


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("dtype", ["float32", "int8", "uint64"])
def test_a_search_among_evenly_spaced_numbers_finds_each_place(side, dtype):
    values = np.concatenate([draw(500, "int8").astype(dtype), draw(500, dtype)])
    for numbers in [np.arange(0, 50, 7), np.arange(40), [3], [3, 3], np.arange(-120, 120, 9)]:
        ordered = np.sort(np.asarray(numbers).astype(dtype))
        found = vast.searchsorted(vast.asarray(ordered), vast.asarray(values), side=side)
        assert_same(found, np.searchsorted(ordered, values, side), str(ordered))


def test_a_large_set_is_searched():
    rng = np.random.default_rng(0)
    x, members = rng.integers(-50, 50, (30, 4)) / 2, rng.integers(-20, 20, (5, 6)) * 1.0
    x[0, 0] = members[0, 0] = np.nan
    assert_same(np.isin(vast.asarray(x), members), np.isin(x, members))
    big = 2**62 + np.arange(40)
    found = np.isin(vast.asarray(big), big[::2].astype("uint64"))
    assert_same(found, np.arange(40) % 2 == 0)
