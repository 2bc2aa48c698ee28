"""Joining, rolling, repeating and padding."""

import numpy as np
import pytest
from kernels import ramp
from support import assert_matches_numpy, assert_same, record

import vast

PADS = ["constant", "edge", "wrap", "reflect", "symmetric"]


def rearrange(xp, a, b):
    return {
        "concat": xp.concat([a, b[:, ::2], a[:, :0], b[:, :1]], axis=1),
        "many": xp.concat([a * i for i in range(6)]),
        "flat": xp.concat([a.T, b[0]], axis=None),
        "stack": xp.stack([a, b + 1], axis=-1),
        "roll": xp.roll(a, (2, -13, 1), axis=(1, 0, 1)),
        "roll all": xp.roll(a.T + 1, 5),
        "flip": xp.flip(a, axis=1) - xp.flip(b),
        "tile": xp.tile(a, (2, 1, 3)),
        "repeat": xp.repeat(a, 3, axis=0),
        "repeat all": xp.repeat(b + 1, 2),
        "triangles": xp.tril(a, k=-1) + xp.triu(b, k=2),
        "diff": xp.diff(a, n=2, axis=0, prepend=b[:1], append=7.5 * b[:2]),
        "moveaxis": xp.moveaxis(a[None], (0, 1), (-1, 1)),
        "grid": xp.meshgrid(a[0], a[:, 0], a[1, :2])[1],
        "broadcast": xp.broadcast_arrays(a[:, :1], b)[0],
        "unstack": xp.unstack(a, axis=1)[2],
    } | {mode: xp.pad(a[:4], ((9, 0), (2, 3)), mode) for mode in PADS}


@pytest.mark.parametrize("shape", [(5, 7), (190, 203)])
def test_results_are_numpys(mode, shape):
    assert_matches_numpy(rearrange, ramp(*shape), ramp(*shape).astype(np.int16), mode=mode)


@pytest.mark.parametrize(
    "function",
    [
        lambda u: sum(vast.roll(u, s, axis=axis) for s in (-1, 1) for axis in (0, 1)) - 4 * u,
        lambda u: vast.pad(u, 1, "reflect")[2:, 1:-1] * 2 + u,
        lambda u: vast.sin(vast.concat([u, u[::-1]])),
        lambda u: vast.stack([u + 1, u * 2]) * 3,
        lambda u: vast.tile(u, (2, 2)) + 1,
        lambda u: vast.tril(vast.flip(u)) * 2,
    ],
)
def test_index_arithmetic_fuses_with_what_follows(function):
    assert "0 bytes more for temporaries" in record(function, (500, 500)).explain()


def test_a_shifted_array_is_read_before_it_is_written(mode):
    def shift(xp, u):
        u[...] = xp.roll(u, 1) + 1
        u += xp.roll(u, -3)
        return {}

    assert_matches_numpy(shift, ramp(40_000), mode=mode)


def test_a_graph_joins_arrays_of_any_length():
    executor = record(
        lambda a, b: vast.diff(vast.pad(vast.concat([a, vast.tile(b, 2)]), 1)), [None], [None]
    )
    for n in (0, 1, 5):
        a, b = ramp(n), ramp(n + 2)
        expected = np.diff(np.pad(np.concat([a, b, b]), 1))
        assert_same(executor.call([vast.asarray(a), vast.asarray(b)])[0], expected)


def test_each_element_may_have_a_count_of_its_own():
    assert_same(
        vast.repeat(vast.asarray(ramp(2, 3)), [2, 0, 1], axis=1),
        np.repeat(ramp(2, 3), [2, 0, 1], 1),
    )


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda x: vast.concat([x, x.T]), r"concat: the shapes \(2, 3\) and \(3, 2\)"),
        (lambda x: vast.stack([]), "stack: it needs at least one"),
        (lambda x: vast.stack([x, x[0]]), "cannot be joined"),
        (lambda x: vast.roll(x, (1, 2, 3), axis=(0, 1)), "3 shifts are given for 2 axes"),
        (lambda x: vast.tile(x, 2**62), "too many elements"),
        (lambda x: vast.repeat(x, [1, -1], axis=0), "negative"),
        (lambda x: vast.pad(x, 1, "mean"), "the mode 'mean'"),
        (lambda x: vast.pad(x[:0], 1, "edge"), "which is empty"),
        (lambda x: vast.tril(x[0]), "fewer than two axes"),
    ],
)
def test_wrong_arguments_are_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(vast.empty((2, 3)))
