import pickle
import re
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from gi.repository import GLib, Vast
from support import ROOT, run_python

import vast


def test_the_namespace_is_over_the_same_objects():
    assert vast.Array is Vast.Array
    assert vast.zeros(0).__array_namespace__() is vast
    assert all(hasattr(vast, name) for name in vast.__all__)


def test_every_primitive_is_exported():
    names = re.findall(
        r"^PRIMITIVE \(\w+, (\w+)", (ROOT / "vast/core/primitives.def").read_text(), re.MULTILINE
    )
    assert len(names) > 60
    assert set(names) <= set(vast.__all__) & set(dir(Vast))


def test_everything_public_is_introspectable_and_documented():
    gir = ET.parse(ROOT / "build/meson/vast/Vast-1.0.gir")
    functions = [x for x in gir.iter() if x.tag.endswith(("}function", "}method", "}constructor"))]
    assert len(functions) > 150
    # These spare C a cast, and other languages inherit them, or free by themselves.
    skipped = [x.get("name") for x in gir.iter() if x.get("introspectable") == "0"]
    assert skipped == ["build", "set_buffer_retriever"] * 2 + ["free"] * 2
    assert [x.get("name") for x in functions if x.find("{*}doc") is None] == []


def test_an_error_is_both_a_gerror_and_numpys_kind():
    with pytest.raises(ValueError, match=r"^add: the shapes") as caught:
        Vast.add(vast.empty(2), vast.empty(3))
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert isinstance(error, GLib.Error)
        assert error.matches(Vast.Error.quark(), Vast.Error.VALUE)


@pytest.mark.parametrize(
    "use",
    [
        lambda: Vast.Array() + 1,
        lambda: Vast.Array().to_bytes(),
        lambda: Vast.MemRef().map(Vast.MapFlags.READ),
        lambda: Vast.Device().synchronize(),
        lambda: vast.zeros(1, device=Vast.Device()),
        lambda: Vast.Queue().finish(),
        lambda: Vast.GraphExecutor().run(None),
        lambda: Vast.CachingAllocator().allocate(1),
        lambda: Vast.MemoryPool().reserve(1),
        lambda: Vast.MemoryPool().shrink_to_fit(),
    ],
)
def test_a_default_constructed_object_is_refused(use):
    with pytest.raises(RuntimeError, match=r"was not|has no memory"):
        use()


def test_a_dtype_equals_numpys():
    assert vast.int64 == np.int64
    assert vast.int64 != np.int32
    assert np.dtype(vast.float32) == np.float32
    assert vast.int64 not in (None, "nonsense", vast.uint64)
    assert np.result_type(vast.int8, vast.float32) == np.float32
    assert np.can_cast(vast.int8, vast.int16)


def test_no_function_minds_none_or_default_constructed_objects():
    """Any exception will do, but a crash or a critical warning ends the process."""
    program = """
        from sweep import call_everything
        print(call_everything())
        """
    assert int(run_python(program, G_DEBUG="fatal-criticals")) > 2000
