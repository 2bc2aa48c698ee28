import numpy as np
import pytest
from support import DTYPES, IS_EMULATED, assert_matches_numpy, assert_same

import vast

EXACT = ["sum", "prod", "min", "max", "any", "all", "argmin", "argmax"]


def reduce_all(names, **options):
    return lambda xp, x: {name: getattr(xp, name)(x, **options) for name in names}


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_reduces_as_in_numpy(dtype):
    x = np.random.default_rng(0).integers(-2, 3, (5, 19)).astype(dtype)
    x[0] = 1
    assert_matches_numpy(reduce_all(EXACT, axis=1), x)


@pytest.mark.parametrize("axis", [None, 0, -1, (0, 2), (1, 0), ()])
def test_large_arrays_reduce_over_any_axes(axis):
    x = np.random.default_rng(1).integers(-999, 999, (37, 45, 83), dtype=np.int32)
    assert_matches_numpy(reduce_all(["sum", "max"], axis=axis, keepdims=axis == 0), x)


@pytest.mark.parametrize("shape", [(3, 70_001), (70_001, 3)])
def test_lopsided_matrices_reduce_both_ways(shape):
    def reduce(xp, x):
        return {axis: xp.argmin(x[::-1], axis=axis) for axis in (0, 1)}

    assert_matches_numpy(reduce, np.random.default_rng(2).integers(0, 999, shape, dtype=np.int16))


def test_argmax_over_several_axes_counts_in_row_major_order():
    x = np.random.default_rng(3).random((4, 5, 6))
    expected = x.transpose(1, 0, 2).reshape(5, -1).argmax(axis=1)
    assert_same(vast.argmax(vast.asarray(x), axis=(2, 0)), expected)


def test_statistics_survive_a_large_mean(mode):
    def describe(xp, x):
        return reduce_all(["mean", "var"], axis=0)(xp, x) | {"std": xp.std(x, axis=1, correction=1)}

    assert_matches_numpy(
        describe, np.random.default_rng(4).integers(0, 9, (6, 7)) + 10**9, mode=mode, rtol=1e-9
    )


def test_sum_takes_a_dtype():
    def total(xp, x):
        return {dtype: xp.sum(x, dtype=getattr(xp, dtype)) for dtype in ("int8", "float32", "bool")}

    assert_matches_numpy(total, np.full(9, 100, np.int16))


def test_nan_is_the_extreme(mode):
    results = mode(reduce_all(["argmax", "argmin", "max", "min"]))(
        vast, vast.asarray([3, np.nan, 1, 5])
    )
    assert_same([float(x) for x in results.values()], [1, 1, np.nan, np.nan])


def test_an_empty_axis_gives_the_identity(mode):
    @mode
    def reduce(x):
        return (
            vast.sum(x, axis=1),
            vast.sum(x, axis=0),
            vast.max(x, axis=1),
            vast.all(x),
            vast.prod(x),
            vast.mean(x),
        )

    expected = [np.zeros(0), np.zeros(10), np.zeros(0), True, 1.0, np.nan]
    for actual, wanted in zip(reduce(vast.empty((0, 10))), expected, strict=True):
        assert_same(actual, wanted)


def test_a_long_float32_sum_does_not_stall(mode):
    assert float(mode(vast.sum)(vast.ones(20_000_000, dtype=vast.float32))) == 2e7


def test_float32_sums_are_accurate_down_columns():
    x = vast.broadcast_to(vast.asarray([0.1, 0.3], dtype=vast.float32), (10_000_000, 2))
    assert_same(vast.sum(x, axis=0), np.float32([1e6, 3e6]), rtol=2e-6)


@pytest.mark.skipif(IS_EMULATED, reason="it takes the emulator three minutes")
def test_positions_pass_two_to_the_31(mode):
    @mode
    def locate():
        a = vast.zeros(2**31 + 1, dtype=vast.uint8)
        a[-1] = 1
        return vast.argmax(a)

    assert int(locate()) == 2147483648
    vast.Device.get_default().get_allocator().trim()


@pytest.mark.parametrize(
    ("reduce", "error", "message"),
    [
        (lambda x: vast.sum(x, axis=2), IndexError, "sum: axis 2 is out of range .* rank 2"),
        (lambda x: vast.mean(x, axis=-3), ValueError, "axis -3"),
        (lambda x: vast.sum(x, axis=(1, -1)), ValueError, "axis 1 is given twice"),
        (lambda x: vast.sum(x, axis=1.5), TypeError, "float"),
        (lambda x: vast.max(x, axis=0), ValueError, r"max: .*\(0, 3\).* empty"),
        (vast.argmin, ValueError, "empty"),
    ],
)
def test_a_bad_reduction_is_named(reduce, error, message, mode):
    with pytest.raises(error, match=message):
        mode(reduce)(vast.empty((0, 3)))


def test_a_sum_of_negative_zero_is_zero():
    assert not np.signbit(vast.sum(vast.asarray([-0.0])).item())


@pytest.mark.parametrize("dtype", ["uint8", "uint32", "int64", "float32", "float64"])
def test_the_first_of_equal_extremes_is_found_in_any_order_of_the_loops(dtype):
    def locate(xp, x, lowest):
        views = {"plain": x, "turned": x.T, "reversed": x[::-1, ::-1], "lowest": lowest}
        return {
            (name, function, axis): getattr(xp, function)(view, axis=axis)
            for name, view in views.items()
            for function, axis in [("argmax", None), ("argmin", 0), ("argmax", 1)]
        }

    rng = np.random.default_rng(0)
    x = rng.integers(0, 250, (211, 1003)).astype(dtype)
    is_float = x.dtype.kind == "f"
    if is_float:
        x[rng.random(x.shape) < 0.002] = np.nan
    lowest = np.full((3, 70), -np.inf if is_float else np.iinfo(dtype).min, dtype)
    assert_matches_numpy(locate, x, lowest)
