"""Linear algebra, against NumPy in double precision and against the defining equations."""

import numpy as np
import pytest
from gi.repository import Vast
from support import assert_matches_numpy, assert_same, counting, record, run_python

import vast
from vast import linalg

INEXACT = ["float32", "float64", "complex64", "complex128"]
# A procedure takes the first two, and LAPACK the third.
SQUARES = [(70, 3, 3), (2, 1, 7, 7), (2, 40, 40)]
LinAlgError = np.linalg.LinAlgError


def draw(*shape, dtype="float64"):
    real, imaginary = np.random.default_rng(shape).normal(size=(2, *shape))
    return (real + 1j * imaginary if "complex" in dtype else real).astype(dtype)


def draw_regular(shape, dtype="float64"):
    """Its large elements lie off the diagonal, so that rows must be swapped."""
    return draw(*shape, dtype=dtype) + 4 * shape[-1] ** 0.5 * np.eye(shape[-1], dtype=dtype)[::-1]


def widen(x):
    x = np.asarray(x)
    return x.astype(np.promote_types(x.dtype, "float64"))


def adjoin(x):
    return widen(x).conj().mT


def assert_near(actual, expected, dtype):
    """The tolerance is relative to the largest element."""
    assert actual.dtype == dtype
    tolerance = 400 * np.finfo(dtype).eps * abs(expected).max(initial=0)
    assert_same(widen(actual), expected, rtol=0, atol=tolerance)


def assert_orthonormal(columns):
    products = adjoin(columns) @ widen(columns)
    identities = np.broadcast_to(np.eye(columns.shape[-1]), products.shape)
    assert abs(products - identities).max(initial=0) < 400 * vast.finfo(columns.dtype).eps


def get_real(dtype):
    return np.finfo(dtype).dtype


@pytest.mark.parametrize("dtype", INEXACT)
@pytest.mark.parametrize("shape", SQUARES, ids=str)
def test_elimination(shape, dtype):
    a, b = draw_regular(shape, dtype), draw(shape[-1], 5, dtype=dtype)
    x, y = vast.asarray(a), vast.asarray(b)
    a, b = widen(a), widen(b)
    assert_near(linalg.solve(x, y), np.linalg.solve(a, b), dtype)
    assert_near(linalg.solve(x.mT, y[:, 1]), np.linalg.solve(a.mT, b[:, 1]), dtype)
    assert_near(linalg.solve(x[:1], x[..., 1:]), np.linalg.solve(a[:1], a[..., 1:]), dtype)
    assert_near(linalg.inv(x), np.linalg.inv(a), dtype)
    assert_near(linalg.det(x / 16), np.linalg.det(a / 16), dtype)
    assert_near(linalg.slogdet(x).sign, np.linalg.slogdet(a).sign, dtype)
    assert_near(linalg.slogdet(x).logabsdet, np.linalg.slogdet(a).logabsdet, get_real(dtype))
    assert_same(x, a.astype(dtype))


@pytest.mark.parametrize("dtype", INEXACT)
@pytest.mark.parametrize("shape", SQUARES, ids=str)
def test_hermitian_matrices_are_read_from_one_triangle(shape, dtype):
    a = draw_regular(shape, dtype)
    a = widen((a @ adjoin(a)).astype(dtype))
    x = vast.asarray(np.where(np.tri(shape[-1], dtype=bool), a, np.nan).astype(dtype))
    assert_near(linalg.cholesky(x), np.linalg.cholesky(a), dtype)
    assert_near(linalg.cholesky(x.mT.conj(), upper=True), adjoin(np.linalg.cholesky(a)), dtype)

    values, vectors = linalg.eigh(x)
    for found in (values, linalg.eigvalsh(x), Vast.eigvalsh(x.mT.conj(), True)):
        assert_near(found, np.linalg.eigvalsh(a), get_real(dtype))
    assert_near(vectors * values[..., None, :], a @ widen(vectors), dtype)
    assert_orthonormal(vectors)


def test_a_stack_of_degenerate_symmetric_matrices():
    a = np.tile(
        [np.zeros((3, 3)), np.ones((3, 3)), np.eye(3)[::-1], np.diag([3, 1, 2])], (20, 1, 1)
    )
    for scale in (1, 1e300, 1e-300):
        values, vectors = linalg.eigh(vast.asarray(a * scale))
        assert_near(values / scale, np.linalg.eigvalsh(a), "float64")
        assert_orthonormal(vectors)


