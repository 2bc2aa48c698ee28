"""Counter-based random numbers, which fuse and are the same on every device.

A key is an integer, or an integer array of rank 0. The same key gives the same numbers, so take
a new one for each draw, from `split` or by counting. A graph takes its key as an array, since
it would keep a Python number for every run.
"""

import math
import operator
import os
import threading
from collections.abc import Callable
from typing import Any, cast

from vast._bindings import (
    Array,
    DeviceLike,
    DType,
    Integers,
    Vast,
    conversions,
    from_host,
    to_arrays,
    to_device,
    to_dtype,
    to_integers,
)

__all__ = ["Generator", "bits", "default_rng", "integers", "normal", "split", "uniform"]

_Key = Array | int
# One for all generators, so that they can be pickled.
_DRAW_LOCK = threading.Lock()


def _draw(
    routine: Callable[..., Array],
    shape: Integers | None,
    dtype: DType,
    device: DeviceLike,
    *operands: object,
) -> Array:
    """Bounds are converted to the result's dtype, so a NumPy scalar is only a number here."""
    plain = [x.item() if conversions.is_numpy_scalar(x) else x for x in cast(Any, operands)]
    target = to_device(device) or conversions.find_device(plain)
    arrays = [
        from_host(x, None, target, copy=True) if conversions.is_host_data(x) else x for x in plain
    ]
    key, first, second = to_arrays(arrays)
    extents = [] if shape is None else to_integers(shape)
    if not extents and first.ndim + second.ndim > 0:
        extents = to_integers((first == second).shape)
    return routine(target, to_dtype(dtype), extents, key, first, second)


def _require(condition: Array, message: str) -> None:
    Vast.require(condition, Vast.Error.VALUE, message)


def uniform(
    key: _Key,
    shape: Integers = (),
    *,
    low: Array | float = 0.0,
    high: Array | float = 1.0,
    dtype: DType = None,
    device: DeviceLike = None,
) -> Array:
    """Draws floats that are spread evenly from `low` to `high`."""
    return _draw(Vast.random_uniform, shape, dtype, device, key, low, high)


def normal(
    key: _Key,
    shape: Integers = (),
    *,
    loc: Array | float = 0.0,
    scale: Array | float = 1.0,
    dtype: DType = None,
    device: DeviceLike = None,
) -> Array:
    """Draws from the normal distribution of the mean `loc` and the deviation `scale`."""
    return _draw(Vast.random_normal, shape, dtype, device, key, loc, scale)


def integers(
    key: _Key,
    shape: Integers = (),
    *,
    low: Array | int = 0,
    high: Array | int,
    dtype: DType = None,
    device: DeviceLike = None,
) -> Array:
    """Draws integers from `low` to before `high`."""
    return _draw(Vast.random_integers, shape, dtype, device, key, low, high)


def split(key: _Key, count: int = 2, *, device: DeviceLike = None) -> Array:
    """Derives a vector of independent keys."""
    return Vast.random_split(to_device(device), *to_arrays([key]), operator.index(count))


def bits(keys: _Key, counters: Array | int) -> Array:
    """Computes the generator itself, Threefry-2x32 with 20 rounds, for each key and counter."""
    return Vast.random_bits(*to_arrays([keys, counters]))


