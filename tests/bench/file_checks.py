"""Reading a large table beside `numpy.loadtxt`, and archives of many members."""

import functools
import io
import tempfile
from pathlib import Path

import numpy as np
import report
import timing

import vast

TABLE_BYTES = 200_000_000
FORMATS = {"table of 19 digits": "%.18e", "table of 4 decimals": "%.4f"}


def observe_table(path, spec):
    """Gives the seconds, the MiB, and the sums of the columns."""
    if spec == "NumPy":
        read = functools.partial(np.loadtxt, path, delimiter=",")
    else:
        read = functools.partial(vast.loadtxt, path, device=vast.Device.open(spec))
    tables = []
    return *timing.observe(lambda: tables.append(read())), np.asarray(tables[0]).sum(0).tolist()


def check_tables(options):
    spec = options.devices[0]
    titles = ["NumPy, s", f"`{spec}`, s", "Speed", "NumPy, MiB", f"`{spec}`, MiB"]
    report.start_table("Reading 200 MB", *titles)
    for name, number_format in options.choose(FORMATS).items():
        rows = io.BytesIO()
        np.savetxt(rows, np.random.default_rng(0).normal(0, 100, (5000, 10)), number_format, ",")
        with tempfile.NamedTemporaryFile(suffix=".csv") as file:
            Path(file.name).write_bytes(rows.getvalue() * (TABLE_BYTES // rows.tell()))
            turns = [
                timing.in_new_process(observe_table, file.name, x) for x in ["NumPy", spec] * 2
            ]
        numpys, own = min(turns[::2]), min(turns[1::2])
        report.require(own[2] == numpys[2], name)
        times = [f"{x:.2f}" for x in (numpys[0], own[0], numpys[0] / own[0])]
        report.add_row(name, *times, f"{numpys[1]:.0f}", f"{own[1]:.0f}")
    report.say()


def check_archives(options):
    x = vast.ones(4, device=options.devices[0])

    def save_and_load(count):
        with tempfile.NamedTemporaryFile(suffix=".npz") as file:
            vast.savez(file.name, *[x] * count)
            report.require(len(vast.load(file.name, device=x.device)) == count, "an archive")

    few, many = (timing.measure(functools.partial(save_and_load, n)) for n in (10_000, 40_000))
    report.say(
        f"- Saving and loading an .npz file of 40,000 members takes {many:.1f} s, "
        f"or {many / few:.1f} times as long as one of 10,000."
    )


CHECKS = [check_tables, check_archives]
