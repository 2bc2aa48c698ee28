"""`numpy.fft`, in NumPy's spelling."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

import vast
from vast._bindings import Array, to_integers
from vast.numpy._registry import Registry, require, to_array, to_out

FUNCTIONS = Registry()


def _add_of_axis(name: str) -> None:
    own = getattr(vast.fft, name)

    @FUNCTIONS(f"fft.{name}")
    def transform(
        a: Any, n: Any = None, axis: Any = -1, norm: Any = None, out: Any = None
    ) -> Array:
        return to_out(own(to_array(a), n=n, axis=axis, norm=norm), out)


def _add_of_axes(name: str, suffix: str, default: tuple[int, ...] | None) -> None:
    own = getattr(vast.fft, f"{name}n")

    @FUNCTIONS(f"fft.{name}{suffix}")
    def transform(
        a: Any, s: Any = None, axes: Any = default, norm: Any = None, out: Any = None
    ) -> Array:
        x = to_array(a)
        # NumPy transforms an axis again if it is repeated, and gives `a` itself for no axes.
        chosen = range(x.ndim) if axes is None else to_integers(axes)
        require(len({normalize_axis_index(axis, x.ndim) for axis in chosen}) == len(chosen) > 0)
        require(s is None or (np.ndim(s) == 1 and None not in s))
        return to_out(own(x, s=s, axes=axes, norm=norm), out)


def _add_shift(name: str) -> None:
    own = getattr(vast.fft, name)

    @FUNCTIONS(f"fft.{name}")
    def shift(x: Any, axes: Any = None) -> Array:
        require(np.ndim(x) > 0)
        return own(to_array(x), axes=axes)


for _name in ("fft", "ifft", "rfft", "irfft"):
    _add_of_axis(_name)
    _add_of_axes(_name, "2", (-2, -1))
    _add_of_axes(_name, "n", None)
for _name in ("hfft", "ihfft"):
    _add_of_axis(_name)
for _name in ("fftshift", "ifftshift"):
    _add_shift(_name)