class Generator:
    """Takes a new key for each draw, with NumPy's method names. Its numbers are not NumPy's."""

    def __init__(self, seed: int | None = None, *, device: DeviceLike = None) -> None:
        self._seed = (
            int.from_bytes(os.urandom(8), "little") if seed is None else operator.index(seed)
        )
        self._device = device
        self._n_draws = 0

    def _take_key(self) -> int:
        if Vast.Graph.get_recording() is not None:
            raise TypeError(
                "a Generator cannot be recorded, since every run would repeat its numbers; "
                "pass a key to vast.random.uniform and its kin"
            )
        with _DRAW_LOCK, Vast.Device.open("cpu").get_queue():
            self._n_draws += 1
            return int(bits(self._seed, self._n_draws))

    def uniform(
        self, low: float = 0.0, high: float = 1.0, size: Integers = (), dtype: DType = None
    ) -> Array:
        key = self._take_key()
        draws = uniform(key, size, low=low, high=high, dtype=dtype, device=self._device)
        is_rising = low <= high if type(low) is type(high) is float else self._to_array(low) <= high
        if is_rising is not True:
            _require(self._to_array(is_rising), "uniform: the upper bound lies below the lower one")
        return draws

    def random(self, size: Integers = (), dtype: DType = None) -> Array:
        return self.uniform(size=size, dtype=dtype)

    def normal(
        self, loc: float = 0.0, scale: float = 1.0, size: Integers = (), dtype: DType = None
    ) -> Array:
        return normal(
            self._take_key(), size, loc=loc, scale=scale, dtype=dtype, device=self._device
        )

    def standard_normal(self, size: Integers = (), dtype: DType = None) -> Array:
        return self.normal(size=size, dtype=dtype)

    def integers(
        self, low: int, high: int | None = None, size: Integers = (), dtype: DType = None
    ) -> Array:
        low, high = (0, low) if high is None else (low, high)
        return integers(
            self._take_key(), size, low=low, high=high, dtype=dtype, device=self._device
        )

    def _to_array(self, data: object) -> Array:
        if isinstance(data, Array):
            return data
        return from_host(data, None, to_device(self._device), copy=True)

    def _to_items(self, x: Any) -> tuple[Array | None, int]:
        """Gives the items along the first axis and their number. An integer is only a number."""
        if getattr(x, "ndim", hasattr(x, "__len__")):
            return self._to_array(x), len(x)
        return None, operator.index(x)

    def permutation(self, x: Array | int) -> Array:
        """Shuffles the first axis of an array, or the integers below a number."""
        items, length = self._to_items(x)
        device = self._device if items is None else items.device
        order = Vast.argsort(split(self._take_key(), length, device=device), 0, False)
        return order if items is None else items[order]

    def shuffle(self, x: Array) -> None:
        if not isinstance(x, Array):
            raise TypeError(f"shuffle: it writes to a Vast array, not to {type(x).__name__}")
        x[...] = self.permutation(x)

    def exponential(self, scale: float = 1.0, size: Integers = (), dtype: DType = None) -> Array:
        _require(~(self._to_array(scale) < 0), "exponential: a scale cannot be negative")
        shape = to_integers(() if size is None else size) or self._to_array(scale).shape
        draws = -Vast.log1p(-self.random(shape, dtype))
        draws[...] = draws * scale
        return draws

    def _sum_probabilities(self, p: object, length: int) -> Array:
        given = self._to_array(p)
        if given.shape != (length,):
            raise ValueError(f"choice: p has the shape {given.shape}, for {length} items")
        _require(given >= 0, "choice: a probability cannot be negative, or NaN")
        totals = (given * 1.0).cumsum()
        tolerance = 2**-11 if given.dtype == Vast.DType.FLOAT32 else 2**-26
        _require(abs(totals[-1] - 1) <= tolerance, "choice: the probabilities do not add up to 1")
        return totals

    def choice(
        self, a: Array | int, size: Integers = (), replace: bool = True, p: Array | None = None
    ) -> Array:
        """Draws along the first axis of an array, or from the integers below a number."""
        (items, length), shape = self._to_items(a), to_integers(() if size is None else size)
        count = math.prod(shape)
        if min(shape, default=0) < 0 or (length <= 0 and (count > 0 or p is not None)):
            raise ValueError(f"choice: {length} items cannot fill the shape {tuple(shape)}")
        if not replace and count > length:
            raise ValueError(f"choice: {length} items do not give {count} without replacement")
        if p is None and replace:
            picks = self.integers(max(length, 1), size=shape)
        elif p is None:
            picks = self.permutation(length)[:count].reshape(shape)
        elif replace:
            totals = self._sum_probabilities(p, length)
            shares = self.random(shape).to_device(totals.device)
            picks = totals.searchsorted(shares * totals[-1], "right")
        else:
            self._sum_probabilities(p, length)
            weights = self._to_array(p)
            _require((weights > 0).sum() >= count, f"choice: fewer than {count} items are possible")
            # The items whose exponential clocks ring first, at rates that are their weights.
            times = self.exponential(size=length).to_device(weights.device) / weights
            picks = times.argsort()[:count].reshape(shape)
        return picks if items is None else items.take(picks.to_device(items.device), 0)


def default_rng(seed: int | None = None, *, device: DeviceLike = None) -> Generator:
    """Makes a generator, from the system's entropy if there is no seed."""
    return Generator(seed, device=device)
