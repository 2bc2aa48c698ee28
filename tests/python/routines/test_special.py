"""The special functions keep the errors that docs/fourier.md states."""

import math

import numpy as np
import pytest
import scipy.special
from support import FLOATS, IS_GRID, MODES, assert_same, count_kernels, record

import vast
from vast import special

# In units in the last place.
ERRORS = {
    **{"erf": 2, "erfc": 6, "ndtr": 6, "erfinv": 4},
    **{"gamma": 12, "gammaln": 12, "expit": 3, "logit": 4},
}
# What the functions of a GPU's driver may add.
ALLOWANCE = 4 if IS_GRID else 1
EDGES = [
    0.0,
    -0.0,
    1,
    -1,
    2,
    -2,
    0.5,
    1e-42,
    -1e-42,
    180,
    -250.5,
    1e30,
    -1e30,
    np.inf,
    -np.inf,
    np.nan,
]


def draw_operands(name, dtype):
    rng, n = np.random.default_rng(0), 5000
    anything = np.frombuffer(rng.bytes(n * np.dtype(dtype).itemsize), dtype)
    near_one = 1 - 2 ** rng.uniform(-54, 0, n)
    parts = {
        "erfinv": [rng.uniform(-1, 1, n), near_one],
        "logit": [rng.uniform(0, 1, n), near_one, near_one - 0.5],
    }.get(name, [rng.uniform(-limit, limit, n) for limit in (3, 10, 40, 180)])
    return np.concatenate([*parts, anything[np.isfinite(anything)]]).astype(dtype)


def find_reference(name, x):
    """Gives float64, and its own error in units in the last place of that."""
    if name in ("erf", "erfc"):
        return np.array([getattr(math, name)(item) for item in x]), 3
    if name == "gammaln":
        # Near the zeros at 1 and 2, SciPy's error is not relative.
        exact = scipy.special.gammaln(x)
        return exact, 8 / np.minimum(np.abs(exact), 1)
    # SciPy rounds x / sqrt(2) and its square, and the exponential magnifies both.
    return getattr(scipy.special, name)(x), 8 + 2 * np.clip(x, -40, 0) ** 2 * (name == "ndtr")


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", ERRORS)
@np.errstate(all="ignore")
def test_a_function_is_accurate_over_its_whole_range(name, dtype):
    x = draw_operands(name, dtype)
    actual = np.asarray(getattr(special, name)(vast.asarray(x)))
    exact, own_error = find_reference(name, x.astype(np.float64))
    rounded = exact.astype(dtype)
    # SciPy gives up early, on results that are subnormal and on such arguments of `gammaln`.
    counts = (np.abs(exact) > 1e-305) & (np.abs(x) > 1e-305) & np.isfinite(rounded)
    size = (
        np.maximum(np.abs(rounded), (x < 0).astype(dtype) * 8)
        if name == "gammaln"
        else np.abs(rounded)
    )
    errors = np.abs(actual - exact) / np.spacing(size) - own_error * (dtype == "float64")
    assert actual.dtype == dtype
    assert errors[counts].max() <= ERRORS[name] * ALLOWANCE
    assert_same(np.isnan(actual), np.isnan(exact))


@pytest.mark.parametrize("dtype", FLOATS)
@np.errstate(all="ignore")
def test_the_edges_are_scipys(dtype):
    x = np.array(EDGES, dtype)
    results = vast.fuse(lambda x: {name: getattr(special, name)(x) for name in ERRORS})(
        vast.asarray(x)
    )
    for name, result in results.items():
        expected = getattr(scipy.special, name)(x.astype(np.float64)).astype(dtype)
        assert_same(result, expected, name, rtol=1e-5, atol=1e-44)
    assert np.signbit(np.asarray(results["erf"])[:2]).tolist() == [False, True]


def test_small_factorials_are_exact():
    assert special.gamma(vast.arange(1, 23)).tolist() == [math.factorial(n) for n in range(22)]
    assert special.gammaln(vast.asarray([1, 2])).tolist() == [0, 0]


def test_gammaln_keeps_its_digits_near_its_zeros():
    step = 2.0**-40
    x = vast.asarray([1 - step, 2 + step])
    expected = [
        np.euler_gamma + np.pi**2 / 12 * step,
        1 - np.euler_gamma + (np.pi**2 - 6) / 12 * step,
    ]
    assert_same(special.gammaln(x) / step, expected, rtol=2e-15)


def test_xlogy_is_zero_where_x_is():
    x, y = np.meshgrid(EDGES, EDGES)
    with np.errstate(all="ignore"):
        expected = scipy.special.xlogy(x, y)
    assert_same(special.xlogy(vast.asarray(x), vast.asarray(y)), expected, rtol=1e-15)
    assert special.xlogy(2, vast.ones(1, dtype=vast.float32)).dtype == vast.float32


@pytest.mark.parametrize("mode", MODES)
def test_softmax_and_logsumexp_do_not_overflow(mode):
    def compute(module, x, weights):
        return [
            module.softmax(x),
            module.softmax(x, axis=(0, -1)),
            module.logsumexp(x),
            module.logsumexp(x, axis=1, keepdims=True),
            module.logsumexp(x, -1, weights),
            *module.logsumexp(x, -1, weights, return_sign=True),
        ]

    rng = np.random.default_rng(0)
    inputs = rng.normal(1000, 3, (3, 4, 5)), np.array([1, 0, -2, 0.5, 3])
    actual = MODES[mode](lambda *xs: compute(special, *xs))(*map(vast.asarray, inputs))
    for own, expected in zip(actual, compute(scipy.special, *inputs), strict=True):
        assert_same(own, expected, rtol=1e-13)


@pytest.mark.parametrize(
    ("terms", "weights", "expected"),
    [
        ([], None, -np.inf),
        ([-np.inf, -np.inf], None, -np.inf),
        ([1, np.inf], None, np.inf),
        ([1, np.nan], None, np.nan),
        ([0, -50], None, math.exp(-50)),
        ([1, np.inf], [1, 0], 1),
        ([2, 2], [1, -1], -np.inf),
        ([2, 2, 1], [1, -1, 1], 1),
    ],
)
def test_logsumexp_at_its_edges(terms, weights, expected):
    result = special.logsumexp(vast.asarray(terms), b=weights and vast.asarray(weights))
    assert_same(result, np.float64(expected), rtol=1e-14)


def test_they_fuse():
    assert count_kernels(record(lambda x: x * special.ndtr(x) + special.gammaln(x), (9999,))) == 1


def test_complex_numbers_are_refused():
    with pytest.raises(TypeError, match="erf: it is not defined for complex128"):
        special.erf(vast.asarray([1j]))
