"""Fourier transforms, against NumPy's in float64."""

import concurrent.futures
import ctypes.util

import numpy as np
import pytest
from support import DEBUG_KEYS, FLOATS, MODES, SHARES_MEMORY, assert_same, record, run_python

import vast
from vast import fft

OF_AXIS = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
OF_AXES = ["fftn", "ifftn", "rfftn", "irfftn"]
# Each butterfly, several stages, the largest tile, primes, and lines too long for the library.
LENGTHS = [
    *range(1, 19),
    26,
    49,
    64,
    97,
    121,
    131,
    262,
    323,
    360,
    1001,
    2048,
    4096,
    30030,
    40009,
    2**17,
]


def draw(name, shape, dtype="float64"):
    real, imaginary = np.random.default_rng(0).normal(size=(2, *shape)).astype(dtype)
    return real if name.startswith(("rfft", "ihfft")) else real + 1j * imaginary


def assert_close(actual, expected, dtype="float64", note=""):
    """The error of an FFT is relative to the whole result."""
    actual = np.asarray(actual)
    kind = np.result_type(dtype, "complex64") if expected.dtype.kind == "c" else dtype
    assert (actual.shape, actual.dtype) == (expected.shape, kind), note
    bound = 6 * np.finfo(dtype).eps * np.linalg.norm(expected)
    assert np.linalg.norm(actual - expected) <= bound, note


def check(name, shape, dtype="float64", **options):
    x = draw(name, shape, dtype)
    own = vast.asarray(x)
    expected = getattr(np.fft, name)(x.astype(np.result_type(x, float)), **options)
    assert_close(getattr(fft, name)(own, **options), expected, dtype, f"{name} {shape} {options}")
    assert_same(own, x, "the input")


def check_lengths(dtype, lengths=LENGTHS):
    for n in lengths:
        for name in OF_AXIS[:4]:
            check(name, (n,), dtype, n=n)
            if n < 5000:
                check(name, (19, n), dtype, n=n)
                check(name, (2, n, 21), dtype, n=n, axis=1)


@pytest.mark.parametrize("dtype", FLOATS)
def test_any_length_along_any_axis(dtype):
    check_lengths(dtype)


def test_no_library_is_needed():
    program = """
        from routines.test_fourier import *
        for dtype in FLOATS:
            check_lengths(dtype, [1, 2, 7, 34, 131, 323, 360, 30030])
        """
    run_python(program, VAST_DEBUG=",".join(["no-blas", *DEBUG_KEYS]))


@pytest.mark.opencl
def test_the_stages_of_a_gpu():
    program = """
        from routines.test_fourier import *
        for n in [2, 4, 24, 34, 35, 286]:
            for name in OF_AXIS[:4]:
                check(name, (3, n), "float32", n=n)
            check("ifft", (2, n, 3), axis=1)
        """
    run_python(program, VAST_SCHEDULE="grid", VAST_DEBUG="no-blas")


@pytest.mark.parametrize("name", OF_AXIS)
def test_an_axis_is_cut_filled_and_scaled(name):
    for n in [None, 1, 4, 9, 30]:
        for axis, norm in [(0, "forward"), (1, "ortho"), (-1, "backward")]:
            check(name, (6, 7, 8), n=n, axis=axis, norm=norm)


@pytest.mark.parametrize("name", OF_AXES)
def test_several_axes(name):
    check(name, (6, 7, 8))
    check(name, (96, 130), "float32", norm="ortho")
    check(name, (6, 7, 8), axes=(2, 0), norm="forward")
    check(name, (6, 7, 8), s=(9, 4), axes=(0, 1))
    check(name, (6, 7, 8), s=(-1, 17), axes=(-1, 1))
    x = draw(name, (3, 4, 5))
    expected = getattr(np.fft, name)(x, s=(2, 6), axes=(1, 2))
    assert_close(getattr(fft, name)(vast.asarray(x), s=(2, 6)), expected)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", ["fft", "rfft", "irfft"])
def test_any_view(name, dtype):
    x = draw(name, (9, 25), dtype)
    for view in [
        lambda xp, x: x.T,
        lambda xp, x: x[::-2, 1:],
        lambda xp, x: x[3, 1:],
        lambda xp, x: x[1:],
        lambda xp, x: x.real,
        lambda xp, x: xp.broadcast_to(x[:, :1], (9, 6)),
    ]:
        expected = getattr(np.fft, name)(view(np, x.astype(np.result_type(x, float))))
        assert_close(getattr(fft, name)(view(vast, vast.asarray(x))), expected, dtype)


