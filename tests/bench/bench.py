"""Times the workloads beside NumPy and numexpr, and what calls, kernels and memory cost."""

import argparse
import operator
import os
import sys
import tempfile

import kernel_checks
import memory_checks
import numexpr
import numpy as np
import routine_checks
from timing import repeat, time_in_turns
from workload_checks import check_workloads
from workloads import WORKLOADS

import vast

MAX_CALL_RATIO = 4
CALLS = 2000


def check_call(rounds):
    """Beside a call through PyGObject that only makes an object, and cannot fail."""
    x = vast.ones(16, device="cpu")
    runs = [
        lambda: repeat(CALLS, operator.add, x, x),
        lambda: repeat(CALLS, vast.Array.new_double, 1.0),
    ]
    add, bare = time_in_turns(runs, 5 * rounds)
    print(f"Adding 16 elements on cpu: {1e6 * add / CALLS:.1f} µs, or {add / bare:.1f} bare calls")
    if add > MAX_CALL_RATIO * bare:
        yield "an eager call is too slow"


CHECKS = kernel_checks.CHECKS | {"call": check_call} | memory_checks.CHECKS | routine_checks.CHECKS


def main():
    known = [*CHECKS, *WORKLOADS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of: {', '.join(known)}")
    parser.add_argument("--rounds", type=int, default=11)
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"there is no benchmark {', '.join(unknown)}")
    names = [name for name in known if name in (options.names or known)]

    print(*map(repr, vast.Device.list()), sep="\n")
    print(f"NumPy {np.__version__}, numexpr {numexpr.__version__}, median of {options.rounds}\n")
    problems = [
        problem for name in names if name in CHECKS for problem in CHECKS[name](options.rounds)
    ]
    if workloads := [name for name in names if name in WORKLOADS]:
        problems += check_workloads(workloads, options.rounds)
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as empty_cache:
        os.environ.update(VAST_CACHE_DIR=empty_cache, POCL_CACHE_DIR=empty_cache)
        main()
