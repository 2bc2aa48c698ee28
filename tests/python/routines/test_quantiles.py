import numpy as np
import pytest
from gi.repository import Vast
from support import DTYPES, assert_same, count_kernels, record

import vast
import vast.numpy

LENGTH = 5000
PATTERNS = {
    "random": np.random.default_rng(0).normal(size=LENGTH),
    "few values": np.random.default_rng(0).integers(3, size=LENGTH),
    "equal": np.ones(LENGTH, "float32"),
    "rising": np.arange(LENGTH, dtype="int16"),
    "pipe organ": abs(np.arange(LENGTH + 1.0) - LENGTH // 2),
}


@pytest.mark.parametrize("name", PATTERNS)
@pytest.mark.parametrize("q", [0.5, [1, 0.3, 0, 0.3, 0.3001, 0.2999, 0.9], np.linspace(0, 1, 40)])
def test_selection_finds_any_ranks_in_any_order(name, q):
    host = PATTERNS[name]
    x = vast.asarray(host)
    assert_same(vast.numpy.quantile(x, q), np.quantile(host, q), rtol=1e-14)
    assert_same(x, host)


@pytest.mark.parametrize("length", [1, 2, 3, 7, 30])
def test_neighbouring_ranks_share_their_work_in_each_row(length):
    host = np.random.default_rng(length).integers(9, size=(500, length))
    q = [0.5, 0.45, 0.55, 1, 0, 0.95, 0.5, 0.1]
    assert_same(vast.numpy.quantile(vast.asarray(host), q, 1), np.quantile(host, q, 1), rtol=1e-14)


@pytest.mark.parametrize("length", [1, 2, 5, 6, 9, 11, 16])
def test_a_sorting_network_finds_the_median_of_all_zeros_and_ones(length):
    """A network that is right for these is right for any numbers."""
    host = (np.arange(max(2**length, 1024)) >> np.arange(length)[:, None] & 1).astype("float32")
    host[-1, 5] = np.nan
    assert_same(vast.numpy.median(vast.asarray(host), 0), np.median(host, 0))


def test_a_median_of_small_windows_is_one_kernel():
    def despike(x):
        return vast.numpy.median(vast.numpy.lib.stride_tricks.sliding_window_view(x, 5), -1) * 2

    assert count_kernels(record(despike, (100_000,))) == 1


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("dtype", DTYPES)
def test_medians_skip_nan_or_give_it(mode, dtype):
    host = np.random.default_rng(1).uniform(0, 100, (4, 6, 50)).astype(dtype)
    if dtype[0] == "f":
        host[host < 30], host[1, 2], host[0, 0, :3] = np.nan, np.nan, np.inf
    for name in ("median", "nanmedian"):
        for axis in (2, (0, 2)):
            own = mode(lambda x, name=name, axis=axis: getattr(vast.numpy, name)(x, axis))
            assert_same(own(vast.asarray(host)), getattr(np, name)(host, axis))


def test_c_reduces_all_elements_by_default():
    x = vast.asarray([[4.0, np.nan], [1, 2]])
    half = Vast.Array.new_double(0.5)
    results = Vast.nanmedian(x), Vast.nanquantile(x, half), Vast.nanargmax(x), Vast.nansum(x)
    assert list(map(float, results)) == [2, 2, 0, 7]
    assert vast.isnan(Vast.median(x))
    assert vast.isnan(Vast.median(x[:0]))
