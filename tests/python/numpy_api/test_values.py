"""Values at the edges, where a plain formula or NumPy itself is wrong, and what writes reach."""

import numpy
import pytest
from comparing import call_fused, call_in_graph, call_plainly
from numpy import array, inf, nan
from support import assert_same

import vast
import vast.numpy as np


@pytest.fixture(params=[call_plainly, call_fused, call_in_graph], ids=lambda x: x.__name__)
def run(request):
    """Calls a function on NumPy's arrays as Vast's, and gives its result."""

    def run(function, *inputs):
        arrays = {f"x{n}": vast.asarray(x) for n, x in enumerate(inputs)}
        result = request.param(lambda given: function(*given.values()), arrays)
        return result[0] if isinstance(result, list) else result

    return run


BIG = 2**62
VANDERMONDE = numpy.vander(numpy.linspace(0, 1, 18))
VALUES = [
    (np.interp, ([2.0], [1, 2, 3], [1, 2, nan]), [2.0]),
    (np.convolve, ([1.0, 2, 3], [1, inf]), [1, inf, inf, inf]),
    (np.fmod, (array([-32768, 5], "i2"), array([10, -32768], "i2")), array([-8, 5], "i2")),
    (np.fabs, (array([-32768], "i2"),), array([32768], "f4")),
    (np.nanmean, (numpy.full(10, 1_700_000_000_000_000_000),), 1.7e18),
    (np.nanstd, (numpy.full(8, BIG),), 0.0),
    (lambda x, top: np.clip(x, 0.5, top), (array([3], "i1"), array([5], "f4")), array([3], "f4")),
    (lambda x: np.round(x, 5), ([1e304],), [1e304]),
    (lambda x: np.round(x, 400), ([1.5, 1e-320],), [1.5, 1e-320]),
    (lambda x: np.round(x, -1), ([BIG + 11, -15, 25],), [BIG + 16, -20, 20]),
    (lambda x: np.median(x, axis=1), (numpy.empty((0, 3, 4)),), numpy.empty((0, 4))),
    (np.median, ([1e308, 1.5e308],), 1.25e308),
    (np.median, ([-1e308, 1e308],), 0.0),
    (lambda x: np.quantile(x, 0.5), (array([-100, 100], "i1"),), 0.0),
    (np.trapezoid, (array([200, 200], "u1"),), 200.0),
    (np.sign, ([complex(inf, 1), complex(2, -inf)],), [1, -1j]),
    (np.nanargmax, ([nan, -inf],), 1),
    (np.linalg.norm, (array([1e20, 1, 1], "f4"),), array(1e20, "f4")),
    (np.linalg.norm, (numpy.full(4, 1e-200),), 2e-200),
    (np.linalg.norm, (numpy.full(4, 1e-40, "f4"),), 2 * array(1e-40, "f4")),
    (lambda m: np.linalg.norm(m, axis=1), ([[3e300, 4e300], [3, 4], [0, 0]],), [5e300, 5, 0]),
    (np.linalg.norm, (numpy.full((2, 2), 1e200j),), 2e200),
    (lambda x: np.linalg.norm(x, 3), ([1e200, 1],), 1e200),
    (vast.linalg.det, (numpy.diag(array([1000] * 3, "f4")),), array(1e9, "f4")),
    (vast.linalg.det, (numpy.diag([2.0**900, 2.0**900, 2.0**-900]),), 2.0**900),
    (vast.linalg.det, ([[1.0, 2], [2, 4]],), 0.0),
]


@pytest.mark.parametrize(("function", "inputs", "expected"), VALUES)
def test_a_value_is_right(run, function, inputs, expected):
    is_inexact = numpy.asarray(expected).dtype.kind == "f"
    assert_same(run(function, *inputs), expected, **({"rtol": 1e-15} if is_inexact else {}))


@pytest.mark.parametrize(
    "call",
    [
        lambda xp, m: xp.median(m),
        lambda xp, m: xp.percentile(xp.where(m > 3.5, nan, m), 99.9, axis=1),
        lambda xp, m: xp.partition(m, 7)[:, 7],
        lambda xp, m: xp.minimum.accumulate(m, axis=1),
        lambda xp, m: xp.convolve(m.ravel(), m[0, :40], "same"),
    ],
)
def test_a_large_array_gets_the_same_values_by_another_algorithm(run, call):
    host = numpy.random.default_rng(0).normal(size=(20, 1000))
    assert_same(run(lambda m: call(np, m), host), call(numpy, host), rtol=1e-12, atol=1e-12)


def test_solve_leaves_a_small_residual():
    right = VANDERMONDE @ numpy.ones(18)
    solution = vast.linalg.solve(vast.asarray(VANDERMONDE), vast.asarray(right))
    assert abs(VANDERMONDE @ numpy.asarray(solution) - right).max() < 1e-13


@pytest.mark.parametrize(
    ("ufunc", "start", "values", "expected"),
    [
        (np.subtract, [10], array([1, 2], "u1"), [7]),
        (np.subtract, array([10], "u1"), array([1, 2]), array([7], "u1")),
        (np.add, [-10], [0.6, 1.6], [-7]),
        (np.add, [1, BIG + 1], [-1.5, 0.6], [0, BIG + 1]),
    ],
)
def test_at_converts_each_sum(run, ufunc, start, values, expected):
    def update(x, values):
        ufunc.at(x, [0, 0], values)
        return x

    assert_same(run(update, start, values), expected)


