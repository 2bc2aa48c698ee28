"""Compares all that is public with tools/interface.txt, where each line is one promise.

The lines come from the library's symbols and soname, its .gir, the sizes of its derivable types,
and the Python package. One that is gone breaks programs. New ones are added by --update.

Usage: check_interface.py FOLDER [--update]
"""

import inspect
import re
import subprocess
import sys
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from pathlib import Path

import vast
import vast.dask

# isort: split
from gi.repository import GObject, Vast

BASELINE = Path(__file__).with_name("interface.txt")
C = "{http://www.gtk.org/introspection/c/1.0}"
CALLABLES = {"function", "method", "constructor", "callback", "virtual-method", "signal"}
MARKS = ["nullable", "direction", "scope", "readable", "writable", "construct-only"]


def get_tag(node: ET.Element) -> str:
    return node.tag.split("}")[1]


def describe_value(node: ET.Element) -> str:
    """Its type in C and for bindings, who owns it, and its name, which Python can use."""
    kinds = [x for x in node.iter() if get_tag(x) in ("type", "array")]
    words = [kinds[0].get(f"{C}type"), *(x.get("name") for x in kinds[1:]), node.get("name")]
    words += [kinds[0].get("name")] if words[0] is None else []
    words += [
        f"{key}={x.get(key)}" for x in kinds for key in ("length", "fixed-size") if x.get(key)
    ]
    words += [f"{mark}={node.get(mark)}" for mark in MARKS if node.get(mark)]
    words += [node.get("transfer-ownership", "none").replace("none", "")]
    return " ".join(filter(None, words))


def describe_callable(node: ET.Element) -> str:
    values = [x for x in node.iter() if get_tag(x).endswith(("return-value", "parameter"))]
    result, *parameters = map(describe_value, values)
    return f"({', '.join(parameters)}){' throws' * bool(node.get('throws'))} -> {result}"


def list_gir(parent: ET.Element, prefix: str = "") -> Iterator[str]:
    for place, node in enumerate(x for x in parent if get_tag(x) == "field"):
        inner = node.find("{*}callback")
        text = (
            describe_value(node)
            if inner is None
            else f"{node.get('name')} {describe_callable(inner)}"
        )
        yield f"field {prefix}{place}: {text}"
    for node in parent:
        tag, name = get_tag(node), f"{prefix}{node.get('name')}"
        if tag in CALLABLES:
            hidden = " hidden" * (node.get("introspectable") == "0")
            yield f"{tag} {name} {node.get(f'{C}identifier', '')}{describe_callable(node)}{hidden}"
        elif tag == "property":
            yield f"property {name}: {describe_value(node)}"
        elif tag in ("member", "constant", "implements"):
            yield f"{tag} {name} {node.get('value', '')}".strip()
        elif tag in ("class", "interface", "record", "enumeration", "bitfield"):
            yield f"{tag} {name} {node.get('parent', '')}".strip()
            yield from list_gir(node, f"{name}.")


def list_binary(library: Path, gir: str) -> Iterator[str]:
    table = subprocess.check_output(["nm", "--dynamic", "--defined-only", library], text=True)
    exported = {line.split()[-1] for line in table.splitlines()}
    declared = set(re.findall(r'(?:c:identifier|glib:get-type)="(vast_\w+)"', gir))
    if exported != declared:
        sys.exit(f"These are exported or declared, but not both: {sorted(exported ^ declared)}")
    headers = subprocess.check_output(["objdump", "--private-headers", library], text=True)
    yield from (f"soname {name}" for name in re.findall(r"SONAME\s+(\S+)", headers))
    for cls in (Vast.Operation, Vast.KernelOperation, Vast.ClOperation, Vast.CudaOperation):
        query = GObject.type_query(cls)
        yield f"size {query.type_name}: class {query.class_size}, instance {query.instance_size}"


def list_python() -> Iterator[str]:
    for module in (vast, vast.dask, vast.fft, vast.linalg, vast.ndimage, vast.random, vast.special):
        for name in module.__all__:
            member, text = getattr(module, name), ""
            if inspect.isfunction(member):
                signature = inspect.signature(member)
                plain = [x.replace(annotation=x.empty) for x in signature.parameters.values()]
                text = str(inspect.Signature(plain))
            yield f"python {module.__name__}.{name}{text}"


def main(folder: str, *options: str) -> None:
    gir = Path(folder, "Vast-1.0.gir").read_text(encoding="utf-8")
    namespace = ET.fromstring(gir).findall("{*}namespace")[0]
    lines = {
        *list_gir(namespace),
        *list_binary(Path(folder, "libvast-1.0.so"), gir),
        *list_python(),
    }
    promised = set(BASELINE.read_text(encoding="utf-8").splitlines())
    if broken := sorted(promised - lines):
        sys.exit("\n".join(["These are gone or changed, which may break programs:", *broken]))
    if "--update" in options:
        BASELINE.write_text("".join(f"{line}\n" for line in sorted(lines)), encoding="utf-8")
    elif added := sorted(lines - promised):
        sys.exit("\n".join(["These are new; `./dev check --update` promises them:", *added]))


if __name__ == "__main__":
    main(*sys.argv[1:])
