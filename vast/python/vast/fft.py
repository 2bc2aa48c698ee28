"""Fourier transforms of any length: the Array API's extension.

float32 and complex64 are transformed in single precision, and all else in double. `norm` names the
direction that divides by the length, and "ortho" divides both by its root.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Literal, Protocol, TypeAlias

from vast._bindings import (
    Array,
    DeviceLike,
    DType,
    Integers,
    Vast,
    require_operand,
    to_device,
    to_dtype,
    to_integers,
)

__all__ = [
    "fft",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "ifft",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfftn",
    "rfft",
    "rfftfreq",
    "rfftn",
]

_Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None


class _OfAxis(Protocol):
    def __call__(
        self, x: Array, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward"
    ) -> Array: ...


class _OfAxes(Protocol):
    def __call__(
        self,
        x: Array,
        /,
        *,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: _Norm = "backward",
    ) -> Array: ...


def _describe(function: Callable[..., Array], name: str, summary: str) -> None:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = summary


def _of_axis(name: str, summary: str) -> _OfAxis:
    routine: Callable[..., Array] = getattr(Vast, name)

    def function(
        x: Array, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward"
    ) -> Array:
        # To the routine, 0 stands for the default.
        if n is not None and operator.index(n) == 0:
            raise ValueError(f"{name}: the length of a transform cannot be 0")
        return routine(require_operand(x), operator.index(n or 0), operator.index(axis), norm)

    _describe(function, name, summary)
    return function


def _of_axes(name: str, summary: str) -> _OfAxes:
    routine: Callable[..., Array] = getattr(Vast, name)

    def function(
        x: Array,
        /,
        *,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: _Norm = "backward",
    ) -> Array:
        x = require_operand(x)
        lists = [None if given is None else to_integers(given) for given in (s, axes)]
        if [] not in lists:
            return routine(x, lists[0] or [], lists[1] or [], norm)
        # To the routine, an empty list stands for the default.
        if any(lists) or "rfft" in name:
            raise ValueError(f"{name}: it needs at least one axis, and a length for each")
        return routine(x[..., None], [], [-1], norm)[..., 0]

    _describe(function, name, summary)
    return function


fft = _of_axis("fft", "Transforms an axis, which is first cut or filled with zeros to `n`.")
ifft = _of_axis("ifft", "Inverts `fft`.")
rfft = _of_axis("rfft", "Gives the first `n // 2 + 1` frequencies of real numbers.")
irfft = _of_axis("irfft", "Inverts `rfft`. The result has the length `n`, or else an even one.")
hfft = _of_axis(
    "hfft", "Gives the `n` real frequencies of a Hermitian signal, from its first half."
)
ihfft = _of_axis("ihfft", "Inverts `hfft`.")
fftn = _of_axes("fftn", "Transforms some axes or all, with the lengths `s`.")
ifftn = _of_axes("ifftn", "Inverts `fftn`.")
rfftn = _of_axes("rfftn", "Like `fftn`, with `rfft` along the last of the axes.")
irfftn = _of_axes("irfftn", "Inverts `rfftn`. The result has the lengths `s`.")


def fftfreq(n: int, /, *, d: float = 1.0, dtype: DType = None, device: DeviceLike = None) -> Array:
    """Gives the frequencies of `fft`, for `n` samples that lie `d` apart."""
    return Vast.fftfreq(to_device(device), to_dtype(dtype), operator.index(n), d)


def rfftfreq(n: int, /, *, d: float = 1.0, dtype: DType = None, device: DeviceLike = None) -> Array:
    """Gives the frequencies of `rfft`, for `n` samples that lie `d` apart."""
    return Vast.rfftfreq(to_device(device), to_dtype(dtype), operator.index(n), d)


def _shift(routine: Callable[..., Array], x: Array, axes: Integers | None) -> Array:
    x, chosen = require_operand(x), None if axes is None else to_integers(axes)
    return Vast.astype(x, x.dtype) if chosen == [] else routine(x, chosen or [])


def fftshift(x: Array, /, *, axes: Integers | None = None) -> Array:
    """Moves the frequency 0 to the middle of some axes, or of all."""
    return _shift(Vast.fftshift, x, axes)


def ifftshift(x: Array, /, *, axes: Integers | None = None) -> Array:
    """Inverts `fftshift`."""
    return _shift(Vast.ifftshift, x, axes)
