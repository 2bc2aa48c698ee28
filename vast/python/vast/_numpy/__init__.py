"""NumPy's functions on Vast arrays, which NumPy hands over by its two protocols."""

from collections.abc import Callable
from typing import Any

from vast._numpy import numerics, shapes, statistics, ufuncs
from vast._numpy.ufuncs import apply_ufunc

__all__ = ["apply_ufunc", "find_function"]

_FUNCTIONS = ufuncs.FUNCTIONS | shapes.FUNCTIONS | statistics.FUNCTIONS | numerics.FUNCTIONS


def find_function(name: str) -> Callable[..., Any]:
    if name not in _FUNCTIONS:
        raise ufuncs.refuse(name)
    return _FUNCTIONS[name]
