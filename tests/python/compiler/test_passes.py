"""Value numbering, store forwarding and loop peeling: what they save, and what they must keep."""

import math
import re

import numpy as np
import pytest
from support import assert_matches_numpy, assert_same, count_kernels, counting, record

import vast


def count_work(executor, name):
    return sum(map(int, re.findall(rf"(\d+) {name}(?:,|\n)", executor.explain())))


def draw(*shape, dtype="float32"):
    return np.random.default_rng(len(shape)).integers(-9, 9, shape).astype(dtype)


def test_equal_statements_are_computed_once():
    assert count_work(record(lambda a: vast.exp(a * 2) * vast.exp(a * 2), [99]), "exp") == 1
    assert count_work(record(lambda a: vast.exp(a * 2) * vast.exp(a * 3), [99]), "exp") == 2
    assert count_work(record(lambda a: a.max() - a.max(), [99]), "maximum-reduction") == 1


@pytest.mark.parametrize("function", [lambda a: a @ a, lambda a: vast.cumulative_sum(a, axis=1)])
def test_equal_products_and_scans_are_computed_once_and_unused_ones_never(function):
    once = count_kernels(record(lambda a: function(a) + 1, [64, 64]))
    twice = record(lambda a: function(a) + function(a), [64, 64])
    assert count_kernels(twice) == once
    assert count_kernels(record(lambda a: (function(a), a)[1], [64, 64])) == 0


@pytest.mark.parametrize("function", [lambda a: a * a, lambda a: a @ a, lambda a: a.sum(axis=0)])
def test_equal_results_stay_apart_and_see_the_writes_between_them(function):
    def program(xp, a):
        first, second, third, fourth = (function(a) for _ in range(4))
        first[0] = 1
        third[1] += 2
        a[2] = 3
        return {1: first, 2: second, 3: third, 4: fourth, 5: function(a), 6: third + second}

    assert_matches_numpy(program, draw(64, 64))
    one, other = vast.fuse(lambda a: (function(a), function(a)))(vast.ones((64, 64)))
    one[...] = -1
    assert vast.min(other) > 0


def test_plain_calls_compute_equal_products_once():
    a = vast.asarray(draw(64, 64))
    with counting() as once:
        total = a @ a + 1
    with counting() as twice:
        total = a @ a + a @ a
    assert twice.launches == once.launches
    assert_same(total, 2 * draw(64, 64) @ draw(64, 64))


def test_scalars_that_are_equal_in_one_call_may_differ_in_the_next():
    function = vast.fuse(lambda x, a, b: x * a - x * b)
    assert function(vast.ones(2), 2.0, 2.0).tolist() == [0, 0]
    assert function(vast.ones(2), 2.0, 5.0).tolist() == [-3, -3]


def update_thrice(xp, x, y):
    x += y
    x *= y
    x -= 1
    return {}


def update_interior(xp, x, y):
    x[1:-1, 1:-1] += y[2:, 2:]
    x[1:-1, 1:-1] *= 2
    return {}


def smooth(xp, x, y):
    for _ in range(4):
        x += xp.roll(x, 1, axis=0) - x.T
    return {}


def read_between_writes(xp, x, y):
    x[1:] += 1
    inside, across = x[2:5].T * 2, x[:3] + 1
    x[1:] = y[:-1]
    part = x[3, ::-1] + 1
    x[1:] *= 2
    x[::2] += 1
    beside = x[1::2] + x[::2]
    x[::2] -= beside
    return {1: inside, 2: across, 3: part, 4: beside}


@pytest.mark.parametrize(
    ("program", "n_kernels"),
    [(update_thrice, 1), (update_interior, 1), (smooth, 4), (read_between_writes, None)],
)
@pytest.mark.parametrize("dtype", ["float32", "complex64"])
def test_a_covered_write_is_forwarded(program, n_kernels, dtype):
    assert_matches_numpy(program, draw(20, 20, dtype=dtype), draw(20, 20, dtype=dtype).T)
    if n_kernels and dtype == "float32":
        executor = record(lambda x, y: (program(vast, x, y), x)[1], [20, 20], [20, 20])
        assert count_kernels(executor) == n_kernels


def eliminate(xp, m):
    m -= m[:, 3, None] * m[3]
    return {}


def test_an_update_by_its_own_row_and_column_stores_only_those():
    assert_matches_numpy(eliminate, draw(70, 80))
    text = record(lambda m: (eliminate(vast, m), m)[1], [512, 512]).explain()
    assert "4.0 KiB more for temporaries" in text


