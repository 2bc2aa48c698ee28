"""Times programs and workloads beside their peers, and what calls, kernels and memory cost."""

import argparse
import importlib.metadata
import os
import sys
import time

import call_checks
import editor_checks
import file_checks
import filter_checks
import fourier_checks
import gradient_checks
import kernel_checks
import linalg_checks
import memory_checks
import process_checks
import program_checks
import report
import routine_checks
import size_checks
import timing
import workload_checks

import vast

PACKAGES = ["numpy", "numexpr", "jax", "pyopencl", "numba"]
# The name of each section on the command line, its title, and what it runs.
SECTIONS = {
    "programs": ("Whole programs", [program_checks.check_warm]),
    "cold": ("Whole programs, first call", [program_checks.check_cold]),
    "sizes": ("Sizes", [size_checks.check_sizes]),
    "calls": ("Small calls", call_checks.CHECKS),
    "ten": ("The ten workloads", [workload_checks.check_ten]),
    "others": ("Other work", [workload_checks.check_others]),
    "routines": ("Products, scans, sorts and searches", routine_checks.CHECKS),
    "linalg": ("Linear algebra", linalg_checks.CHECKS),
    "fft": ("Fourier transforms and special functions", fourier_checks.CHECKS),
    "filters": ("Filters and quantiles", filter_checks.CHECKS),
    "gradients": ("Gradients", [gradient_checks.check_gradients]),
    "files": ("Files", file_checks.CHECKS),
    "start": ("Starting", [process_checks.check_demo, process_checks.check_import]),
    "first": ("The first call", [process_checks.check_first_calls]),
    "growth": ("Growth", [process_checks.check_growth]),
    "kernels": ("Your kernels and the main loop", [kernel_checks.check_kernels]),
    "editor": ("The photo editor", [editor_checks.check_editor]),
    "memory": ("Memory", [workload_checks.check_reuse, *memory_checks.CHECKS]),
}


class Options(argparse.Namespace):
    def choose(self, table):
        """Gives the entries of a table of work that --only leaves."""
        return {name: table[name] for name in table if any(x in name for x in self.only or [""])}


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)}")
    parser.add_argument(
        "--only", action="append", metavar="TEXT", help="run only the work with this in its name"
    )
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument(
        "--largest", type=int, default=8, metavar="POWER", help="of ten, where the sizes end"
    )
    parser.add_argument(
        "--device", action="append", dest="devices", help="the default one and cpu, unless given"
    )
    parser.add_argument(
        "--write", action="store_true", help="rewrite these sections of docs/performance.md"
    )
    options = parser.parse_args(namespace=Options())
    if unknown := set(options.names) - set(SECTIONS):
        parser.error(f"there is no section {', '.join(unknown)}")
    if options.rounds < 2 or (options.write and options.only):
        parser.error("it takes two rounds or more, and --write takes whole sections")

    default = str(vast.Device.get_default()).removesuffix(":0")
    options.devices = options.devices or list(dict.fromkeys([default, "cpu"]))
    return options


def main():
    options = parse_options()
    devices = "; ".join(f"`{x}` is {vast.Device.open(x).get_name()}" for x in options.devices)
    versions = ", ".join(f"{name} {importlib.metadata.version(name)}" for name in PACKAGES)
    report.say(f"{devices}.\nThe peers are {versions}.")
    for name in options.names or SECTIONS:
        title, checks = SECTIONS[name]
        report.say(f"\n## {title}\n")
        start = time.perf_counter()
        for check in checks:
            check(options)
        print(f"({name} took {time.perf_counter() - start:.0f} s)", file=sys.stderr)
    if options.write and not report.wrong_results:
        report.write_docs([title for title, _ in SECTIONS.values()])
    sys.exit(bool(report.wrong_results))


if __name__ == "__main__":
    with timing.empty_caches() as variables:
        os.environ.update(variables)
        main()
