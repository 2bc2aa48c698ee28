"""Routines that do not fuse, beside NumPy's."""

import functools
import time

import numpy as np
import report
from timing import time_in_turns

import vast

# Longer than the threads of OpenBLAS spin after a product. NumPy and Vast each have their own.
REST = 0.15


def stable_argsort(x):
    return np.argsort(x, kind="stable")


def compare(title, function, inputs, target, options):
    """NumPy's own function is called on each kind of array."""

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
        if not np.allclose(np.asarray(runs[-1]()), exact, rtol=1e-4 * (exact.dtype.kind == "f")):
            yield f"{title} is wrong on {device}"

    def warm_up(run):
        time.sleep(REST)
        run()

    numpys, *times = time_in_turns(runs, options.rounds, warm_up if function is np.matmul else None)
    ratios = {spec: numpys / own for spec, own in zip(options.devices, times, strict=True)}
    speeds = ", ".join(f"{ratio:.2f} on `{spec}`" for spec, ratio in ratios.items())
    report.say(f"- {title}, as a multiple of NumPy's speed: {speeds}.")
    yield from (
        f"{title} is too slow on {spec}" for spec in options.devices if ratios[spec] < target
    )


def check_matmul(options):
    for dtype in ("float32", "float64"):
        inputs = list(np.random.default_rng(0).random((2, 1024, 1024), dtype))
        yield from compare(f"`matmul` of 1024² {dtype}", np.matmul, inputs, 0.85, options)


def check_scan(options):
    for dtype in ("float32", "float64"):
        x = np.random.default_rng(0).random(2**24, dtype)
        yield from compare(f"`cumsum` of 2^24 {dtype}", np.cumsum, [x], 1, options)


def check_sort(options):
    rng = np.random.default_rng(0)
    for x in [
        rng.random(2**22, "float32"),
        rng.integers(2**50, size=2**22),
        rng.integers(2**15, size=2**22, dtype="int16"),
    ]:
        yield from compare(f"Stable `argsort` of 2^22 {x.dtype}", stable_argsort, [x], 1, options)


CHECKS = {"matmul": check_matmul, "cumsum": check_scan, "argsort": check_sort}
