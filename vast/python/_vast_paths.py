"""Tells PyGObject where Vast is installed. Each start loads this, so it imports little."""

import os
import sys

_HERE = os.path.dirname(__file__)  # noqa: PTH120


class _Watcher:
    """Finds `gi` as Python would, and adds the folders once that has been imported."""

    def __init__(self, typelibs: str, libraries: str) -> None:
        self.folders = [os.path.join(_HERE, name) for name in (typelibs, libraries)]  # noqa: PTH118

    def find_spec(self, name: str, path: object = None, target: object = None) -> object:
        if name != "gi":
            return None
        from importlib.machinery import PathFinder  # noqa: PLC0415

        spec = PathFinder.find_spec(name)
        if spec is None or spec.origin is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_add(module: object) -> None:
            execute(module)  # type: ignore[arg-type]
            self.add_folders()

        spec.loader.exec_module = execute_and_add  # type: ignore[method-assign]
        return spec

    def add_folders(self) -> None:
        from gi.module import get_introspection_module, repository  # noqa: PLC0415

        # From 3.52 on, PyGObject's own repository has these methods.
        if not hasattr(repository, "prepend_search_path"):
            repository.require("GIRepository", "2.0")
            repository = get_introspection_module("GIRepository").Repository
        repository.prepend_search_path(self.folders[0])
        repository.prepend_library_path(self.folders[1])


def watch_for_gi(typelibs: str, libraries: str) -> None:
    sys.meta_path.insert(0, _Watcher(typelibs, libraries))  # type: ignore[arg-type]


def run_command() -> None:
    """The `vast` command of a wheel."""
    os.execv(f"{_HERE}/vast/_native/vast", ["vast", *sys.argv[1:]])
