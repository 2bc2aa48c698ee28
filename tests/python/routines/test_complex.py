import pickle

import numpy as np
import pytest
from gi.repository import Gio
from kernels import HEADER, kernel, ramp
from support import assert_matches_numpy, assert_same, count_kernels, record

import vast

UNARY = """abs acos acosh asin asinh atan atanh conj cos cosh exp expm1 log log10 log1p log2
    negative reciprocal round sign sin sinh sqrt square tan tanh"""


def draw(*shape, dtype="complex64"):
    numbers = np.random.default_rng(sum(shape))
    return (numbers.integers(-4, 5, shape) + 1j * numbers.integers(-4, 5, shape)).astype(dtype)


def spread(dtype):
    """From tiny to large, and on both sides of each cut."""
    sizes = np.array([0, 1e-20, 1e-4, 0.3, 0.9, 1.1, 2.5, 30])
    z = np.empty((16, 16), dtype)
    z.real, z.imag = np.meshgrid(*[np.concat([sizes, -sizes])] * 2)
    return z[z != 0]


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_functions_are_accurate_and_take_the_side_of_a_zero(dtype):
    def compute(xp, z):
        results = {name: getattr(xp, name)(z) for name in UNARY.split()}
        return results | {
            "quotient": z[::-1] / z,
            "power": z ** (0.5 - 0.25j),
            "whole": (z + 3j) ** -5,
        }

    z = spread(dtype)
    actual = vast.fuse(compute)(vast, vast.asarray(z))
    with np.errstate(all="ignore"):
        expected = compute(np, z.astype(np.clongdouble))
        # NumPy's own loses small numbers.
        expected["log1p"] = np.where(
            abs(z) < 1e-3,
            sum(-((-z.astype(np.clongdouble)) ** n) / n for n in range(1, 7)),
            expected["log1p"],
        )
    info = np.finfo(dtype)
    for name, exact in expected.items():
        fits = abs(exact) < info.max
        error = abs(np.asarray(actual[name]) - exact)[fits]
        assert (error <= 64 * info.eps * abs(exact[fits]) + info.tiny).all(), name


def test_neither_huge_nor_tiny_parts_overflow():
    z = np.array([3e38 + 3e38j, -3e38 + 1j, 1e-44 - 1e-44j], np.complex64)
    for name in ["sqrt", "log", "asinh", "atanh", "sign"]:
        assert_same(
            getattr(vast, name)(vast.asarray(z)),
            getattr(np, name)(z.astype(complex)).astype(z.dtype),
            name,
            rtol=1e-6,
            atol=1e-37,
        )


def test_tanh_at_infinity_keeps_the_sign_of_the_imaginary_part():
    parts = np.array([1, 2, -1, -2], np.float32)
    z = np.full(4, np.inf, np.complex64)
    z.imag = parts
    result = np.asarray(vast.tanh(vast.asarray(z)))
    assert (result == 1).all()
    assert (np.signbit(result.imag) == np.signbit(parts)).all()


def mix(xp, z, x):
    w = z * x + 2j
    w[::2] *= z[1::2]
    w.imag[0] = 7
    z[:, 1] = z[:, ::-1][:, 0] * 1j
    z[[2, 0], [3, 3]] = w[0, :2]
    np.add.at(z, ([1, 1], [2, 2]), 1 - 1j)
    return {
        "w": w.T,
        "real": xp.real(w[::-1]),
        "where": xp.where(x > 3, z, 1j),
        "same": z == w,
        "bool": xp.astype(z, xp.bool),
        "sum": xp.sum(z, axis=0),
        "prod": xp.prod(z[:3, :3]),
        "wide": xp.astype(w, xp.complex128),
        "running": xp.cumulative_sum(z, axis=1) + xp.cumulative_prod(z[:, :5], axis=1)[:, -1:],
        "moved": xp.concat([xp.roll(z, 1, axis=0), xp.tril(w)]),
        "sorted": xp.sort(z, axis=0),
        "matmul": z @ xp.conj(z.T),
        "vecdot": xp.vecdot(z, z + x),
    }


@pytest.mark.parametrize("shape", [(4, 6), (40, 44)])
def test_every_kind_of_routine_takes_them(shape, mode):
    assert_matches_numpy(mix, draw(*shape), ramp(*shape) % 9, mode=mode)


def test_complex_arithmetic_is_one_kernel():
    assert (
        count_kernels(
            record(lambda z, c: z * z + vast.exp(c), [500, 500], [500, 500], dtype="complex64")
        )
        == 1
    )


def test_promotion_is_numpys():
    for dtype in ["bool", "int16", "int32", "float32", "float64", "complex64"]:
        for other in (1j, 1.0, np.complex64(1)):
            assert (vast.empty(0, dtype=dtype) * other).dtype == (np.empty(0, dtype) * other).dtype


def test_they_print_save_and_pass_as_numpys_do(tmp_path):
    host = draw(2, 3) / 4
    z = vast.asarray(host)
    assert (str(z), str(z[0, 1]), complex(z[1, 1])) == (str(host), str(host[0, 1]), host[1, 1])
    np.save(tmp_path / "z.npy", host.astype(">c16"))
    assert_same(vast.load(tmp_path / "z.npy"), host.astype(complex))
    assert_same(pickle.loads(pickle.dumps(z.T)), host.T)
    assert_same(np.from_dlpack(vast.from_dlpack(host[:, ::-1])), host[:, ::-1])

    with vast.Graph() as graph:
        graph.add_output("y", vast.stack([z * (2 - 1j), z]))
    graph.save(file := Gio.File.new_for_path(str(tmp_path / "graph.json")))
    assert_same(
        vast.GraphExecutor.new(vast.Graph.load(file), None).call([])[0],
        np.stack([host * (2 - 1j), host]),
    )


@pytest.mark.kernels
def test_a_kernel_takes_one_from_a_graph(mode):
    swap = kernel(
        HEADER
        + """__kernel void swap (VAST_INOUT (vast_complex64, z)) {
          long i = get_global_id (0);
          if (i < VAST_SIZE (z)) {
            float x = VAST_AT (z, i).x;
            VAST_AT (z, i).x = VAST_AT (z, i).y;
            VAST_AT (z, i).y = x;
          }
        }"""
    )

    @mode
    def compute(z):
        w = z + 1
        swap(w[1:])
        return w * 2

    assert compute(vast.asarray([1j, 2 + 5j], dtype=vast.complex64)).tolist() == [2 + 2j, 10 + 6j]


@pytest.mark.parametrize(
    "call",
    [
        vast.max,
        vast.floor,
        float,
        lambda z: z < 1,
        lambda z: vast.astype(z, "float32"),
        lambda z: z.real.fill(1j),
    ],
)
def test_what_needs_a_real_number_refuses_them(call):
    with pytest.raises(TypeError, match="complex"):
        call(vast.asarray([1j]))
