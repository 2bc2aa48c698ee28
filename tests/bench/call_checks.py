"""What a call costs when the work is tiny."""

import io
import subprocess
from pathlib import Path

import numpy as np
import report
from contestants import is_close
from timing import time_in_turns

import vast

PROGRAM = Path(__file__).parents[2] / "build/meson/tests/bench-launches"
CALLS = 500
STATEMENTS = dict.fromkeys(
    [
        "a + b",
        "a * 2.5",
        "a[2:9]",
        "m[3, 1:5]",
        "m[2, 3]",
        "m[2, 3] = 1.5",
        "a[2:9] = b[1:8]",
        "a += b",
        "a @ b",
        "a.sum()",
        "numpy.sin(a)",
        "float(a.max())",
        "a[indices]",
    ]
)
# The results are held until the wait, since Vast does not compute one that is dropped.
LOOP = """
def loop(a, b, m, indices):
    results = [None] * {count}
    for i in range({count}):
        {statement}
    wait()
    return a, m, results[-1]
"""


def make_loop(statement, spec):
    rng = np.random.default_rng(0)
    arrays = [rng.random(64), rng.random(64), rng.random((8, 8)), rng.integers(64, size=64)]
    names = {"numpy": np, "wait": tuple}
    if spec != "NumPy":
        arrays = [vast.asarray(x, device=spec, copy=True) for x in arrays]
        names["wait"] = vast.Device.open(spec).synchronize
    line = statement if "=" in statement else f"results[i] = {statement}"
    exec(LOOP.format(count=CALLS, statement=line), names)
    return lambda: names["loop"](*arrays)


def check_statements(options):
    specs = options.devices
    titles = [text for spec in specs for text in (f"`{spec}`", "Times NumPy's")]
    report.start_table("µs, on 64 float64 elements", "NumPy", *titles)
    for statement in options.choose(STATEMENTS):
        loops = [make_loop(statement, spec) for spec in ["NumPy", *specs]]
        expected = loops[0]()
        for spec, loop in zip(specs, loops[1:], strict=True):
            pairs = zip(loop(), expected, strict=True)
            is_right = all(is_close(x, y) for x, y in pairs if y is not None)
            report.require(is_right, f"{statement} on {spec}")
        numpys, *times = (1e6 * x / CALLS for x in time_in_turns(loops, 5 * options.rounds))
        cells = [text for own in times for text in (f"{own:.2f}", f"{own / numpys:.1f}")]
        report.add_row(f"`{statement}`", f"{numpys:.2f}", *cells)
    report.say()


def check_pyopencl(options):
    if "opencl" not in options.devices:
        return
    import pyopencl.array  # noqa: PLC0415
    import pyopencl.tools  # noqa: PLC0415

    device = vast.Device.open("opencl")
    queue = device.get_queue().to_pyopencl()
    pool = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue))
    host = np.ones(16, np.float32)
    x, y = vast.asarray(host, device=device), pyopencl.array.to_device(queue, host, pool)
    runs = [
        lambda: ([x + x for _ in range(CALLS)], device.synchronize()),
        lambda: ([y + y for _ in range(CALLS)], queue.finish()),
    ]
    own, theirs = time_in_turns(runs, 3 * options.rounds)
    report.say(f"- On `opencl`, `a + b` takes {own / theirs:.2f} of the time of pyopencl.array.")


def check_launches(options):
    if "opencl" not in options.devices:
        return
    times = np.median(np.loadtxt(io.BytesIO(subprocess.check_output([PROGRAM]))), axis=0)
    for title, own, raw in [
        ("a tiny addition", *times[:2]),
        ("a step in a graph of 200 stencils on 64 by 64", *times[2:]),
    ]:
        report.say(f"- From C, {title} takes {own / 1e3:.1f} µs, or {own / raw:.2f} raw launches.")


CHECKS = [check_statements, check_pyopencl, check_launches]
