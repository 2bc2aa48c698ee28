"""Counts in bins, at sizes that several work-items share."""

import numpy as np
import pytest
from support import assert_same

import vast

EDGES = {
    "even": np.linspace(-100, 100, 41),
    "inexact": np.linspace(-0.3, 99.7, 1001),
    "uneven": np.array([-np.inf, -5, -5, 0, 0.1, 7, 7]),
    "point": np.array([3.0, 3.0]),
    "huge": np.array([-1e308, 0, 1e308]),
    "whole": np.arange(-128, 128, 5, dtype=np.int8),
    "widest": np.array([-(2**63), -7, 50, 2**63 - 1]),
}


@pytest.mark.parametrize("dtype", ["int8", "int64", "float32"])
def test_a_histogram_counts_each_element_between_its_edges(dtype):
    host = np.random.default_rng(0).integers(-128, 128, 70_001).astype(dtype)
    if dtype == "float32":
        host[:1001], host[-3:] = EDGES["inexact"], [np.nan, np.inf, -np.inf]
    x = vast.asarray(host)
    for name, edges in EDGES.items():
        assert_same(vast.histogram(x, vast.asarray(edges))[0], np.histogram(host, edges)[0], name)


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint8", "int64", "uint64"])
@pytest.mark.parametrize("length", [1, 200, 30_000])
def test_bincount_ignores_what_lies_outside_its_length(dtype, length):
    host = np.random.default_rng(0).integers(-300, 300, 70_001).astype(dtype)
    inside = host[(host >= 0) & (host < length)].astype(np.int64)
    counts = vast.bincount(vast.asarray(host)[::-1], length=length)
    assert_same(counts, np.bincount(inside, minlength=length))


def test_narrow_weights_do_not_overflow():
    weights = vast.asarray([65534, 2], dtype=vast.uint16)
    assert vast.histogram(vast.asarray([0, 0.5]), [0, 1], weights=weights)[0].tolist() == [65536]


def test_signed_values_are_compared_exactly_with_unsigned_edges():
    edges = vast.asarray([0, 2**62, 2**62 + 2], dtype=vast.uint64)
    x = vast.asarray([-1, 2**62 - 1, 2**62, 2**62 + 2, 2**62 + 3])
    assert vast.histogram(x, edges)[0].tolist() == [1, 2]
