"""`vast.numpy` as a whole: its names, the fallback to NumPy, and dispatch."""

import bisect
import copy
import fractions
import importlib
import inspect
import pickle
import re
import warnings

import dask.array
import numpy
import pytest
import scipy.special
from support import ROOT, assert_same, run_python

import vast
import vast.numpy as np


@pytest.fixture
def quiet():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", np.FallbackWarning)
        yield


@pytest.mark.parametrize("path", ["", ".linalg", ".fft", ".random", ".lib.stride_tricks"])
def test_each_name_of_numpy_is_there(path):
    own, original = eval(f"np{path}"), eval(f"numpy{path}")
    for name in own.__all__:
        member = getattr(own, name)
        if inspect.isfunction(getattr(original, name)) and name != "default_rng":
            assert inspect.signature(member) == inspect.signature(getattr(original, name))
    assert set(own.__all__) >= set(getattr(original, "__all__", ["as_strided"]))


def test_numpys_other_modules_can_be_imported():
    for name in ("typing", "testing", "polynomial.legendre", "lib.recfunctions"):
        assert importlib.import_module(f"vast.numpy.{name}") is importlib.import_module(
            f"numpy.{name}"
        )


def test_arrays_have_each_attribute_of_numpys():
    names = {name for name in dir(numpy.ndarray) if hasattr(numpy.ones((1, 1)), name)}
    assert {x for x in names if not x.startswith("_") and not hasattr(vast.Array, x)} == {"base"}


def test_the_manual_lists_what_runs_on_the_device():
    """`python -c 'import vast.numpy as np; print(*np.list_device_functions())'` gives the list."""
    listed = re.search(r"(?s)```text\n(.*?)```", (ROOT / "docs/numpy.md").read_text())[1]
    assert tuple(listed.split()) == np.list_device_functions()


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda xp, x: xp.linalg.tensorinv(x, 1), "numpy.linalg.tensorinv"),
        (lambda xp, x: xp.fft.fftn(x, axes=(0, 0)), "numpy.fft.fftn"),
        (lambda xp, x: xp.spacing(x), "numpy.spacing"),
        (lambda xp, x: xp.divide.reduce(x), "numpy.divide.reduce"),
        (lambda xp, x: xp.pad(x, 1, "mean"), "numpy.pad"),
        (lambda xp, x: x.byteswap().byteswap(), "numpy.ndarray.byteswap"),
    ],
)
@pytest.mark.parametrize("xp", [np, numpy], ids=["vast", "numpy"])
def test_what_vast_lacks_runs_in_numpy_and_warns_once(call, name, xp, monkeypatch):
    monkeypatch.setattr(np._host, "_warned", set())
    host = numpy.array([[1.0, 2], [3, 5]])
    with pytest.warns(np.FallbackWarning, match=f"^{name} ") as caught:
        results = [call(xp, vast.asarray(host)) for _ in range(2)]
    assert [x.filename for x in caught] == [__file__]
    assert isinstance(results[1], vast.Array)
    assert_same(results[1], call(numpy, host))


def test_a_function_of_a_script_may_fall_back():
    assert run_python("print((lambda: np.gcd(vast.asarray([4]), 6))())") == "[2]"


FALLBACK_WRITES = """
    np.place(v, v > 1, [7, 8])
    np.multiply.at(v, [1, 1], 3)
    np.spacing(v, out=v); np.ldexp(v, 2, v); np.frexp(v, out=(v, None))
    np.divide.accumulate(v + 1, 0, None, v)
    np.fft.irfft(np.fft.rfft(v) * 2, out=v)
    np.trim_zeros(v)[0] = 9
    np.lib.stride_tricks.as_strided(v[:1], (2,), (16,))[1] = 9
    v.view("i8")[1] = 0; v.view()[2] = 1; v.view("f2")[3] = 2; v.view(complex)[1] *= 1j
    v[::-1].partition(0); v.sort(); v.byteswap(inplace=True); v.byteswap(True)
    np.ravel(v, "K")[0] = 9; np.real_if_close(v)[1] = 8
    np.quantile(v, 0.5, overwrite_input=True, method="lower"); v.sort()
    np.random.default_rng(0).shuffle(v); np.random.default_rng(0).random(out=v[:2])
    for x in np.nditer(v, op_flags=["readwrite"]): x[...] = 2 * x
    h = numpy.ones(4); h += v; np.copyto(h[:1], v[3]); np.reshape(h, (2, 2))[1] *= 2; v[...] = h
    h = numpy.ones(4); np.trim_zeros(h)[0] = 2; np.add.at(h, v > 1, 1); np.cumsum(h, out=h); v += h
    b = bytearray(32); np.frombuffer(b)[0] = 4; v += np.frombuffer(b)
"""


@pytest.mark.usefixtures("quiet")
@pytest.mark.parametrize("program", FALLBACK_WRITES.strip().splitlines())
def test_the_fallback_loses_no_write(program):
    own, host = np.arange(4.0), numpy.arange(4.0)
    for xp, v in ((np, own), (numpy, host)):
        exec(program.strip(), {"np": xp, "numpy": numpy, "v": v})
    assert_same(own, host)


@pytest.mark.usefixtures("quiet")
def test_the_fallback_refuses_a_write_that_it_does_not_expect():
    x = np.ones((2, 2))
    for write in [
        lambda: np.apply_along_axis(lambda row: row.fill(2), 0, x),
        lambda: np.trim_zeros(np.broadcast_to(x[0], 2)).fill(2),
    ]:
        with pytest.raises(ValueError, match="read-only"):
            write()
    assert x.tolist() == [[1, 1], [1, 1]]


