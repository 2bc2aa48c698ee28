"""Those of NumPy's classes and index objects that must know about Vast arrays."""

from typing import Any

import numpy as np

from vast._bindings import Array, exchange
from vast.numpy._host import run_on_host


class _EitherArray(type):
    def __instancecheck__(cls, instance: object) -> bool:
        if cls is ndarray:
            return isinstance(instance, Array | np.ndarray)
        return super().__instancecheck__(instance)


class ndarray(np.ndarray, metaclass=_EitherArray):  # noqa: N801
    """For `isinstance` and annotations: a Vast array or one of NumPy. A subclass is NumPy's."""

    def __new__(cls, *arguments: Any, **options: Any) -> Any:
        if cls is ndarray:
            return run_on_host(np.ndarray, arguments, options, warns=False)
        return super().__new__(cls, *arguments, **options)


class vectorize(np.vectorize):  # noqa: N801
    """NumPy's `vectorize`. The function gets numbers on the host, and the result is Vast's."""

    def _call_as_normal(self, *arguments: Any, **options: Any) -> Any:
        return run_on_host(super()._call_as_normal, arguments, options, warns=False)  # type: ignore[misc]


def nditer(op: Any, *arguments: Any, **options: Any) -> np.nditer:
    """NumPy's `nditer`, over views on the host that take its writes."""

    def lend(x: Any) -> Any:
        return exchange.view_on_host(x, writable=not x.is_read_only()) if type(x) is Array else x

    operands = [lend(x) for x in op] if isinstance(op, list | tuple) else lend(op)
    return np.nditer(operands, *arguments, **options)


class _Brackets:
    """One of NumPy's objects that make an array of what stands between their brackets."""

    def __init__(self, original: Any) -> None:
        self._original = original
        self.__doc__ = original.__doc__

    def __getitem__(self, key: Any) -> Any:
        def read_bounds(item: Any) -> Any:
            if not isinstance(item, slice):
                return item
            bounds = item.start, item.stop, item.step
            return slice(*[x.item() if type(x) is Array else x for x in bounds])

        key = tuple(map(read_bounds, key)) if isinstance(key, tuple) else read_bounds(key)
        return run_on_host(self._original.__getitem__, (key,), {}, warns=False)


c_, mgrid, ogrid, r_ = map(_Brackets, (np.c_, np.mgrid, np.ogrid, np.r_))
