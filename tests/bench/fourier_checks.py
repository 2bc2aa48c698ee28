"""Fourier transforms and special functions, beside SciPy's."""

import functools

import numpy as np
import report
import scipy.fft
import scipy.special
from timing import heat, in_new_process, time_in_turns

import vast

TRANSFORMS = {
    "`fft` of 2^20": ("fft", [2**20], "complex128"),
    "`fft` of the prime 1,048,573": ("fft", [1_048_573], "complex128"),
    "`fftn` of 2048²": ("fftn", [2048, 2048], "complex128"),
    "`fftn` of 2048², complex64": ("fftn", [2048, 2048], "complex64"),
    "`rfft` of 2^20": ("rfft", [2**20], "float64"),
    "`rfftn` of 1500 by 2000, float32": ("rfftn", [1500, 2000], "float32"),
    "`rfft` of 4096 rows of 512": ("rfft", [4096, 512], "float64"),
}


def race(peer, own, x, devices, rounds):
    """Gives the peer's seconds, and for each device its seconds and whether it was right."""

    def run(array):
        result = own(array)
        array.device.synchronize()
        return result

    runs = [functools.partial(run, vast.asarray(x, device=device)) for device in devices]
    exact = peer(x)
    bound = 20 * np.finfo(x.dtype).eps * np.abs(exact).max()
    are_right = [bool(np.abs(np.asarray(run()) - exact).max() < bound) for run in runs]
    heat(runs)
    theirs, *times = time_in_turns([functools.partial(peer, x), *runs], rounds)
    return theirs, list(zip(times, are_right, strict=True))


def race_transforms(transforms, devices, rounds):
    results = {}
    for title, (name, shape, dtype) in transforms.items():
        parts = np.random.default_rng(0).normal(size=(2, *shape))
        x = (parts[0] + 1j * parts[1] if "complex" in dtype else parts[0]).astype(dtype)
        peer = functools.partial(getattr(scipy.fft, name), workers=-1)
        results[title] = race(peer, getattr(vast.fft, name), x, devices, rounds)
    return results


def format_speeds(title, theirs, own):
    for _, is_right in own:
        report.require(is_right, title)
    return [f"{theirs / time:.2f}" for time, _ in own]


def check_transforms(options):
    arguments = options.choose(TRANSFORMS), options.devices, options.rounds
    served = race_transforms(*arguments)
    alone = in_new_process(race_transforms, *arguments, VAST_DEBUG="no-blas")
    has_library = "FFTW" in vast.Device.open("cpu").list_libraries()
    report.say("Speeds are multiples of that of SciPy with `workers=-1`.")
    report.say(f"FFTW is {'' if has_library else 'not '}installed.\n")
    columns = [f"`{spec}`{note}" for note in ("", ", no library") for spec in options.devices]
    report.start_table("Transform", "SciPy, ms", *columns)
    for title, (theirs, own) in served.items():
        speeds = format_speeds(title, theirs, own) + format_speeds(title, *alone[title])
        report.add_row(title, report.format_ms(theirs), *speeds)


def check_special(options):
    x = np.random.default_rng(0).uniform(0, 1, 2**20)
    report.start_table(
        "Function of 2^20 float64", "SciPy, ms", *[f"`{x}`" for x in options.devices]
    )
    for name, scale in options.choose({"erf": 3, "erfinv": 1, "gamma": 30, "gammaln": 30}).items():
        functions = (getattr(module, name) for module in (scipy.special, vast.special))
        theirs, own = race(*functions, scale * x, options.devices, options.rounds)
        report.add_row(f"`{name}`", report.format_ms(theirs), *format_speeds(name, theirs, own))


CHECKS = [check_transforms, check_special]
