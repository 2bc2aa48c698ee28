import numpy as np
import pytest
from support import assert_same

import vast
import vast.numpy


@pytest.mark.parametrize("lengths", [(3000, 3), (700, 600), (40, 1000), (300, 290), (64, 64)])
@pytest.mark.parametrize("dtype", ["float64", "complex128", "int8", "int64", "bool"])
def test_each_mode_matches_numpy(lengths, dtype):
    rng = np.random.default_rng(0)
    a, v = (rng.integers(2**62, size=n) * (rng.random(n) < 0.2) for n in lengths)
    if dtype[0] in "fc":
        a, v = (np.exp(1j * x) if dtype[0] == "c" else np.cos(x) for x in (a, v))
    a, v = a.astype(dtype), v.astype(dtype)
    for name in ("convolve", "correlate"):
        for extent in ("full", "same", "valid"):
            actual = getattr(vast.numpy, name)(vast.asarray(a), vast.asarray(v), extent)
            tolerances = {"atol": 1e-11} if dtype[0] in "fc" else {}
            assert_same(actual, getattr(np, name)(a, v, extent), f"{name} {extent}", **tolerances)


def test_long_sums_of_float32_stay_accurate():
    a, v = vast.full(20_100, 0.1, dtype="float32"), vast.ones(20_000, dtype="float32")
    assert_same(vast.numpy.convolve(a, v, "valid"), np.full(101, 2000, "float32"), rtol=1e-5)
