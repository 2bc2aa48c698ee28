import pickle

import numpy as np
import pytest
from support import assert_same, count_kernels, record, recorded

import vast
from vast import random

# The counter, the key and the result, for 20 rounds.
# They are from Random123's kat_vectors, by D. E. Shaw Research.
VECTORS = [
    [0x00000000, 0x00000000, 0x00000000, 0x00000000, 0x6B200159, 0x99BA4EFE],
    [0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0x1CB996FC, 0xBB002BE7],
    [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344, 0xC4923A9C, 0x483DF7A0],
]
COUNT = 50_000


def draw_words(key, first=0, count=COUNT):
    return np.asarray(random.bits(key, vast.arange(first, first + count, device="cpu")))


def test_the_generator_gives_its_published_vectors():
    counters, keys, results = np.array(VECTORS, np.uint32).view(np.uint64).T
    assert_same(random.bits(vast.asarray(keys), vast.asarray(counters)), results)


def test_uniforms_and_integers_follow_exactly_from_the_bits():
    """So they are the same on every device."""
    words = draw_words(7)
    assert_same(random.uniform(7, COUNT, low=1, high=3), 1 + 2 * ((words >> 11) * 2.0**-53))
    assert_same(
        random.uniform(7, (2, COUNT // 2), dtype="float32").ravel(),
        np.float32((words >> 40) * 2.0**-24),
    )
    fractions = [
        int(a) << 64 | int(b) for a, b in zip(words[:500], draw_words(7, 2**62, 500), strict=True)
    ]
    for low, high in [(-3, 4), (-(2**63), 2**63 - 5)]:
        expected = [low + (fraction * (high - low) >> 128) for fraction in fractions]
        assert random.integers(7, 500, low=low, high=high).tolist() == expected


@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 1e-5), ("float64", 1e-13)])
def test_normals_are_normal_and_within_their_tolerance(dtype, tolerance):
    drawn, first = np.asarray(random.normal(3, COUNT, dtype=dtype)), draw_words(3)
    second, shift = (first << 32, 40) if dtype == "float32" else (draw_words(3, 2**62), 11)
    u, v = ((words >> shift).astype(np.longdouble) / 2 ** (64 - shift) for words in (first, second))
    assert abs(drawn - np.sqrt(-2 * np.log(1 - u)) * np.cos(2 * np.pi * v)).max() < tolerance / 2
    moments = [(drawn**n).mean() for n in (1, 2, 3, 4)]
    assert np.allclose(moments, [0, 1, 0, 3], atol=0.12)


def test_drawing_fuses_and_a_key_may_be_an_input():
    def walk(key):
        return vast.sum(random.uniform(key, (500, 200)) < 0.5, axis=1)

    assert count_kernels(record(walk, (), dtype="uint64")) == 1
    first, second = map(recorded(walk), random.split(1))
    assert_same(first, walk(int(random.split(1)[0])))
    assert vast.any(first != second)


def test_a_generator_moves_on_and_repeats_from_its_seed():
    draws = [
        [g.random(3).tolist(), g.random(3).tolist(), g.permutation(9).tolist()]
        for g in (random.default_rng(5), random.default_rng(5))
    ]
    assert draws[0] == draws[1]
    assert draws[0][0] != draws[0][1]
    assert sorted(draws[0][2]) == list(range(9)) != draws[0][2]
    with pytest.raises(TypeError, match="a Generator cannot be recorded"):
        recorded(random.default_rng().normal)()


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: random.uniform(0.5), TypeError, "takes an integer"),
        (lambda: random.normal(vast.arange(2), 2), ValueError, "a key is one integer"),
        (lambda: random.normal(1, dtype="int8"), TypeError, "cannot give int8"),
        (lambda: random.integers(1, low=3, high=3), ValueError, "not below"),
        (lambda: random.integers(1, high=257, dtype="uint8"), OverflowError, "out of range"),
    ],
)
def test_wrong_arguments_are_named(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def test_integers_may_span_all_of_int64():
    drawn = np.asarray(vast.random.integers(1, 4000, low=-(2**63), high=2**63))
    assert np.abs(np.histogram(drawn, 4, (-(2.0**63), 2.0**63))[0] - 1000).max() < 150


def test_a_generator_chooses_shuffles_and_broadcasts():
    rng, x = vast.random.default_rng(0), vast.arange(10, 15)
    rng.shuffle(x)
    assert (
        sorted(x.tolist())
        == sorted(rng.choice(x, 5, replace=False).tolist())
        == [10, 11, 12, 13, 14]
    )
    shares = np.bincount(np.asarray(rng.choice(3, 10_000, p=[0.2, 0, 0.8]))) / 10_000
    assert_same(shares, [0.2, 0, 0.8], atol=0.02)
    assert abs(float(rng.exponential(2, 10_000).mean()) - 2) < 0.1
    assert_same(rng.normal(x * 1.0, 0), np.asarray(x) * 1.0)


def test_a_seed_keeps_its_numbers():
    """The nth draw takes the key bits(seed, n). Programs depend on how each method uses that."""
    rng, p = random.default_rng(-5), np.array([0.1, 0, 0.5, 0.4])
    keys = iter(draw_words(-5, 1, 7).tolist())

    def take_fractions(count):
        return (draw_words(next(keys), 0, count) >> 11) * 2.0**-53

    assert_same(rng.random(9), take_fractions(9))
    assert_same(rng.exponential(2, 9), -2 * np.log1p(-take_fractions(9)), rtol=1e-14)
    assert_same(rng.permutation(9), np.argsort(random.split(next(keys), 9)))
    assert_same(rng.choice(9, 4, replace=False), np.argsort(random.split(next(keys), 9))[:4])
    assert_same(rng.choice(9, 20), random.integers(next(keys), 20, high=9))
    assert_same(rng.choice(4, 20, p=p), p.cumsum().searchsorted(take_fractions(20), "right"))
    copy = pickle.loads(pickle.dumps(rng))
    assert_same(rng.normal(size=3), random.normal(next(keys), 3))
    assert_same(copy.normal(size=(2, 3))[0], random.normal(int(random.bits(-5, 7)), 3))


def test_a_key_chooses_and_permutes_rows(mode):
    def draw(key, rows, p):
        return random.permutation(key, rows), random.choice(key, rows, (1, 2), replace=False, p=p)

    host = np.arange(12).reshape(4, 3)
    shuffled, chosen = mode(draw)(*map(vast.asarray, (3, host, [0, 0.5, 0, 0.5])))
    assert_same(shuffled, host[np.asarray(random.permutation(3, 4))])
    assert_same(vast.sort(chosen, axis=1), host[None, 1::2])
