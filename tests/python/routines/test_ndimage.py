"""`vast.ndimage` against SciPy."""

import inspect
import re

import numpy as np
import pytest
import scipy.ndimage
from support import DTYPES, assert_same, count_kernels, counting, record, started

import vast
from vast import ndimage

MODES = ["reflect", "constant", "nearest", "mirror", "wrap"]
NUMPY_MODES = dict(zip(MODES, ["symmetric", "constant", "edge", "reflect", "wrap"], strict=True))
CROSS = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 1]], bool)
WEIGHTS = np.array([[1.5, 0, -2, 0.25], [3, 1, 0.5, -1], [0, 2, 1, 1]])


def make(shape, dtype="float64", seed=0):
    rng = np.random.default_rng(seed)
    if dtype == "bool":
        return rng.random(shape) < 0.5
    numbers = rng.uniform(0 if dtype[0] == "u" else -100, 100, shape)
    return (numbers + 1j * rng.random(shape) if dtype[0] == "c" else numbers).astype(dtype)


def compare(name, host, *arguments, run=lambda f: f, **options):
    expected = getattr(scipy.ndimage, name)(host, *arguments, **options)
    actual = run(lambda x: getattr(ndimage, name)(x, *arguments, **options))(vast.asarray(host))
    is_single = np.float32 in (host.real.dtype, expected.real.dtype)
    tolerance = 1e-3 if is_single else 1e-10
    tolerances = {"atol": tolerance} if expected.dtype.kind in "fc" else {}
    assert_same(actual, expected, f"{name} {host.shape} {arguments} {options}", **tolerances)


FILTERS = [
    ("correlate", [WEIGHTS], {"origin": (1, -2)}),
    ("convolve", [WEIGHTS], {"origin": (-1, 1)}),
    ("correlate1d", [WEIGHTS[0], 0], {"origin": 1}),
    ("convolve1d", [WEIGHTS[1]], {"origin": -1}),
    ("gaussian_filter", [(1.5, 0.8)], {}),
    ("gaussian_filter", [2.0, (2, 1)], {"truncate": 2.5}),
    ("gaussian_filter1d", [1.0, 0, 3], {"radius": 3}),
    ("uniform_filter", [(4, 3)], {"origin": (-2, 1)}),
    ("median_filter", [3], {}),
    ("median_filter", [(2, 5)], {"origin": (0, 2)}),
    ("median_filter", [None, CROSS], {}),
    ("minimum_filter", [(3, 4)], {"origin": (1, 0)}),
    ("maximum_filter", [None, CROSS], {"origin": (0, -1)}),
    ("sobel", [0], {}),
    ("laplace", [], {}),
]


@pytest.mark.parametrize("border", MODES)
@pytest.mark.parametrize("shape", [(9, 150), (3, 2), (1, 1), (0, 4)])
def test_each_filter_matches_scipy(border, shape):
    for name, arguments, options in FILTERS:
        compare(name, make(shape), *arguments, mode=border, cval=2.5, **options)


def test_each_filter_fuses_and_records(mode):
    for name, arguments, options in FILTERS:
        compare(name, make((6, 7), "float32"), *arguments, run=mode, **options)


@pytest.mark.parametrize("dtype", DTYPES[1:])
def test_a_result_keeps_the_dtype_and_integers_are_exact(dtype):
    for name, arguments, options in FILTERS:
        # The sums that could be negative are not defined for the wide unsigned integers.
        if dtype not in ("uint32", "uint64") or re.match("m|uni", name):
            compare(name, make((7, 70), dtype), *arguments, **options)


@pytest.mark.parametrize("border", MODES)
def test_a_window_may_be_many_times_the_array(border):
    """SciPy's own filters of several axes go wrong this far out, so the padding is NumPy's."""
    host, weights = make((2, 3)), make((13, 20), seed=1)
    padded = np.pad(host, [(6, 6), (10, 9)], NUMPY_MODES[border])
    windows = np.lib.stride_tricks.sliding_window_view(padded, weights.shape).reshape(2, 3, -1)
    sums = ndimage.correlate(host, weights, mode=border)
    assert_same(sums, windows @ weights.ravel(), atol=1e-9)
    assert_same(ndimage.median_filter(host, (13, 20), mode=border), np.sort(windows)[..., 130])
    compare("gaussian_filter", host, 9, mode=border)
    compare("maximum_filter", host, 21, mode=border)


