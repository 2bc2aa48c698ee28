"""Linear algebra, beside SciPy's."""

import functools
import time

import numpy as np
import report
import scipy.linalg
from routine_checks import REST
from timing import time_in_turns

import vast

SIDE = 1000


def warm_up(run):
    time.sleep(REST)
    run()


def compare(title, name, inputs, options, pick=lambda result: result):
    """`pick` chooses the part of a result that has no arbitrary sign."""
    if not options.choose({title: None}):
        return

    def run(device, *arrays):
        result = getattr(vast.linalg, name)(*arrays)
        device.synchronize()
        return result

    runs = [functools.partial(getattr(scipy.linalg, name), *inputs, check_finite=False)]
    expected = pick(runs[0]())
    for device in map(vast.Device.open, options.devices):
        arrays = [vast.asarray(x, device=device) for x in inputs]
        runs.append(functools.partial(run, device, *arrays))
        report.require(np.allclose(np.asarray(pick(runs[-1]())), expected), f"{title} on {device}")

    scipys, *times = time_in_turns(runs, options.rounds, warm_up)
    ratios = zip(options.devices, times, strict=True)
    speeds = ", ".join(f"{scipys / own:.2f} on `{spec}`" for spec, own in ratios)
    report.say(f"- {title}, as a multiple of SciPy's speed: {speeds}.")


def check_large(options):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(SIDE, SIDE)), rng.normal(size=SIDE)
    compare(f"`solve` of {SIDE}² float64", "solve", [a, b], options)
    compare(f"`eigh` of {SIDE}² float64", "eigh", [a + a.T], options, lambda result: result[0])
    compare(f"`svd` of {SIDE}² float64", "svd", [a], options, lambda result: result[1])


def check_stacks(options):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(100_000, 4, 4)), rng.normal(size=(100_000, 4, 1))
    compare("100,000 `solve`s of 4² float64", "solve", [a, b], options)


CHECKS = [check_large, check_stacks]