@pytest.mark.parametrize("dtype", INEXACT)
def test_general_eigenvalues_are_complex(dtype):
    a, wide = draw(2, 9, 9, dtype=dtype), np.promote_types(dtype, "complex64")
    values, vectors = linalg.eig(vast.asarray(a))
    assert_near(vectors * values[..., None, :], widen(a) @ widen(vectors), wide)
    assert_near(linalg.vector_norm(vectors, axis=-2), np.ones((2, 9)), get_real(dtype))
    for found in (values, linalg.eigvals(vast.asarray(a))):
        assert_near(vast.prod(found, axis=-1), np.linalg.det(widen(a)) + 0j, wide)


@pytest.mark.parametrize("dtype", INEXACT)
@pytest.mark.parametrize("shape", [(2, 9, 4), (4, 9), (1, 1), (3, 0), (0, 2), (0, 3, 2)], ids=str)
def test_decompositions(shape, dtype):
    x = vast.asarray(draw(*shape, dtype=dtype))
    a, (m, n), k = widen(x), shape[-2:], min(shape[-2:])
    for is_full in (False, True):
        q, r = linalg.qr(x, mode="complete" if is_full else "reduced")
        assert q.shape[-2:] == (m, m if is_full else k)
        assert_orthonormal(q)
        assert_same(r, np.triu(np.asarray(r)))
        assert_near(q @ r, a, dtype)

        u, s, vh = linalg.svd(x, full_matrices=is_full)
        assert (u.shape[-1], vh.shape[-2]) == ((m, n) if is_full else (k, k))
        assert_orthonormal(u)
        assert_orthonormal(vh.mT)
        assert_near((u[..., :k] * s[..., None, :]) @ vh[..., :k, :], a, dtype)
    assert_near(linalg.svdvals(x), np.linalg.svdvals(a), get_real(dtype))
    assert_near(linalg.pinv(x), np.linalg.pinv(a), dtype)
    assert_same(linalg.matrix_rank(x), np.full(shape[:-2], k))


def test_each_matrix_may_have_its_own_tolerance():
    x, rtol = vast.asarray([np.diag([1, 0.1, 0.01])] * 2), vast.asarray([0.5, 0.05])
    assert_same(linalg.matrix_rank(x, rtol=rtol), [1, 2])
    assert_same(linalg.diagonal(linalg.pinv(x, rtol=rtol)), [[1.0, 0, 0], [1, 10, 0]], rtol=1e-15)


@pytest.mark.parametrize("dtype", INEXACT)
@pytest.mark.parametrize(("m", "n", "width"), [(9, 4, 2), (4, 9, 1), (5, 3, 0), (0, 2, 1)])
def test_least_squares(m, n, width, dtype):
    a, b = draw(2, m, n, dtype=dtype), draw(m, width, dtype=dtype)
    a[1, :, 1] = a[1, :, 0]
    x, residuals, rank, values = linalg.lstsq(vast.asarray(a), vast.asarray(b), 1e-5)
    expected = np.linalg.pinv(widen(a), 1e-5) @ b
    assert_near(x, expected, dtype)
    assert_near(residuals + 1, (abs(a @ expected - b) ** 2).sum(-2) + 1, get_real(dtype))
    assert_same(rank, [min(m, n), min(m, n - 1)])
    assert_near(values, np.linalg.svdvals(widen(a)), get_real(dtype))


def test_a_fit_to_a_gap_is_nan_and_spares_the_others():
    x = np.arange(6.0)
    y = np.stack([2 * x + 1, np.where(x == 3, np.inf, x)], axis=1)
    assert_same(np.polyfit(vast.asarray(x), y, 1), [[2, np.nan], [1, np.nan]], rtol=1e-14)


def test_polyfit_scales_its_powers_and_warns_of_a_low_rank():
    x = np.linspace(1e3, 1e4, 50)
    coefficients = 1e-3 ** np.arange(6)[::-1]
    assert_same(
        np.polyfit(vast.asarray(x), np.polyval(coefficients, x), 5), coefficients, rtol=1e-8
    )
    with pytest.warns(np.exceptions.RankWarning):
        np.polyfit(vast.ones(4), vast.ones(4), 2)


