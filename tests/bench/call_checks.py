"""What a call costs when the work is tiny."""

import io
import operator
import subprocess
from pathlib import Path

import numpy as np
import report
from timing import repeat, time_in_turns

import vast

PROGRAM = Path(__file__).parents[2] / "build/meson/tests/bench-launches"
CALLS = 2000


def check_cpu_call(options):
    """Beside a call through PyGObject that only makes an object, and cannot fail."""
    x = vast.ones(16, device="cpu")
    runs = [
        lambda: repeat(CALLS, operator.add, x, x),
        lambda: repeat(CALLS, vast.Array.new_double, 1.0),
    ]
    add, bare = time_in_turns(runs, 5 * options.rounds)
    report.say(
        f"- From Python, adding 16 elements on `cpu` takes {1e6 * add / CALLS:.1f} µs, "
        f"or {add / bare:.1f} calls that only make a GObject."
    )
    if add > 4 * bare:
        yield "an eager call on cpu is too slow"


def check_opencl_call(options):
    import pyopencl.array  # noqa: PLC0415
    import pyopencl.tools  # noqa: PLC0415

    queue = vast.Device.open("opencl").get_queue().to_pyopencl()
    pool = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue))
    host = np.ones(16, np.float32)
    arrays = vast.asarray(host, device="opencl"), pyopencl.array.to_device(queue, host, pool)
    runs = [lambda x=x: (repeat(CALLS, operator.add, x, x), queue.finish()) for x in arrays]
    own, theirs = time_in_turns(runs, 3 * options.rounds)
    report.say(
        f"- From Python, it takes {1e6 * own / CALLS:.1f} µs on `opencl`, "
        f"or {own / theirs:.2f} of the time of pyopencl.array with a pool."
    )
    if own > theirs / 2:
        yield "an eager call on opencl is too slow"


def check_launches(_options):
    times = np.median(np.loadtxt(io.BytesIO(subprocess.check_output([PROGRAM]))), axis=0)
    for title, own, raw, limit in [
        ("a tiny eager addition", *times[:2], 2),
        ("a step in a graph of 200 stencils on 64 by 64", *times[2:], 1.3),
    ]:
        report.say(f"- From C, {title} takes {own / 1e3:.1f} µs, or {own / raw:.2f} raw launches.")
        if own > limit * raw:
            yield f"{title} is too slow"
