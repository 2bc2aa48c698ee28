"""Counter-based random numbers, which fuse and are the same on every device.

A key is an integer, or an integer array of rank 0. The same key gives the same numbers, so take
a new one for each draw, from `split` or by counting. A graph takes its key as an array, since
it would keep a Python number for every run.
"""

import operator
import os
from collections.abc import Callable
from typing import Any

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

__all__ = [
    "Generator",
    "bits",
    "choice",
    "default_rng",
    "exponential",
    "integers",
    "normal",
    "permutation",
    "split",
    "uniform",
]

_Key = Array | int


def _to_operands(device: DeviceLike, *operands: Any) -> list[Array]:
    """Bounds are converted to the result's dtype, so a NumPy scalar is only a number here."""
    plain = [x.item() if conversions.is_numpy_scalar(x) else x for x in operands]
    target = to_device(device) or conversions.find_device(plain)
    return to_arrays(
        from_host(x, None, target, copy=True) if conversions.is_host_data(x) else x for x in plain
    )


def _describe(
    shape: Integers | None, dtype: DType, parameters: list[Array]
) -> tuple[DType, list[int]]:
    """Without a shape, the result has that of the distribution's parameters."""
    extents = [] if shape is None else to_integers(shape)
    if not extents and any(x.ndim for x in parameters):
        extents = to_integers((parameters[0] == parameters[-1]).shape)
    return to_dtype(dtype), extents


def _draw(
    routine: Callable[..., Array],
    shape: Integers,
    dtype: DType,
    device: DeviceLike,
    *operands: object,
) -> Array:
    key, *parameters = _to_operands(device, *operands)
    return routine(to_device(device), *_describe(shape, dtype, parameters), key, *parameters)


def _to_population(a: Any, p: Any, device: DeviceLike) -> tuple[Array, Array | None]:
    """An integer is only a number. The probabilities go to the device of the items."""
    if not getattr(a, "ndim", hasattr(a, "__len__")):
        a = operator.index(a)
    (items,) = _to_operands(conversions.find_device([p]) or device, a)
    if p is None:
        return items, None
    (weights,) = _to_operands(items.device or device, p)
    return items, weights if items.device is None else weights.to_device(items.device)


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


def exponential(
    key: _Key,
    shape: Integers = (),
    *,
    scale: Array | float = 1.0,
    dtype: DType = None,
    device: DeviceLike = None,
) -> Array:
    """Draws from the exponential distribution of the mean `scale`."""
    return _draw(Vast.random_exponential, shape, dtype, device, key, scale)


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


def choice(
    key: _Key,
    a: Array | int,
    shape: Integers = (),
    *,
    replace: bool = True,
    p: Array | None = None,
    device: DeviceLike = None,
) -> Array:
    """Draws along the first axis of an array, or from the integers below a number."""
    items, weights = _to_population(a, p, device)
    arguments = to_integers(shape), *to_arrays([key]), items, replace, weights
    return Vast.random_choice(to_device(device), *arguments)


def permutation(key: _Key, x: Array | int, *, device: DeviceLike = None) -> Array:
    """Shuffles the first axis of an array, or the integers below a number."""
    items, _ = _to_population(x, None, device)
    return Vast.random_permutation(to_device(device), *to_arrays([key]), items)


def split(key: _Key, count: int = 2, *, device: DeviceLike = None) -> Array:
    """Derives a vector of independent keys."""
    return Vast.random_split(to_device(device), *to_arrays([key]), operator.index(count))


def bits(keys: _Key, counters: Array | int) -> Array:
    """Computes the generator itself, Threefry-2x32 with 20 rounds, for each key and counter."""
    return Vast.random_bits(*to_arrays([keys, counters]))


class Generator:
    """Takes a new key for each draw, with NumPy's method names. Its numbers are not NumPy's."""

    def __init__(self, seed: int | None = None, *, device: DeviceLike = None) -> None:
        seed = int.from_bytes(os.urandom(8), "little") if seed is None else operator.index(seed)
        self.__setstate__({"_seed": seed, "_device": device, "_n_draws": 0})

    def __getstate__(self) -> dict[str, Any]:
        return {"_seed": self._seed, "_device": self._device, "_n_draws": self._own.get_n_draws()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._seed, self._device = state["_seed"], state["_device"]
        if not -(2**63) <= self._seed < 2**64:
            raise OverflowError(f"the seed {self._seed} does not fit 64 bits")
        self._own = Vast.Generator.new(to_device(self._device), self._seed % 2**64)
        self._own.set_n_draws(state["_n_draws"])

    def _draw(
        self, method: Callable[..., Array], size: Integers | None, dtype: DType, *operands: object
    ) -> Array:
        parameters = _to_operands(self._device, *operands)
        return method(*_describe(size, dtype, parameters), *parameters)

    def uniform(
        self, low: float = 0.0, high: float = 1.0, size: Integers = (), dtype: DType = None
    ) -> Array:
        return self._draw(self._own.uniform, size, dtype, low, high)

    def random(self, size: Integers = (), dtype: DType = None) -> Array:
        return self.uniform(size=size, dtype=dtype)

    def normal(
        self, loc: float = 0.0, scale: float = 1.0, size: Integers = (), dtype: DType = None
    ) -> Array:
        return self._draw(self._own.normal, size, dtype, loc, scale)

    def standard_normal(self, size: Integers = (), dtype: DType = None) -> Array:
        return self.normal(size=size, dtype=dtype)

    def exponential(self, scale: float = 1.0, size: Integers = (), dtype: DType = None) -> Array:
        return self._draw(self._own.exponential, size, dtype, scale)

    def integers(
        self, low: int, high: int | None = None, size: Integers = (), dtype: DType = None
    ) -> Array:
        bounds = (0, low) if high is None else (low, high)
        return self._draw(self._own.integers, size, dtype, *bounds)

    def permutation(self, x: Array | int) -> Array:
        """Shuffles the first axis of an array, or the integers below a number."""
        return self._own.permutation(_to_population(x, None, self._device)[0])

    def shuffle(self, x: Array) -> None:
        if not isinstance(x, Array):
            raise TypeError(f"shuffle: it writes to a Vast array, not to {type(x).__name__}")
        self._own.shuffle(x)

    def choice(
        self, a: Array | int, size: Integers = (), replace: bool = True, p: Array | None = None
    ) -> Array:
        """Draws along the first axis of an array, or from the integers below a number."""
        items, weights = _to_population(a, p, self._device)
        return self._own.choice(to_integers(() if size is None else size), items, replace, weights)


def default_rng(seed: int | None = None, *, device: DeviceLike = None) -> Generator:
    """Makes a generator, from the system's entropy if there is no seed."""
    return Generator(seed, device=device)