@pytest.mark.parametrize(
    ("function", "inputs", "cause"),
    [
        (lambda i: np.unravel_index(i, (2, 3))[0], (7,), "out of range"),
        (lambda i: np.ravel_multi_index((i, i), (2, 3)), ([2],), "out of range"),
        (lambda i, m: np.choose(i, m), ([2], [[1], [2]]), "out of range"),
        (np.digitize, ([1], [0, 2, 1]), "must rise or fall"),
        (np.nanargmin, ([nan],), "only NaN"),
        (np.quantile, ([1.0], [1.5]), "from 0 to 1"),
        (np.interp, ([1.0], [1, 2], [1, 2, 3]), "of one length"),
        (lambda m: np.average(m, 1, m[:, :1]), (numpy.ones((2, 2)),), "fit neither"),
        (np.linalg.solve, (numpy.zeros((2, 2)), numpy.eye(2)), "[Ss]ingular"),
        (np.power, ([2], [-1]), "negative power"),
        (lambda a, b: vast.random.integers(1, low=a, high=b), ([5, 5], [9, 2]), "not below"),
        (lambda a: vast.random.integers(1, high=a, dtype="u1"), ([257],), "out of range"),
        (lambda a: vast.random.normal(1, scale=a), ([-1.0],), "cannot be negative"),
    ],
)
def test_a_check_holds_in_each_mode(run, function, inputs, cause):
    with pytest.raises(ValueError, match=cause):
        run(function, *inputs)


WRITES = """
    np.einsum("ii->i", m)[...] = 1
    np.einsum("ij->ji", m)[0] = 1
    m.real[0] = 0
    np.real(m)[1] += 1
    row = m[m[0].argmax()]; row += 1
    m.conj()[0] = 2
    m = np.maximum.accumulate(m, axis=1); m.ravel()[0] = 9
    m = np.einsum("ij,jk->ki", m, m); m.copy().ravel()[1] = 9
    m = np.gradient(m, axis=1); m.reshape(-1)[1] = 9
    d = np.diagonal(m * 1); d2 = np.diag(m); m += 1; m = d + d2
    w = np.lib.stride_tricks.sliding_window_view(m, 2, 1); m += 1; m = w.sum(2)
    m.flat[::4] += 1; m.T.flat[[1, 2]] = 7
    np.rot90(m)[0] = 5; np.hsplit(m, 3)[1][...] *= 2; np.atleast_3d(m)[0] -= 1
"""


@pytest.mark.parametrize("program", WRITES.strip().splitlines())
def test_a_write_lands_as_in_numpy(run, program):
    def execute(m, xp):
        names = {"m": m, "np": xp}
        exec(program.strip(), names)
        return names["m"]

    host = numpy.arange(9.0).reshape(3, 3) % 4
    assert_same(run(lambda m: execute(m, np), host), execute(host.copy(), numpy))


@pytest.mark.parametrize(
    "view",
    [np.diagonal, np.diag, np.imag, lambda m: np.lib.stride_tricks.sliding_window_view(m[0], 2)],
)
def test_a_write_that_cannot_land_is_refused(run, view):
    with pytest.raises(ValueError, match="read-only"):
        run(lambda m: view(m).fill(1), numpy.ones((3, 3)))


@pytest.mark.parametrize("device", ["cpu", None])
def test_host_data_is_copied_on_every_device(device):
    host = numpy.zeros(2)
    x = vast.asarray(host, device=device)
    x += 1
    host[0] = 5
    assert (host.tolist(), x.tolist()) == ([5, 0], [1, 1])


@pytest.mark.parametrize(
    "use", [vast.asarray, np.asarray, lambda m: vast.asarray([m]), lambda m: vast.ones(3) + m]
)
def test_a_mask_is_never_dropped(use):
    with pytest.raises(TypeError, match="mask"):
        use(numpy.ma.array([1.0, 100, 3], mask=[0, 1, 0]))


GENERATOR_CALLS = """
    choice(3, p=[0.5, nan, 0.5]); choice(3, p=[0.5, -0.5, 1]); choice(3, p=[0.1, 0.1, 0.1])
    choice(0); choice(3, p=[0.5, 0.5]); choice(3, 4, False); choice(3, 3, False, [0.5, 0.5, 0])
    choice([], 0); choice(3, 2, False, [0.5, 0.5, 0]); choice([4, 5], (2, 1)); choice(2.5)
    choice(3, -1); choice(3); choice(2, p=[[0.5, 0.5]]); choice(2, None, p=[inf, 0])
    integers([5, 5], [9, 2]); integers(0); integers([1, 2], [3, 4]); integers([1, 2], 9, 3)
    integers(3, 1); integers(5, size=None); integers(0, [300], dtype="u1")
    integers([-1], 5, dtype="u8"); integers(5, dtype="f4"); normal(0, -1); normal(0, [1, -1])
    normal([0, 1], 1, (3, 2)); normal([0, 1], 1, 3); normal(0, nan); normal(size=-1)
    normal(array([0, 1]), array([[1], [2]])); uniform(0, inf); uniform(2, 1)
    uniform([0, 1], [1, inf]); uniform([0, 3], 2); uniform(nan); uniform(-1e308, 1e308)
    uniform(1, 1); exponential(-1); exponential([1, -1]); exponential([1, 2])
    exponential([1, 2], 3); random(2.5); random((2, 0)); random(2, "f4"); permutation([1, 2])
    permutation(0); standard_normal(None)
"""


@pytest.mark.parametrize("line", GENERATOR_CALLS.strip().splitlines(), ids=lambda x: x.split()[0])
def test_a_generator_takes_and_refuses_the_parameters_that_numpys_does(line):
    for call in line.strip().split("; "):
        try:
            expected = numpy.asarray(eval(f"numpy.random.default_rng(0).{call}"))
        except (ValueError, TypeError, OverflowError) as error:
            with pytest.raises((ValueError, TypeError) if "2.5" in call else type(error)):
                eval(f"vast.random.default_rng(0).{call}")
        else:
            actual = eval(f"vast.random.default_rng(0).{call}")
            assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype), call
