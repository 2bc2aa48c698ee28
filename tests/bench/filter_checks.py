"""Filters beside SciPy's, and selection and convolution beside NumPy's."""

import functools
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import report
import scipy.ndimage
from timing import heat, time_in_turns

import vast
import vast.numpy

SHAPE = (1500, 2000)
N_CORES = len(os.sched_getaffinity(0))
# The function, the dtype, its argument, and how many rows its window reaches to each side.
FILTERS = {
    "Gaussian, sigma 2, float32": ("gaussian_filter", "float32", 2, 8),
    "Gaussian, sigma 2, float64": ("gaussian_filter", "float64", 2, 8),
    "Gaussian, sigma 2, uint8": ("gaussian_filter", "uint8", 2, 8),
    "Gaussian, sigma 8, float32": ("gaussian_filter", "float32", 8, 32),
    "Median of 3 by 3, float32": ("median_filter", "float32", 3, 1),
    "Median of 3 by 3, uint8": ("median_filter", "uint8", 3, 1),
    "Median of 5 by 5, uint8": ("median_filter", "uint8", 5, 2),
    "Maximum of 7 by 7, uint8": ("maximum_filter", "uint8", 7, 3),
    "Convolution with 7 by 7, float32": ("convolve", "float32", np.full((7, 7), 1 / 49), 3),
}
OF_VECTORS = {
    "`median` of 3 million": lambda xp, x: xp.median(x),
    "Three percentiles of 3 million": lambda xp, x: xp.percentile(x, [5, 50, 95]),
    "`median` of a stack of 9": lambda xp, x: xp.median(x[: 9 * 300_000].reshape(9, -1), 0),
    "`nanmean` of 3 million": lambda xp, x: xp.nanmean(x),
    "`convolve` of a million and 200": lambda xp, x: xp.convolve(x[: 10**6], x[:200]),
}


def filter_in_bands(pool, function, x, reach):
    """SciPy filters on one core, but releases the GIL. So each core gets a band of rows."""
    result, cuts = np.empty_like(x), np.linspace(0, len(x), N_CORES + 1).astype(int)

    def filter_band(start, end):
        first = max(start - reach, 0)
        result[start:end] = function(x[first : end + reach])[start - first : end - first]

    list(pool.map(filter_band, cuts[:-1], cuts[1:]))
    return result


def race(title, peer, own, x, options):
    def run(array):
        result = own(array)
        array.device.synchronize()
        return result

    runs = [functools.partial(run, vast.asarray(x, device=spec)) for spec in options.devices]
    expected = peer(x).astype(np.float64)
    for one in runs:
        tolerance = 1 if x.dtype == np.uint8 else 1e-3
        report.require(np.allclose(np.asarray(one()), expected, atol=tolerance), title)
    heat(runs)
    theirs, *times = time_in_turns([functools.partial(peer, x), *runs], options.rounds)
    report.add_row(title, report.format_ms(theirs), *[f"{theirs / time:.1f}" for time in times])


def check_filters(options):
    picture = np.random.default_rng(0).uniform(0, 256, SHAPE)
    report.say("Speeds are multiples of the peer's. SciPy runs on all cores, in bands of rows.\n")
    report.start_table("Of 3 megapixels", "SciPy, ms", *[f"`{x}`" for x in options.devices])
    with ThreadPoolExecutor(N_CORES) as pool:
        for title, (name, dtype, argument, reach) in options.choose(FILTERS).items():
            peer, own = (
                lambda x, f=getattr(module, name), argument=argument: f(x, argument)  # noqa: B008
                for module in (scipy.ndimage, vast.ndimage)
            )
            banded = functools.partial(filter_in_bands, pool, peer, reach=reach)
            race(title, banded, own, picture.astype(dtype), options)


def check_vectors(options):
    x = np.random.default_rng(0).normal(size=3_000_000)
    report.say()
    report.start_table("In float64", "NumPy, ms", *[f"`{x}`" for x in options.devices])
    for title, function in options.choose(OF_VECTORS).items():
        peer, own = (functools.partial(function, xp) for xp in (np, vast.numpy))
        race(title, peer, own, x, options)


CHECKS = [check_filters, check_vectors]
