"""Tables of functions under NumPy's names. Arguments keep NumPy's names and order too."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import vast
from vast._bindings import Array, Vast, to_arrays

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Registry(dict[str, Callable[..., Any]]):
    def __call__(self, *names: str) -> Callable[[_Function], _Function]:
        """Adds a function under those names, or under its own."""

        def add(function: _Function) -> _Function:
            self.update(dict.fromkeys(names or [function.__name__], function))
            return function

        return add


def is_eager() -> bool:
    return Vast.Graph.get_recording() is None


def to_strong(values: Iterable[Any]) -> list[Array]:
    """Outside its ufuncs, NumPy makes a Python number an array of its own dtype first."""
    arrays = to_arrays(values)
    device = next(filter(None, (x.device for x in arrays)), None)
    return [vast.asarray(x, device=device) for x in arrays]