def test_a_long_sum_of_products_keeps_few_of_its_terms():
    def accumulate(total, a):
        for k in range(40):
            total += vast.cumulative_sum(a * k, axis=1)
        return total

    text = record(accumulate, [512, 512], [512, 512]).explain()
    assert float(re.search(r"([\d.]+)\sMiB more", text)[1]) <= 16


def overwrite_interiors(xp, a):
    results = {}
    inner = tuple(slice(1, -1) if extent > 35 else slice(None) for extent in a.shape)
    for i, box in enumerate([inner, np.s_[2:], np.s_[..., :-3], np.s_[:0:-1]]):
        copied, computed, updated, seen = a.copy(), a * 2 + a.max(), a + 1, a - 1
        results[i, "before"] = seen[3] + 0
        for target in (copied, computed, seen):
            target[box] = a[::-1][box] * 3
        updated[box] += 5
        results |= {(i, k): x for k, x in enumerate([copied, computed, updated, seen])}
    return results


@pytest.mark.parametrize("shape", [(40_000,), (200, 190), (40, 1, 30, 41)])
def test_a_temporary_keeps_the_borders_round_its_overwritten_interior(shape):
    assert_matches_numpy(overwrite_interiors, draw(*shape))


def count_elements(executor, unless):
    """Counts the turns of the loops in the kernels that lack some work."""
    if "EACH_LANE" in record(vast.negative, [2**20]).explain_source():
        pytest.skip("the grid schedule cuts no loops")
    kernels = re.findall(r"loops +(.*)\n +computes +(.*)", executor.explain())
    shapes = [loops.partition(",")[0].split(" x ") for loops, work in kernels if unless not in work]
    return sum(math.prod(map(int, shape)) for shape in shapes)


def test_an_interior_that_is_overwritten_is_not_copied_first():
    def relax(a):
        b = a.copy()
        b[1:-1, 1:-1] = a[2:, 1:-1] + a[:-2, 1:-1]
        return b

    assert count_elements(record(relax, [300, 300]), unless="add") == 300**2 - 298**2


def laplacian(xp, z):
    return sum(xp.roll(z, shift, axis=axis) for axis in range(z.ndim) for shift in (1, -1)) - z


REARRANGEMENTS = {
    "laplacian": laplacian,
    "halves": lambda xp, z: xp.roll(z, [n // 2 for n in z.shape], axis=tuple(range(z.ndim))),
    "wide": lambda xp, z: sum(xp.roll(z[::-1], shift, axis=-1) for shift in (-7, 2, 3, 11)),
    "reversed": lambda xp, z: xp.roll(z, 5, axis=0)[::-2].T + 1,
    "flat": lambda xp, z: xp.roll(z, 3),
    "joined": lambda xp, z: xp.concat([z[3:], z[:2], z[:1]]) * 2,
    **{
        mode: lambda xp, z, mode=mode: xp.pad(z, (2, 1), mode=mode)
        for mode in ("constant", "edge", "wrap", "reflect", "symmetric")
    },
}


@pytest.mark.parametrize("shape", [(9001,), (131, 67), (23, 19, 41)])
def test_peeled_rearrangements_are_numpys(shape):
    assert_matches_numpy(
        lambda xp, z: {name: function(xp, z) for name, function in REARRANGEMENTS.items()},
        draw(*shape),
    )


@pytest.mark.parametrize("name", ["laplacian", "halves", "constant", "reflect"])
def test_the_bulk_of_a_rearrangement_needs_no_gather(name):
    executor = record(lambda z: REARRANGEMENTS[name](vast, z), [300, 300])
    assert count_elements(executor, unless="gather") >= 298 * 298


def reduce_windows(xp, z, border):
    padded = xp.pad(z, (2, 1), mode=border)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 4)[: z.ndim])
    axes = tuple(range(z.ndim, 2 * z.ndim))
    return xp.sum(windows * windows, axis=axes) - xp.max(windows, axis=axes)


@pytest.mark.parametrize("border", ["constant", "edge", "wrap", "reflect", "symmetric"])
def test_a_border_fuses_into_the_reduction_of_its_windows(border):
    for shape in [(40_001,), (211, 190)]:
        assert_matches_numpy(lambda xp, z: {"": reduce_windows(xp, z, border)}, draw(*shape))
    executor = record(lambda z: reduce_windows(vast, z, border), [300, 300])
    assert count_elements(executor, unless="gather") >= 297 * 297


def test_repeated_steps_share_no_stored_indices():
    def smooth_edges(a):
        for _ in range(20):
            p = vast.pad(a, 1, mode="edge")
            a = p[2:, 1:-1] + p[:-2, 1:-1] + p[1:-1, 2:] + p[1:-1, :-2]
        return a

    assert count_elements(record(smooth_edges, [300, 300]), unless="gather") >= 20 * 298 * 298
