"""What only a new process can show: starting, the first call, peak memory, and growth with size."""

import functools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import report
from timing import time_in_turns
from workloads import WORKLOADS

FIRST_RESULT = "import {0} as xp; print(float(xp.sum(xp.sin(xp.arange(1000.0)))))"
MAX_GROWTH = 12


def read_memory(field):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def observe(run):
    """Prints the time of a call, and the MiB by which it raises the process's peak memory."""
    Path("/proc/self/clear_refs").write_text("5")
    before, start = read_memory("VmRSS"), time.perf_counter()
    run()
    print(time.perf_counter() - start, read_memory("VmHWM") - before)


def observe_first_call(contestant, name):
    import contestants  # noqa: PLC0415
    import numpy as np  # noqa: PLC0415

    function, make_inputs = WORKLOADS[name]
    make = contestants.PEERS.get(contestant) or functools.partial(contestants.with_vast, contestant)
    # JAX lets go of the host's inputs late, which would hide the memory of its output.
    inputs = make_inputs(np.random.default_rng(0))
    observe(make(function, inputs))


def observe_chain(spec, length):
    import vast  # noqa: PLC0415

    def run(length):
        inputs = [vast.ones(length, dtype=vast.float32, device=spec) for _ in range(4)]
        for _ in range(10):
            chain(*inputs)
        inputs[0].device.synchronize()

    chain = vast.fuse(functools.partial(WORKLOADS["chain"][0], vast))
    run(2**18)
    observe(lambda: run(length))


def observe_graph(spec, n_nodes):
    import vast  # noqa: PLC0415

    def step(x, count):
        for _ in range(count // 4):
            x = vast.sin(x[::-1]) * x + x
        return x

    x = vast.ones(64, dtype=vast.float32, device=spec)
    vast.fuse(step)(x, 1000).tolist()
    observe(lambda: vast.fuse(step)(x, n_nodes).tolist())


def in_new_process(function, *arguments, **environment):
    program = f"import process_checks; process_checks.{function.__name__}{arguments!r}"
    output = subprocess.check_output(
        [sys.executable, "-c", program], cwd=Path(__file__).parent, env=os.environ | environment
    )
    return list(map(float, output.split()))


def check_first_calls(options):
    spec = options.devices[0]
    report.start_section("The first call")
    times = [f"`{spec}` cold, ms", "Warm, ms", "JAX, ms"]
    report.start_table("In a new process", *times, f"`{spec}`, MiB", "JAX, MiB", "NumPy, MiB")
    for name in WORKLOADS:
        with tempfile.TemporaryDirectory() as cache:
            folders = dict.fromkeys(["VAST_CACHE_DIR", "POCL_CACHE_DIR"], cache)
            cold, warm, jax, numpy = (
                in_new_process(observe_first_call, contestant, name, **folders)
                for contestant in (spec, spec, "JAX", "NumPy")
            )
        figures = [1e3 * cold[0], 1e3 * warm[0], 1e3 * jax[0], warm[1], jax[1], numpy[1]]
        report.add_row(name, *[f"{figure:.0f}" for figure in figures])
    return ()


def check_growth(options):
    for title, function, size in [
        ("`chain` on {:,} elements", observe_chain, 2**24),
        ("Recording, planning and running {:,} nodes", observe_graph, 10_000),
    ]:
        ratios = []
        for _ in range(3):
            small, large = (
                in_new_process(function, options.devices[0], n) for n in (size, 10 * size)
            )
            ratios.append([b / a for a, b in zip(small, large, strict=True)])
        duration, memory = map(statistics.median, zip(*ratios, strict=True))
        report.say(
            f"- {title.format(10 * size)} takes {duration:.1f} times the time and {memory:.1f} "
            "times the memory of a tenth as many."
        )
        if max(duration, memory) > MAX_GROWTH:
            yield f"{function.__name__} grows too fast"


def check_import(options):
    def start(module):
        environment = os.environ | {"VAST_DEVICE": options.devices[0]}
        subprocess.check_output(
            [sys.executable, "-c", FIRST_RESULT.format(module)], env=environment
        )

    runs = [functools.partial(start, module) for module in ("vast", "jax.numpy")]
    time_in_turns(runs, 1)
    own, jax = time_in_turns(runs, options.rounds)
    report.say(
        f"- Importing and a first result take {own:.2f} s, or {own / jax:.2f} of JAX's time."
    )
    if own > jax / 2:
        yield "starting is too slow"
