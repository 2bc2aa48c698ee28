"""The examples of gradients reach the answers that their data was made from."""

import sys

import numpy as np
import pytest
import scipy.optimize
from support import ROOT, assert_same, read_png, succeed

EXAMPLES = ROOT / "examples"
FLAGS = ["--fatal-warnings", "--pkg", "vast-1.0", "-X", "-w"]

pytestmark = pytest.mark.usefixtures("own_folder")


@pytest.fixture(autouse=True)
def _on_cpu(monkeypatch):
    monkeypatch.setenv("VAST_DEVICE", "cpu")


def test_the_fit_finds_the_parameters():
    assert succeed(sys.executable, EXAMPLES / "gradients/fit.py", "plot.png") == "[2.  0.4 3.  0.5]"
    assert read_png("plot.png").std() > 0


def test_the_source_of_the_wave_is_recovered():
    output = succeed(sys.executable, EXAMPLES / "gradients/wave_source.py", "plot.png")
    assert int(output.removeprefix("error: ").removesuffix("%")) < 15
    assert read_png("plot.png").std() > 0


def test_the_network_learns_the_spiral():
    succeed("valac", *FLAGS, EXAMPLES / "gradients/train.vala", "-o", "train")
    assert succeed("./train", "plot.png") == "400 of 400 points are right"
    assert read_png("plot.png").shape == (240, 3 * 240)


def test_a_program_in_c_runs_an_embedded_gradient_without_python():
    measured = np.repeat([0.0, 3, 1], 20) + np.random.default_rng(0).normal(0, 0.3, 60)
    np.save("noisy", measured)
    succeed("meson", "setup", "build", EXAMPLES / "embedded")
    succeed("ninja", "-C", "build")
    succeed("build/denoise", "noisy.npy", "clean.npy", PATH="", PYTHONPATH="")
    assert "python" not in succeed("ldd", "build/denoise")

    def energy(x):
        return ((x - measured) ** 2).sum() / 2 + np.sqrt(np.diff(x) ** 2 + 1e-4).sum()

    assert_same(np.load("clean.npy"), scipy.optimize.minimize(energy, measured).x, atol=5e-3)
