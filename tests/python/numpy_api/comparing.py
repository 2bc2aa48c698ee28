"""Makes one call in NumPy and in Vast, and says how the outcomes differ."""

import warnings

import numpy as np

import vast
import vast.numpy

DTYPES = [str(name) for name in vast.__array_namespace_info__().dtypes()]
# An error counts as the first of these that it is.
ERROR_KINDS = (OverflowError, ZeroDivisionError, ValueError, IndexError, TypeError, Exception)


def list_extremes(dtype):
    if dtype.kind == "b":
        return [False, True, True, False]
    if dtype.kind in "iu":
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        return [low, high, 0, 1, 2, 7, high - 1, *([-1, -7, low + 1] if low else [high // 2 + 1])]
    if dtype.kind == "c":
        return [1 + 2j, -1.5 + 0.5j, 0, 2, -3j, 0.25 - 4j]
    limits = np.finfo(dtype)
    return [
        np.nan,
        np.inf,
        -np.inf,
        0.0,
        -0.0,
        1,
        -1,
        2.5,
        -7.25,
        limits.max,
        limits.min,
        limits.tiny,
    ]


def make_inputs(name):
    """The rows say what each is for."""
    dtype = np.dtype(name)

    def make(values, *, has_nan=False):
        numbers = np.array(values)
        if dtype.kind in "bu":
            numbers = abs(numbers)
        if dtype.kind in "fc":
            numbers = np.where(has_nan & (numbers < 1), np.nan, numbers * 1.25)
        return (numbers * (1 + 0.5j) if dtype.kind == "c" else numbers).astype(dtype)

    extremes, matrix = list_extremes(dtype), [[3, -1, 0, 2], [1, 4, -2, 2], [-3, 1, 0, 5]]
    return {
        "x": np.array(extremes, dtype),
        "y": np.array(extremes[3:] + extremes[:3], dtype),
        "v": make([2, -1, 0, 3]),
        "w": make([1, 2, -3, 1]),
        "up": make([0, 1, 3, 4]),
        "gaps": make([2, 1, 0, 3], has_nan=True),
        "m": make(matrix),
        "holes": make(matrix, has_nan=True),
        "sq": make(matrix)[:, :3].copy(),
        "square": make([[4, 1, 0], [1, 5, 0], [0, 0, 3]]),
        "t": make(np.arange(24).reshape(2, 3, 4) % 5 - 1),
        "e": make(np.empty((0, 3))),
        "e1": make([]),
        "s": make(2)[...],
        "i": np.array([2, 0, 1, 2]),
        "k": np.array(matrix) > 0,
        "f4": np.float32([0.5, -1.5, 2, 4]),
        "i8": np.int64([-10, 3, 1, 2]),
        "o": np.full(4, 9.0),
    }


def flatten(result):
    if isinstance(result, list | tuple):
        return [leaf for item in result for leaf in flatten(item)]
    return [result]


def compare_values(actual, expected, tolerance):
    actual, expected = np.asarray(actual), np.asarray(expected)
    if expected.dtype == np.float16 and actual.dtype == np.float32:
        expected = np.where(np.isinf(expected) & (abs(actual) > 65500), actual, expected)
        tolerance = 2e-3
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return f"{actual.dtype}{actual.shape} is not {expected.dtype}{expected.shape}"
    if expected.dtype.kind not in "fc":
        is_same = np.array_equal(actual, expected)
    else:
        tolerance = max(tolerance, 32 * np.finfo(expected.dtype).eps)
        is_same = np.allclose(actual, expected, tolerance, tolerance, equal_nan=True)
    return None if is_same else f"{actual.tolist()} is not {expected.tolist()}"


def compare_sharing(actual, expected, own_inputs, inputs):
    """A write to the result must do what it does in NumPy, or be refused if that is a view."""
    if not isinstance(actual, vast.Array):
        is_lacking = isinstance(actual, np.ndarray) and actual.dtype.name not in DTYPES
        is_hosts = isinstance(actual, np.ndarray) and np.shares_memory(actual, own_inputs["host"])
        return None if is_lacking or is_hosts or np.ndim(actual) == 0 else "it is no Vast array"
    if actual.size == 0:
        return None
    view = np.asarray(actual)
    viewed = {name for name, x in inputs.items() if np.shares_memory(expected, x)}
    own_viewed = {name for name, x in own_inputs.items() if np.shares_memory(view, np.asarray(x))}
    if own_viewed != viewed and not (viewed and actual.is_read_only()):
        return f"it views {own_viewed}, not {viewed}"
    if isinstance(expected, np.ndarray) and not viewed:
        if actual.is_read_only() and expected.base is None and expected.flags.writeable:
            return "it is read-only"
        if expected.flags.c_contiguous and not actual.is_contiguous():
            return "it is not row-major"
    return compare_rebinding(actual, expected)


def compare_rebinding(actual, expected):
    """Under `+=` a scalar gives a new array, and an array of rank 0 is written."""
    if actual.ndim > 0 or actual.is_read_only():
        return None
    other = actual
    other *= True
    if (other is actual) != isinstance(expected, np.ndarray):
        return f"it is {'an array' if other is actual else 'a scalar'}, not {type(expected)}"
    return None


def attempt(function):
    """Gives a result or an error, and whether Vast left the call to NumPy."""
    with warnings.catch_warnings(record=True) as caught, np.errstate(all="ignore"):
        warnings.simplefilter("always")
        vast.numpy._host._warned.clear()
        try:
            outcome = function()
        except Exception as error:
            outcome = error
    return outcome, any(x.category is vast.numpy.FallbackWarning for x in caught)


def call_in_graph(evaluate, arrays):
    """Records the call, and runs it. Whatever is no array is passed round the graph."""
    names = [name for name, x in arrays.items() if isinstance(x, vast.Array)]
    with vast.Graph() as graph:
        symbols = {x: graph.add_input(x, arrays[x].dtype, arrays[x].shape) for x in names}
        results = flatten(evaluate(arrays | symbols))
        places = [n for n, x in enumerate(results) if isinstance(x, vast.Array)]
        for place in places:
            graph.add_output(f"y{place}", results[place])
    outputs = graph(**{name: arrays[name] for name in names})
    return [outputs[f"y{n}"] if n in places else x for n, x in enumerate(results)]


class Call:
    def __init__(self, arguments):
        self.text = arguments
        self.code = compile(f"f({arguments})", "<row>", "eval")

    def _take_inputs(self, inputs):
        taken = {name: x.copy() for name, x in inputs.items() if name in self.code.co_names}
        return taken | {"host": np.array([1.0, -2, 0.5, 3])}

    def _evaluate(self, function, inputs):
        return eval(self.code, {"f": function, "np": np, "nan": np.nan, "inf": np.inf, **inputs})

    def compare(self, own, original, inputs, mode):
        """Gives the difference, or None; and whether the call succeeded on the device."""
        theirs, ours = self._take_inputs(inputs), self._take_inputs(inputs)
        ours |= {name: vast.asarray(x) for name, x in ours.items() if name != "host"}
        expected, _ = attempt(lambda: self._evaluate(original, theirs))
        actual, fell_back = attempt(lambda: mode(lambda xs: self._evaluate(own, xs), ours))
        if isinstance(actual, Exception) and mode is call_in_graph and is_refusal(actual):
            return None, False
        if isinstance(expected, Exception) or isinstance(actual, Exception):
            kind = next((x for x in ERROR_KINDS if isinstance(expected, x)), ())
            return (None if isinstance(actual, kind) else f"{actual!r} is not {expected!r}"), False

        # What goes to `out` was computed in the precision of the inputs, float16 for a byte.
        sizes = {x.real.itemsize for name, x in theirs.items() if name != "k"}
        tolerance = 2e-3 if 1 in sizes and "o" in theirs else 2e-6 if sizes & {2, 4} else 0
        actual, expected = flatten(actual), flatten(expected)
        if len(actual) != len(expected):
            return f"it gives {len(actual)} results, not {len(expected)}", False
        differences = [
            compare_values(*pair, tolerance)
            for pair in zip([*actual, *ours.values()], [*expected, *theirs.values()], strict=True)
            if pair[1] is not None
        ]
        if mode is not call_in_graph:
            differences += [
                compare_sharing(*pair, ours, theirs) for pair in zip(actual, expected, strict=True)
            ]
        return next(filter(None, differences), None), not fell_back


def is_refusal(error):
    return "record" in str(error) or "symbolic" in str(error)


def call_plainly(evaluate, arrays):
    return evaluate(arrays)


def call_fused(evaluate, arrays):
    return vast.fuse(evaluate)(arrays)


def parse_calls(text):
    return [Call(" ".join(part.split())) for part in text.split(";") if part.strip()]