def compute_everything(xp, a):
    """No result depends on the sign of a vector. Equal copies of `a` are overwritten."""
    la, positive = xp.linalg, a @ a.mT
    (u, s, vh), (q, r), (values, vectors) = la.svd(a), la.qr(a), la.eigh(positive)
    orders = ["fro", "nuc", 1, -1, 2, -2, np.inf, -np.inf]
    return {
        "solve": la.solve(a, a[0]),
        "power": la.matrix_power(a, -5) + la.matrix_power(a, 0),
        "det": la.det(a) + la.det(a) + la.slogdet(a).logabsdet,
        "cholesky": la.cholesky(positive) + positive,
        "svd": (u * s[..., None, :]) @ vh + q @ r,
        "eigh": (vectors * values[..., None, :]) @ vectors.mT,
        "eig": xp.max(abs(la.eigvals(a)), axis=-1),
        "pinv": la.pinv(a[..., 1:]),
        "rank": la.matrix_rank(a),
        "lstsq": la.lstsq(a[0, :, 1:], a[1])[0],
        "polyfit": np.polyfit(a[0, 0], a[1], 1),
        "cov": np.cov(a[0]) + np.corrcoef(a[1]),
        "einsum": np.einsum("bij,bjk,bll->kbi", a, a, a),
        "trace": la.trace(a, offset=-1) + la.outer(a[0, 0], a[1, 0]).sum(),
        **{f"matrix norm {x}": la.matrix_norm(a, ord=x) for x in orders},
        **{f"vector norm {x}": la.vector_norm(a, axis=1, ord=x) for x in [0, 3, -0.5, *orders[2:]]},
    }


@pytest.mark.parametrize("side", [4, 20])
def test_every_mode_gives_numpys_results(side, mode):
    a = draw_regular((2, side, side))
    assert_matches_numpy(compute_everything, a, mode=mode, rtol=1e-9, atol=1e-11)


def test_a_graph_of_unknown_extents_saves_and_runs(tmp_path):
    graph = vast.record(lambda a: compute_everything(vast, a), a=("float64", (2, None, None)))
    graph.save(tmp_path / "graph.json")
    a = draw_regular((2, 5, 5))
    actual = vast.Graph.load(tmp_path / "graph.json")(a=vast.asarray(a))
    for name, expected in compute_everything(np, a).items():
        assert_same(actual[name], expected, name, rtol=1e-9, atol=1e-11)


@pytest.mark.parametrize("side", [12, 18])
def test_solve_is_backward_stable(side, mode):
    a = np.vander(np.linspace(0, 1, side))
    b = a.sum(axis=1)
    x = mode(linalg.solve)(vast.asarray(a), vast.asarray(b))
    assert abs(a @ np.asarray(x) - b).max() < 1e-14


