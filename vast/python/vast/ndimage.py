"""Filters and resampling for pictures and volumes, with the signatures of `scipy.ndimage`.

`mode` says what lies beyond the ends of `a b c`:

    reflect    b a | a b c | c b
    mirror     c b | a b c | b a
    nearest    a a | a b c | c c
    wrap       b c | a b c | a b
    constant   k k | a b c | k k, where k is `cval`

`output` is a dtype, or an array to write to. Without it, the result has the dtype of the input.
"""

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from vast._bindings import (
    Array,
    DType,
    Integers,
    Vast,
    conversions,
    deliver,
    from_host,
    require_operand,
    to_dtype,
    to_integers,
)

__all__ = [
    "affine_transform",
    "convolve",
    "convolve1d",
    "correlate",
    "correlate1d",
    "gaussian_filter",
    "gaussian_filter1d",
    "laplace",
    "map_coordinates",
    "maximum_filter",
    "median_filter",
    "minimum_filter",
    "sobel",
    "uniform_filter",
]

_Data: TypeAlias = Any
_Modes: TypeAlias = str | Sequence[str]
_Output: TypeAlias = Array | DType
_Constant: TypeAlias = Array | complex


def _to_array(data: _Data, *partners: object) -> Array:
    if isinstance(data, Array):
        return data
    return from_host(data, None, conversions.find_device(partners), copy=True)


class _Axes:
    """The axes that a call names. C takes each list with an item for every axis of the array."""

    def __init__(self, x: Array, axes: Integers | None) -> None:
        given = to_integers(range(x.ndim) if axes is None else axes)
        self.rank, self.numbers = x.ndim, [i + x.ndim * (i < 0) for i in given]
        if len(set(self.numbers) & set(range(x.ndim))) < len(given):
            raise ValueError(f"{tuple(given)} are not distinct axes of an array of rank {x.ndim}")

    def spread(self, value: Any, neutral: Any) -> list[Any]:
        is_list = isinstance(value, Iterable) and not isinstance(value, str)
        items = (
            list(value)
            if is_list and getattr(value, "ndim", 1) > 0
            else [value] * len(self.numbers)
        )
        if len(items) != len(self.numbers):
            raise ValueError(
                f"{value!r} does not have an item for each of {len(self.numbers)} axes"
            )
        by_axis = dict(zip(self.numbers, items, strict=True))
        return [by_axis.get(axis, neutral) for axis in range(self.rank)]

    def spread_integers(self, value: Any, neutral: int) -> list[int]:
        return to_integers([neutral if x is None else x for x in self.spread(value, neutral)])

    def spread_modes(self, mode: _Modes) -> str:
        return mode if isinstance(mode, str) else ",".join(self.spread(mode, "nearest"))

    def expand(self, window: Array) -> Array:
        """Gives a window an extent of 1 along the other axes. Its own keep their order."""
        if window.ndim != len(self.numbers):
            raise ValueError(f"a window for {len(self.numbers)} axes has the shape {window.shape}")
        return window[
            (*[slice(None) if i in self.numbers else None for i in range(self.rank)], ...)
        ]


def _run(
    routine: Callable[..., Array], x: Array, *arguments: Any, cval: _Constant, output: _Output
) -> Array:
    out = output if isinstance(output, Array) else None
    if out is None and hasattr(output, "__array__") and not isinstance(output, type):
        raise TypeError(f"output is a dtype or a Vast array, not {type(output).__name__}")
    dtype = to_dtype(output) if out is None else out.dtype
    return deliver(routine(x, *arguments, require_operand(cval, x), dtype), out)


def _correlation(routine: Callable[..., Array], summary: str) -> Callable[..., Array]:
    def function(
        input: _Data,
        weights: _Data,
        output: _Output = None,
        mode: str = "reflect",
        cval: _Constant = 0.0,
        origin: Integers = 0,
        *,
        axes: Integers | None = None,
    ) -> Array:
        x = _to_array(input, weights)
        chosen = _Axes(x, axes)
        window = chosen.expand(_to_array(weights, x))
        origins, modes = chosen.spread_integers(origin, 0), chosen.spread_modes(mode)
        return _run(routine, x, window, origins, modes, cval=cval, output=output)

    return _name(function, routine, summary)


def _correlation_along(routine: Callable[..., Array], summary: str) -> Callable[..., Array]:
    def function(
        input: _Data,
        weights: _Data,
        axis: int = -1,
        output: _Output = None,
        mode: str = "reflect",
        cval: _Constant = 0.0,
        origin: int = 0,
    ) -> Array:
        x = _to_array(input, weights)
        arguments = _to_array(weights, x), operator.index(axis), operator.index(origin), mode
        return _run(routine, x, *arguments, cval=cval, output=output)

    return _name(function, routine, summary)


def _rank_filter(routine: Callable[..., Array], summary: str) -> Callable[..., Array]:
    def function(
        input: _Data,
        size: Integers | None = None,
        footprint: _Data = None,
        output: _Output = None,
        mode: _Modes = "reflect",
        cval: _Constant = 0.0,
        origin: Integers = 0,
        *,
        axes: Integers | None = None,
    ) -> Array:
        x = _to_array(input, footprint)
        chosen = _Axes(x, axes)
        sizes = [] if size is None else chosen.spread_integers(size, 1)
        marks = None if footprint is None else chosen.expand(_to_array(footprint, x))
        origins, modes = chosen.spread_integers(origin, 0), chosen.spread_modes(mode)
        return _run(routine, x, sizes, marks, origins, modes, cval=cval, output=output)

    return _name(function, routine, summary)


