"""Writes the public C function of each elementwise primitive.

Usage: generate_elementwise.py primitives.def HEADER SOURCE
"""

import re
import sys
from pathlib import Path
from typing import NamedTuple

ROW = re.compile(
    r"^/\* (?P<summary>.+) \*/\nPRIMITIVE \((?P<id>\w+), (?P<name>\w+), (?P<arity>\d)", re.MULTILINE
)
OPERANDS = {"1": ["x"], "2": ["x1", "x2"], "3": ["condition", "x1", "x2"]}
NOTICE = "/* Generated from vast/core/primitives.def. */\n"

HEADER = """
#pragma once

#include <vast/types.h>

G_BEGIN_DECLS

{declarations}
G_END_DECLS
"""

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


def main() -> None:
    table, header, source = map(Path, sys.argv[1:])
    primitives = read_primitives(table)
    declarations = "".join(f"VAST_API VastArray *{row.signature};\n" for row in primitives)
    includes = (
        '\n#include "vast/routines/elementwise.h"\n#include "vast/routines/routines-private.h"\n'
    )
    header.write_text(NOTICE + HEADER.format(declarations=declarations), encoding="utf-8")
    source.write_text(
        NOTICE + includes + "".join(row.define() for row in primitives), encoding="utf-8"
    )


if __name__ == "__main__":
    main()