@pytest.mark.parametrize("side", [3, 33])
def test_determinants_keep_their_range(side):
    x = vast.asarray(np.diag([2.0**900] * (side // 3) + [2.0**-450] * (2 * side // 3)))
    assert float(linalg.det(x)) == 1
    assert float(linalg.slogdet(x * 2.0**100).logabsdet) == pytest.approx(100 * side * np.log(2))
    assert [float(y) for y in (linalg.det(x * 0), *linalg.slogdet(x * 0))] == [0, 0, -np.inf]
    assert float(linalg.det(x[:0, :0])) == 1


@pytest.mark.parametrize(
    ("function", "spoiler", "cause"),
    [
        (lambda x: linalg.solve(x, x), 0, "solve: Singular matrix"),
        (linalg.inv, 0, "inv: Singular matrix"),
        (linalg.cholesky, -1, "cholesky: the matrix is not positive definite"),
        (linalg.eigh, np.nan, "eigh: the matrix holds an infinity or NaN"),
        (linalg.eig, np.inf, "eig: the matrix holds"),
        (linalg.svd, np.inf, "svd: the matrix holds"),
        (lambda x: linalg.lstsq(x, x), np.nan, "lstsq: the matrix holds"),
    ],
)
@pytest.mark.parametrize(("count", "side"), [(70, 2), (3, 40)])
def test_one_unsuitable_matrix_fails_the_call(function, spoiler, cause, count, side, mode):
    a = np.tile(np.eye(side), (count, 1, 1))
    a[-2, 1, 1] = spoiler
    with pytest.raises(LinAlgError, match=cause):
        mode(function)(vast.asarray(a))


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (linalg.det, LinAlgError, r"det: it takes square matrices, not the shape \(2, 3\)"),
        (lambda x: linalg.svd(x[0]), LinAlgError, "fewer than two axes"),
        (lambda x: linalg.solve(x[:, :2], x[0]), LinAlgError, "2 rows, and the right side 3"),
        (lambda x: linalg.lstsq(x, 1.0), LinAlgError, "fewer than two axes"),
        (lambda x: linalg.pinv(x, rtol=1j), TypeError, "cannot be complex"),
        (lambda x: linalg.pinv(x * x[:, None], rtol=x[0]), ValueError, "do not broadcast"),
        (lambda x: linalg.qr(x, mode="r"), ValueError, "'reduced' or 'complete'"),
        (lambda x: linalg.matrix_norm(x, ord=3), ValueError, "the order '3'"),
        (lambda x: linalg.matrix_power(x, 2), LinAlgError, "square"),
        (lambda x: linalg.cross(x, x, axis=-2), ValueError, "three elements"),
        (lambda x: linalg.svd(vast.broadcast_to(x[0, 0], (2**31, 1))), ValueError, "too many"),
        (lambda x: linalg.svdvals(vast.broadcast_to(x[0, 0], (2**31, 1))), Exception, "2³¹"),
        (lambda x: Vast.polyfit(x[0], x[0], None, 2**40, -1), ValueError, "the degree"),
        (lambda x: Vast.cov(x, -x[0], None, 1), ValueError, "cannot be negative"),
        (lambda x: Vast.einsum("i.j", [x]), ValueError, "does not name the axes"),
        (lambda x: Vast.einsum("ij,ji", [x, x]), ValueError, "the axis 'j' .* does not match"),
        (lambda x: Vast.einsum("ij,", [x]), ValueError, "a term for each of 1"),
        (lambda x: Vast.einsum("...j->j", [x]), ValueError, "no ellipsis"),
        (lambda x: Vast.einsum("ij", []), ValueError, "from 1 to 64"),
    ],
)
def test_bad_input_is_named(call, error, cause):
    with pytest.raises(error, match=cause):
        call(vast.ones((2, 3)))


def test_random_subscripts_give_numpys_einsum():
    rng = np.random.default_rng(0)
    extents = dict(zip("abcdE", (2, 3, 4, 1, 5), strict=True))
    for _ in range(150 if str(vast.Device.get_default()) == "cpu" else 10):
        terms = [
            "".join(rng.choice([*extents], rng.integers(4))) for _ in range(rng.integers(1, 5))
        ]
        output = "".join(rng.permutation(sorted({*"".join(terms)}))[: rng.integers(4)])
        text = ",".join(f"...{x}" for x in terms) + rng.choice(["", f"->{output}..."])
        arrays = []
        for term in terms:
            own = {x: n if rng.random() < 0.9 else 1 for x, n in extents.items()}
            shape = [2] * (rng.random() < 0.2) + [own[x] for x in term]
            arrays.append(rng.integers(-9, 9, shape).astype(rng.choice(["i1", "i4", "f8", "?"])))
        actual = np.einsum(text, *map(vast.asarray, arrays))
        assert_same(actual, np.einsum(text, *arrays), text)


def test_einsum_gives_stacks_of_products_to_the_library():
    executor = record(lambda a, b: np.einsum("ibj,bkj->bik", a, b), (64, 2, 64), (2, 64, 64))
    assert "matmul" in executor.explain()


def test_stacks_of_small_matrices_stay_on_the_device():
    x = vast.asarray(draw_regular((1000, 4, 4), "float32"))
    with counting() as counts:
        results = linalg.solve(x, x), linalg.det(x), linalg.eigh(x), linalg.cholesky(x @ x.mT)
        x.device.synchronize()
    assert counts.bytes_downloaded < 100
    assert_same(results[0][7], np.eye(4, dtype="float32"), atol=1e-5)


def test_large_factorisations_pass_through_the_host():
    program = """
        from support import record
        a = np.random.default_rng(0).normal(size=(50, 40))
        np.testing.assert_allclose(vast.linalg.svdvals(vast.asarray(a)), np.linalg.svdvals(a))
        print("svd on the host" in record(vast.linalg.svdvals, (50, 40)).explain())
        """
    assert run_python(program, VAST_DEBUG="discrete", VAST_DEVICE="opencl") == "True"


def test_without_lapack_elimination_works_and_the_rest_names_it():
    program = """
        import pytest
        a = np.random.default_rng(0).normal(size=(40, 40))
        x, la = vast.asarray(a @ a.T), vast.linalg
        for name in ("inv", "det", "cholesky"):
            np.testing.assert_allclose(getattr(la, name)(x), getattr(np.linalg, name)(a @ a.T))
        for function in (la.svd, la.qr, la.eigh, la.eig, la.pinv, lambda x: la.lstsq(x, x)):
            with pytest.raises(Exception, match="needs the library LAPACK"):
                function(x)
        np.testing.assert_allclose(np.linalg.svdvals(x), np.linalg.svdvals(a) ** 2)
        """
    run_python(program, VAST_DEBUG="no-blas", VAST_DEVICE="cpu")
