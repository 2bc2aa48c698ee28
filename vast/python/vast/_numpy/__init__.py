"""NumPy's functions on Vast arrays, which NumPy hands over by its two protocols."""

import inspect
from typing import Any

from vast._numpy import numerics, order, products, selection, shapes, statistics, ufuncs
from vast._numpy.ufuncs import apply_ufunc

__all__ = ["apply_ufunc", "call_function"]

_FUNCTIONS = {
    name: function
    for module in (numerics, order, products, selection, shapes, statistics, ufuncs)
    for name, function in module.FUNCTIONS.items()
}


def call_function(name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    if name not in _FUNCTIONS:
        raise ufuncs.refuse(name)
    try:
        return _FUNCTIONS[name](*arguments, **keywords)
    except TypeError:
        try:
            inspect.signature(_FUNCTIONS[name]).bind(*arguments, **keywords)
        except TypeError as mismatch:
            raise TypeError(f"numpy.{name} on Vast arrays: {mismatch}") from None
        raise
