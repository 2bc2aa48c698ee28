"""Races one library on a GPU, or prints the table of several such runs.

Each library has a process of its own, and writes each time as soon as it has it. A run that is
stopped at its time limit so keeps what it has measured.
"""

import argparse
import functools
import json
import statistics
import time
from pathlib import Path

import numpy as np
import torch_peer
from whole_programs import PROGRAMS
from workloads import LENGTH, SIDE, WORKLOADS

# A kernel on a GPU is too short to time by itself.
SECONDS_PER_WAIT = 0.05
ROUNDS = 3


class Vast:
    def __init__(self, on_cpu):
        import vast.numpy  # noqa: PLC0415

        self.namespace, self.device = vast.numpy, vast.Device.get_default()
        self.upload, self.download = vast.asarray, np.asarray

    def compile(self, function):
        return functools.partial(function, self.namespace)

    def wait(self, _result):
        self.device.synchronize()

    def start(self):
        """A result that is dropped while it is pending would never be computed."""
        self.device.get_queue().flush()


class CuPy(Vast):
    def __init__(self, on_cpu):
        import cupy  # noqa: PLC0415

        self.namespace, self.device = cupy, cupy.cuda.Device()
        self.upload, self.download = cupy.asarray, cupy.asnumpy

    def start(self):
        pass


class Torch:
    """`torch.compile` takes NumPy's code as it is."""

    def __init__(self, on_cpu):
        import torch  # noqa: PLC0415

        self.torch, self.on_cpu = torch, on_cpu
        self.upload = functools.partial(torch.tensor, device="cpu" if on_cpu else "cuda")
        self.download = lambda x: x.cpu().numpy()
        self.compile = torch_peer.compile_numpy

    def wait(self, _result):
        if not self.on_cpu:
            self.torch.cuda.synchronize()

    def start(self):
        pass


class Jax:
    def __init__(self, on_cpu):
        import jax  # noqa: PLC0415

        jax.config.update("jax_enable_x64", True)
        device = jax.devices("cpu" if on_cpu else "gpu")[0]
        self.jax, self.wait = jax, jax.block_until_ready
        self.upload, self.download = functools.partial(jax.device_put, device=device), np.asarray

    def compile(self, function):
        return self.jax.jit(functools.partial(function, self.jax.numpy))

    def start(self):
        pass


LIBRARIES = {"Vast": Vast, "CuPy": CuPy, "torch.compile": Torch, "JAX": Jax}


class Inputs:
    """Stands in for the generator of the workloads, and gives their arrays another side."""

    def __init__(self, side):
        self.rng, self.side = np.random.default_rng(0), side

    def uniform(self, low, high, shape, dtype=np.float32):
        extents = {SIDE: self.side, LENGTH: self.side**2, 100_000: self.side**2 // 160}
        shape = [extents.get(extent, extent) for extent in np.atleast_1d(shape).tolist()]
        return (self.rng.random(shape, np.float32) * (high - low) + low).astype(dtype, copy=False)

    integers = uniform


def _draw(*shapes):
    return lambda inputs: [inputs.uniform(0, 1, shape) for shape in shapes]


def _draw_with_indices(inputs):
    return [*_draw(LENGTH)(inputs), inputs.rng.integers(0, inputs.side**2, inputs.side**2)]


ROUTINES = {
    "sort": (lambda xp, x: xp.sort(x), _draw(LENGTH)),
    "scan": (lambda xp, x: xp.cumsum(x.reshape(16, -1), axis=1), _draw(LENGTH)),
    "histogram": (lambda xp, x: xp.histogram(x, 256, (0, 1))[0], _draw(LENGTH)),
    "gather": (lambda xp, x, indices: x[indices], _draw_with_indices),
    "matmul": (lambda xp, a, b: a @ b, _draw((SIDE, SIDE), (SIDE, SIDE))),
    "fft": (lambda xp, x: xp.fft.rfft2(x), _draw((SIDE, SIDE))),
}
WORK = {"copy": (lambda xp, x: x + 0.5, _draw(LENGTH)), **WORKLOADS, **ROUTINES, **PROGRAMS}
STREAMING = ["copy", "chain", "squared_distance", "heat_step", "add_transposed"]


def time_calls(library, call, hosts, writes):
    """Gives the seconds of one call, and its result. A call that writes gets new inputs."""
    times, count, inputs = [], 1, []
    for _ in range(ROUNDS + 2):
        if writes or not inputs:
            library.wait(inputs := [library.upload(x) for x in hosts])
        start = time.perf_counter()
        for _ in range(count):
            result = call(*inputs)
            library.start()
        library.wait(result)
        times.append((time.perf_counter() - start) / count)
        count = 1 if writes else min(int(SECONDS_PER_WAIT / times[-1]) + 1, 1000)
    return statistics.median(times[2:]), library.download(result)


def measure(library, name, side):
    function, make_inputs = WORK[name]
    if name in PROGRAMS:
        hosts = make_inputs(np.random.default_rng(0), max(SIDE // side // 4, 1))
    else:
        hosts = make_inputs(Inputs(side))
    seconds, result = time_calls(library, library.compile(function), hosts, name in PROGRAMS)
    size = sum(x.nbytes for x in [result, *hosts])
    return {"seconds": seconds, "bytes": size, "sum": float(np.abs(result).sum(dtype=float))}


def race(options):
    try:
        library = LIBRARIES[options.library](options.on_cpu)
    except ModuleNotFoundError as error:
        print(f"{options.library} is skipped: {error}")
        return
    with (options.folder / f"{options.library}.jsonl").open("w", buffering=1) as log:
        for name in options.only or WORK:
            try:
                record = measure(library, name, options.side)
            except Exception as error:
                print(f"{name}: {error!r}")
                record = {"error": type(error).__name__}
            print(json.dumps({"name": name, **record}), file=log)


def format_cell(record, own):
    if "seconds" not in record:
        return record.get("error", "not reached")
    text = f"{1e3 * record['seconds']:.3f}"
    if record["name"] in STREAMING:
        text += f" ({record['bytes'] / record['seconds'] / 1e9:.0f} GB/s)"
    return text if np.isclose(record["sum"], own.get("sum", record["sum"]), 1e-2) else "DIFFERS"


def print_table(folder):
    """Tells whether Vast has done all that it began, with the results of its peers."""
    runs = {
        name: {row["name"]: row for row in map(json.loads, path.read_text().splitlines())}
        for name in LIBRARIES
        if (path := folder / f"{name}.jsonl").exists()
    }
    own, cells = runs.get("Vast", {}), []
    print(f"{'Time in ms':22}", *[f"{name:>26}" for name in runs], sep="")
    for name in (name for name in WORK if any(name in run for run in runs.values())):
        row = [format_cell(run.get(name, {}), own.get(name, {})) for run in runs.values()]
        print(f"{name:22}", *[f"{cell:>26}" for cell in row], sep="")
        cells += row
    print("Skipped:", ", ".join(name for name in LIBRARIES if name not in runs) or "no library")
    return bool(own) and "DIFFERS" not in cells and all("seconds" in row for row in own.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("library", nargs="?", choices=LIBRARIES, help="without one, the table")
    parser.add_argument("--side", type=int, default=2 * SIDE, help="arrays have its square")
    parser.add_argument("--only", action="append", choices=WORK, metavar="WORK")
    parser.add_argument("--on-cpu", action="store_true", help="for the peers")
    options = parser.parse_args()
    if options.library:
        race(options)
    elif not print_table(options.folder):
        raise SystemExit(1)


if __name__ == "__main__":
    main()
