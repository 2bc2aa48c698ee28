"""Checks the layout of the library, which must have been built.

A folder includes private headers only from the folders before it, no folder is overfull, and no
files call each other in a circle.
"""

import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LIBRARY = ROOT / "vast"
BUILD = ROOT / "build" / "meson"
MAX_FILES_IN_FOLDER = 16
ORDER = [
    "core",
    "kernel",
    "device",
    "backends",
    "memory",
    "ir",
    "array",
    "graph",
    "operations",
    "compiler",
    "runtime",
    "routines",
    "formulas",
    "formats",
    "exchange",
]
PRIVATE_INCLUDE = re.compile(r'^#\s*include\s*["<](.*(?:-private\.h|\.def))[">]', re.MULTILINE)


def list_allowed(path: Path) -> list[str]:
    """Public headers and the tool get only the public API; init.c ties everything together."""
    folder = path.relative_to(LIBRARY).parts[0]
    if folder == "init.c":
        return ORDER
    if folder not in ORDER or (path.suffix == ".h" and not path.stem.endswith("-private")):
        return []
    return ORDER[: ORDER.index(folder) + 1]


def find_forbidden_includes() -> Iterator[str]:
    for path in sorted(LIBRARY.rglob("*.[ch]")):
        allowed = tuple(f"vast/{folder}/" for folder in list_allowed(path))
        for header in PRIVATE_INCLUDE.findall(path.read_text(encoding="utf-8")):
            # Python's extension lists the public functions of the primitives.
            if "native" in path.parts and header == "vast/core/primitives.def":
                continue
            if not header.startswith(allowed) or ".." in header:
                yield f"{path.relative_to(ROOT)} may not include {header}"


def find_overfull_folders() -> Iterator[str]:
    counts = Counter(path.parent.relative_to(ROOT) for path in LIBRARY.rglob("*.c"))
    for folder, count in sorted(counts.items()):
        if count > MAX_FILES_IN_FOLDER and "routines" not in folder.parts:
            yield f"{folder} has {count} C files, and may have {MAX_FILES_IN_FOLDER}"


def list_objects() -> dict[str, str]:
    """Gives the object file of each source file of the library."""
    commands = json.loads((BUILD / "compile_commands.json").read_text(encoding="utf-8"))
    sources = {(BUILD / command["file"]).resolve(): command["output"] for command in commands}
    return {
        str(source.relative_to(ROOT)): output
        for source, output in sources.items()
        if source.is_relative_to(LIBRARY)
    }


def list_symbols(output: str, kind: str) -> set[str]:
    """The kind is T for the functions that an object file defines, and U for what it uses."""
    table = subprocess.check_output(["nm", "--portability", output], cwd=BUILD, text=True)
    return {fields[0] for fields in map(str.split, table.splitlines()) if fields[1] == kind}


def find_calls() -> dict[str, dict[str, str]]:
    """For each file, the files that it calls, each with one function that it calls there."""
    objects = list_objects()
    homes = {name: file for file, output in objects.items() for name in list_symbols(output, "T")}
    return {
        file: {homes[name]: name for name in sorted(list_symbols(output, "U")) if name in homes}
        for file, output in objects.items()
    }


def find_circles() -> Iterator[str]:
    calls = find_calls()
    while True:
        try:
            TopologicalSorter(calls).prepare()
            return
        except CycleError as error:
            files = error.args[1][::-1]
        steps = [f"{calls[caller][callee]} in {callee}" for caller, callee in pairwise(files)]
        yield f"a circle: {files[0]} calls " + ", which calls ".join(steps)
        del calls[files[0]][files[1]]


if __name__ == "__main__":
    faults = [*find_forbidden_includes(), *find_overfull_folders(), *find_circles()]
    sys.exit("\n".join(faults) or None)
