"""Writes what follows from the files of vast/routines, so that a routine is written in one place.

These are the public header, the list of all routines, and the function of each primitive.

Usage: generate_routines.py HEADER PRIVATE_HEADER SOURCE primitives.def FILE.c...
"""

import re
import sys
from pathlib import Path
from typing import NamedTuple

ROW = re.compile(
    r"^/\* (?P<summary>.+) \*/\nPRIMITIVE \((?P<id>\w+), (?P<name>\w+), (?P<arity>\d)", re.MULTILINE
)
OPERANDS = {"1": ["x"], "2": ["x1", "x2"], "3": ["condition", "x1", "x2"]}
# A function is public if it has a documentation block.
PUBLIC = re.compile(r"^/\*\*\n \* (\w+):\n(?: \*.*\n)*(.+)\n(\1 \([^{]*\))\n\{", re.MULTILINE)
ENTRY = re.compile(r"^[A-Z]+_ROUTINE \((\w+)", re.MULTILINE)
TABLE = re.compile(r"^const VastRoutine (vast_\w+)\[\] = \{[^;]*\{ NULL \},\n\};", re.MULTILINE)
NOTICE = "/* Generated from vast/core/primitives.def and the files of vast/routines. */\n"

HEADER = """
#pragma once

#include <vast/core/dtype.h>
#include <vast/core/error.h>
#include <vast/core/index.h>
#include <vast/operations/operation.h>
#include <vast/routines/brackets.h>
#include <vast/routines/conversion.h>

G_BEGIN_DECLS
{declarations}
G_END_DECLS
"""

PRIVATE_HEADER = """
#pragma once

#include "vast/graph/routine-private.h"

"""

SOURCE = """
#include "vast/routines/routines-private.h"

const VastRoutine *const vast_routine_tables[] = {{
{tables}  NULL,
}};
{functions}"""

FUNCTION = """
/**
 * vast_{name}:
{operand_lines}
 * @error: return location for an error
 *
 * Computes, for each element, {summary}.
 *
 * Returns: (transfer full): a new array
 */
VastArray *
{signature}
{{
  return vast_apply (VAST_PRIMITIVE_{id}, (VastArray *[VAST_MAX_ARRAYS]){{ {operands} }}, error);
}}
"""


class Primitive(NamedTuple):
    id: str
    name: str
    summary: str
    operands: list[str]

    @property
    def signature(self) -> str:
        arrays = "".join(f"VastArray *{operand}, " for operand in self.operands)
        return f"vast_{self.name} ({arrays}GError **error)"

    def define(self) -> str:
        return FUNCTION.format(
            id=self.id,
            name=self.name,
            summary=self.summary,
            signature=self.signature,
            operands=", ".join(self.operands),
            operand_lines="\n".join(
                f" * @{name}: an array or a weak scalar" for name in self.operands
            ),
        )


def read_primitives(path: Path) -> list[Primitive]:
    text = path.read_text(encoding="utf-8")
    rows = [
        Primitive(row["id"], row["name"], row["summary"], OPERANDS[row["arity"]])
        for row in ROW.finditer(text)
    ]
    if len(rows) != text.count("\nPRIMITIVE "):
        sys.exit(f"{path}: each row needs a one-line comment above it")
    return rows


def declare(title: str, source: str) -> str:
    lines = [
        f"VAST_API {result}{'' if result.endswith('*') else ' '}{' '.join(signature.split())};\n"
        for _, result, signature in PUBLIC.findall(source)
    ]
    return f"\n/* {title} */\n{''.join(lines)}" if lines else ""


def update(path: Path, text: str) -> None:
    """An unchanged file keeps its time, so that nothing which includes it is built again."""
    if not path.exists() or path.read_text(encoding="utf-8") != NOTICE + text:
        path.write_text(NOTICE + text, encoding="utf-8")


def main() -> None:
    header, private_header, source, primitives, *files = map(Path, sys.argv[1:])
    functions = "".join(row.define() for row in read_primitives(primitives))
    sources = {"elementwise": functions} | {
        file.stem: file.read_text(encoding="utf-8") for file in files
    }
    text = "".join(sources.values())
    tables = TABLE.findall(text) + [f"vast_{name}_routine" for name in ENTRY.findall(text)]

    update(header, HEADER.format(declarations="".join(map(declare, sources, sources.values()))))
    update(
        private_header,
        PRIVATE_HEADER + "".join(f"extern const VastRoutine {name}[];\n" for name in tables),
    )
    update(
        source,
        SOURCE.format(tables="".join(f"  {name},\n" for name in tables), functions=functions),
    )


if __name__ == "__main__":
    main()
