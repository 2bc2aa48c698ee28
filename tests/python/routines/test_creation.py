import numpy as np
import pytest
from support import assert_matches_numpy, assert_same

import vast


def test_fillings_match_numpy(mode):
    def create(xp, x):
        return {
            "zeros": xp.zeros((2, 3)),
            "ones": xp.ones(6, dtype=xp.int16),
            "scalar": xp.ones(()),
            "empty": xp.empty((0, 3), dtype=xp.bool),
            "full": xp.full((2, 3), 7),
            "typed": xp.full(6, np.int16(3)),
            "huge": xp.full(6, 2**70, dtype=xp.float64),
            "zeros_like": xp.zeros_like(x),
            "ones_like": xp.ones_like(x, dtype=xp.float64),
            "full_like": xp.full_like(x, 2.9),
            "empty_like": xp.empty_like(x[:0]),
        }

    assert_matches_numpy(create, np.ones((2, 3), np.int16), mode=mode)


@pytest.mark.parametrize(
    "bounds",
    [
        (5,),
        (2, 9),
        (9, 2, -3),
        (3, 3),
        (5, 0),
        (0.5, 2, 0.1),
        (1, 2, 5.0),
        (2**62, 2**62 + 3),
        (-1, -2.5, -0.3),
    ],
)
def test_arange_matches_numpy(bounds):
    assert_same(vast.arange(*bounds), np.arange(*bounds))


def test_ranges_take_dtypes():
    def create(xp):
        return {
            "bytes": xp.arange(9, 0, -2, dtype=xp.uint8),
            "floats": xp.arange(5, dtype=xp.float32),
            "beyond": xp.arange(0, 15 * 10**18, 4 * 10**18, dtype=xp.float64),
            "closed": xp.linspace(0.1, 0.7, 5),
            "open": xp.linspace(1, -1, 5, endpoint=False, dtype=xp.float32),
            "floored": xp.linspace(-3, 3, 5, dtype=xp.int32),
            "one": xp.linspace(2, 3, 1),
            "none": xp.linspace(2, 3, 0),
            "eye": xp.eye(3),
            "band": xp.eye(3, 5, k=-1, dtype=xp.int8),
        }

    assert_matches_numpy(create)


def test_like_follows_its_argument_unless_given_a_device():
    x = vast.asarray([1, 2], device="cpu")
    assert vast.empty_like(x).device is x.device
    assert_same(vast.ones_like(x, device="opencl"), np.ones(2, int))


@pytest.mark.parametrize(
    ("create", "error", "message"),
    [
        (lambda: vast.zeros((2, -1)), ValueError, "negative extent -1"),
        (lambda: vast.zeros(2.5), TypeError, "float"),
        (lambda: vast.zeros((2**40, 2**40)), ValueError, "too many elements"),
        (lambda: vast.zeros(2**50), MemoryError, "out of memory"),
        (lambda: vast.zeros(3, dtype="float16"), TypeError, "float16"),
        (lambda: vast.zeros(3, device="tpu"), RuntimeError, "no device 'tpu'"),
        (lambda: vast.full(3, 256, dtype=vast.uint8), OverflowError, "256"),
        (lambda: vast.arange(300, dtype=vast.uint8), OverflowError, "299 is out of range"),
        (lambda: vast.zeros((None, 2)), TypeError, "depends on the inputs"),
        (lambda: vast.arange(0, 5, 0), ValueError, "step"),
        (lambda: vast.arange(np.inf), ValueError, "too long"),
        (lambda: vast.linspace(0, 1, -1), ValueError, "negative"),
        (lambda: vast.asarray(["a"]), TypeError, "not supported"),
    ],
)
def test_bad_creation_is_named(create, error, message):
    with pytest.raises(error, match=message):
        create()
