"""Three workloads at each power of ten, with no decorator, beside NumPy."""

import functools
import math

import numpy as np
import report
import timing
import workloads
from contestants import is_close, with_numpy, with_vast

# A sample repeats a small call until it has passed over this many elements.
ELEMENTS_A_SAMPLE = 10**7


def _square(size):
    return [(math.isqrt(size),) * 2]


def _diffuse(xp, u):
    centre = u[1:-1, 1:-1]
    return centre + 0.2 * (u[1:-1, :-2] + u[1:-1, 2:] + u[:-2, 1:-1] + u[2:, 1:-1] - 4 * centre)


WORK = {
    "chain": (workloads.chain, lambda size: [size] * 4),
    "5-point stencil": (_diffuse, _square),
    "row softmax": (workloads.softmax, _square),
}


def compare(name, size, options):
    """Gives the speed of the first device as a multiple of NumPy's. Each call is waited for."""
    function, list_shapes = WORK[name]
    rng, spec = np.random.default_rng(0), options.devices[0]
    inputs = [rng.random(shape, np.float32) for shape in list_shapes(size)]
    runs = [with_numpy(function, inputs), with_vast(spec, function, inputs)]
    report.require(is_close(runs[1](), runs[0]()), f"{name} on {size} elements")
    timing.heat(runs[1:] if spec != "cpu" else [])
    count = max(ELEMENTS_A_SAMPLE // size, 1)
    samples = [functools.partial(timing.repeat, count, run) for run in runs]
    numpys, own = timing.time_in_turns(samples, options.rounds, timing.rest)
    return numpys / own


def draw(speeds, axes):
    for (name, own), marker in zip(speeds.items(), "os^", strict=False):
        axes.plot(list(own), list(own.values()), marker=marker, label=name)
    axes.axhline(1, color="grey", linestyle="--", label="NumPy")
    axes.set(xscale="log", yscale="log", xlabel="Elements", ylabel="Speed as a multiple of NumPy's")
    axes.set_yticks([0.5, 1, 2, 5, 10, 20], minor=False)
    axes.yaxis.set(major_formatter="{x:g}", minor_formatter="")


def check_sizes(options):
    powers, speeds = range(3, options.largest + 1), {}
    report.say("![The speed of three workloads at each size](sizes.svg)\n")
    report.start_table(f"`{options.devices[0]}` against NumPy", *[f"10^{n}" for n in powers])
    for name in options.choose(WORK):
        speeds[name] = {10**n: compare(name, 10**n, options) for n in powers}
        report.add_row(name, *[f"{speed:.2f}" for speed in speeds[name].values()])
    report.charts["sizes.svg"] = functools.partial(draw, speeds)