def _name(function: Callable[..., Array], routine: Any, summary: str) -> Callable[..., Array]:
    function.__name__ = function.__qualname__ = routine.__name__.removeprefix("ndimage_")
    function.__doc__ = summary
    return function


correlate = _correlation(Vast.ndimage_correlate, "Sums each neighbourhood with weights.")
convolve = _correlation(Vast.ndimage_convolve, "Like `correlate`, with the weights reversed.")
correlate1d = _correlation_along(Vast.ndimage_correlate1d, "Like `correlate`, along one axis.")
convolve1d = _correlation_along(Vast.ndimage_convolve1d, "Like `convolve`, along one axis.")
minimum_filter = _rank_filter(Vast.ndimage_minimum_filter, "Finds each neighbourhood's least.")
maximum_filter = _rank_filter(Vast.ndimage_maximum_filter, "Finds each neighbourhood's greatest.")
median_filter = _rank_filter(Vast.ndimage_median_filter, "Finds each neighbourhood's upper median.")


def uniform_filter(
    input: _Data,
    size: Integers = 3,
    output: _Output = None,
    mode: _Modes = "reflect",
    cval: _Constant = 0.0,
    origin: Integers = 0,
    *,
    axes: Integers | None = None,
) -> Array:
    """Averages each neighbourhood."""
    x = _to_array(input)
    chosen = _Axes(x, axes)
    lists = chosen.spread_integers(size, 1), chosen.spread_integers(origin, 0)
    modes = chosen.spread_modes(mode)
    return _run(Vast.ndimage_uniform_filter, x, *lists, modes, cval=cval, output=output)


def gaussian_filter(
    input: _Data,
    sigma: float | Sequence[float],
    order: Integers = 0,
    output: _Output = None,
    mode: _Modes = "reflect",
    cval: _Constant = 0.0,
    truncate: float = 4.0,
    *,
    radius: Integers | None = None,
    axes: Integers | None = None,
) -> Array:
    """Blurs by a Gaussian, or by its derivative of some `order`."""
    x = _to_array(input)
    chosen = _Axes(x, axes)
    sigmas = [float(one) for one in chosen.spread(sigma, 0)]
    orders, radii = chosen.spread_integers(order, 0), chosen.spread_integers(radius, -1)
    arguments = sigmas, orders, truncate, radii, chosen.spread_modes(mode)
    return _run(Vast.ndimage_gaussian_filter, x, *arguments, cval=cval, output=output)


def gaussian_filter1d(
    input: _Data,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: _Output = None,
    mode: str = "reflect",
    cval: _Constant = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
) -> Array:
    """Like `gaussian_filter`, along one axis."""
    return gaussian_filter(
        input, sigma, order, output, mode, cval, truncate, radius=radius, axes=axis
    )


def sobel(
    input: _Data,
    axis: int = -1,
    output: _Output = None,
    mode: _Modes = "reflect",
    cval: _Constant = 0.0,
) -> Array:
    """Takes the difference along an axis, smoothed along the others."""
    x = _to_array(input)
    modes = _Axes(x, None).spread_modes(mode)
    return _run(Vast.ndimage_sobel, x, operator.index(axis), modes, cval=cval, output=output)


def laplace(
    input: _Data,
    output: _Output = None,
    mode: _Modes = "reflect",
    cval: _Constant = 0.0,
    *,
    axes: Integers | None = None,
) -> Array:
    """Adds up the second differences along the axes."""
    x = _to_array(input)
    chosen = _Axes(x, axes)
    modes = chosen.spread_modes(mode)
    return _run(Vast.ndimage_laplace, x, chosen.numbers, modes, cval=cval, output=output)


def map_coordinates(
    input: _Data,
    coordinates: _Data,
    output: _Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: _Constant = 0.0,
    prefilter: bool = True,
) -> Array:
    """Finds the values at any points. Give `order=0` for the nearest, or 1 to interpolate."""
    x = _to_array(input, coordinates)
    arguments = _to_array(coordinates, x), operator.index(order), mode
    return _run(Vast.ndimage_map_coordinates, x, *arguments, cval=cval, output=output)


def affine_transform(
    input: _Data,
    matrix: _Data,
    offset: _Data = 0.0,
    output_shape: Integers | None = None,
    output: _Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: _Constant = 0.0,
    prefilter: bool = True,
) -> Array:
    """Gives each position p the value at `matrix @ p + offset`. Give `order=0` or `order=1`."""
    x = _to_array(input, matrix, offset)
    if output_shape is None:
        output_shape = output.shape if isinstance(output, Array) else ()
    arrays = _to_array(matrix, x), require_operand(offset, x)
    arguments = *arrays, to_integers(output_shape), operator.index(order), mode
    return _run(Vast.ndimage_affine_transform, x, *arguments, cval=cval, output=output)
