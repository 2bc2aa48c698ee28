"""Timing in this process, and in new ones."""

import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# Seconds after which a slow contestant has had enough rounds, if it has had three.
PATIENCE = 1.5
# Seconds of running in which a device with two tiers finds the kernels that are worth compiling.
HEATING = 0.8
MAX_HEATING_RUNS = 2000


def measure(run):
    """Gives the seconds of a call. Where it has a `prepare`, that comes first and is not timed."""
    getattr(run, "prepare", tuple)()
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def sample_in_turns(contestants, rounds, warm_up=None):
    """Gives each one's times. Taking turns spreads a busy machine's noise over all."""
    times = [[] for _ in contestants]
    for _ in range(rounds):
        for run, own_times in zip(contestants, times, strict=True):
            if len(own_times) >= 3 and sum(own_times) > PATIENCE:
                continue
            if warm_up:
                warm_up(run)
            own_times.append(measure(run))
    return times


def time_in_turns(contestants, rounds, warm_up=None):
    return list(map(statistics.median, sample_in_turns(contestants, rounds, warm_up)))


def rest(_run):
    """Some libraries' threads spin for a while after their work, and would slow the next one."""
    for _ in range(30):
        before = time.process_time()
        time.sleep(0.01)
        if time.process_time() - before < 0.002:
            break


def repeat(count, function, *arguments):
    for _ in range(count):
        function(*arguments)


def _has_running_child():
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, parent = path.read_text().rpartition(")")[2].split()[:2]
            if int(parent) == os.getpid() and state in "RD":
                return True
    return False


def heat(runs):
    """Repeats calls until their kernels are hot, and lets the helper process finish compiling."""
    spent = 0
    for _ in range(MAX_HEATING_RUNS if runs else 0):
        if (spent := spent + sum(map(measure, runs))) > HEATING:
            break
    # The helper rests for a moment between two kernels.
    while any(time.sleep(0.01) or _has_running_child() for _ in range(3)):
        pass
    sample_in_turns(runs, 3)


@contextlib.contextmanager
def empty_caches():
    """Gives the environment variables for new kernel caches."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield dict.fromkeys(["VAST_CACHE_DIR", "POCL_CACHE_DIR"], folder)


def _read_memory(field):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def observe(run):
    """Gives the seconds of a call, and the MiB by which it raises the process's peak memory."""
    Path("/proc/self/clear_refs").write_text("5")
    before = _read_memory("VmRSS")
    return measure(run), _read_memory("VmHWM") - before


def in_new_process(function, *arguments, **environment):
    """Gives what a function of a module in this folder returns, which is plain data."""
    call = f"module.{function.__name__}(*{arguments!r})"
    program = f"import json, {function.__module__} as module; print(json.dumps({call}))"
    output = subprocess.check_output(
        [sys.executable, "-c", program], cwd=Path(__file__).parent, env=os.environ | environment
    )
    return json.loads(output)
