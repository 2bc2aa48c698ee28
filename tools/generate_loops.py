"""Writes the loops of the cpu back end: one for each primitive, cast or procedure, and dtype.

Usage: generate_loops.py primitives.def internal.def arithmetic.cl procedures.cl SOURCE
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from generate_procedures import PROCEDURE

ROW = re.compile(r"^PRIMITIVE \((\w+), \w+, \d, (\w+), \d+, (.*)\)$", re.MULTILINE)
TEMPLATE = re.compile(r"^static [^\n]*\n(\w+_T) .*?^}\n", re.MULTILINE | re.DOTALL)
REDUCING = ["ADD", "MAXIMUM", "MINIMUM", "MULTIPLY"]


class DType(NamedTuple):
    name: str
    type: str
    bits: int
    column: int  # of the table's expressions


DTYPES = [
    DType("BOOL", "uint8_t", 8, 0),
    *[
        DType(f"{kind.upper()}{bits}", f"{kind}{bits}_t", bits, 1)
        for kind in ("int", "uint")
        for bits in (8, 16, 32, 64)
    ],
    DType("FLOAT32", "float", 32, 2),
    DType("FLOAT64", "double", 64, 2),
]


class Writer:
    def __init__(self, templates: dict[str, str]) -> None:
        self.templates = templates
        self.defined: set[str] = set()
        self.definitions: list[str] = []
        self.entries: list[str] = []

    def expand(self, text: str, dtype: DType) -> str:
        """Replaces the letters of a template, and defines the templates that it calls."""
        letters = {"T": dtype.type, "S": dtype.type}
        letters |= {"U": f"uint{dtype.bits}_t", "M": f"int{dtype.bits}_t"}

        def replace(match: re.Match[str]) -> str:
            word = match[0]
            if word in ("as_U", "as_M"):
                return f"BITS_AS_{letters[word[-1]]}"
            if word not in self.templates:
                return letters.get(word, word)
            name = word[:-1] + dtype.name
            if name not in self.defined:
                self.defined.add(name)
                self.definitions.append(self.expand(self.templates[word], dtype))
            return name

        return re.sub(r"\w+", replace, text)

    def add(self, form: str, entry: str, *arguments: str) -> None:
        name = re.sub(r"\W+", "_", entry.replace("VAST_", "")).strip("_")
        self.definitions.append(f"{form} ({name}, {', '.join(arguments)})")
        self.entries.append(f"  .{entry} = {name},")

    def add_primitive(self, name: str, rule: str, dtype: DType, text: str) -> None:
        expression = self.expand(text, dtype)
        result = "uint8_t" if rule in ("TEST", "COMPARE") else dtype.type
        first = "uint8_t" if rule == "SELECT" else dtype.type
        index = f"[VAST_PRIMITIVE_{name}][VAST_DTYPE_{dtype.name}]"
        self.add("ELEMENTWISE", f"apply{index}", result, first, dtype.type, expression)
        if name in REDUCING:
            self.add("CONDENSE", f"condense{index}", dtype.type, expression)
            self.add("FOLD", f"fold{index}", dtype.type, expression)

    def add_procedure(self, index: int, name: str, parameters: str, dtype: DType) -> None:
        n_buffers = parameters.count("*")
        buffers = [f"(gpointer) origins[{i}]" for i in range(n_buffers)]
        numbers = [f"numbers[{i}]" for i in range(parameters.count(",") + 1 - n_buffers)]
        call = self.expand(f"{name}_T (item, {', '.join(buffers + numbers)})", dtype)
        entry = f"procedures[{index}][VAST_DTYPE_{dtype.name}]"
        self.add("PROCEDURE", entry, call)

    def add_cast(self, source: DType, target: DType) -> None:
        index = f"[VAST_DTYPE_{source.name}][VAST_DTYPE_{target.name}]"
        types = (target.type, source.type, source.type)
        self.add("ELEMENTWISE", f"cast{index}", *types, describe_cast(source, target))


def describe_cast(source: DType, target: DType) -> str:
    """A float goes through a signed integer that is wide enough, and then wraps as in NumPy."""
    if target.name == "BOOL":
        return "a != 0"
    if source.column != 2 or target.column == 2:
        return "a"
    if target.name == "UINT64":
        return "a < 0 ? (uint64_t) (int64_t) a : (uint64_t) a"
    return "(int64_t) a" if target.name in ("UINT32", "INT64") else "(int32_t) a"


def list_lines(table: str, templates: str) -> Iterator[str]:
    templates = templates.replace("#pragma unroll", "#pragma GCC unroll 16").replace(
        "__global ", ""
    )
    writer = Writer({match[1]: match[0] for match in TEMPLATE.finditer(templates)})
    for name, rule, columns in ROW.findall(table):
        expressions = re.findall(r'NULL|"([^"]*)"', columns)
        for dtype in DTYPES:
            if expressions[dtype.column] and (rule != "WORDS" or dtype.name == "UINT64"):
                writer.add_primitive(name, rule, dtype, expressions[dtype.column])
    for source in DTYPES:
        for target in DTYPES:
            writer.add_cast(source, target)
        for index, (name, parameters) in enumerate(PROCEDURE.findall(templates)):
            writer.add_procedure(index, name, parameters, source)

    yield "/* Generated from the tables in vast/core and the templates in cl. */\n"
    yield '#include "vast/backends/cpu/loop-forms-private.h"\n'
    yield from writer.definitions
    yield "\nconst VastLoops LOOPS = {"
    yield from writer.entries
    yield "};\n"


def main() -> None:
    *inputs, source = map(Path, sys.argv[1:])
    texts = [path.read_text(encoding="utf-8") for path in inputs]
    lines = list_lines("".join(texts[:2]), "".join(texts[2:]))
    source.write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
