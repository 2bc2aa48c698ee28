"""Routines that do not fuse, beside NumPy's."""

import functools
import time

import numpy as np
import report
from timing import heat, time_in_turns

import vast

# Longer than the threads of OpenBLAS spin after a product. NumPy and Vast each have their own.
REST = 0.15


def stable_argsort(x):
    return np.argsort(x, kind="stable")


def argmax_of_rows(x):
    return np.argmax(x, axis=1)


def compare(title, function, inputs, options):
    """NumPy's own function is called on each kind of array."""
    if not options.choose({title: None}):
        return

    def run(device, *arrays):
        result = function(*arrays)
        device.synchronize()
        return result

    exact = function(*[x.astype(np.float64) for x in inputs])
    runs = [functools.partial(function, *inputs)]
    for device in map(vast.Device.open, options.devices):
        runs.append(
            functools.partial(run, device, *[vast.asarray(x, device=device) for x in inputs])
        )
        is_right = np.allclose(np.asarray(runs[-1]()), exact, rtol=1e-4 * (exact.dtype.kind == "f"))
        report.require(is_right, f"{title} on {device}")
    if function is argmax_of_rows:
        heat(runs[1:])

    def warm_up(run):
        time.sleep(REST)
        run()

    numpys, *times = time_in_turns(runs, options.rounds, warm_up if function is np.matmul else None)
    ratios = {spec: numpys / own for spec, own in zip(options.devices, times, strict=True)}
    speeds = ", ".join(f"{ratio:.2f} on `{spec}`" for spec, ratio in ratios.items())
    report.say(f"- {title}, as a multiple of NumPy's speed: {speeds}.")


def check_matmul(options):
    for dtype in ("float32", "float64"):
        inputs = list(np.random.default_rng(0).random((2, 1024, 1024), dtype))
        compare(f"`matmul` of 1024² {dtype}", np.matmul, inputs, options)


def check_scan(options):
    for dtype in ("float32", "float64"):
        x = np.random.default_rng(0).random(2**24, dtype)
        compare(f"`cumsum` of 2^24 {dtype}", np.cumsum, [x], options)


def check_sort(options):
    rng = np.random.default_rng(0)
    for x in [
        rng.random(2**22, "float32"),
        rng.integers(2**50, size=2**22),
        rng.integers(2**15, size=2**22, dtype="int16"),
    ]:
        compare(f"Stable `argsort` of 2^22 {x.dtype}", stable_argsort, [x], options)


def check_argmax(options):
    for dtype in ("float32", "float64"):
        x = np.random.default_rng(0).random((3000, 3000), dtype)
        compare(f"`argmax` of the rows of 3000² {dtype}", argmax_of_rows, [x], options)


CHECKS = [check_matmul, check_scan, check_sort, check_argmax]
