"""Lets `from vast.numpy.typing import NDArray` and its like find NumPy's own modules."""

import importlib
import importlib.abc
import importlib.machinery
import importlib.util
import sys
from types import ModuleType


class AliasFinder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Vast's own public modules are imported by now, so it is asked only for the others."""

    def find_spec(self, name: str, *_where: object) -> importlib.machinery.ModuleSpec | None:
        if not name.startswith("vast.numpy.") or "._" in name:
            return None
        original = importlib.util.find_spec(name.removeprefix("vast."))
        return original and importlib.machinery.ModuleSpec(name, self)

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        sys.modules[name] = importlib.import_module(name.removeprefix("vast."))
