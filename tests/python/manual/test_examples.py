"""The examples are built as a user would build them."""

import sys

import numpy as np
import pytest
import scipy.signal
from support import HILLSHADE, ROOT, TERRAIN, assert_same, read_png, shade_terrain, succeed

import vast

EXAMPLES = ROOT / "examples"
KERNELS = EXAMPLES / "kernels"
FLAGS = "$(pkg-config --cflags --libs vast-1.0)"
BUILDS = {
    ".c": f"cc -Wall -Werror {{source}} {FLAGS} -o example",
    ".vala": "valac --fatal-warnings --pkg vast-1.0 -X -w {source} -o example",
}
RUN_COLLATZ = """
import vast
steps = vast.empty(4, dtype=vast.int32)
vast.ClOperation.new_from_file(None, "collatz.c", "collatz")(vast.asarray([1, 2, 7, 27]), steps)
print(steps)
"""

pytestmark = pytest.mark.usefixtures("own_folder")


def build(name):
    source = EXAMPLES / name
    if source.suffix == ".py":
        return [sys.executable, source]
    succeed("sh", "-c", BUILDS[source.suffix].format(source=source))
    return ["./example"]


def assert_prints_on_each_driver(command, expected, oclgrind):
    assert succeed(*command) == expected
    assert succeed(*command, **oclgrind) == expected


@pytest.mark.parametrize("name", ["c/hillshade.c", "vala/hillshade.vala", "python/hillshade.py"])
def test_hillshade_gives_the_numbers_of_the_graph_file(name, oclgrind):
    program = build(name)
    succeed(*program, TERRAIN, "example.npy")
    succeed("vast", "run", HILLSHADE, "--in", f"elevation={TERRAIN}", "--out", "shade=graph.npy")
    assert_same(np.load("example.npy"), np.load("graph.npy"))
    assert_same(np.load("example.npy"), shade_terrain(), atol=1e-6)

    np.savez("small", elevation=np.random.default_rng(0).integers(0, 99, (9, 23), np.int16))
    succeed(*program, "small.npz", "small.npy", **oclgrind)


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("c/workflow.c", [KERNELS / "scale.cl"], "[12.  9.  6.  3.  0.]"),
        ("vala/workflow.vala", [KERNELS / "scale.cl"], "[12.  9.  6.  3.  0.]"),
        ("python/workflow.py", [KERNELS / "scale.cl"], "[12.  9.  6.  3.  0.]"),
        ("python/velocities.py", [KERNELS / "speed.cl"], "5.0 13.0"),
        ("graphs/relax.py", [], "25.0 in the middle"),
        ("graphs/despike.py", [], "1/3 2/3 3/3 [-1. -1. -1. -1.  2.  2.]"),
    ],
)
def test_an_example_prints_the_right_numbers(name, arguments, expected, oclgrind):
    assert_prints_on_each_driver([*build(name), *arguments], expected, oclgrind)


def test_the_spectrogram_is_scipys_and_draws_the_manuals_picture():
    time = np.linspace(0, 12, 96_000)
    rise = scipy.signal.chirp(time, 100, 12, 1900, "quadratic")
    warble = np.sin(2 * np.pi * 3000 * time + 500 * np.sin(2 * np.pi * time / 3))
    signal = np.tanh(2 * rise) + 0.3 * warble
    np.save("signal", signal)
    succeed(*build("c/spectrogram.c"), "signal.npy", "picture.png", "density.npy")
    *_, density = scipy.signal.spectrogram(signal, 1, "hann", 512, 384, detrend=False)
    assert_same(np.load("density.npy"), density, atol=1e-11)
    shown = read_png(ROOT / "docs/spectrogram.png")
    assert_same(read_png("picture.png").astype(int), shown.astype(int), atol=1)


def test_a_kernel_in_vala_runs(oclgrind):
    options = [
        "--fatal-warnings",
        "--nostdpkg",
        "--profile=posix",
        "--pkg",
        "vast-kernel-1.0",
        "-C",
    ]
    succeed("valac", *options, "--basedir", KERNELS, "--directory", ".", KERNELS / "collatz.vala")
    assert_prints_on_each_driver([sys.executable, "-c", RUN_COLLATZ], "[  0   1  16 111]", oclgrind)


def test_a_users_library_computes_on_each_device():
    spec = str(vast.Device.get_default())
    name = {"cpu": "a C loop", "opencl:0": "an OpenCL kernel", "cuda:0": "a CUDA kernel"}[spec]
    lines = succeed(sys.executable, EXAMPLES / "algo/main.py", spec).splitlines()
    assert lines == [f"I am {name}.", str(2 * np.arange(10, dtype=np.float32))]
