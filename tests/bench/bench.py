"""Times the workloads through `vast.fuse` beside NumPy, and what kernels and memory cost."""

import argparse
import functools
import os
import statistics
import sys
import tempfile

import kernel_checks
import memory_checks
import numpy as np
from timing import time_in_turns
from workloads import WORKLOADS

import vast

CHECKS = kernel_checks.CHECKS | memory_checks.CHECKS

# The least speed, as a multiple of NumPy's: of each workload, and of their geometric mean.
EACH_TARGET = 1
MEAN_TARGET = 4
# Of the largest exact value. A float32 sum of millions of terms comes no closer in NumPy.
TOLERANCE = 1e-4


def measure_error(function, inputs, result):
    """Against NumPy in float64, relative to the largest value."""
    exact = function(np, *[x.astype(np.float64) for x in inputs])
    return np.abs(np.asarray(result) - exact).max() / np.abs(exact).max()


def measure(name, rounds):
    function, make_inputs = WORKLOADS[name]
    inputs = make_inputs(np.random.default_rng(0))
    resident = [vast.asarray(x) for x in inputs]
    device = resident[0].device
    fused = vast.fuse(functools.partial(function, vast))

    def run_vast():
        fused(*resident)
        device.synchronize()

    error = measure_error(function, inputs, fused(*resident))
    run_vast()
    before = device.get_stats()
    numpy_time, vast_time = time_in_turns([lambda: function(np, *inputs), run_vast], rounds)
    after = device.get_stats()

    counters = ("driver_allocations", "kernels_compiled", "bytes_uploaded", "bytes_downloaded")
    problems = [
        f"{name}: {key} grew" for key in counters if getattr(after, key) != getattr(before, key)
    ]
    if not error <= TOLERANCE:
        problems.append(f"{name}: the result is wrong")
    if numpy_time < EACH_TARGET * vast_time:
        problems.append(f"{name}: slower than NumPy")

    launches = (after.launches - before.launches) // rounds
    times = f"{numpy_time * 1e3:8.1f} {vast_time * 1e3:8.1f} {numpy_time / vast_time:6.1f}"
    print(f"{name:20} {times} {launches:8} {error:8.0e}", flush=True)
    return numpy_time / vast_time, problems


def measure_workloads(names, rounds):
    print(f"\n{'workload':20} NumPy ms  Vast ms  ratio launches    error")
    results = [measure(name, rounds) for name in names]
    mean = statistics.geometric_mean(ratio for ratio, _ in results)
    print(f"{'geometric mean':38} {mean:6.1f}")
    yield from (problem for _, own in results for problem in own)
    if len(names) == len(WORKLOADS) and mean < MEAN_TARGET:
        yield f"the geometric mean is below {MEAN_TARGET}"


def main():
    known = [*CHECKS, *WORKLOADS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of: {', '.join(known)}")
    parser.add_argument("--rounds", type=int, default=11)
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"there is no benchmark {', '.join(unknown)}")
    names = [name for name in known if name in (options.names or known)]

    print(f"{vast.Device.get_default()!r}, NumPy {np.__version__}, median of {options.rounds}\n")
    problems = [
        problem for name in names if name in CHECKS for problem in CHECKS[name](options.rounds)
    ]
    if workloads := [name for name in names if name in WORKLOADS]:
        problems += measure_workloads(workloads, options.rounds)
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as empty_cache:
        os.environ.update(VAST_CACHE_DIR=empty_cache, POCL_CACHE_DIR=empty_cache)
        main()
