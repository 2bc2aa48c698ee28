"""A small call runs at once by a recipe, and gives the bits that a kernel gives."""

import operator

import numpy as np
import pytest
from support import DTYPES, assert_same, counting, recorded

import vast
import vast.numpy

pytestmark = pytest.mark.shares

ODD_NAN = np.array(0xFFF8_0000_0000_0123, "u8").view("f8")
SPECIALS = [0.0, -0.0, np.inf, -np.inf, ODD_NAN, 1e-310, 3e38]


def draw(rng, shape, dtype):
    """Gives a view with any strides, and floats with every special value among them."""
    steps = rng.choice([1, 1, 2, -1], len(shape))
    values = rng.normal(0, 50, [n * abs(step) for n, step in zip(shape, steps, strict=True)])
    if np.dtype(dtype).kind == "f":
        values = np.where(
            rng.random(values.shape) < 0.2, rng.choice(SPECIALS, values.shape), values
        )
    else:
        values = np.asarray(values, "i8")
    whole = vast.asarray(np.asarray(values, dtype))
    return whole[(..., *[slice(None, None, int(step)) for step in steps])]


def assert_same_bits(function, *arrays):
    try:
        expected = recorded(function)(*arrays)
    except (TypeError, ValueError, OverflowError) as error:
        with pytest.raises(type(error)):
            function(*arrays)
        return
    actual = function(*arrays)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()


FUNCTIONS = [
    *[operator.add, operator.mul, operator.truediv, operator.floordiv, operator.lt, operator.and_],
    *[vast.maximum, vast.pow, vast.copysign, vast.logical_or],
    lambda a, _: -a,
    lambda a, _: vast.sin(a),
    lambda a, _: a**2,
    lambda a, _: a**0.5,
    lambda a, _: 3 - a,
    lambda a, _: a < 300,
    lambda a, _: a * 0.1,
    lambda a, b: vast.astype(a, b.dtype),
    lambda a, b: vast.clip(a, -1, b),
    lambda a, b: vast.where(a, b, 2),
]
SHAPES = [((), ()), ((), (7,)), ((33,), (33,)), ((5, 1), (17,)), ((2, 3, 4), (3, 1)), ((1,), (1,))]


@pytest.mark.parametrize("seed", range(12))
def test_elementwise_calls_have_the_bits_of_kernels(seed):
    rng = np.random.default_rng(seed)
    dtypes = rng.choice([*DTYPES, *["float32", "float64"] * 3], 2)
    with vast.Device.open("cpu").get_queue(), np.errstate(all="ignore"):
        for function in FUNCTIONS:
            for shapes in SHAPES:
                assert_same_bits(function, *map(draw, [rng] * 2, shapes, dtypes))


@pytest.mark.parametrize("dtype", ["float32", "float64", "int8", "bool"])
def test_reductions_group_their_terms_as_kernels_do(dtype):
    rng = np.random.default_rng(1)
    with vast.Device.open("cpu").get_queue():
        for n in [0, 1, 2, 3, 15, 16, 17, 100, 1023, 1024, 1025, 2048, 5000, 16384]:
            a, b = (vast.asarray(rng.normal(1, 0.1, 2 * n).astype(dtype)) for _ in range(2))
            assert_same_bits(operator.matmul, a[:n], b[::-2])
            for function in (vast.sum, vast.prod, vast.max, vast.all, vast.count_nonzero):
                assert_same_bits(function, a[::2])
                assert_same_bits(function, a.reshape(2, n))


@pytest.mark.parametrize(
    "line",
    [
        "x[1:] = x[:-1]",
        "m[::2] = m[:2]",
        "x[::-1] = x",
        "x[2:] += x[:-2]",
        "x[:] = x[5]",
        "x[3] = x[4] * 2",
        "m[:] = m[0]",
        "m[:4, :4] -= m[:4, :4].T",
        "m[:, 2] = 7",
        "m[1:, ::2] *= m[0, 1::2]",
    ],
)
def test_operands_are_read_before_the_write(line):
    host = np.arange(24.0)
    x = vast.asarray(host)
    for own in (host, x):
        exec(line, {"x": own, "m": own.reshape(4, 6)})
    assert_same(x, host)


def test_a_loop_over_numbers_takes_no_memory(device):
    x, expected = vast.asarray(np.arange(1.0, 9.0)), np.arange(1.0, 9.0)

    def sweep(v):
        for i in range(1, 8):
            v[i] = (v[i] + v[i - 1]) / 3 if v[i] > 2 else -v[i]
        return [v[i] * v[i] for i in range(8)]

    sweep(x), sweep(expected)
    before = device.get_stats().live_bytes
    squares = sweep(x)
    if str(device) == "cpu":
        assert device.get_stats().live_bytes == before
    assert_same(vast.stack(squares), sweep(expected))


def test_a_result_of_rank_0_gets_memory_when_it_needs_some():
    cell = vast.astype(vast.asarray(2), vast.float64)
    double = cell * 2
    view = np.asarray(cell)
    cell += 1
    assert (cell.item(), view.item(), (cell * 2).item(), double.item()) == (3, 3, 6, 4)
    assert_same(vast.ones(5000) * double, np.full(5000, 4.0))


@pytest.mark.parametrize(
    "scalar", [np.float64(0.1), np.float32(0.1), np.int8(-3), np.uint64(2**63), np.True_]
)
@pytest.mark.parametrize("dtype", ["uint8", "int64", "float32", "float64", "complex64"])
def test_numpys_scalars_keep_their_dtypes(scalar, dtype):
    host = np.arange(1, 4).astype(dtype)
    x = vast.asarray(host)
    for _ in range(2):
        assert_same(scalar * x, scalar * host)
        assert_same(x + scalar, host + scalar)
        assert_same(vast.numpy.add(scalar, x), scalar + host)


def test_spare_lanes_leave_numpy_no_flags_to_warn_of():
    x = vast.asarray([1.0, np.nan, np.nan])[:1]
    boxes = np.empty(2, object)
    boxes[0], boxes[1] = x, vast.asarray(np.full(3000, np.nan))[:2990]
    with np.errstate(all="raise"):
        assert not np.frompyfunc(lambda y: bool(vast.any(y < 0)), 1, 1)(boxes).any()


def test_each_small_call_counts_as_a_launch():
    x = vast.asarray(np.ones(8))
    with counting() as growth:
        y = x + x
    assert (growth.launches, y.tolist()) == (1, [2] * 8)
