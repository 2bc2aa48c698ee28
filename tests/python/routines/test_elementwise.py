"""Each dtype gets one graph of all the functions, since compiling takes most of the time."""

import itertools
import operator
import re

import numpy as np
import pytest
from support import DTYPES, FLOATS, INTEGERS, ROOT, assert_matches_numpy, assert_same

import vast

ROWS = re.findall(
    r"^PRIMITIVE \(\w+, (\w+), (\d), (\w+)",
    (ROOT / "vast/core/primitives.def").read_text(),
    re.MULTILINE,
)
ARITIES = {name: int(arity) for name, arity, _ in ROWS if name != "where"}
TRANSCENDENTAL = {name for name, _, rule in ROWS if rule == "FLOAT"} - {
    "copysign",
    "nextafter",
    "sqrt",
}


def edge_values(dtype):
    if dtype == "bool":
        return np.array([False, True])
    if dtype in FLOATS:
        info = np.finfo(dtype)
        positive = [
            0,
            info.smallest_subnormal,
            info.tiny,
            1e-9,
            0.1,
            0.5,
            1,
            1.5,
            2,
            2.5,
            3,
            7.25,
            80,
            1e9,
            info.max,
            np.inf,
        ]
        return np.array([*positive, *[-float(x) for x in positive], np.nan], dtype)
    info = np.iinfo(dtype)
    values = [
        info.min,
        info.min + 1,
        -65,
        -7,
        -2,
        -1,
        0,
        1,
        2,
        3,
        7,
        info.bits - 1,
        info.bits,
        100,
        info.max - 1,
        info.max,
    ]
    return np.array([value for value in values if value >= info.min], dtype)


def all_pairs(first, second):
    return [grid.ravel() for grid in np.meshgrid(edge_values(first), edge_values(second))]


def numpy_dtype(name, *operands):
    """None if NumPy refuses. Vast has no float16, and gives float32 in its place."""
    try:
        with np.errstate(all="ignore"):
            dtype = getattr(np, name)(*operands).dtype.name
    except TypeError:
        return None
    return "float32" if dtype == "float16" else dtype


def apply_all(names, dtype):
    names = [
        name for name in sorted(names) if numpy_dtype(name, *[np.ones(1, dtype)] * ARITIES[name])
    ]
    return lambda xp, *operands: {
        name: getattr(xp, name)(*operands[: ARITIES[name]]) for name in names
    }


@pytest.mark.parametrize("dtype", ["bool", *INTEGERS])
def test_integer_functions_are_exact(dtype):
    floating = {name for name, _, rule in ROWS if rule == "FLOAT"}
    # NumPy leaves the reciprocal of 0 to the platform, and rounds a bool to a float.
    functions = apply_all(ARITIES.keys() - floating - {"pow", "reciprocal", "round"}, dtype)

    def compute(xp, a, b):
        if dtype == "bool":
            return functions(xp, a, b)
        powers = {
            "pow": xp.pow(a, xp.maximum(b, 0)),
            "reciprocal": xp.reciprocal(a | 1),
            "round": xp.round(a),
        }
        return functions(xp, a, b) | powers

    assert_matches_numpy(compute, *all_pairs(dtype, dtype))


@pytest.mark.parametrize("dtype", FLOATS)
def test_exact_float_functions_keep_even_the_sign_of_zero(dtype):
    functions = apply_all(ARITIES.keys() - TRANSCENDENTAL - {"pow"}, dtype)
    pairs = all_pairs(dtype, dtype)
    with np.errstate(all="ignore"):
        expected = functions(np, *pairs)
        # NumPy follows Python here, and Vast what the Array API prefers.
        infinite = np.isinf(pairs).any(axis=0)
        expected["floor_divide"][infinite] = np.divide(*pairs)[infinite]
    actual = vast.fuse(functions)(vast, *map(vast.asarray, pairs))
    for name, values in expected.items():
        assert_same(actual[name], values, name)
        # Which of two zeros is the maximum is left open.
        if name not in ("maximum", "minimum"):
            assert_same(
                np.signbit(np.asarray(actual[name])[values == 0]),
                np.signbit(values[values == 0]),
                name,
            )


