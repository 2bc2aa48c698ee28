"""What users' kernels cost: access through the header, and the main loop's waits during a run."""

import functools
import itertools
import time

import numpy as np
import report
from gi.repository import GLib
from timing import repeat, time_in_turns

import vast

TICK_MS = 5

SOURCE = """
#include <cl/vast.h>

__kernel void with_header (VAST_IN (float, x), VAST_IN (float, y), VAST_OUT (float, z))
{
  long i = get_global_id (0);
  if (i < VAST_SIZE (z))
    VAST_AT (z, i) = 2 * VAST_AT (x, i) + VAST_AT (y, i);
}

__kernel void with_pointers (__global const float *x, __global const float *y, __global float *z,
                             long n)
{
  long i = get_global_id (0);
  if (i < n)
    z[i] = 2 * x[i] + y[i];
}

__kernel void spin (__global uint *state, long rounds)
{
  uint x = state[0];
  for (long i = 0; i < rounds; i++)
    x = x * x + 1;
  state[0] = x;
}
"""


def kernel(name):
    return vast.ClOperation.new_from_source(None, SOURCE, name)


def then_wait(function, *arguments):
    device = vast.Device.get_default()
    return lambda: (function(*arguments), device.synchronize())


def check_access(options):
    """At a size that streams from memory, and at one that stays in the cache."""
    with_header, with_pointers = kernel("with_header"), kernel("with_pointers")
    for power, repeats in [(24, 1), (17, 50)]:
        host = np.random.default_rng(0).random(2**power, np.float32)
        x, y, z = (vast.asarray(host) for _ in range(3))
        runs = []
        for operation, *rest in [(with_header,), (with_pointers, x.size)]:
            z[...] = 0
            operation(x, y, z, *rest)
            report.require(np.allclose(np.array(z), 3 * host), operation.props.kernel_name)
            runs.append(then_wait(repeat, repeats, operation, x, y, z, *rest))
        header, pointers = time_in_turns(runs, 5 * options.rounds)
        report.say(
            f"- `VAST_AT` on 2^{power} floats takes {header / pointers:.2f} of a pointer's time."
        )


def check_overlap(options):
    """Each kernel has one work-item, so only overlapping can use a second core."""
    spin, state = kernel("spin"), vast.zeros((2, 64), dtype=vast.uint32)
    spin.set_global_size(1)

    def spin_twice(second, state):
        for row in (0, second):
            spin(state[row], 20_000_000)

    graphs = [vast.record(functools.partial(spin_twice, second), state=state) for second in (1, 0)]
    runs = [then_wait(functools.partial(graph, state=state)) for graph in graphs]
    time_in_turns(runs, 1)
    apart, together = time_in_turns(runs, options.rounds)
    report.say(
        f"- Two kernels on separate rows take {apart / together:.2f} of their time on the same row."
    )


def check_main_loop():
    """The first run compiles its kernels."""
    spin = kernel("spin")
    with vast.Graph() as graph:
        x = vast.linspace(1, 2, 2**23, dtype=vast.float32)
        for _ in range(12):
            x = x**1.01 / vast.max(x)
            spin(vast.ones(1, dtype=vast.uint32), 30_000_000)
        graph.add_output("x", x)
    executor, loop = vast.GraphExecutor.new(graph, None), GLib.MainLoop()
    executor.connect("progress", lambda *_: None)

    for state in ("cold", "warm"):
        ticks = [time.perf_counter()]
        timeout = GLib.timeout_add(TICK_MS, lambda own=ticks: not own.append(time.perf_counter()))
        executor.run_async(None, lambda _, result: (loop.quit(), executor.run_finish(result)))
        loop.run()
        ticks.append(time.perf_counter())
        GLib.source_remove(timeout)
        executor.get_output("x")
        longest = 1e3 * max(after - before for before, after in itertools.pairwise(ticks))
        report.say(
            f"- A {TICK_MS} ms timeout waits at most {longest:.0f} ms "
            f"during a {state} run of {ticks[-1] - ticks[0]:.1f} s."
        )


def check_kernels(options):
    if str(vast.Device.get_default()) == "cpu":
        report.say("The default device is `cpu`, which compiles no kernels.")
        return
    check_main_loop()
    check_access(options)
    check_overlap(options)
