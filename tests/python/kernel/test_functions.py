"""The functions of cl/functions.cl keep their stated errors, and are exact where users look."""

import os

import numpy as np
import pytest
from support import DEBUG_KEYS, FLOATS, assert_same

import vast

pytestmark = pytest.mark.skipif(
    os.environ.get("VAST_SCHEDULE") == "grid"
    or "no-avx2" in DEBUG_KEYS
    or str(vast.Device.get_default()).startswith("cuda"),
    reason="the functions are the driver's or the C library's",
)

# In units in the last place.
ERRORS = {
    **dict.fromkeys(["exp", "log", "log1p", "log2", "log10", "hypot", "pow"], 1.5),
    **dict.fromkeys(["expm1", "sin", "cos"], 2),
    "tanh": 3,
    "remainder": 0.5,
}
# Of all floats, these two lie nearest to a multiple of half of pi.
HARDEST_ANGLES = [16367173 * 2.0**72, 6381956970095103 * 2.0**797]


def draw_operands(dtype):
    rng, n = np.random.default_rng(0), 20_000
    limit = np.log(np.finfo(dtype).max)
    anything = np.frombuffer(rng.bytes(3 * n * np.dtype(dtype).itemsize), dtype).reshape(3, n)
    bases = np.concatenate([rng.uniform(0.5, 1.6, n).astype(dtype), np.abs(anything[2])])
    pairs = [
        anything[:2],
        rng.uniform(-4, 4, (2, n)),
        [rng.uniform(-1.2 * limit, 1.1 * limit, n), rng.integers(-9, 9, n)],
        [bases, rng.uniform(-limit, limit, 2 * n) / np.log(bases)],
        [np.pi / 2 * rng.integers(0, 10**6, n), rng.uniform(0, 3, n)],
        [HARDEST_ANGLES, [1, 1]],
    ]
    return np.concatenate([np.asarray(pair, dtype) for pair in pairs], axis=1)


@pytest.mark.parametrize("dtype", FLOATS)
@np.errstate(all="ignore")
def test_each_function_is_accurate_over_its_whole_range(dtype):
    wider = {"float32": np.float64, "float64": np.longdouble}[dtype]
    if np.finfo(wider).nmant <= np.finfo(dtype).nmant:
        pytest.skip("no wider float is at hand")
    operands = draw_operands(dtype)
    arrays = [vast.asarray(x) for x in operands]
    results = {name: getattr(vast, name)(*arrays[: getattr(np, name).nin]) for name in ERRORS}
    for name, result in results.items():
        exact = getattr(np, name)(*operands[: getattr(np, name).nin].astype(wider))
        rounded, actual = exact.astype(dtype), np.asarray(result)
        is_finite = np.isfinite(rounded)
        assert_same(actual[~is_finite], rounded[~is_finite], name)
        errors = np.abs(actual - exact) / np.spacing(np.abs(rounded))
        assert errors[is_finite].max() <= ERRORS[name], name


@pytest.mark.parametrize("dtype", FLOATS)
def test_results_that_a_float_can_hold_are_exact(dtype):
    def array(x):
        return vast.asarray(np.asarray(x, dtype))

    powers = np.arange(11 if dtype == "float32" else 23)
    bases, exponents = np.meshgrid(np.arange(-15, 16), np.arange(7))
    doublings = np.arange(-149, 128)
    assert_same(vast.log10(array(10.0**powers)), array(powers))
    assert_same(vast.pow(array(10), array(powers)), array(10.0**powers))
    assert_same(vast.pow(array(bases), array(exponents)), array(bases**exponents))
    assert_same(vast.log2(array(2.0**doublings)), array(doublings))
    assert_same(vast.hypot(array([3, 5, 0]), array([4, -12, -0.1])), array([5, 13, 0.1]))
    assert_same(vast.cos(array([0, np.pi])), array([1, -1]))


@pytest.mark.parametrize("dtype", FLOATS)
def test_a_float_out_of_range_converts_in_one_way(dtype):
    x = vast.asarray(np.array([np.nan, np.inf, -1e30, 2**31, 2**63, 300.5, -1.5], dtype))
    low, lowest = -(2**31), -(2**63)
    assert_same(vast.astype(x, "uint8"), np.uint8([0, 0, 0, 0, 0, 44, 255]))
    assert_same(vast.astype(x, "int32"), np.int32([low, low, low, low, low, 300, -1]))
    assert_same(vast.astype(x, "int64"), np.int64([*[lowest] * 3, 2**31, lowest, 300, -1]))
    assert_same(vast.astype(x[3:], "uint64"), np.uint64([2**31, 2**63, 300, 2**64 - 1]))
