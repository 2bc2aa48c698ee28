"""Calls each public function with None, with default-constructed objects and with zeros."""

import contextlib
import itertools
import xml.etree.ElementTree as ET

from gi.repository import Gio, GLib, GObject, Vast
from support import ROOT

import vast

NAMESPACE = ET.parse(ROOT / "build/meson/vast/Vast-1.0.gir").find("{*}namespace")
CLASSES = [getattr(Vast, x.get("name")) for x in NAMESPACE.findall("{*}class")]
PLAIN = {
    "utf8": ["x"],
    "gpointer": [],
    "Gio.File": [Gio.File.new_for_path("/dev/null/x")],
    "GLib.Bytes": [GLib.Bytes()],
    "GObject.Object": [GObject.Object()],
}


def construct(base):
    for cls in CLASSES:
        with contextlib.suppress(TypeError):
            yield from [cls()] if issubclass(cls, base) else []


def list_values(node):
    if (items := node.find("{*}array")) is not None:
        return [None, [], *([x] for x in list_values(items))]
    name = node.find("{*}type").get("name")
    if name in PLAIN or "." in name or name.endswith(("Func", "Retriever")):
        return [*PLAIN.get(name, []), None]
    cls = getattr(Vast, name, None)
    if cls is None or issubclass(cls, int):
        return [0]
    return [*construct(cls), None, *([vast.ones(1)] if name == "Array" else [])]


def list_arguments(function):
    """Python passes neither lengths, closures nor results."""
    parameters = function.findall("{*}parameters/{*}parameter")
    hidden = {x.get(key) for x in function.iter() for key in ("length", "closure", "destroy")}
    return [
        list_values(x)
        for i, x in enumerate(parameters)
        if str(i) not in hidden and x.get("direction") != "out"
    ]


def call_everything():
    count = 0
    for owner in [NAMESPACE, *NAMESPACE.findall("{*}class"), *NAMESPACE.findall("{*}interface")]:
        scope = Vast if owner is NAMESPACE else getattr(Vast, owner.get("name"))
        for function in owner:
            kind, name = function.tag.split("}")[1], function.get("name")
            if kind not in ("function", "method", "constructor") or not hasattr(scope, name):
                continue
            selves = [list(construct(scope))] if kind == "method" else []
            for arguments in itertools.product(*selves, *list_arguments(function)):
                with contextlib.suppress(Exception):
                    getattr(scope, name)(*arguments)
                count += 1
    return count
