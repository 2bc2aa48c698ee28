"""Counter-based random numbers, which fuse and are the same on every device.

A key is an integer, or an integer array of rank 0. The same key gives the same numbers, so take
a new one for each draw, from `split` or by counting. Pass it to a fused function as an array,
since each new Python number records the function again.
"""

import math
import operator
import os
import threading
from collections.abc import Callable

from vast._bindings import (
    Array,
    DeviceLike,
    DType,
    Integers,
    Vast,
    to_arrays,
    to_device,
    to_dtype,
    to_index,
    to_integers,
)

__all__ = ["Generator", "bits", "default_rng", "integers", "normal", "split", "uniform"]

_Key = Array | int
# One for all generators, so that they can be pickled.
_DRAW_LOCK = threading.Lock()


def _broadcast_shapes(a: Array, b: Array) -> list[int]:
    return to_integers((a + b).shape) if a.ndim + b.ndim > 0 else []


def _draw(
    routine: Callable[..., Array],
    shape: Integers,
    dtype: DType,
    device: DeviceLike,
    *operands: object,
) -> Array:
    """Bounds are converted to the result's dtype, so a NumPy scalar is only a number here."""
    plain = [x if isinstance(x, Array) or not hasattr(x, "item") else x.item() for x in operands]
    arrays = to_arrays(plain)
    extents = to_integers(shape) or _broadcast_shapes(*arrays[1:])
    return routine(to_device(device), to_dtype(dtype), extents, *arrays)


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
    if not isinstance(scale, Array) and scale < 0:
        raise ValueError(f"normal: a deviation cannot be {scale}")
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
        return uniform(self._take_key(), size, low=low, high=high, dtype=dtype, device=self._device)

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

    def permutation(self, x: Array | int) -> Array:
        """Shuffles the first axis of an array, or the integers below a number."""
        length, device = (len(x), x.device) if isinstance(x, Array) else (x, self._device)
        order = Vast.argsort(split(self._take_key(), length, device=device), 0, False)
        return x[order] if isinstance(x, Array) else order

    def shuffle(self, x: Array) -> None:
        x[...] = self.permutation(x)

    def exponential(self, scale: float = 1.0, size: Integers = (), dtype: DType = None) -> Array:
        return -scale * Vast.log1p(-self.random(size, dtype))

    def choice(
        self, a: Array | int, size: Integers = (), replace: bool = True, p: Array | None = None
    ) -> Array:
        """Draws along the first axis of an array, or from the integers below a number."""
        length, count = len(a) if isinstance(a, Array) else a, math.prod(to_integers(size))
        if p is not None and (not replace or len(p) != length):
            raise ValueError("choice: p has a probability for each item, and needs replace=True")
        if not replace and count > length:
            raise ValueError(f"choice: {length} items do not give {count} without replacement")
        if p is not None:
            totals = to_index(p, self.random()).cumsum()
            picks = totals.searchsorted(self.random(size) * totals[-1], "right")
        elif replace:
            picks = self.integers(length, size=size)
        else:
            picks = self.permutation(length)[:count].reshape(to_integers(size))
        return a.take(picks.to_device(a.device), 0) if isinstance(a, Array) else picks


def default_rng(seed: int | None = None, *, device: DeviceLike = None) -> Generator:
    """Makes a generator, from the system's entropy if there is no seed."""
    return Generator(seed, device=device)
