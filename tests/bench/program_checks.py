"""The whole programs on `vast.numpy` beside NumPy: warm, and as the first call of a process."""

import tempfile
from statistics import median

import numpy as np
import report
import timing
from whole_programs import PROGRAMS, agrees


class Run:
    """A program may write to its inputs, so each call gets new copies, outside its time."""

    def __init__(self, name, spec):
        self.function, make_inputs = PROGRAMS[name]
        self.originals, self.spec = make_inputs(np.random.default_rng(0)), spec
        self.result = None

    def prepare(self):
        self.result, self.namespace = None, np
        if self.spec == "NumPy":
            self.inputs = [x.copy() for x in self.originals]
            return
        import vast.numpy  # noqa: PLC0415 - NumPy's own process does without it

        self.namespace, self.queue = vast.numpy, vast.Device.open(self.spec).get_queue()
        self.inputs = [vast.asarray(x, device=self.spec, copy=True) for x in self.originals]
        self.queue.get_device().synchronize()

    def __call__(self):
        if self.spec == "NumPy":
            self.result = self.function(np, *self.inputs)
            return
        with self.queue:
            self.result = self.function(self.namespace, *self.inputs)
        self.queue.get_device().synchronize()


def tabulate(options, time_program):
    """`time_program` gives the seconds and the text of a cell, for NumPy and then each device."""
    speeds = {spec: {} for spec in options.devices}
    titles = [text for spec in speeds for text in (f"`{spec}`", "Speed")]
    report.start_table("Time in ms", "NumPy", *titles)
    for name in options.choose(PROGRAMS):
        (numpys, text), *others = time_program(name, ["NumPy", *speeds])
        cells = [text]
        for own, (seconds, text) in zip(speeds.values(), others, strict=True):
            own[name] = numpys / seconds
            cells += [text, f"{own[name]:.2f}"]
        report.add_row(name, *cells)
    if options.choose(PROGRAMS):
        report.summarize({f"`{spec}` against NumPy": own for spec, own in speeds.items()})


def check_warm(options):
    def time_program(name, specs):
        runs = [Run(name, spec) for spec in specs]
        timing.sample_in_turns(runs, 1)
        timing.heat([run for run in runs[1:] if run.spec != "cpu"])
        times = timing.sample_in_turns(runs, options.rounds, timing.rest)
        for run in runs[1:]:
            report.require(agrees(run.result, runs[0].result), f"{name} on {run.spec}")
        return [(median(own), report.format_times(own)) for own in times]

    tabulate(options, time_program)


def time_first_call(name, spec, path):
    run = Run(name, spec)
    seconds = timing.measure(run)
    np.save(path, np.asarray(run.result))
    return seconds


def check_cold(options):
    def time_program(name, specs):
        times, results = [], []
        for spec in specs:
            with (
                timing.empty_caches() as caches,
                tempfile.NamedTemporaryFile(suffix=".npy") as file,
            ):
                times.append(
                    timing.in_new_process(time_first_call, name, spec, file.name, **caches)
                )
                results.append(np.load(file.name))
            report.require(agrees(results[-1], results[0]), f"{name} on {spec}, cold")
        return [(seconds, report.format_ms(seconds)) for seconds in times]

    tabulate(options, time_program)
