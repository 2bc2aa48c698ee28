"""The workloads through `vast.fuse` and eagerly, beside their peers."""

import functools
import os
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import geometric_mean, median

import numpy as np
import report
from contestants import PEERS, fetch, with_vast
from other_workloads import OTHERS
from timing import sample_in_turns
from workloads import LENGTH, WORKLOADS

import vast

# Of the largest exact value. A float32 sum of millions of terms comes no closer in NumPy.
TOLERANCE = 1e-4
COUNTERS = ["driver_allocations", "kernels_compiled", "bytes_uploaded", "bytes_downloaded"]
ARRAY_PEERS = ["NumPy", "numexpr", "JAX"]
STREAMING = ["chain", "heat_step", "squared_distance"]
# The least geometric mean and the least single speed, against the fastest of some peers.
TARGETS = {
    ("opencl", "the fastest array library"): (2.5, 1),
    ("opencl", "Numba"): (1, 0.7),
    ("opencl eager", "NumPy"): (1.3, 0),
    ("cpu", "the fastest array library"): (1.5, 0),
    ("cpu", "NumPy"): (3, 1),
    ("cpu", "numexpr"): (1, 1),
}
COPY = """__kernel void copy (__global const float4 *x, __global float4 *z, long run) {
  for (long i = get_global_id (0) * run, end = i + run; i < end; i++) z[i] = x[i];
}"""


def rest(_run):
    """Some libraries' threads spin for a while after their work."""
    time.sleep(0.01)


def count_set_up(specs):
    return [getattr(vast.Device.open(spec).get_stats(), key) for spec in specs for key in COUNTERS]


def check_results(name, function, inputs, runs):
    """Gives the size of the result."""
    exact = function(np, *[x.astype(np.float64) if x.dtype.kind == "f" else x for x in inputs])
    for contestant, run in runs.items():
        result = fetch(run())
        if not np.abs(result - exact.astype(float)).max() <= TOLERANCE * np.abs(exact).max():
            yield f"{name}: the result of {contestant} is wrong"
        run()
    return result.nbytes


def make_copies(spec):
    """Ways to copy the bytes of one input."""
    device = vast.Device.open(spec)
    if "cuda" not in spec:
        host, count = np.ones((2, LENGTH), np.float32), len(os.sched_getaffinity(0))
        parts, pool = [np.array_split(row, count) for row in host], ThreadPoolExecutor(count)
        yield lambda: list(pool.map(np.copyto, *parts))
    for run in [] if spec == "cpu" else [1, 4096]:
        x, z = vast.ones((2, LENGTH), dtype=vast.float32, device=device)
        copy = vast.ClOperation.new_from_source(device, COPY, "copy")
        copy.set_global_size(LENGTH // 4 // run)
        copy.set_local_size(1 if run > 1 else 256)
        yield lambda copy=copy, x=x, z=z, run=run: (copy(x, z, run), device.synchronize())


def measure(name, workload, makers, options):
    """Gives the times of each contestant and of the fastest copy, and the bytes that must move."""
    function, make_inputs = workload
    inputs = make_inputs(np.random.default_rng(0))
    runs = {key: run for key, make in makers.items() if (run := make(function, inputs))}
    size = yield from check_results(name, function, inputs, runs)
    copies = list(make_copies(options.devices[0])) if name in STREAMING else []
    sample_in_turns(copies, 1)

    before = count_set_up(options.devices)
    times = sample_in_turns([*runs.values(), *copies], options.rounds, rest)
    if count_set_up(options.devices) != before:
        yield f"{name}: a timed call compiled, transferred or asked the driver for memory"
    copy = min(map(median, times[len(runs) :]), default=None)
    return dict(zip(runs, times, strict=False)), copy, size + sum(x.nbytes for x in inputs)


def compare(results, contestant, rival):
    peers = [rival] if rival in PEERS else ARRAY_PEERS
    return {
        name: min(median(times[peer]) for peer in peers if peer in times)
        / median(times[contestant])
        for name, (times, *_) in results.items()
    }


def tabulate(chosen, makers, options):
    results = {}
    report.start_table("Time in ms", *[key if key in PEERS else f"`{key}`" for key in makers])
    for name, workload in chosen.items():
        results[name] = yield from measure(name, workload, makers, options)
        report.add_row(name, *[report.format_times(results[name][0].get(key)) for key in makers])
    report.say()
    return results


def summarize(results, pairs, is_whole):
    report.start_table("Speed", "Geometric mean", "Lowest")
    for contestant, rival in pairs:
        speeds = compare(results, contestant, rival)
        mean, worst = geometric_mean(speeds.values()), min(speeds, key=speeds.get)
        report.add_row(
            f"`{contestant}` against {rival}", f"{mean:.2f}", f"{speeds[worst]:.2f}, {worst}"
        )
        least_mean, least = TARGETS.get((contestant, rival), (0, 0))
        if is_whole and (mean < least_mean or speeds[worst] < least):
            yield f"{contestant} misses its target against {rival}"


def report_bandwidth(results, specs):
    report.say()
    report.start_table("Bytes moved, GB/s", "A copy", *[f"`{spec}`" for spec in specs])
    for name in (name for name in STREAMING if name in results):
        times, copy, size = results[name]
        best, rates = 8 * LENGTH / copy, [size / median(times[spec]) for spec in specs]
        report.add_row(
            name, f"{best / 1e9:.1f}", *[f"{x / 1e9:.1f} ({x / best:.0%})" for x in rates]
        )
        if rates[0] < 0.8 * best:
            yield f"{name} is below 80% of a copy's bandwidth"


def check_workloads(names, options):
    specs = options.devices
    makers = {key: make for key, make in PEERS.items() if key != "PyOpenCL" or "opencl" in specs}
    makers |= {spec: functools.partial(with_vast, spec) for spec in specs}
    makers[f"{specs[0]} eager"] = functools.partial(with_vast, specs[0], fuses=False)

    report.start_section("The ten workloads")
    results = yield from tabulate({name: WORKLOADS[name] for name in names}, makers, options)
    rivals = ["NumPy", "numexpr", "JAX", "the fastest array library", "Numba"]
    pairs = [(spec, rival) for spec in specs for rival in rivals] + [(f"{specs[0]} eager", "NumPy")]
    yield from summarize(results, pairs, len(names) == len(WORKLOADS))
    yield from report_bandwidth(results, specs)
    for key in ["numexpr", "JAX", "Numba", *specs]:
        report.speeds[key if key in PEERS else f"Vast, {key}"] = compare(results, key, "NumPy")


def check_others(names, options):
    makers = {key: PEERS[key] for key in ("NumPy", "JAX")}
    makers |= {spec: functools.partial(with_vast, spec) for spec in options.devices}
    report.start_section("Other work")
    results = yield from tabulate({name: OTHERS[name] for name in names}, makers, options)
    yield from summarize(
        results, [(spec, "the fastest array library") for spec in options.devices], False
    )


def check_reuse(options):
    """Vast's cache is emptied before each call, so each output is new to the process."""
    spec, ratios = options.devices[0], []
    for name, (function, make_inputs) in WORKLOADS.items():
        inputs = make_inputs(np.random.default_rng(0))
        runs = [with_vast(spec, function, inputs, reuses=reuses) for reuses in (False, True)]
        yield from check_results(name, function, inputs, dict(enumerate(runs)))
        fresh, reused = sample_in_turns(runs, options.rounds)
        ratios.append(median(fresh) / median(reused))
    report.say(
        f"- Reusing memory makes the ten workloads {geometric_mean(ratios):.2f} times as fast on "
        f"`{spec}`, and at most {max(ratios):.2f} times."
    )
