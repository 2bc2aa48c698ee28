"""Random programs with views and writes. NumPy runs them for the differences and for the writes."""

import contextlib
import os
import random

import numpy as np
import pytest
from differences import assert_close, assert_differentiates, assert_graph_agrees
from gi.repository import Vast

import vast
import vast.numpy

SEEDS = range(*map(int, os.environ.get("VAST_TEST_SEEDS", "0:40").split(":")))
SIDE = 6


def choose_view(chance, arrays, shape):
    x = chance.choice(arrays)
    x = x.T if chance.random() < 0.3 else x
    x = x[::-1] if chance.random() < 0.2 else x
    if len(shape) == 1:
        x = chance.choice(
            [x[chance.randrange(SIDE)], x[:, 1], x.reshape(-1), x.diagonal()[::-1] + 0]
        )
    for axis, length in enumerate(shape):
        step = chance.choice([1, 1, 2]) if 2 * length <= x.shape[axis] else 1
        start = chance.randrange(x.shape[axis] - (length - 1) * step)
        x = x[(slice(None),) * axis + (slice(start, start + length * step, step),)][
            (slice(None),) * axis + (slice(length),)
        ]
    return x


def compute(xp, chance, arrays, shape):
    a, b = (choose_view(chance, arrays, shape) for _ in range(2))
    return chance.choice(
        [
            lambda: a,
            lambda: xp.sin(a) * b,
            lambda: xp.tanh(a - b),
            lambda: xp.where(a > 0.123, xp.cos(b), a / 2),
            lambda: a * xp.mean(b, axis=0, keepdims=True),
            lambda: xp.cumsum(a, axis=-1) / SIDE,
            lambda: a[[chance.randrange(shape[0]) for _ in range(shape[0])]],
            lambda: xp.exp(-b * b),
        ]
    )()


def take_step(xp, chance, arrays):
    shape = [chance.choice([1, 2, 4, 5, SIDE]) for _ in range(chance.choice([1, 2, 2]))]
    target, value = choose_view(chance, arrays, shape), compute(xp, chance, arrays, shape)
    action = chance.randrange(6)
    if action == 0:
        target[...] = value
    elif action == 1:
        target += value / 2
    elif action == 2:
        target *= xp.cos(value)
    elif action == 3:
        xp.add.at(target, [chance.randrange(shape[0]) for _ in range(shape[0])], value / 3)
    elif action == 4:
        target[target > 0.234] = 0.1
    else:
        arrays.append(compute(xp, chance, arrays, (SIDE, SIDE)).copy())


@contextlib.contextmanager
def checkpoint():
    Vast.checkpoint_begin()
    yield
    Vast.checkpoint_end()


def make_program(xp, seed):
    def program(x, y):
        chance = random.Random(seed)
        arrays = [x, y, xp.ones_like(x) / 3]
        marks = seed % 2 == 1 and xp is not np
        for _ in range(3):
            with checkpoint() if marks else contextlib.nullcontext():
                for inner in range(4):
                    with checkpoint() if marks and inner == seed % 7 else contextlib.nullcontext():
                        take_step(xp, chance, arrays)
        return sum(xp.sum(xp.sin(array + number)) for number, array in enumerate(arrays))

    return program


@pytest.mark.compiles(rarity=100)
@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_program_agrees_with_differences(seed, tmp_path):
    inputs = list(np.random.default_rng(seed).uniform(-1, 1, (2, SIDE, SIDE)))
    program = make_program(vast.numpy, seed)
    gradients = assert_differentiates(lambda x, y: program(x.copy(), y.copy()), inputs)
    assert_graph_agrees(program, inputs, gradients, tmp_path)

    arrays = [vast.asarray(x) for x in inputs]
    value, again = vast.value_and_grad(program, (0, 1))(*arrays)
    assert_close(value, make_program(np, seed)(*inputs))
    np.testing.assert_allclose(arrays, inputs, atol=1e-12)
    np.testing.assert_allclose(again, gradients, atol=1e-12)
