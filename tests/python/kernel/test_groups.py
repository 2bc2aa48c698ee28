"""The algorithms of GPUs: their results, their launches and their accesses."""

import re

import pytest
from group_cases import CHECKS
from support import IS_GRID, record, run_python

import vast

on_grid = pytest.mark.skipif(not IS_GRID, reason="it needs the grid schedule")
LENGTH = 50_000_000


@on_grid
@pytest.mark.parametrize("check", CHECKS)
def test_the_results_are_numpys(check):
    check()


@pytest.mark.parametrize("check", CHECKS)
def test_no_group_races_or_overruns(check, oclgrind):
    program = f"import group_cases; group_cases.{check.__name__}(small=True)"
    run_python(program, VAST_SCHEDULE="grid", **oclgrind)


def list_steps(function, *shapes, dtype="float32"):
    """The name of each procedure of a plan, and "fused" for any other step."""
    steps = record(function, *shapes, dtype=dtype).explain().split("\nkernel ")[1:]
    return [(re.findall(r"invokes +(\w+)", step) or ["fused"])[0] for step in steps]


@on_grid
@pytest.mark.parametrize(
    ("shape", "axis", "expected"),
    [
        ((LENGTH,), 0, 2 * ["group_scan"]),
        ((10**6, 3), 0, 2 * ["group_scan"]),
        ((10**5, 100), 1, ["group_scan"]),
        ((10**5, 100), 0, 3 * ["prefix_scan"]),
    ],
)
def test_a_scan_takes_three_launches_at_most_with_neighbours_side_by_side(shape, axis, expected):
    assert list_steps(lambda x: vast.cumulative_sum(x, axis=axis), shape) == expected


@on_grid
@pytest.mark.parametrize("sort", [vast.sort, vast.argsort])
def test_a_sort_of_32_bit_keys_takes_twelve_launches(sort):
    digit = ["group_radix_histogram", "group_scan", "group_radix_scatter"]
    assert list_steps(sort, (LENGTH,)) == 4 * digit
    assert list_steps(sort, (LENGTH // 100, 100)) == ["group_rank_sort"]


@on_grid
def test_counts_and_assignments_sort_nothing_and_sums_sort_only_the_bits_of_their_bins():
    def assign(x, indices):
        x[indices] = indices
        return x

    assert "group_count" in list_steps(lambda x: vast.histogram(x, 10, (0, 1))[0], (LENGTH,))
    steps = list_steps(lambda x: vast.bincount(x, length=10), (LENGTH,), dtype="int32")
    steps += list_steps(assign, (1000,), (LENGTH,), dtype="int32")
    assert set(steps) == {
        "fused",
        "check",
        "group_count",
        "group_claim_offsets",
        "group_store_claimed",
    }
    steps = list_steps(lambda x: vast.bincount(x, x * 0.5, length=10), (LENGTH,), dtype="int32")
    assert (steps.count("group_radix_scatter"), steps.count("group_add_segments")) == (1, 4)
