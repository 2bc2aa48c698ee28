"""Times the workloads beside their peers, and what calls, kernels and memory cost."""

import argparse
import importlib.metadata
import os
import sys
import tempfile

import call_checks
import kernel_checks
import memory_checks
import process_checks
import report
import routine_checks
import workload_checks
from other_workloads import OTHERS
from workloads import WORKLOADS

import vast

PACKAGES = ["numpy", "numexpr", "jax", "pyopencl", "numba"]
# By the section that they are reported in. Each gives the targets that it finds missed.
CHECKS = {
    "Your kernels and the main loop": {
        "main_loop": kernel_checks.check_main_loop,
        "access": kernel_checks.check_access,
        "overlap": kernel_checks.check_overlap,
    },
    "Products, scans and sorts": routine_checks.CHECKS,
    "Calls and scale": {
        "cpu_call": call_checks.check_cpu_call,
        "opencl_call": call_checks.check_opencl_call,
        "launches": call_checks.check_launches,
        "growth": process_checks.check_growth,
        "import": process_checks.check_import,
    },
    "Memory": {"reuse": workload_checks.check_reuse} | memory_checks.CHECKS,
    None: {"first_calls": process_checks.check_first_calls},
}
NEED_OPENCL = {"main_loop", "access", "overlap", "opencl_call", "launches"}


def parse_options():
    known = [
        "ten",
        *WORKLOADS,
        "others",
        *OTHERS,
        *(name for own in CHECKS.values() for name in own),
    ]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of: {'; '.join(known)}")
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument(
        "--device", action="append", dest="devices", help="the default one and cpu, unless given"
    )
    parser.add_argument("--write", action="store_true", help="rewrite docs/performance.md")
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"there is no benchmark {', '.join(unknown)}")
    if options.rounds < 2 or (options.write and options.names):
        parser.error("it takes two rounds or more, and --write takes every benchmark")

    default = str(vast.Device.get_default()).removesuffix(":0")
    options.devices = options.devices or list(dict.fromkeys([default, "cpu"]))
    options.names = set(options.names or known)
    options.names |= {*WORKLOADS} if "ten" in options.names else set()
    options.names |= {*OTHERS} if "others" in options.names else set()
    options.names -= set() if "opencl" in options.devices else NEED_OPENCL
    return options


def run_checks(options):
    if names := [name for name in WORKLOADS if name in options.names]:
        yield from workload_checks.check_workloads(names, options)
    if names := [name for name in OTHERS if name in options.names]:
        yield from workload_checks.check_others(names, options)
    for title, checks in CHECKS.items():
        chosen = [check for name, check in checks.items() if name in options.names]
        if chosen and title:
            report.start_section(title)
        for check in chosen:
            yield from check(options)


def main():
    options = parse_options()
    devices = "; ".join(f"`{x}` is {vast.Device.open(x).get_name()}" for x in options.devices)
    versions = ", ".join(f"{name} {importlib.metadata.version(name)}" for name in PACKAGES)
    report.say(f"{devices}.\nThe peers are {versions}.")
    if problems := list(run_checks(options)):
        report.start_section("Targets that were missed")
    for problem in problems:
        report.say(f"- {problem}")
    if options.write:
        report.write_docs()
    sys.exit(bool(problems))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as empty_cache:
        os.environ.update(VAST_CACHE_DIR=empty_cache, POCL_CACHE_DIR=empty_cache)
        main()
