"""The workloads with no decorator and as recorded graphs, beside their peers."""

import functools
import os
from concurrent.futures import ThreadPoolExecutor
from statistics import geometric_mean, median

import numpy as np
import report
from contestants import PEERS, is_close, with_vast
from other_workloads import NOT_FOR_JAX, OTHERS
from timing import heat, rest, sample_in_turns
from workloads import LENGTH, WORKLOADS

import vast

FASTEST = "the fastest array library"
ARRAY_PEERS = ["NumPy", "numexpr", "JAX"]
STREAMING = ["chain", "heat_step", "squared_distance"]
COPY = """__kernel void copy (__global const float4 *x, __global float4 *z, long run) {
  for (long i = get_global_id (0) * run, end = i + run; i < end; i++) z[i] = x[i];
}"""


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
    keys = [key for key in makers if not (key == "JAX" and name in NOT_FOR_JAX)]
    runs = {key: makers[key](function, inputs) for key in keys}
    copies = list(make_copies(options.devices[0])) if name in STREAMING else []
    sample_in_turns([*runs.values(), *copies], 1)
    heat([run for key, run in runs.items() if key not in PEERS and not key.startswith("cpu")])
    times = sample_in_turns([*runs.values(), *copies], options.rounds, rest)

    exact = function(np, *[x.astype(np.float64) if x.dtype.kind == "f" else x for x in inputs])
    for key, run in runs.items():
        result = np.asarray(run())
        report.require(is_close(result, exact), f"{name} by {key}")
    copy = min(map(median, times[len(runs) :]), default=None)
    return dict(zip(runs, times, strict=False)), copy, sum(x.nbytes for x in [result, *inputs])


def compare(results, contestant, rival):
    peers = ARRAY_PEERS if rival == FASTEST else [rival]
    return {
        name: min(median(times[peer]) for peer in peers if peer in times)
        / median(times[contestant])
        for name, (times, *_) in results.items()
    }


def quote(key):
    spec, _, manner = key.partition(" ")
    return key if key in (*PEERS, FASTEST) else f"`{spec}` {manner}".strip()


def tabulate(table, makers, pairs, options):
    results = {}
    report.start_table("Time in ms", *map(quote, makers))
    for name, workload in options.choose(table).items():
        results[name] = measure(name, workload, makers, options)
        report.add_row(name, *[report.format_times(results[name][0].get(key)) for key in makers])
    if results:
        report.summarize(
            {f"{quote(a)} against {quote(b)}": compare(results, a, b) for a, b in pairs}
        )
    return results


def report_bandwidth(results, specs):
    report.start_table("Bytes moved, GB/s", "A copy", *map(quote, specs))
    for name in (name for name in STREAMING if name in results):
        times, copy, size = results[name]
        best, rates = 8 * LENGTH / copy, [size / median(times[spec]) for spec in specs]
        report.add_row(
            name, f"{best / 1e9:.1f}", *[f"{x / 1e9:.1f} ({x / best:.0%})" for x in rates]
        )


def draw(results, specs, axes):
    rivals = [key for key in PEERS if key != "NumPy"]
    for key, marker in zip([*rivals, *specs], "x+^*sDov<>", strict=False):
        speeds = compare(results, key, "NumPy")
        label = key if key in PEERS else f"Vast, {key}"
        axes.plot(list(speeds.values()), list(speeds), marker, label=label)
    axes.set(xscale="log", xlabel="Speed as a multiple of NumPy's")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.invert_yaxis()


def check_ten(options):
    specs, makers, pairs = options.devices, dict(PEERS), []
    for spec in specs:
        makers[spec] = functools.partial(with_vast, spec)
        makers[f"{spec} recorded"] = functools.partial(with_vast, spec, records=True)
        pairs += [(spec, rival) for rival in [*PEERS, FASTEST, f"{spec} recorded"]]
    results = tabulate(WORKLOADS, makers, pairs, options)
    report_bandwidth(results, specs)
    report.charts["performance.svg"] = functools.partial(draw, results, specs)


def check_others(options):
    makers = {key: PEERS[key] for key in ("NumPy", "JAX")}
    makers |= {spec: functools.partial(with_vast, spec) for spec in options.devices}
    tabulate(OTHERS, makers, [(spec, FASTEST) for spec in options.devices], options)


def check_reuse(options):
    """Vast's cache is emptied before each call, so each output is new to the process."""
    spec, ratios = options.devices[0], []
    for function, make_inputs in options.choose(WORKLOADS).values():
        inputs = make_inputs(np.random.default_rng(0))
        runs = [with_vast(spec, function, inputs, reuses=reuses) for reuses in (False, True)]
        sample_in_turns(runs, 1)
        fresh, reused = sample_in_turns(runs, options.rounds)
        ratios.append(median(fresh) / median(reused))
    if ratios:
        report.say(
            f"- Reusing memory makes the ten workloads {geometric_mean(ratios):.2f} times as fast "
            f"on `{spec}`, and at most {max(ratios):.2f} times."
        )