@pytest.mark.parametrize("dtype", FLOATS)
def test_transcendental_functions_are_within_a_few_units_in_the_last_place(dtype):
    functions = apply_all(TRANSCENDENTAL | {"pow"}, dtype)
    ordinary = np.random.default_rng(0).uniform(-4, 4, (2, 999)).astype(dtype)
    pairs = np.concatenate([all_pairs(dtype, dtype), ordinary], axis=1)
    info = np.finfo(dtype)
    actual = vast.fuse(functions)(vast, *map(vast.asarray, pairs))
    with np.errstate(all="ignore"):
        for name, exact in functions(np, *pairs.astype(np.longdouble)).items():
            # A sum of logarithms cancels, so its error is absolute.
            floor = info.eps if name == "logaddexp" else info.tiny
            # One unit beyond the largest number is infinity, which CUDA's hypot may give for it.
            bound = info.max if name == "hypot" else np.inf
            both = [np.minimum(np.asarray(x, dtype), bound) for x in (actual[name], exact)]
            assert_same(*both, name, rtol=16 * info.eps, atol=2 * floor)


def vast_dtype(name, *operands):
    with vast.Graph() as graph:
        symbols = [
            graph.add_input(str(i), x.dtype, x.shape) if isinstance(x, np.ndarray) else x
            for i, x in enumerate(operands)
        ]
        try:
            return str(getattr(vast, name)(*symbols).dtype)
        except TypeError:
            return None


@pytest.mark.parametrize("name", ARITIES)
def test_result_dtype_is_numpys(name):
    arrays = [np.ones(1, dtype) for dtype in DTYPES]
    for operands in itertools.product([*arrays, True, 1, 1.0], repeat=ARITIES[name]):
        dtypes = [x.dtype.name for x in operands if isinstance(x, np.ndarray)]
        if not dtypes or (name, dtypes) == ("round", ["bool"]):
            continue
        expected = numpy_dtype(name, *operands)
        # NumPy finds a float for each small integer first, and Vast promotes the two first.
        if set(dtypes) in ({"int8", "uint16"}, {"int16", "uint16"}) and expected == "float32":
            expected = "float64"
        assert vast_dtype(name, *operands) == expected, operands


@pytest.mark.parametrize("dtype", DTYPES)
def test_astype_converts_as_numpy_does(dtype):
    values = edge_values(dtype)
    # What an integer gets from a float that it cannot hold is unspecified.
    in_range = np.abs(values[np.abs(values) < 127]) if dtype in FLOATS else values
    in_range = np.resize(in_range, values.shape)

    def convert(xp, x, small):
        return {to: xp.astype(small if to in INTEGERS else x, getattr(xp, to)) for to in DTYPES}

    assert_matches_numpy(convert, values, in_range)


def test_integers_compare_exactly_across_ranges():
    def compare(xp, signed, unsigned, small):
        pairs = [(signed, unsigned), (unsigned, signed), (small, 300), (small, -1), (2**63, signed)]
        tests = [operator.lt, operator.ge, operator.eq, operator.ne]
        return {(i, test): test(*pair) for i, pair in enumerate(pairs) for test in tests}

    signed, unsigned = all_pairs("int64", "uint64")
    unsigned[-1] = signed[-1] - 1
    assert_matches_numpy(compare, signed, unsigned, unsigned.astype(np.uint8))


def test_common_exponents_agree_with_the_general_power():
    def powers(xp, x):
        exponents = (-1, 0, 0.5, 1, 2, 3, 4, 2.5)
        return {n: xp.pow(x, n if xp is vast else np.full_like(x, n)) for n in exponents}

    assert_matches_numpy(powers, edge_values("float64"), rtol=1e-15, atol=1e-307)