def test_a_graph_refuses_the_host():
    weights = np.ones(2)
    for function in (np.spacing, lambda x: x * np.poly(weights), lambda x: x + np.random.rand()):
        with pytest.raises(TypeError, match="cannot be recorded"):
            vast.record(lambda x, function=function: function(x), x=weights)


def test_numpy_arrays_are_operands():
    x, host = vast.asarray([1.0, 2]), numpy.array([3, 4], "f4")
    results = [x + host, host + x, numpy.add(host, x), vast.add(x, host), np.add(host, [1, 2.0])]
    for result in results:
        assert isinstance(result, vast.Array)
        assert_same(result, [4.0, 6])


def test_numbers_stay_numbers_and_other_dtypes_stay_numpys():
    assert [type(x) for x in (np.sqrt(2), np.mean([1, 2]), np.random.rand())] == [
        numpy.float64,
        numpy.float64,
        float,
    ]
    names = np.array(["b", "a"])
    assert names[np.argsort(names)].tolist() == ["a", "b"]
    assert np.arange(2).astype(str).tolist() == ["0", "1"]
    assert isinstance(names, np.ndarray)
    assert isinstance(np.ones(1), np.ndarray)


def test_the_other_byte_order_is_kept_for_writing_bytes():
    made = [
        np.ones(1).astype(">u2"),
        np.array([1], ">u2"),
        np.ones(1, ">u2"),
        np.eye(1, dtype=">u2"),
    ]
    assert [x.tobytes() for x in made] == [b"\0\1"] * 4
    assert (np.ones(1) + np.frombuffer(b"\0\1", ">u2")).tolist() == [2]


def test_an_element_takes_what_numpys_does():
    x = np.zeros(3)
    x[0], x[1], x[2] = "1.5", None, fractions.Fraction(1, 4)
    assert_same(x, [1.5, np.nan, 0.25])


def test_a_seed_gives_numpys_numbers():
    def draw(random):
        random.seed(3)
        rng, legacy = random.default_rng(4), random.RandomState(5)
        rng = pickle.loads(pickle.dumps(rng.spawn(1)[0]))
        return [
            random.randn(3),
            random.choice(random.permutation(9), 2),
            rng.gamma(rng.random(2)),
            rng.choice(5, 3, p=numpy.full(5, 0.2)),
            copy.deepcopy(legacy).randint(9, size=2),
        ]

    for actual, expected in zip(draw(np.random), draw(numpy.random), strict=True):
        assert isinstance(actual, vast.Array)
        assert_same(actual, expected)


@pytest.mark.usefixtures("quiet")
def test_only_numpys_own_ufuncs_are_taken_by_name():
    """SciPy has an `expm1` of its own, which Vast must not record as NumPy's."""
    x = vast.asarray([0.5, 2.0])
    assert_same(scipy.special.expm1(x), scipy.special.expm1([0.5, 2.0]))
    with pytest.raises(TypeError, match=r"^expm1 runs on the host"):
        vast.record(lambda x: scipy.special.expm1(x), x=x)


def test_an_unknown_type_gets_its_turn():
    class Other:
        def __array_ufunc__(self, *_arguments, **_options):
            return "ufunc"

        def __array_function__(self, *_arguments):
            return "function"

        def __radd__(self, _other):
            return "operator"

    x, other = vast.ones(2), Other()
    for xp in (np, numpy):
        assert (xp.add(x, other), xp.concatenate([x, other])) == ("ufunc", "function")
        assert isinstance(xp.add(x, dask.array.ones(2)), dask.array.Array)
    assert x + other == "operator"


@pytest.mark.parametrize("name", ["bool", "uint8", "float32", "complex128"])
def test_a_dtype_passes_for_numpys(name):
    own, theirs = getattr(vast, name), numpy.dtype(name)
    assert isinstance(own, numpy.dtype)
    assert (own, {theirs: 1}[own], own.name, f"{own:>12}") == (theirs, 1, name, f"{name:>12}")
    assert (own <= "f8", own.newbyteorder()) == (theirs <= "f8", theirs.newbyteorder())
    assert numpy.isdtype(own, "numeric") == numpy.isdtype(theirs, "numeric")
    assert (
        numpy.promote_types(own, "i1") == numpy.result_type(own, "i1") == np.result_type(own, "i1")
    )
    assert numpy.zeros(1, own).astype(own).dtype == pickle.loads(pickle.dumps(own)) == theirs


def test_an_array_is_a_sequence():
    x = np.array([1, 3, 5])
    assert ([int(item) for item in reversed(x)], bisect.bisect(x, 4)) == ([5, 3, 1], 2)


def test_scalars_work_as_numbers():
    x = np.array([2.5, 1.25, 2.5])
    assert (round(x[0]), round(x[1], 1), len(set(x)), {2.5: "found"}[x[0]]) == (2, 1.2, 2, "found")
    count = x.argmin() + 1
    assert ([0] * count, count * (0,), "ab" * count, divmod(5, count)) == (
        [0, 0],
        (0, 0),
        "abab",
        (2, 1),
    )
    assert (np.isscalar(x[0]), np.isscalar(x[0, ...]), x.item(1)) == (True, False, 1.25)


def test_setting_the_shape_reshapes_that_array_alone():
    x = np.arange(6.0) * 2
    alias, view = x, x.view()
    x.shape = 2, -1
    x[1, 0] = 7
    assert (alias.shape, view.shape, view[3]) == ((2, 3), (6,), 7)
    assert vast.asarray(x) is x
    columns = x.T
    with pytest.raises(AttributeError, match="needs a copy"):
        columns.shape = 6
    with pytest.raises(ValueError, match="cannot take the shape"):
        x.shape = 5
    with pytest.raises(AttributeError, match="scalar"):
        x.sum().shape = 1
    assert x.tolist() == [[0, 2, 4], [7, 8, 10]]
