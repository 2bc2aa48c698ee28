"""What memory costs on each back end, beside the driver, malloc and PyOpenCL's pool."""

import os
import subprocess
from pathlib import Path

import pyopencl
import pyopencl.tools
import report
from timing import repeat, time_in_turns

import vast

PROGRAM = Path(__file__).parents[2] / "build/meson/tests/bench-allocation"
CALLS = 5000


def time_from_c(spec, keys=""):
    environment = os.environ | {"VAST_DEVICE": spec, "VAST_DEBUG": keys}
    lines = subprocess.check_output([PROGRAM], env=environment, text=True).splitlines()
    return {name: float(time) for name, time in (line.split("\t") for line in lines)}


def time_from_python(spec, rounds):
    device = vast.Device.open(spec)
    sources = {"cache": device.get_allocator(), "pool": vast.MemoryPool.new(device)}
    if spec == "opencl":
        queue = pyopencl.CommandQueue.from_int_ptr(device.get_queue().get_cl_queue())
        sources["PyOpenCL's pool"] = pyopencl.tools.MemoryPool(
            pyopencl.tools.ImmediateAllocator(queue)
        )
    runs = [lambda x=x: repeat(CALLS, x.allocate, 2048) for x in sources.values()]
    times = time_in_turns(runs, rounds)
    return {
        f"{name}, from Python": 1e9 * time / CALLS
        for name, time in zip(sources, times, strict=True)
    }


def check_allocation(options):
    columns = {}
    for spec in options.devices:
        uncached = time_from_c(spec, "no-cache-alloc")
        columns[spec] = {
            **time_from_c(spec),
            "no cache": uncached["cache"],
            "no cache, 16 B": uncached["cache, 16 B"],
            **time_from_python(spec, options.rounds),
        }

    report.start_table("Allocate and free, ns", *[f"`{spec}`" for spec in columns])
    for name in columns[options.devices[0]]:
        report.add_row(
            name, *[f"{own[name]:.0f}" if name in own else "" for own in columns.values()]
        )


def time_filling(device, allocator, rounds):
    """Gives the time for new memory as a multiple of that for a held buffer."""

    def allocate():
        return vast.Array.new_for_mem_ref(allocator.allocate(2**26), vast.float32, [2**24])

    def fill(x):
        x[...] = 1
        device.synchronize()

    held = allocate()
    runs = [lambda: fill(allocate()), lambda: fill(held)]
    time_in_turns(runs, 2)
    fresh, refilled = time_in_turns(runs, 5 * rounds)
    return fresh / refilled


def check_refill(options):
    for device in map(vast.Device.open, options.devices):
        for name, allocator in [
            ("cache", device.get_allocator()),
            ("pool", vast.MemoryPool.new(device)),
        ]:
            ratio = time_filling(device, allocator, options.rounds)
            report.say(
                f"- Filling a new 64 MiB from the {name} of `{device}` takes {ratio:.2f} refills."
            )


CHECKS = [check_refill, check_allocation]
