"""A small call runs at once by a recipe, and gives the bits that a kernel gives."""

import operator
import os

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


SMALL_INDICES = [
    "[rows]",
    "[rows, :]",
    "[rows.astype('i4'), columns]",
    "[rows.reshape(2, 4), columns.reshape(2, 4).astype('u1')]",
    "[rows[::-3]]",
    "[rows[:0]]",
    "[:, 2][rows]",
    "[::-1, 1:][rows]",
    "[mask]",
    "[mask, :]",
    "[mask[:, 0]]",
    "[::2][mask[::2]]",
    "[..., 1][mask]",
    "[mask & ~mask]",
]


@pytest.mark.parametrize("index", SMALL_INDICES)
@pytest.mark.parametrize("dtype", ["int16", "float32", "float64", "complex128"])
def test_small_arrays_select_and_assign_as_in_numpy(index, dtype):
    rng = np.random.default_rng(2)
    hosts = {
        "x": rng.integers(99, size=(11, 5, 3)).astype(dtype),
        "rows": rng.integers(-11, 11, 8),
        "columns": rng.integers(5, size=8),
        "mask": rng.random((11, 5)) < 0.3,
    }
    arrays = {name: vast.asarray(host) for name, host in hosts.items()}
    for names in (hosts, arrays):
        exec(f"part = x{index}; x{index} = part[::-1].copy() + 1", names)
    assert_same(arrays["part"], hosts["part"])
    assert_same(arrays["x"], hosts["x"])


def test_a_small_assignment_reads_its_value_and_checks_its_index_first():
    x = vast.asarray([0, 1, 2, 3])
    x[vast.asarray([1, 2, 3])] = x[:3]
    assert x.tolist() == [0, 0, 1, 2]
    x[x] = vast.asarray([3, 2, 1, 0])
    assert x.tolist() == [2, 1, 0, 2]
    with pytest.raises(IndexError, match="index 4 is out of range"):
        x[vast.asarray([0, 4])] = vast.asarray([7, 7])
    with pytest.raises(IndexError, match="too many"):
        x[vast.asarray([0]), :]
    assert x.tolist() == [2, 1, 0, 2]


@pytest.mark.parametrize("length", [1, 7, 8, 9, 3001, 2**18 + 1])
def test_marks_are_found_in_a_mask_of_any_length(length):
    host = np.random.default_rng(length).random(length)
    host[-1] = 1
    x = vast.asarray(host)
    assert_same(x[x > 0.9], host[host > 0.9])
    assert_same(vast.nonzero(x > 0.9)[0], np.flatnonzero(host > 0.9))


def test_small_arrays_and_scalars_are_joined():
    host = np.arange(12.0).reshape(4, 3)
    x = vast.asarray(host)
    for _ in range(2):
        assert_same(vast.asarray([x[1, 1], -x[3, 2], x[0, 1, ...]]), np.array([4.0, -11, 1]))
        assert_same(vast.concat([x[2:], x[:0], x]), np.concatenate([host[2:], host]))
        assert_same(vast.stack([x[3], x[:3, 1]]), np.stack([host[3], host[:3, 1]]))
    with pytest.raises(ValueError, match="cannot be joined"):
        vast.concat([x, x.reshape(3, 4)])


@pytest.mark.parametrize("lengths", [range(2040, 2100), range(9000, 8000, -20)])
def test_a_loop_whose_sizes_drift_computes_what_numpy_does(lengths):
    host = np.random.default_rng(3).random(9000)
    x = vast.asarray(host)
    for own in (host, x):
        for n in lengths:
            own[:n] += own[n - 1] * own[n - 1 :: -1]
            own[:n] /= 2
    assert_same(x, host)


def test_calls_fuse_again_once_the_sizes_stop_drifting():
    x = vast.asarray(np.ones(5000))

    def count_launches(n):
        with counting() as growth:
            result = x[:n] * 2 + 1
        assert_same(result, np.full(n, 3.0))
        return growth.launches

    drifting = [count_launches(n) for n in range(4000, 4020)]
    steady = [count_launches(4019) for _ in range(20)]
    assert (drifting[0], steady[-1]) == (1, 1)
    if str(x.device) == "cpu" and "async-cpu" not in os.environ.get("VAST_DEBUG", ""):
        assert drifting[-1] == 2
