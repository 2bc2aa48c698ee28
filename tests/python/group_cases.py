"""Checks of the algorithms of GPUs, at sizes round their tiles. Small ones suit Oclgrind."""

import numpy as np
from support import assert_same

import vast


def check_scans(small=False):
    rng = np.random.default_rng(0)
    for shape in [(2000,), (130, 31), (2, 700, 3)] + (
        [] if small else [(33,), (1792,), (40_001,), (300, 40)]
    ):
        host = rng.integers(-9, 9, shape)
        assert_same(
            vast.cumulative_sum(vast.asarray(host), axis=-2 % host.ndim),
            host.cumsum(-2 % host.ndim),
        )
    terms = (rng.random(4000 if small else 40_000) ** 40).astype(np.float32)
    sums = np.asarray(vast.cumulative_sum(vast.asarray(terms)))
    assert np.all(sums[1:] >= sums[:-1])
    assert_same(sums, terms.cumsum(dtype=np.float64).astype(np.float32), rtol=1e-5)


def check_sorts(small=False):
    rng = np.random.default_rng(0)
    for shape in [(7, 100), (2000,)] + ([] if small else [(256,), (257,), (3, 3585)]):
        host = rng.integers(-300, 300, shape).astype("int16" if small else "float32")
        x = vast.asarray(host)
        assert_same(vast.argsort(x, descending=True), np.argsort(-host, stable=True))
        assert_same(vast.sort(x), np.sort(host))


def check_counts(small=False):
    host = np.random.default_rng(0).integers(-5, 6000, 2500 if small else 20_000)
    for n_bins in (10, 5000):
        inside = host[(host >= 0) & (host < n_bins)]
        assert_same(
            vast.bincount(vast.asarray(host), length=n_bins), np.bincount(inside, minlength=n_bins)
        )
    edges = np.array([0, 1, 700, 700, 5000])
    assert_same(
        vast.histogram(vast.asarray(host), vast.asarray(edges))[0], np.histogram(host, edges)[0]
    )


def check_scatters(small=False):
    rng = np.random.default_rng(0)
    for n_places in (1, 7) if small else (1, 7, 3000):
        indices, values = rng.integers(0, n_places, (2, 600 if small else 70_000))
        expected, x = np.zeros((2, n_places), np.int64), vast.zeros((2, n_places), dtype=vast.int64)
        np.add.at(expected[0, ::-1], indices, values + 1)
        vast.add_at(x[0, ::-1], vast.asarray(indices), vast.asarray(values + 1))
        expected[1][indices] = np.arange(len(indices))
        x[1][vast.asarray(indices)] = vast.arange(len(indices))
        assert_same(x, expected)


CHECKS = [check_scans, check_sorts, check_counts, check_scatters]
