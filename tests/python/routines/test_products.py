"""Products of matrices, and the linear algebra made of them. Whole values keep sums exact."""

import numpy as np
import pytest
from support import DEBUG_KEYS, assert_matches_numpy, assert_same, count_kernels, record, run_python

import vast


def draw(*shape, dtype="float32"):
    return np.random.default_rng(sum(shape)).integers(-4, 5, shape).astype(dtype)


def multiply(xp, a, b):
    return {
        "plain": a[0] @ b[0],
        "transposed": b[1].T @ a[1].T,
        "itself": a[0] @ a[0].T,
        "views": a[1, 1:, ::2] @ b[0, ::-2, 3:],
        "stacks": a @ b,
        "backwards": a[::-1] @ b,
        "broadcast": a[:, None] @ b[:2],
        "one matrix": (a + 1) @ b[2] - 1,
        "vectors": a @ b[0, :, 0] + a[0, 0] @ b[0, :, 1],
        "row": a[0, 0] @ b,
        "no terms": a[0, :, :0] @ b[0, :0],
        "tensordot": xp.tensordot(a, b, axes=([2, 0], [1, 0])),
        "vecdot": xp.vecdot(a[..., :9], b[:, : a.shape[1], :9]),
    }


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32"])
def test_large_products_are_numpys(dtype, mode):
    if "discrete" in DEBUG_KEYS and dtype == "float64":
        pytest.skip("CLBlast takes seconds to compile for each dtype")
    assert_matches_numpy(
        multiply, draw(3, 45, 70, dtype=dtype), draw(3, 70, 50, dtype=dtype), mode=mode
    )


@pytest.mark.parametrize("dtypes", [("int8", "float32"), ("bool", "bool")])
def test_small_products_promote_as_numpys_do(dtypes):
    def few(xp, a, b):
        return {"stacks": a @ b, "vector": a @ b[0, :, 0]}

    assert_matches_numpy(few, draw(3, 2, 4, dtype=dtypes[0]), draw(3, 4, 5, dtype=dtypes[1]))


def test_a_large_product_goes_to_a_library_and_others_fuse():
    assert "matmul" in record(vast.matmul, (64, 64), (64, 64)).explain()
    for shapes in [((4096, 4096), (4096,)), ((20_000, 3), (3, 3))]:
        assert count_kernels(record(lambda a, b: vast.tanh((a + 1) @ b), *shapes)) == 1


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64"])
def test_a_large_matrix_times_a_vector_is_numpys(dtype, mode):
    def products(xp, a, v):
        matrices = [a, a.T, a[3:, 5:90], a[::2, 1:].T, a[:, ::2], a[::-1], a + 1]
        return {
            (i, side): m @ v[::-1][: m.shape[1]] if side else v[1 : m.shape[0] + 1] @ m
            for i, m in enumerate(matrices)
            for side in (0, 1)
        } | {"column": a @ v[:100, None], "row": v[None, :130] @ a}

    assert_matches_numpy(products, draw(130, 100, dtype=dtype), draw(131, dtype=dtype), mode=mode)


@pytest.mark.parametrize("side", [2, 40])
def test_stacks_of_the_highest_rank_multiply(side):
    a, b = draw(2, *[1] * 28, 3, side, side), draw(*[1] * 27, 2, 1, side, side)
    for first, second in [(a, b), (b, a), (a, b.ravel()[:side]), (b.ravel()[:side], a)]:
        assert_same(vast.asarray(first) @ vast.asarray(second), first @ second)


def test_without_a_library_a_kernel_is_generated():
    program = """
        from support import record
        x = vast.arange(64 * 64.0).reshape(64, 64)
        print((x @ x).tolist() == (np.asarray(x) @ np.asarray(x)).tolist(),
              "matmul" in record(vast.matmul, (64, 64), (64, 64)).explain())
        """
    assert run_python(program, VAST_DEBUG="no-blas") == "True False"


def test_a_library_multiplies_in_a_pool(device):
    device.set_allocator(vast.MemoryPool.new(device))
    a, b = vast.asarray(draw(40, 50), copy=True), vast.asarray(draw(50, 60), copy=True)
    assert_same(a @ b + 1, draw(40, 50) @ draw(50, 60) + 1)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda x: x @ x, r"matmul: axis 1 of the shape \(2, 3\) does not match axis 0"),
        (lambda x: x @ 2, "rank 0"),
        (lambda x: vast.vecdot(x, x[:, :1]), "does not match"),
        (lambda x: vast.tensordot(x, x, axes=([0], [0, 1])), "1 axes cannot be contracted with 2"),
    ],
)
def test_wrong_shapes_are_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(vast.empty((2, 3)))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_matrix_times_its_transpose_or_one_of_its_columns(dtype):
    host = np.random.default_rng(5).integers(-9, 9, (101, 90)).astype(dtype)
    x = vast.asarray(host)
    for product in (
        lambda m: m.T @ m,
        lambda m: m[:, 3:] @ m[:, 3:].T,
        lambda m: m[:70] @ m[:80].T,
        lambda m: m[:, 2] @ m[:, 2:],
        lambda m: m[::-1, 2] @ m,
        lambda m: m @ m[:90, 1],
    ):
        assert_same(product(x), product(host))
