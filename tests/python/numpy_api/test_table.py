"""Each function and ufunc that runs on the device, against NumPy, on the inputs of `rows.py`."""

import collections
import inspect
import operator
import os
import re
import zlib

import numpy as np
import pytest
import rows
from comparing import DTYPES, call_fused, call_in_graph, call_plainly, make_inputs, parse_calls

import vast
import vast.numpy

NAMES = vast.numpy.list_device_functions()
UFUNCS = sorted({x.__name__ for x in map(vars(np).get, NAMES) if isinstance(x, np.ufunc)})
INPUTS = {dtype: make_inputs(dtype) for dtype in DTYPES}

# One in so many of the comparisons is made. A device with a compiler takes long over each.
IS_CPU = str(vast.Device.get_default()) == "cpu"
STEP = int(os.environ.get("VAST_TEST_STEP", "3" if IS_CPU else "400"))

CALLS = collections.defaultdict(list)
for row in re.split(r"\n+(?=\S)", rows.FUNCTIONS.strip()):
    names, _, arguments = row.partition(":")
    for name in names.split():
        CALLS[name] += parse_calls(arguments)

# Where Vast differs on purpose: the function, its arguments, the dtype and the difference.
KNOWN = re.compile("|".join(rows.KNOWN_DIFFERENCES), re.DOTALL)


def list_differences(name, calls, *, needs_device=True):
    """The first call is always made in float64, and some call must succeed on the device."""
    own, original = (operator.attrgetter(name)(module) for module in (vast.numpy, np))
    differences, is_on_device = [], False
    for call in calls:
        for dtype in DTYPES if INPUTS["bool"].keys() & set(call.code.co_names) else ["float64"]:
            for mode, rarity in ((call_plainly, 1), (call_in_graph, 3), (call_fused, 12)):
                label = f"{name}({call.text}) {dtype} {mode.__name__}"
                is_first = call is calls[0] and dtype == "float64" and mode is call_plainly
                if zlib.crc32(label.encode()) % (STEP * rarity if STEP else 1) == 0 or is_first:
                    difference, ran = call.compare(own, original, INPUTS[dtype], mode)
                    is_on_device |= ran
                    if difference and not KNOWN.match(f"{label}: {difference}"):
                        differences.append(f"{label}: {difference}")
    if needs_device and IS_CPU and not is_on_device:
        differences.append(f"{name} never ran on the device")
    return differences


def test_each_function_has_a_row():
    assert {x for x in NAMES if not isinstance(vars(np).get(x), np.ufunc)} == set(CALLS)


@pytest.mark.parametrize("name", sorted(CALLS))
def test_a_function_agrees_with_numpy(name):
    assert list_differences(name, CALLS[name]) == []


@pytest.mark.parametrize("name", UFUNCS)
def test_a_ufunc_agrees_with_numpy(name):
    ufunc = getattr(np, name)
    text = rows.PRODUCTS if ufunc.signature else rows.UNARY if ufunc.nin == 1 else rows.BINARY
    assert list_differences(name, parse_calls(text)) == []


@pytest.mark.parametrize("method", rows.METHODS)
@pytest.mark.parametrize(
    "name", ["add", "subtract", "multiply", "maximum", "minimum", "logical_and", "logical_or"]
)
def test_a_method_of_a_ufunc_agrees_with_numpy(name, method):
    calls = parse_calls(rows.METHODS[method])
    assert list_differences(f"{name}.{method}", calls, needs_device=False) == []


@pytest.mark.parametrize("name", sorted(CALLS))
def test_parameters_have_numpys_names_and_order(name):
    """A parameter out of place would take another's argument in silence."""
    function = operator.attrgetter(name)(vast.numpy)
    own = inspect.signature(inspect.getclosurevars(function).nonlocals["own"]).parameters
    theirs = inspect.signature(function).parameters
    by_position = [x for x in own.values() if x.kind == x.POSITIONAL_OR_KEYWORD]
    for parameter in by_position:
        place = list(own).index(parameter.name)
        assert place == 0 or list(theirs)[place] == parameter.name
    if not any(x.kind == x.VAR_KEYWORD for x in theirs.values()):
        assert {x.name for x in own.values() if x.kind == x.KEYWORD_ONLY} <= set(theirs)
