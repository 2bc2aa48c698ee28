"""Writes the loops of the cpu back end: those of each primitive, cast, reducer and procedure.

Without tables it writes the procedures, which are compiled apart from the rest.

Usage: generate_loops.py [TABLE.def…] TEMPLATES.cl… SOURCE
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from generate_procedures import PROCEDURE

ROW = re.compile(r"^PRIMITIVE \((\w+), \w+, \d, (\w+), \d+, (.*)\)$", re.MULTILINE)
TEMPLATE = re.compile(r"^static [^\n]*\n(\w+_T) .*?^}\n", re.MULTILINE | re.DOTALL)
REDUCER = re.compile(r'^REDUCER \((\w+), \w+, (\w+), .*"(.*)", "(.*)"\)$', re.MULTILINE)
GUARD = re.compile(r"any \((is_far\w+ \([ab, ]+\))\)")
# An expression of these alone gives the same bits for signed integers as for unsigned ones.
SIGNLESS = re.compile(r"[abc +\-*&|^~?:=!]*")
# The procedures of these files are compiled for floats only.
FLOAT_FILES = {"fourier.cl", "matrices.cl"}
PROCEDURE_LANES = 64


class DType(NamedTuple):
    name: str
    type: str
    bits: int
    column: int  # of the table's expressions

    @property
    def is_float(self) -> bool:
        return self.column == 2

    @property
    def signless(self) -> "DType":
        unsigned = DType(f"UINT{self.bits}", f"uint{self.bits}_t", self.bits, 1)
        return self if self.is_float else unsigned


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


def choose_width(*types: str) -> str:
    is_narrow = any(name.endswith(("int8_t", "int16_t")) for name in types)
    return "MOST_LANES" if is_narrow else "VAST_CHUNK"


class Writer:
    def __init__(self, templates: dict[str, str]) -> None:
        self.templates = templates
        self.defined: set[str] = set()
        self.loops: dict[tuple[str, ...], str] = {}
        self.definitions: list[str] = []
        self.entries: list[str] = []

    def resolve(self, word: str) -> str:
        """The template that stands in for a function of floats, or else the word itself."""
        return f"{word}_float_T" if f"{word}_float_T" in self.templates else word

    def expand(self, text: str, dtype: DType, *, near: bool = False) -> str:
        """Replaces the letters of a template, and defines the templates that it calls.

        With `near`, their slow paths are left out.
        """
        letters = {"T": dtype.type, "S": dtype.type}
        letters |= {"U": f"uint{dtype.bits}_t", "M": f"int{dtype.bits}_t"}
        words = letters | {"either_S": f"either_{dtype.type}", "W": str(PROCEDURE_LANES)}
        words["R"] = "float" if dtype.type == "float" else "double"
        for letter, name in letters.items():
            words[f"convert_{letter}"] = f"({name})"
            text = text.replace(f"as_{letter} (", f"BITS_AS ({name}, ")

        def replace(match: re.Match[str]) -> str:
            word = match[0]
            template = self.resolve(word)
            if template not in self.templates:
                return words.get(word, word)
            name = template[:-1] + dtype.name + "_near" * near
            if name not in self.defined:
                self.defined.add(name)
                self.definitions.append(self.expand(self.templates[template], dtype, near=near))
            return name if template == word else f"OWN_OR ({name}, {word})"

        return re.sub(r"\w+", replace, GUARD.sub("0", text) if near else text)

    def find_guard(self, text: str) -> str | None:
        """The condition under which an expression takes a slow path, if it has one."""
        if match := GUARD.search(text):
            return match[1]
        called = {self.resolve(word) for word in re.findall(r" (\w+) \(", f" {text}")}
        bodies = [self.templates[name] for name in sorted(called & self.templates.keys())]
        return next(filter(None, map(self.find_guard, bodies)), None)

    def add(self, form: str, entry: str, *arguments: str) -> None:
        """Entries whose loops would be equal share one."""
        key = (form, *arguments)
        if key not in self.loops:
            name = re.sub(r"\W+", "_", entry.replace("VAST_", "")).strip("_")
            self.loops[key] = name
            self.definitions.append(f"{form} ({name}, {', '.join(arguments)})")
        self.entries.append(f"  .{entry} = {self.loops[key]},")

    def add_primitive(self, name: str, rule: str, dtype: DType, text: str) -> None:
        entry = f"apply[VAST_PRIMITIVE_{name}][VAST_DTYPE_{dtype.name}]"
        dtype = dtype.signless if SIGNLESS.fullmatch(text) else dtype
        expression = self.expand(text, dtype)
        if guard := self.find_guard(text):
            near = self.expand(text, dtype, near=True)
            self.add("GUARDED", entry, dtype.type, self.expand(guard, dtype), expression, near)
            return
        result = "uint8_t" if rule in ("TEST", "COMPARE") else dtype.type
        first = "uint8_t" if rule == "SELECT" else dtype.type
        is_long = "OWN_OR" in expression
        width = f"INTERLEAVED ({dtype.type})" if is_long else choose_width(result, first)
        self.add("ELEMENTWISE", entry, width, result, first, dtype.type, expression)

    def add_reducer(self, name: str, state: str, dtype: DType, text: str) -> None:
        locates = state == "POSITION"
        if locates and dtype.bits < 32:
            return
        index = f"[VAST_REDUCER_{name}][VAST_DTYPE_{dtype.name}]"
        regroups = not (dtype.is_float and re.search(r"[-+*/]", text))
        dtype = dtype.signless if "convert_U" in text else dtype
        arguments = (dtype.type, f"int{dtype.bits}_t", str(int(locates)), self.expand(text, dtype))
        self.add("COMBINE", f"reduce[VAST_COMBINE]{index}", *arguments)
        self.add("CONDENSE", f"reduce[VAST_CONDENSE]{index}", *arguments, str(int(regroups)))
        self.add("FOLD", f"reduce[VAST_FOLD]{index}", *arguments)

    def add_procedure(self, index: int, name: str, parameters: str, dtype: DType) -> None:
        n_buffers = parameters.count("*")
        buffers = [f"(gpointer) origins[{i}]" for i in range(n_buffers)]
        numbers = [f"numbers[{i}]" for i in range(parameters.count(",") + 1 - n_buffers)]
        call = self.expand(f"{name}_T (item, {', '.join(buffers + numbers)})", dtype)
        self.definitions.append(f"PROCEDURE (run_{name}_{dtype.name}, {call})")
        self.entries.append(f"  [{index}][VAST_DTYPE_{dtype.name}] = run_{name}_{dtype.name},")

    def add_cast(self, source: DType, target: DType) -> None:
        """A float goes through a signed integer that is wide enough, and then wraps as in NumPy."""
        entry = f"cast[VAST_DTYPE_{source.name}][VAST_DTYPE_{target.name}]"
        text = "a"
        if target.name == "BOOL":
            source, text = source.signless, "a != 0"
        elif source.is_float and not target.is_float:
            ways = {"UINT32": "long", "INT64": "long", "UINT64": "ulong"}
            way = ways.get(target.name, "int")
            text = f"(int{32 if way == 'int' else 64}_t) within_{way}_T (a)"
        elif not target.is_float and target.bits <= source.bits:
            source = source.signless
        types = (target.signless.type, source.type, source.type)
        self.add("ELEMENTWISE", entry, choose_width(*types), *types, self.expand(text, source))


def list_lines(tables: str, templates: str, for_floats: set[str]) -> Iterator[str]:
    templates = templates.replace("#pragma unroll", "#pragma GCC unroll 16").replace(
        "__global ", ""
    )
    writer = Writer({match[1]: match[0] for match in TEMPLATE.finditer(templates)})
    for name, rule, columns in ROW.findall(tables):
        expressions = re.findall(r'NULL|"([^"]*)"', columns)
        for dtype in DTYPES:
            if expressions[dtype.column] and (rule != "WORDS" or dtype.name == "UINT64"):
                writer.add_primitive(name, rule, dtype, expressions[dtype.column])
    for dtype in DTYPES:
        for target in DTYPES if tables else []:
            writer.add_cast(dtype, target)
        for name, state, *rules in REDUCER.findall(tables):
            writer.add_reducer(name, state, dtype, rules[dtype.is_float])
        for index, (name, parameters) in enumerate(PROCEDURE.findall(templates)):
            if dtype.is_float or name not in for_floats:
                writer.add_procedure(index, name, parameters, dtype)

    yield "/* Generated from the tables in vast/core and the templates in cl. */\n"
    yield '#include "vast/backends/cpu/loop-forms-private.h"\n'
    yield from writer.definitions
    if tables:
        yield "\nconst VastLoops VAST_OF_SET (loops) = {"
        yield "  .procedures = VAST_OF_SET (procedures),"
        yield "  .formulas = &VAST_OF_SET (formulas),"
        yield "  .moves = &VAST_OF_SET (moves),"
    else:
        yield "\nconst VastProcedureFunc VAST_OF_SET (procedures)[][VAST_N_REAL_DTYPES] = {"
    yield from writer.entries
    yield "};\n"


def main() -> None:
    *inputs, source = map(Path, sys.argv[1:])
    tables, templates = (
        "".join(path.read_text(encoding="utf-8") for path in inputs if path.suffix == suffix)
        for suffix in (".def", ".cl")
    )
    for_floats = {
        name
        for path in inputs
        if path.name in FLOAT_FILES
        for name, _ in PROCEDURE.findall(path.read_text(encoding="utf-8"))
    }
    source.write_text("\n".join(list_lines(tables, templates, for_floats)), encoding="utf-8")


if __name__ == "__main__":
    main()