@pytest.mark.parametrize("border", MODES)
@pytest.mark.parametrize("dtype", ["int16", "float64"])
def test_long_windows_give_the_same_by_other_algorithms(border, dtype):
    host = make((400, 3), dtype)
    for name in ("uniform_filter", "minimum_filter", "maximum_filter", "median_filter"):
        compare(name, host, (173, 1), mode=border, cval=7, origin=(-5, 0))
    compare("median_filter", host.reshape(30, 40), (11, 12), mode=border)


def test_work_is_shared_across_lines_and_channels():
    picture = make((120, 131, 3), "uint8")
    compare("gaussian_filter", picture.astype("f4"), (2, 3, 0))
    compare("median_filter", picture, 3, axes=(0, 1))
    compare("correlate", picture, make((3, 2, 3)), np.float64, "wrap")
    compare("median_filter", make(100_000, "float32").round(), 64)


def test_axes_modes_and_outputs_are_scipys():
    host = make((4, 5, 6))
    compare("gaussian_filter", host, (1, 2), mode=("wrap", "mirror"), axes=(2, 0))
    compare("correlate", host, WEIGHTS, axes=(0, 2), mode="constant", cval=-1)
    compare("laplace", host, axes=[1, -1], mode=["nearest", "constant"])
    compare("sobel", host.astype("u1"), 1, np.float32, MODES[:3])
    compare("uniform_filter", host[::-1, :, ::2].T, 2, "i4")
    compare("maximum_filter", make((4, 5), "bool"), 2)
    compare("gaussian_filter", host, 0)
    x = vast.asarray(host)
    assert ndimage.median_filter(x, 3, output=x) is x
    assert_same(x, scipy.ndimage.median_filter(host, 3))


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_complex_numbers_go_by_their_parts(dtype):
    host, weights = make((5, 6), dtype), make((2, 3), "complex128") / 100
    compare("correlate", host, weights, mode="constant", cval=2)
    compare("convolve1d", host, weights[0])
    compare("gaussian_filter", host, 1)
    compare("uniform_filter", host, 3)
    compare("map_coordinates", host, [[0.5, 9], [1.25, 0]], order=1, cval=3)


def test_nan_spreads_only_as_far_as_the_window():
    host = np.array([1.0, 2, np.nan, 4, 5, 6, 7])
    compare("correlate", host, [1, 0, 1])
    assert np.isnan(np.asarray(ndimage.minimum_filter(host, 3))).tolist() == [0, 1, 1, 1, 0, 0, 0]
    assert_same(ndimage.median_filter(host, 3), [1.0, 2, 4, 5, 5, 6, 7])
    bytes_ = np.uint8([5, 9, 7])
    assert ndimage.minimum_filter(bytes_, 3, mode="constant", cval=np.inf).tolist() == [5, 5, 7]


@pytest.mark.parametrize("border", [*MODES, "grid-constant", "grid-wrap"])
@pytest.mark.parametrize("order", [0, 1])
def test_resampling_matches_scipy(border, order):
    ties = np.arange(-24, 25) / 2
    points = np.hstack([make((2, 200)) / 7, [ties, ties[::-1] % 3], [ties % 3, ties]])
    options = {"order": order, "mode": border, "cval": 3.25}
    for host in (make((4, 5)), make((4, 5), "uint8"), make((1, 2))):
        compare("map_coordinates", host, points, **options)
    rotation = [[0.83, -0.61], [0.59, 0.77]]
    compare("affine_transform", make((6, 7)), rotation, (1.013, -2.1), (8, 9), **options)


def test_a_matrix_may_be_a_diagonal_or_homogeneous(mode):
    host, rows = make((5, 6), "float32"), [[1, 0.2, -0.5], [0.1, 0.9, 0.25], [0, 0, 1]]
    for matrix in (rows, rows[:2], np.diag([0.5, 2])):
        compare("affine_transform", host, matrix, order=1, run=mode)
    halved = scipy.ndimage.affine_transform(host, np.diag([0.5, 2]), 0.25, order=1)
    assert_same(ndimage.affine_transform(host, [0.5, 2], 0.25, order=1), halved, atol=1e-4)
    compare("map_coordinates", make((3, 4, 5)), make((3, 2, 6)) / 50 + 1, order=1, run=mode)


