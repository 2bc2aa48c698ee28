"""What only a new process can show: starting, the first call, peak memory, and growth with size."""

import functools
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import report
from timing import empty_caches, in_new_process, measure, observe, time_in_turns
from workloads import WORKLOADS

DEMO_GRAPH = Path(__file__).parents[2] / "examples/graphs/hillshade.json"
FIRST_RESULT = "import {0} as xp; print(float(xp.sum(xp.sin(xp.arange(1000.0)))))"


def observe_first_call(contestant, name):
    import contestants  # noqa: PLC0415
    import numpy as np  # noqa: PLC0415

    function, make_inputs = WORKLOADS[name]
    make = contestants.PEERS.get(contestant) or functools.partial(contestants.with_vast, contestant)
    # JAX lets go of the host's inputs late, which would hide the memory of its output.
    inputs = make_inputs(np.random.default_rng(0))
    return observe(make(function, inputs))


def observe_chain(spec, length):
    import vast  # noqa: PLC0415

    def run(length):
        inputs = [vast.ones(length, dtype=vast.float32, device=spec) for _ in range(4)]
        for _ in range(10):
            result = WORKLOADS["chain"][0](vast, *inputs)
            result.device.synchronize()

    run(2**18)
    return observe(lambda: run(length))


def observe_graph(spec, n_nodes):
    import vast  # noqa: PLC0415

    def steps(count, x):
        for _ in range(count // 4):
            x = vast.sin(x[::-1]) * x + x
        return x

    def run(count):
        x = vast.ones(64, dtype=vast.float32, device=spec)
        vast.record(functools.partial(steps, count), x=x)(x=x).tolist()

    run(1000)
    return observe(lambda: run(n_nodes))


def check_first_calls(options):
    spec = options.devices[0]
    titles = [f"`{spec}`, ms", "JAX, ms", "NumPy, ms", f"`{spec}`, MiB", "JAX, MiB", "NumPy, MiB"]
    report.start_table("In a new process, with empty caches", *titles)
    for name in options.choose(WORKLOADS):
        with empty_caches() as caches:
            runs = [
                in_new_process(observe_first_call, x, name, **caches)
                for x in (spec, "JAX", "NumPy")
            ]
        times, sizes = zip(*runs, strict=True)
        report.add_row(name, *[f"{1e3 * x:.0f}" for x in times], *[f"{x:.0f}" for x in sizes])


def check_growth(options):
    for title, function, size in [
        ("`chain` on {:,} elements", observe_chain, 2**24),
        ("Recording, planning and running {:,} nodes", observe_graph, 10_000),
    ]:
        small, large = (in_new_process(function, options.devices[0], n) for n in (size, 10 * size))
        duration, memory = (b / a for a, b in zip(small, large, strict=True))
        report.say(
            f"- {title.format(10 * size)} takes {duration:.1f} times the time and {memory:.1f} "
            "times the memory of a tenth as many."
        )


def check_demo(options):
    """The terrain is that of `./dev demo`, which matplotlib ships."""
    from matplotlib.cbook import get_sample_data  # noqa: PLC0415

    terrain, graph_times = get_sample_data("jacksboro_fault_dem.npz", asfileobj=False), []

    def run():
        with empty_caches() as caches, tempfile.NamedTemporaryFile(suffix=".png") as picture:
            files = ["--in", f"elevation={terrain}:elevation", "--out", f"shade={picture.name}"]
            command = ["vast", "run", DEMO_GRAPH, "--device", options.devices[0], *files]
            output = subprocess.check_output(command, env=os.environ | caches, text=True)
        graph_times.append(float(re.search(r"time: ([\d.]+) ms", output)[1]))

    whole = median(measure(run) for _ in range(3))
    report.say(
        f"- With empty caches, the graph of `./dev demo` takes {median(graph_times):.1f} ms, "
        f"and the whole command {1e3 * whole:.0f} ms."
    )


def check_import(options):
    def start(module):
        environment = os.environ | {"VAST_DEVICE": options.devices[0]}
        subprocess.check_output(
            [sys.executable, "-c", FIRST_RESULT.format(module)], env=environment
        )

    runs = [functools.partial(start, module) for module in ("vast", "jax.numpy")]
    time_in_turns(runs, 1)
    own, jax = time_in_turns(runs, 3)
    report.say(
        f"- Importing and a first result take {own:.2f} s, or {own / jax:.2f} of JAX's time."
    )
