"""Writes, for each procedure, a function that adds a call of it to a trace, with named arguments.

Usage: generate_procedures.py PROCEDURES.cl… HEADER
"""

import re
import sys
from pathlib import Path

PROCEDURE = re.compile(r"^(\w+)_T \(long (?:item|group), ([^)]*)\)", re.MULTILINE)
LOCAL_ARRAY = re.compile(r"(__local \w+ (\w+)\[[^]]*\]),")

FUNCTION = """
typedef struct
{{
  const VastValue {buffer_fields};
  gint64 {number_fields};
}} {struct};

static inline void
vast_trace_{name} (VastTrace *trace, VastDType dtype, gint64 n_items, {struct} a)
{{
  VastProcedureCall call = {{ "{name}", {index}, dtype, n_items, {n_numbers}, {{ {numbers} }},
                             {local_arrays}, "{local_names}" }};
  const VastValue *buffers[] = {{ {buffers} }};

  vast_trace_call_procedure (trace, &call, buffers, G_N_ELEMENTS (buffers), {written});
}}
"""


def define(index: int, name: str, declarations: str) -> str:
    """A procedure writes to each buffer that it does not declare const."""
    arrays, others = LOCAL_ARRAY.findall(declarations), LOCAL_ARRAY.sub("", declarations)
    local_arrays = "".join(f"  {declaration};\\n" for declaration, _ in arrays)
    parameters = {re.findall(r"\w+", text)[-1]: text for text in others.split(",")}
    buffers = [key for key, text in parameters.items() if "*" in text]
    numbers = [key for key in parameters if key not in buffers]
    return FUNCTION.format(
        index=index,
        name=name,
        struct="Vast" + name.title().replace("_", ""),
        buffer_fields=", ".join(f"*{key}" for key in buffers),
        number_fields=", ".join(numbers),
        buffers=", ".join(f"a.{key}" for key in buffers),
        numbers=", ".join(f"a.{key}" for key in numbers),
        local_arrays=f'"{local_arrays}"' if name.startswith("group_") else "NULL",
        local_names="".join(f", {array}" for _, array in arrays),
        n_numbers=len(numbers),
        written=sum(1 << i for i, key in enumerate(buffers) if "const " not in parameters[key]),
    )


def main() -> None:
    *files, header = map(Path, sys.argv[1:])
    procedures = PROCEDURE.findall("".join(path.read_text(encoding="utf-8") for path in files))
    header.write_text(
        "/* Generated from the procedures in cl. */\n\n#pragma once\n\n"
        '#include "vast/ir/trace-private.h"\n'
        + "".join(define(index, *procedure) for index, procedure in enumerate(procedures)),
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
