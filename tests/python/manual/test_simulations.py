"""The examples of whole programs, against the same mathematics written apart in NumPy."""

import re
import runpy
import sys
import types

import numpy as np
import pytest
from support import ROOT, assert_same, run_command

import vast


def load(name):
    return types.SimpleNamespace(**runpy.run_path(str(ROOT / f"examples/python/{name}.py")))


def test_k_means_finds_the_centres_that_numpy_does():
    example = load("kmeans")
    points = np.array(example.make_points(600))
    centres = points[:3]
    for _ in range(100):
        nearest = np.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=1)
        centres = np.stack([points[nearest == k].mean(axis=0) for k in range(3)])
    assert_same(example.find_centres(vast.asarray(points), 3), centres, rtol=1e-10)
    assert_same(centres, [[0.0, 0.0], [5.0, 1.0], [2.0, 6.0]], atol=0.3)


def test_bodies_move_as_in_numpy_and_keep_their_energy():
    example = load("nbody")
    bodies = example.make_bodies(40)
    positions, velocities, masses = map(np.array, bodies)
    energy = example.energy(*bodies)
    for _ in range(10):
        example.advance(*bodies, 0.01)
        positions += 0.005 * velocities
        for position, velocity in zip(positions, velocities, strict=True):
            offsets = positions - position
            velocity[:] += 0.01 * (masses * ((offsets**2).sum(axis=1) + 0.01) ** -1.5) @ offsets
        positions += 0.005 * velocities
    assert_same(bodies[0], positions, rtol=1e-9)
    assert_same(example.energy(*bodies), energy, rtol=1e-4)


def test_the_wave_is_numpys():
    example = load("ripple")
    drop = example.make_drop(50)
    now = before = np.array(drop)
    for _ in range(40):
        now, before = example.step(now, before)
    assert_same(example.simulate(drop, 40), now, atol=1e-6)


def test_the_network_gives_numpys_probabilities():
    example = load("network")
    images, weights = (
        np.random.default_rng(0).random((5, 28, 28), np.float32),
        example.make_weights(),
    )
    filters, hidden, bias, output = (np.array(x, np.float64) for x in weights.values())
    padded = np.pad(images, ((0, 0), (1, 1), (1, 1)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), axis=(1, 2))
    features = np.einsum("nyxij,ijf->nyxf", windows, filters).clip(0)
    pooled = np.max([features[:, i::2, j::2] for i in (0, 1) for j in (0, 1)], axis=0)
    odds = np.exp(np.tanh(pooled.reshape(5, -1) @ hidden + bias) @ output)
    expected = (odds / odds.sum(axis=1, keepdims=True)).astype(np.float32)
    assert_same(example.classify(vast.asarray(images), weights), expected, rtol=1e-4)


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("kmeans", r"\[\[.*\]\n.*\n.*\]\]\n"),
        ("nbody", r"energy before: (-0\.\d\d).*\nenergy after:  \1.*\n"),
        ("network", r"\[(\d ){15}\d\]\n"),
        ("ripple", ""),
    ],
)
def test_each_runs_as_a_script(name, pattern, tmp_path):
    script = ROOT / f"examples/python/{name}.py"
    result = run_command(sys.executable, script, tmp_path / "wave.png", VAST_DEVICE="cpu")
    assert re.fullmatch(pattern, result.stdout), result.stderr
    assert (result.returncode, (tmp_path / "wave.png").exists()) == (0, name == "ripple")
