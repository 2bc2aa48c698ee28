"""`numpy.random` on Vast arrays.

A seed gives the very numbers that it gives in NumPy, because NumPy's generators draw them on the
host. `vast.random` draws other numbers on the device, where they fuse.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy.random

from vast.numpy._dispatch import mirror
from vast.numpy._host import run_on_host
from vast.numpy._registry import is_eager


def _draw(function: Callable[..., Any], arguments: tuple[Any, ...], options: Any) -> Any:
    if not is_eager():
        raise TypeError(
            "NumPy's generators cannot be recorded, since every run would repeat their numbers; "
            "pass a key to vast.random.uniform and its kin"
        )
    return run_on_host(function, arguments, options, warns=False)


def _delegate_methods(cls: type) -> type:
    """NumPy's methods call each other, so they run on a plain generator that gives host arrays."""

    def delegate(original: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(original)
        def method(self: Any, *arguments: Any, **options: Any) -> Any:
            return _draw(getattr(self._plain, original.__name__), arguments, options)

        return method

    for name, member in vars(cls.__mro__[1]).items():
        if callable(member) and not name.startswith("_") and name not in vars(cls):
            setattr(cls, name, delegate(member))
    return cls


@_delegate_methods
class Generator(numpy.random.Generator):
    """NumPy's generator, whose methods take and give Vast arrays."""

    def __init__(self, bit_generator: numpy.random.BitGenerator) -> None:
        super().__init__(bit_generator)
        self._plain = numpy.random.Generator(bit_generator)

    def __reduce__(self) -> tuple[Any, ...]:
        return Generator, (self.bit_generator,)

    def spawn(self, n_children: int) -> list[Any]:
        return [Generator(child) for child in self.bit_generator.spawn(n_children)]


@_delegate_methods
class RandomState(numpy.random.RandomState):
    """NumPy's legacy generator, whose methods take and give Vast arrays."""

    def __init__(self, seed: Any = None) -> None:
        self._plain = run_on_host(numpy.random.RandomState, (seed,), {}, warns=False)
        super().__init__(self._plain._bit_generator)

    def __reduce__(self) -> tuple[Any, ...]:
        return RandomState, (), self._plain.get_state(legacy=False)

    def __setstate__(self, state: Any) -> None:
        self._plain.set_state(state)


def default_rng(seed: Any = None) -> Generator:
    """Makes a generator as `numpy.random.default_rng` does."""
    if isinstance(seed, Generator):
        return seed
    return Generator(run_on_host(numpy.random.default_rng, (seed,), {}, warns=False).bit_generator)


def _wrap_legacy(original: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments, **options: _draw(original, arguments, options)


__all__, __getattr__, __dir__ = mirror(numpy.random, globals(), _wrap_legacy)
