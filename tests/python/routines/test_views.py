import itertools
import random

import numpy as np
import pytest
from support import assert_matches_numpy, assert_same, counting

import vast


def pair(*shape):
    host = np.arange(np.prod(shape), dtype=np.int32).reshape(shape)
    return host, vast.asarray(host)


def test_every_slice_is_pythons():
    host, x = pair(5)
    bounds = [None, -(10**30), -6, -5, -2, 0, 1, 4, 5, 10**30]
    for key in itertools.product(bounds, bounds, [None, 1, 2, 7, -1, -2, 10**30]):
        assert x[slice(*key)].tolist() == host.tolist()[slice(*key)], key


@pytest.mark.parametrize(
    "key",
    [
        (),
        ...,
        None,
        1,
        -2,
        (1, 2, 3, ...),
        (..., 0),
        (None, 1, ..., None),
        np.int64(1),
        np.s_[::-1, 1:, ::3],
        np.s_[:, 3:, 1],
    ],
)
def test_an_index_gives_a_view_without_work(key):
    host, x = pair(2, 3, 4)
    with counting() as growth:
        view = x[key]
    assert_same(view, host[key])
    assert view.get_mem_ref() is x.get_mem_ref()
    assert growth.launches == 0


def test_rearrangements_are_views():
    host, x = pair(2, 1, 3, 4)
    for rearrange in (
        lambda xp, a: a.T,
        lambda xp, a: a.mT,
        lambda xp, a: xp.permute_dims(a, (2, -1, 0, 1)),
        lambda xp, a: xp.expand_dims(a, axis=-2),
        lambda xp, a: xp.squeeze(a, axis=1),
        lambda xp, a: xp.broadcast_to(a, (5, 2, 6, 3, 4)),
        lambda xp, a: xp.reshape(a[..., ::2], (3, -1)),
    ):
        assert_same(rearrange(vast, x), rearrange(np, host))
        assert rearrange(vast, x).get_mem_ref() is x.get_mem_ref()


def test_reshape_is_a_view_exactly_when_numpys_is():
    host, x = pair(4, 6, 4)
    choose = random.Random(0).choice
    for _ in range(300):
        key = tuple(slice(None, choose([None, 2]), choose([1, 1, 2, -1])) for _ in range(3))
        axes = choose([(0, 1, 2), (0, 1, 2), (1, 0, 2), (2, 1, 0)])
        shape = choose([(-1,), (2, -1), (-1, 2), (1, -1, 4), (2, 2, -1)])
        try:
            expected = np.reshape(np.permute_dims(host[key], axes), shape, copy=False)
        except ValueError:
            with pytest.raises(ValueError, match="reshape"):
                vast.reshape(vast.permute_dims(x[key], axes), shape, copy=False)
        else:
            assert_same(vast.reshape(vast.permute_dims(x[key], axes), shape, copy=False), expected)


def test_reshape_copies_when_it_must(mode):
    assert_matches_numpy(
        lambda xp, x: {"flat": xp.reshape(x.T + 1, -1), "copy": xp.reshape(x.T, -1)},
        pair(3, 4)[0],
        mode=mode,
    )


def test_rank_32_computes():
    host = np.arange(8, dtype=np.float32).reshape(2, *[1] * 29, 2, 2)
    assert_matches_numpy(lambda xp, x: {"sum": x + x.T}, host)
    with pytest.raises(ValueError, match="32"):
        vast.zeros((1,) * 33)


def test_iteration_and_length_follow_the_first_axis():
    host, x = pair(3, 2)
    assert len(x) == 3
    assert [row.tolist() for row in x] == host.tolist()
    with pytest.raises(TypeError, match="no length"):
        iter(x[0, 0])


@pytest.mark.parametrize(
    ("view", "error", "message"),
    [
        (lambda x: x[2], IndexError, r"index 2 is out of range for axis 0 of the shape \(2, 3\)"),
        (lambda x: x[:, -4], IndexError, "index -4 is out of range for axis 1"),
        (lambda x: x[0, 0, 0], IndexError, "too many"),
        (lambda x: x[..., ...], IndexError, "more than one ellipsis"),
        (lambda x: x[1.0], IndexError, "not float"),
        (lambda x: x["0"], IndexError, "not str"),
        (lambda x: x[::0], ValueError, "step"),
        (lambda x: x[0.5:], TypeError, "must be integers"),
        (lambda x: vast.reshape(x, (4, -1)), ValueError, r"\(2, 3\) cannot take the shape"),
        (lambda x: vast.reshape(x, (-1, -1)), ValueError, "only one"),
        (lambda x: vast.reshape(x, (2.0, 3)), TypeError, "float"),
        (lambda x: vast.permute_dims(x, (0, 0)), ValueError, "twice"),
        (lambda x: vast.expand_dims(x, axis=3), IndexError, "axis 3 is out of range"),
        (lambda x: vast.squeeze(x, axis=0), ValueError, "extent 1"),
        (lambda x: vast.broadcast_to(x, (3, 3)), ValueError, "does not broadcast"),
        (lambda x: x[0].mT, ValueError, "fewer than two"),
    ],
)
def test_a_bad_view_is_named(view, error, message, mode):
    with pytest.raises(error, match=message):
        mode(view)(pair(2, 3)[1])