@pytest.mark.parametrize("mode", MODES)
def test_a_transform_lies_between_other_calls(mode):
    def compute(xp, x):
        spectrum = xp.fft.rfftn(x * 2) * xp.fft.fftfreq(12)[:, None]
        spectrum[1] = 0
        same = xp.fft.fft(spectrum[:, :1])
        same += 1
        return xp.fft.fftshift(xp.fft.irfftn(spectrum) + 1), same, spectrum

    x = draw("rfft", (12, 10))
    results = MODES[mode](lambda x: compute(vast, x))(vast.asarray(x))
    for actual, expected in zip(results, compute(np, x), strict=True):
        assert_close(actual, expected)


def test_a_saved_graph_takes_any_length(tmp_path):
    graph = vast.record(
        lambda x: fft.ifftshift(fft.irfft(fft.rfft(x), norm="ortho")), x=(float, (None,))
    )
    graph.save(tmp_path / "graph.json")
    graph = vast.Graph.load(tmp_path / "graph.json")
    for n in (6, 35):
        x = draw("rfft", (n,))
        expected = np.fft.ifftshift(np.fft.irfft(np.fft.rfft(x), norm="ortho"))
        assert_close(graph(x=vast.asarray(x)), expected)


def test_the_ends_of_a_real_spectrum_are_real():
    for n in (34, 37):
        spectrum = fft.rfft(vast.asarray(draw("rfft", (n, 3))), axis=0)
        assert not vast.any(vast.imag(spectrum[:: 17 if n == 34 else 99]))


def test_integers_and_empty_arrays():
    assert_same(fft.fft(vast.asarray([1, 1, 1], dtype=vast.int8)), np.array([3, 0, 0], complex))
    assert_same(fft.rfft(vast.empty((0, 6))), np.empty((0, 4), complex))
    assert_same(fft.irfft(vast.empty((2, 0)), n=3), np.zeros((2, 3)))
    assert_same(fft.fftn(vast.ones(2), axes=()), np.ones(2, complex))
    assert_same(fft.fftn(vast.ones(())), np.ones((), complex))
    assert fft.ifft(vast.ones((1,) * 31 + (4,))).ndim == 32


def test_frequencies_and_their_order():
    x = np.arange(30).reshape(2, 3, 5)
    for n in (1, 6, 7):
        assert_same(fft.fftfreq(n, d=0.3), np.fft.fftfreq(n, 0.3))
        assert_same(fft.rfftfreq(n, dtype=vast.float32), np.fft.rfftfreq(n).astype("f4"))
    for axes in (None, -1, (0, 1), (2, 2)):
        assert_same(fft.fftshift(vast.asarray(x), axes=axes), np.fft.fftshift(x, axes))
        assert_same(fft.ifftshift(vast.asarray(x), axes=axes), np.fft.ifftshift(x, axes))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: fft.fft(x, n=0), ValueError, "cannot be 0"),
        (lambda x: fft.fft(x, n=-1), ValueError, "along axis 1 is -1"),
        (lambda x: fft.fft(x, n=2**31), ValueError, "from 1 to 2147483647"),
        (lambda x: fft.fft(x[:, :0]), ValueError, "along axis 1 is 0"),
        (lambda x: fft.irfft(x[:, :1]), ValueError, "along axis 1 is 0"),
        (lambda x: fft.fft(x, axis=2), IndexError, "axis 2"),
        (lambda x: fft.fft(x, norm="both"), ValueError, "'both'"),
        (lambda x: fft.rfft(x * 1j), TypeError, "real numbers, not complex128"),
        (lambda x: fft.fftn(x, axes=(1, -1)), ValueError, "axis"),
        (lambda x: fft.fftn(x, s=(2,), axes=(0, 1)), ValueError, "1 lengths are given for 2"),
        (lambda x: fft.fftn(x, s=(2, 2, 2)), ValueError, "rank 2"),
        (lambda x: fft.fftn(x, s=(2**31 - 1,) * 2), ValueError, "too many elements"),
        (lambda x: fft.rfftn(x[0, 0]), ValueError, "at least one axis"),
        (lambda _: fft.fftfreq(0), ValueError, "at least 1"),
        (lambda _: fft.fftfreq(4, dtype=vast.int32), TypeError, "float32 or float64"),
    ],
)
def test_a_refusal_names_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call(vast.ones((2, 3)))


@pytest.mark.skipif(
    not SHARES_MEMORY or "no-blas" in DEBUG_KEYS or not ctypes.util.find_library("fftw3f"),
    reason="FFTW does not serve the device",
)
def test_fftw_serves_many_threads_and_more_plans_than_it_keeps():
    assert "FFTW" in vast.Device.get_default().list_libraries()
    assert "fourier_" not in record(fft.rfft, (50, 34)).explain()
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: check("rfft", (3, n), "float32"), range(2, 150)))
