"""The workloads through `vast.fuse` on each back end, beside NumPy and numexpr."""

import functools
import statistics

import numexpr_workloads
import numpy as np
from timing import time_in_turns
from workloads import WORKLOADS

import vast

# The least geometric mean of the speeds, as a multiple of NumPy's.
MEAN_TARGETS = {"opencl": 4, "cpu": 3}
PEERS = ["NumPy", "numexpr"]
# Of the largest exact value. A float32 sum of millions of terms comes no closer in NumPy.
TOLERANCE = 1e-4
COUNTERS = ["driver_allocations", "kernels_compiled", "bytes_uploaded", "bytes_downloaded"]


def prepare_vast(function, inputs, device):
    resident = [vast.asarray(x, device=device, copy=True) for x in inputs]
    fused = vast.fuse(functools.partial(function, vast))

    def run():
        result = fused(*resident)
        device.synchronize()
        return result

    return run


def count_set_up(devices):
    return [getattr(device.get_stats(), key) for device in devices for key in COUNTERS]


def measure(name, rounds, problems):
    """Gives each contestant's time."""
    function, make_inputs = WORKLOADS[name]
    inputs = make_inputs(np.random.default_rng(0))
    devices = [vast.Device.open(spec) for spec in MEAN_TARGETS]
    runs = {
        "NumPy": lambda: function(np, *inputs),
        "numexpr": lambda: getattr(numexpr_workloads, name)(*inputs),
    }
    runs |= {spec: prepare_vast(function, inputs, vast.Device.open(spec)) for spec in MEAN_TARGETS}

    exact = function(np, *[x.astype(np.float64) for x in inputs])
    for contestant, run in runs.items():
        if not np.abs(np.asarray(run()) - exact).max() <= TOLERANCE * np.abs(exact).max():
            problems.append(f"{name}: the result of {contestant} is wrong")
        run()

    before = count_set_up(devices)
    times = dict(zip(runs, time_in_turns(list(runs.values()), rounds), strict=True))
    if count_set_up(devices) != before:
        problems.append(
            f"{name}: a timed call compiled, transferred or asked the driver for memory"
        )
    problems += [
        f"{name}: {spec} is slower than {peer}"
        for spec in MEAN_TARGETS
        for peer in PEERS
        if times[spec] > times[peer]
    ]
    return times


def check_workloads(names, rounds):
    problems, ratios = [], {spec: [] for spec in MEAN_TARGETS}
    headings = [f"{name} ms" for name in [*PEERS, *ratios]] + [f"{spec} ratio" for spec in ratios]
    print(f"\n{'workload':20}" + "".join(f"{heading:>13}" for heading in headings))
    for name in names:
        times = measure(name, rounds, problems)
        for spec, own in ratios.items():
            own.append(times["NumPy"] / times[spec])
        figures = [1e3 * time for time in times.values()] + [own[-1] for own in ratios.values()]
        print(f"{name:20}" + "".join(f"{figure:13.1f}" for figure in figures), flush=True)

    means = {spec: statistics.geometric_mean(own) for spec, own in ratios.items()}
    print(f"{'geometric mean':72}" + "".join(f"{mean:13.1f}" for mean in means.values()))
    return problems + [
        f"the geometric mean on {spec} is below {target}"
        for spec, target in MEAN_TARGETS.items()
        if len(names) == len(WORKLOADS) and means[spec] < target
    ]
