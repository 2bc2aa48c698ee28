"""Tables of functions under NumPy's names. Arguments keep NumPy's names and order too."""

from collections.abc import Callable
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Registry(dict[str, Callable[..., Any]]):
    def __call__(self, *names: str) -> Callable[[_Function], _Function]:
        """Adds a function under those names, or under its own."""

        def add(function: _Function) -> _Function:
            self.update(dict.fromkeys(names or [function.__name__], function))
            return function

        return add