def test_operators_are_the_functions():
    names = [
        "add",
        "sub",
        "mul",
        "truediv",
        "floordiv",
        "mod",
        "pow",
        "and",
        "or",
        "xor",
        "lshift",
        "rshift",
        "lt",
        "le",
        "gt",
        "ge",
        "eq",
        "ne",
    ]

    def operate(xp, a, b):
        results = {"unary": -a + abs(~b) + (+a)}
        for name in names:
            function = getattr(operator, f"__{name}__")
            results |= {name: function(a, b), f"r{name}": function(5, b)}
        return results

    assert_matches_numpy(
        operate, np.arange(-5, 6, dtype=np.int32), np.arange(1, 12, dtype=np.int32)
    )


def test_where_and_clip_broadcast_and_promote():
    def select(xp, x, small, column):
        return {
            "where": xp.where(column > 1, x, small),
            "scalars": xp.where(x > 0, 1, 2.5),
            "truthy": xp.where(x, small, 0),
            "clip": xp.clip(x, -1, column),
            "lower": xp.clip(x, min=0.5),
            "wide": xp.clip(small, -5, 1000),
        }

    x = np.array([-2, np.nan, 0, 0.7, 3], np.float32)
    assert_matches_numpy(
        select, x, np.arange(5, dtype=np.uint8), np.arange(3, dtype=np.int16)[:, None]
    )


def test_a_numpy_scalar_has_its_own_dtype(mode):
    def scale(xp, x):
        return {"weak": x * 2.0, "left": np.float64(2) * x}

    assert_matches_numpy(scale, np.ones(3, np.float32), mode=mode)


@pytest.mark.parametrize(
    ("compute", "error", "message"),
    [
        (lambda x: x + 300, OverflowError, "add: 300 is out of range for uint8"),
        (lambda x: x - -1, OverflowError, "-1 is out of range"),
        (lambda x: x + 2**64, OverflowError, "out of range"),
        (lambda x: x**-1, ValueError, "negative power"),
        (lambda x: x + x[:2], ValueError, r"add: the shapes \(3,\) and \(2,\) do not broadcast"),
        (
            lambda x: x.to_device("opencl") + x.to_device("cpu"),
            ValueError,
            "different devices, opencl:0 and cpu",
        ),
        (lambda x: x & 1.5, TypeError, "bitwise_and: it is not defined for float64"),
        (lambda x: x + "1", TypeError, "unsupported operand"),
        (lambda x: x < 1j, TypeError, "less: it is not defined for complex"),
    ],
)
def test_bad_operands_are_named(compute, error, message):
    with pytest.raises(error, match=message):
        compute(vast.asarray([1, 2, 3], dtype=vast.uint8))


def test_division_by_zero_and_powers_of_negatives(mode):
    @mode
    def compute(x, y, z):
        return x % 0, x // 0, y**2, z**3, z**0.5

    results = compute(
        vast.asarray([-5, 4]), vast.asarray([-5, 5], dtype=vast.int32), vast.asarray(-2.0)
    )
    for actual, expected in zip(
        results, [[0, 0], [0, 0], np.int32([25, 25]), -8.0, np.nan], strict=True
    ):
        assert_same(actual, expected)


@pytest.mark.parametrize("dtype", ["int8", "uint16", "float32", "complex64"])
def test_a_call_that_is_repeated_with_another_scalar_uses_and_checks_that(dtype):
    host = np.arange(1, 4).astype(dtype)
    x = vast.asarray(host)
    for k in [1, 2, 127, 128, -1, -128, -129, 65535, 65536, 2.5, 3.0, 0.0, 1]:
        assert_same(x == k, host == k)
        if isinstance(k, int) and "int" in dtype and np.asarray(k).astype(dtype) != k:
            with pytest.raises(OverflowError):
                k - x
        else:
            assert_same(k - x, k - host)
            assert_same(vast.where(x == 2, k, x), np.where(host == 2, k, host))
            assert_same(vast.full_like(x, k), np.full_like(host, k))
