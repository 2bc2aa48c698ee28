"""What the tests share."""

import contextlib
import os
import re
import subprocess
import sys
import textwrap
import types
from pathlib import Path

import numpy as np
import pytest
import workloads

import vast

ROOT = Path(__file__).parents[2]
HILLSHADE = ROOT / "examples/graphs/hillshade.json"
SAMPLES = os.environ.get("VAST_TEST_SAMPLES", "/usr/share/matplotlib/mpl-data/sample_data")
TERRAIN = Path(SAMPLES, "jacksboro_fault_dem.npz")

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = ["float32", "float64"]
DTYPES = ["bool", *INTEGERS, *FLOATS]

COUNTERS = [
    "kernels_compiled",
    "launches",
    "bytes_uploaded",
    "bytes_downloaded",
    "driver_allocations",
]


DEBUG_KEYS = os.environ.get("VAST_DEBUG", "").split(",")
IS_EMULATED = "emulated" in vast.Device.get_default().get_name()
IS_GRID = os.environ.get("VAST_SCHEDULE") == "grid" or "cuda" in str(vast.Device.get_default())
SHARES_MEMORY = "discrete" not in DEBUG_KEYS and "cuda" not in str(vast.Device.get_default())
HAS_TIERS = {"compile-first", "discrete"}.isdisjoint(DEBUG_KEYS) and os.environ.get(
    "VAST_SCHEDULE"
) != "grid"
needs_driver = pytest.mark.skipif(HAS_TIERS, reason="the first tier does not wait for the driver")
CACHES = vast.Device.open("cpu").get_allocator().get_limit() > 0
needs_cache = pytest.mark.skipif(not CACHES, reason="caching is turned off")


def assert_same(actual, expected, note="", **tolerances):
    """The shape, the dtype and the values must match; exactly, unless a tolerance is given."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    if tolerances:
        np.testing.assert_allclose(actual, expected, err_msg=note, strict=True, **tolerances)
    else:
        np.testing.assert_array_equal(actual, expected, err_msg=note, strict=True)


def _map_leaves(function, tree):
    if isinstance(tree, dict):
        return {key: _map_leaves(function, branch) for key, branch in tree.items()}
    if isinstance(tree, tuple | list):
        return getattr(tree, "_make", type(tree))([_map_leaves(function, x) for x in tree])
    return function(tree)


def recorded(function):
    """Makes each call record the function in a graph, and run that."""

    def call(*arguments):
        inputs, outputs = [], []

        def add_input(x):
            if not isinstance(x, vast.Array):
                return x
            inputs.append(x)
            return graph.add_input(f"x{len(inputs)}", x.dtype, x.shape)

        def add_output(y):
            if isinstance(y, vast.Array):
                outputs.append(y)
                graph.add_output(f"y{len(outputs)}", y)

        with vast.Graph() as graph:
            result = function(*_map_leaves(add_input, arguments))
            _map_leaves(add_output, result)
        executor = vast.GraphExecutor.new(graph, inputs[0].device if inputs else None)
        values = iter(executor.call(inputs))
        return _map_leaves(lambda y: next(values) if isinstance(y, vast.Array) else y, result)

    return call


MODES = {"plain": lambda function: function, "fused": vast.fuse, "recorded": recorded}


def assert_matches_numpy(function, *inputs, mode=recorded, **tolerances):
    """Compares the dict that `function(xp, *inputs)` gives, and the inputs after it."""
    arrays = [vast.asarray(x) for x in inputs]
    copies = [np.array(x, order="C") for x in inputs]
    with np.errstate(all="ignore"):
        expected = function(np, *copies)
    actual = mode(lambda *xs: function(vast, *xs))(*arrays)
    assert actual.keys() == expected.keys()
    for key in expected:
        assert_same(actual[key], expected[key], str(key), **tolerances)
    for array, copy in zip(arrays, copies, strict=True):
        assert_same(array, copy, "an input")


@contextlib.contextmanager
def counting():
    """After the block, the result holds how much each of the device's counters grew."""
    device = vast.Device.get_current()
    before, growth = device.get_stats(), types.SimpleNamespace()
    yield growth
    after = device.get_stats()
    vars(growth).update({key: getattr(after, key) - getattr(before, key) for key in COUNTERS})


def started(array):
    """Starts the pending call that gives `array`. Dropping the array would skip that call."""
    array.get_mem_ref().slice(0, 0)
    return array


def record(function, *shapes, dtype="float32"):
    """Gives an executor for a function of the inputs x0, x1 and so on, with outputs y0, y1…"""
    with vast.Graph() as graph:
        results = function(
            *[graph.add_input(f"x{i}", dtype, shape) for i, shape in enumerate(shapes)]
        )
        for i, result in enumerate(results if isinstance(results, tuple) else [results]):
            graph.add_output(f"y{i}", result)
    return vast.GraphExecutor.new(graph, None)


def count_kernels(executor):
    return int(re.search(r"^kernels: (\d+)", executor.explain(), re.MULTILINE)[1])


def run_command(*command, **environment):
    return subprocess.run(
        [str(word) for word in command],
        env=os.environ | {key: str(value) for key, value in environment.items()},
        capture_output=True,
        text=True,
        timeout=240,
        check=False,
    )


def run_python(source, **environment):
    """Runs a program in a process of its own, which must succeed. Gives what it printed."""
    program = "import numpy as np, vast\n" + textwrap.dedent(source)
    folders = [ROOT / "tests/python", *ROOT.glob("tests/python/*/"), ROOT / "tests/bench"]
    path = ":".join([*map(str, folders), os.environ.get("PYTHONPATH", "")])
    result = run_command(sys.executable, "-c", program, PYTHONPATH=path, **environment)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def run_compiled(source, **environment):
    """As `run_python`, with every kernel compiled and launched by the driver."""
    return run_python(source, VAST_DEBUG=",".join(["compile-first", *DEBUG_KEYS]), **environment)


def read_png(path):
    """Gives a row of bytes for each row of pixels."""
    import PIL.Image  # noqa: PLC0415

    with PIL.Image.open(path) as image:
        return np.asarray(image).reshape(image.height, -1)


def shade_terrain():
    with np.load(TERRAIN) as terrain:
        return workloads.hillshade(np, terrain["elevation"])


def succeed(*command, **environment):
    result = run_command(*command, **environment)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.strip()
