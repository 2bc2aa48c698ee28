"""The cases of gradient_cases.py for transforms, filters and interpolation."""

import numpy as np

import vast
import vast.numpy as xp
from vast import fft, ndimage

V, M, PICTURE = (5,), (3, 4), (5, 6)
BORDERS = ["reflect", "constant", "nearest", "mirror", "wrap"]
CROSS = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 1]], bool)


def slide_in_each_mode(function):
    return lambda a, v: [function(a, v, mode) for mode in ("full", "same", "valid")]


def rank_both_ways(function):
    return lambda x: (function(x, (2, 3)), function(x, footprint=CROSS, mode="constant", cval=0.5))


SIGNAL_CASES = {
    **{
        name: (getattr(fft, name), [M])
        for name in ["fft", "ifft", "irfft", "hfft", "fftn", "ifftn", "irfftn"]
    },
    **{
        name: (getattr(fft, name), M)
        for name in ["rfft", "ihfft", "rfftn", "fftshift", "ifftshift"]
    },
    "fft of reals, cut and filled": (lambda x: fft.fftn(x, s=(2, 7), axes=(0, 1), norm="ortho"), M),
    "fft of a prime length": (lambda z: fft.fft(z, norm="forward"), [(131,)]),
    "rfft of an odd length": (lambda x: fft.rfft(x, axis=0), M),
    "irfft of an odd length": (lambda z: fft.irfft(z, n=7), [M]),
    "convolve": (slide_in_each_mode(xp.convolve), (9,), (4,)),
    "convolve long": (
        slide_in_each_mode(lambda a, v, mode: xp.convolve(a / 8, v, mode)),
        (150,),
        (70,),
    ),
    "correlate": (slide_in_each_mode(xp.correlate), [(3,)], [(8,)]),
    "interp": (lambda x, xs, ys: xp.interp(4 * x - 0.6, vast.cumulative_sum(xs), ys), M, V, V),
    "gradient": (lambda y, steps: xp.gradient(y, vast.cumulative_sum(steps)), V, V),
    **{
        f"ndimage_correlate {border}": (
            lambda x, w, mode=border: ndimage.correlate(x, w, mode=mode, cval=0.5, origin=(1, -1)),
            PICTURE,
            M,
        )
        for border in BORDERS
    },
    "ndimage_convolve": (ndimage.convolve, [(2, 3)], [M]),
    "ndimage_correlate1d": (lambda x, w: ndimage.correlate1d(x, w, 0, origin=1), PICTURE, (4,)),
    "ndimage_correlate1d separable": (
        lambda x: (ndimage.gaussian_filter(x, 0.8), ndimage.sobel(x), ndimage.laplace(x)),
        PICTURE,
    ),
    "ndimage_convolve1d": (lambda x, w: ndimage.convolve1d(x, w, mode="wrap"), PICTURE, (4,)),
    "ndimage_uniform_filter": (lambda x: ndimage.uniform_filter(x, (2, 130)), PICTURE),
    **{
        f"ndimage_{name}": (rank_both_ways(getattr(ndimage, name)), PICTURE)
        for name in ("minimum_filter", "maximum_filter", "median_filter")
    },
    "ndimage_map_coordinates": (
        lambda x, points: ndimage.map_coordinates(x, 7 * points - 1, order=1, mode="reflect"),
        PICTURE,
        (2, 7),
    ),
    "ndimage_affine_transform": (
        lambda x, matrix: ndimage.affine_transform(x, matrix, order=1, mode="nearest"),
        PICTURE,
        (2, 3),
    ),
}
