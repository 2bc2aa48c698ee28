"""Checks that a folder of the library includes private headers only from those before it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LIBRARY = Path(__file__).parents[1] / "vast"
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


def find_violations() -> Iterator[str]:
    for path in sorted(LIBRARY.rglob("*.[ch]")):
        allowed = tuple(f"vast/{folder}/" for folder in list_allowed(path))
        for header in PRIVATE_INCLUDE.findall(path.read_text(encoding="utf-8")):
            if not header.startswith(allowed) or ".." in header:
                yield f"{path.relative_to(LIBRARY.parent)} may not include {header}"


if __name__ == "__main__":
    sys.exit("\n".join(find_violations()) or None)