@pytest.mark.parametrize("border", MODES)
def test_no_coordinate_reads_outside(border):
    points = [[np.nan, np.inf, -np.inf, 1e300, -1e19]]
    values = ndimage.map_coordinates([1.0, 2, 3], points, order=1, mode=border, cval=2)
    assert vast.all((values >= 1) & (values <= 3))


def test_resampling_is_one_kernel_with_no_check():
    def warp(x, points):
        return ndimage.map_coordinates(x, points * 2, order=1) + 1

    executor = record(warp, (300, 300), (2, 200, 200))
    assert count_kernels(executor) == 1
    assert "check" not in executor.explain()


def test_a_new_sigma_compiles_nothing():
    x = vast.ones((200, 300), dtype="float32")
    started(ndimage.gaussian_filter(x, 1.0))
    with counting() as growth:
        sums = [started(ndimage.gaussian_filter(x, sigma)) for sigma in (0.5, 1.7, 6, 90)]
    assert growth.launches > growth.kernels_compiled == 0
    assert_same(sums[-1], np.asarray(x), rtol=1e-5)


def test_a_graph_of_filters_saves_and_takes_any_size(tmp_path):
    def sharpen(library, x):
        return library.median_filter(x, 3) - library.gaussian_filter(x, 1.5, mode="wrap")

    graph = vast.record(lambda x: {"y": sharpen(ndimage, x)}, x=("float64", (None, None)))
    graph.save(tmp_path / "sharpen.json")
    host = make((8, 11))
    result = vast.Graph.load(tmp_path / "sharpen.json")(x=vast.asarray(host))["y"]
    assert_same(result, sharpen(scipy.ndimage, host), atol=1e-12)


@pytest.mark.parametrize("name", ndimage.__all__)
def test_a_signature_is_scipys(name):
    own, theirs = (
        [(x.name, x.kind, x.default) for x in inspect.signature(f).parameters.values()]
        for f in (getattr(ndimage, name), getattr(scipy.ndimage, name))
    )
    assert own == theirs


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda x: ndimage.sobel(x, mode="edge"), "the mode 'edge' is not"),
        (lambda x: ndimage.sobel(x, 2), "axis 2"),
        (lambda x: ndimage.correlate(x, [1, 2]), "a window for 2 axes"),
        (lambda x: ndimage.correlate1d(x, []), "from 1 to 2.24 elements"),
        (lambda x: ndimage.correlate1d(x, [1, 2], origin=1), "origin 1 lies outside"),
        (lambda x: ndimage.correlate1d(x, [1j], output="f8"), "a complex result"),
        (lambda x: ndimage.uniform_filter(x, (3, 3, 3)), "each of 2 axes"),
        (lambda x: ndimage.uniform_filter(x, 2**40), "from 1 to 2.24 elements"),
        (lambda x: ndimage.uniform_filter(x, -1), "from 1 to 2.24 elements"),
        (lambda x: ndimage.uniform_filter(x, axes=(0, -2)), "not distinct axes"),
        (lambda x: ndimage.uniform_filter(x, output=np.ones((3, 3))), "a dtype or a Vast array"),
        (lambda x: ndimage.gaussian_filter(x, np.nan), "sigma must be finite"),
        (lambda x: ndimage.gaussian_filter(x, 1e30), "the radius must lie"),
        (lambda x: ndimage.gaussian_filter(x, 1, -1), "the order of a derivative"),
        (lambda x: ndimage.median_filter(x), "a size or a footprint"),
        (lambda x: ndimage.median_filter(x * 1j, 3), "no order"),
        (lambda x: ndimage.median_filter(x, footprint=[[0, 0]]), "marks no element"),
        (lambda x: ndimage.map_coordinates(x, [[0], [0]]), "orders 0 and 1, but not 3"),
        (lambda x: ndimage.map_coordinates(x, [[0]], order=1), "need 2 rows"),
        (lambda x: ndimage.map_coordinates(x[:0], [[0], [0]], order=1), "has no value"),
        (lambda x: ndimage.affine_transform(x, np.ones((3, 3)), order=1), "the last row"),
        (lambda x: ndimage.affine_transform(x, np.ones((2, 4)), order=1), "does not map"),
    ],
)
def test_a_wrong_argument_is_named(call, cause):
    with pytest.raises((ValueError, TypeError, RuntimeError), match=cause):
        call(vast.ones((3, 3)))
