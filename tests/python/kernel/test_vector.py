"""The vector schedule on large work: panels, held loads, kept rows and streams."""

import numpy as np
import pytest
from support import assert_matches_numpy, assert_same, record, run_python

import vast


def draw(*shape, dtype="float32"):
    return np.random.default_rng(sum(shape)).integers(0, 7, shape).astype(dtype)


def transpose(xp, a, b):
    return {
        "plain": a + b.mT,
        "stepped": a[:, :75, ::-1] * b[::-1, :, ::2].mT[:, :75],
        "five": sum(b[0, i:, :].T[:, :220] for i in range(5)),
    }


def find_nearest(xp, points, centres):
    return {"nearest": xp.min(xp.sum((points[:, None] - centres) ** 2, axis=2), axis=1)}


def share_out(xp, m, numerator):
    return xp.exp(numerator) / xp.sum(xp.exp(m), axis=-1, keepdims=True)


def softmax(xp, m):
    e = xp.exp(m - xp.max(m, axis=-1, keepdims=True))
    return e / xp.sum(e, axis=-1, keepdims=True)


@pytest.mark.parametrize("dtype", ["bool", "int16", "float32", "float64"])
def test_transposed_operands_are_right_to_their_edges(dtype):
    assert_matches_numpy(transpose, draw(2, 151, 231, dtype=dtype), draw(2, 231, 151, dtype=dtype))


@pytest.mark.parametrize("length", [3, 16])
def test_short_vectors_are_compared_with_each_of_many(length):
    assert_matches_numpy(find_nearest, draw(1003, length), draw(21, length))


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [((3, 13, 1001), "float32"), ((5, 16384), "float64"), ((5, 16385), "float64")],
)
def test_a_row_that_is_kept_between_passes_is_right(shape, dtype):
    def thrice(xp, m):
        e = xp.exp(m / 4)
        centred = e - xp.mean(e, axis=-1, keepdims=True)
        return {"": centred / xp.max(xp.abs(centred), axis=-1, keepdims=True) + 2}

    def in_place(m):
        m[..., ::-1] = softmax(vast, m[..., ::-1])

    m = draw(*shape, dtype=dtype)
    assert_matches_numpy(thrice, m, rtol=1e-5)
    written = vast.asarray(m, copy=True)
    vast.fuse(in_place)(written)
    assert_same(written, softmax(np, m), rtol=1e-5)


@pytest.mark.parametrize(
    "numerator",
    [lambda m: m[::-1] * 0.5, lambda m: m[:, ::-1] * 0.5, lambda m: m * 0.25, lambda m: m + 0.5],
    ids=["row", "order", "scalar", "primitive"],
)
def test_a_row_that_only_looks_alike_is_not_recalled(numerator):
    assert_matches_numpy(
        lambda xp, m: {"": share_out(xp, m * 0.5, numerator(m))}, draw(40, 1001), rtol=1e-5
    )


@pytest.mark.shares
@pytest.mark.parametrize("dtype", ["uint8", "float64"])
def test_a_result_beyond_the_cache_is_right_at_any_alignment(dtype):
    def write(xp, a, b, z):
        z[:, 1:-2] = a + b
        return {"centred": a - xp.max(a, axis=1, keepdims=True), "other": a * 2}

    shape = 3001, 4099 // np.dtype(dtype).itemsize
    a, z = draw(*shape, dtype=dtype), np.zeros((shape[0], shape[1] + 3), dtype)
    assert_matches_numpy(write, a, a[::-1], z)


@pytest.mark.opencl
def test_each_form_is_taken_where_it_pays():
    def source(function, *shapes):
        return record(function, *shapes).explain_source()

    if "EACH_LANE" in source(vast.negative, [2**20]):
        pytest.skip("the device takes the grid schedule")
    assert "stream_" in source(vast.add, [2**22], [2**22])
    assert "stream_" not in source(vast.add, [2**20], [2**20])
    assert "stream_" not in source(vast.Array.__iadd__, [2**24], [2**24])
    assert "panel" in source(lambda a: a.T + 1, [500, 600])
    assert "held" in source(lambda *xs: find_nearest(vast, *xs)["nearest"], [5000, 16], [32, 16])
    assert "row[" in source(lambda m: softmax(vast, m), [40, 1001])
    assert "row[" not in source(lambda m: softmax(vast, m), [40, 2**16])
    assert "row[" not in source(lambda m: m / vast.sum(m, axis=1, keepdims=True), [40, 1001])


def test_no_form_overruns_without_the_hosts_instructions(oclgrind):
    program = """
        from support import assert_matches_numpy
        from test_vector import draw, find_nearest, softmax
        assert_matches_numpy(lambda xp, a: {"": a.T + 1}, draw(231, 151))
        assert_matches_numpy(find_nearest, draw(1003, 3), draw(21, 3))
        assert_matches_numpy(lambda xp, m: {"": softmax(xp, m)}, draw(33, 1001), rtol=1e-5)
        """
    run_python(program, VAST_SCHEDULE="vector", **oclgrind)
