"""NumPy's own functions and methods, on Vast arrays."""

import ast
import sys

import numpy as np
import pytest
from support import ROOT, assert_matches_numpy, assert_same, run_command, run_python

import vast
from vast import _classes

# Each is evaluated with `m` as a matrix, and `v` as a vector as long as its rows.
EXPRESSIONS = """
    np.sin(m) + np.arctan2(m, v); np.power(abs(m), np.float32(1.5)); np.float64(2) < v; np.cbrt(m)
    np.exp2(v); np.fmax(m, v) - np.fmin(m, np.nan); np.fmod(m, 0.7); np.heaviside(v, 0.5)
    np.degrees(v); np.divmod(m, 0.3)[1]; np.add.reduce(m); np.maximum.reduce(m, axis=1)
    np.multiply.accumulate(v); np.subtract.outer(v, v[:2]); np.sum(m, 1); np.sum(m, where=m > 0)
    m.prod(0); m.mean(); np.std(m, ddof=1); m.var(axis=(0, 1)); np.ptp(m, 0); m.argmax(1)
    np.amin(m); (m > 0).any(0); m.cumsum(); np.cumprod(m, 1); np.average(m, 1, weights=abs(v))
    np.nanmean(np.log(m), 0); np.nanmax(np.sqrt(m), 1); np.median(m, 0)
    np.percentile(m, [10, 75], keepdims=True); np.sort(m, None); m.argsort(0); np.diff(m)
    np.count_nonzero(m > 0, 1); np.digitize(m, [-1, 0.5]); np.isin(m, m[0]); m.reshape(2, -1)
    m.reshape((4, 3), order="F"); m.T.ravel(); m.flatten(); m.transpose(1, 0); m[None].squeeze()
    np.expand_dims(m, (0, -1)); m.swapaxes(0, 1); np.atleast_2d(v); np.array_split(m, 3, 1)[2]
    np.split(v, [1])[1]; np.concatenate([m, m], 1); np.hstack([v, v]); np.vstack([m, v])
    np.column_stack([v, v]); np.append(m, v); np.where(m > 0, m, 0)
    np.select([m > 1, m < 0], [m, -m]); m.diagonal(1); np.diag(v, -1); np.diag(v, 2); m.trace()
    m.take([1, 7]); m.repeat(2, 0); np.tile(v, 2); np.roll(m, 1); np.fliplr(m); np.triu(m, 1)
    np.pad(v, (1, 2), constant_values=3); np.zeros_like(m, shape=2); np.ones_like(m, int)
    np.full_like(v, 2); m.astype(np.float32); np.meshgrid(v, m[:, 0])[0]; np.dot(m, v); m.dot(2)
    np.dot(m[None], m.T[None]); np.outer(v, m); np.inner(m, v); np.vdot(m, m)
    np.cross(m[:, :3], v[1:]); np.einsum("ij,j", m, v); np.einsum("...j,kj->k...", m, m)
    np.einsum("ii->i", m[:, 1:]); np.matmul(m, m.T); np.vecdot(m, v); np.linalg.norm(m)
    np.linalg.norm(m, 1, 0); np.linalg.norm(m, np.inf, keepdims=True)
    np.linalg.solve(m[:, 1:], v[1:]); m.clip(0); np.clip(m, max=v); m.round(1)
    np.nan_to_num(np.log(m)); np.sinc(m); np.isclose(m, v); np.angle(v + 1j); np.gradient(m, 0.5)[1]
    np.trapezoid(m, v); np.interp(m, np.sort(v), v); np.polyval([1, 2, 3], v); np.cov(m)
    np.linspace(v[0], v[1], 5); np.copy(m); np.searchsorted(np.sort(v), m, "right")
    np.rot90(m); np.rot90(m, -2); np.unravel_index(m.argmax(), (3, 4))[1]
    np.ones_like(m, order="C"); m * [1, 2, 3, 4]; np.append(v, [1, 2]); np.concatenate([[0], v])
    np.digitize(m, [1, 0.5, -1]); np.searchsorted([0, 1], v); m[range(3), [0, 1, 1]]; m.flatten("F")
    np.median(np.where(m > 0, np.inf, m), 1); np.less(m, v, dtype=bool); m.max(1, initial=0.5)
    np.min(m[:0], 0, initial=2); m.mean(1, where=m > -1); np.cov(v, m[0], bias=True); np.corrcoef(m)
    np.nanstd(np.log(m), 1); np.meshgrid(v, v[:2], sparse=True)[1]; np.dstack([m, m]); np.kron(m, v)
    np.convolve(v, [1, 2, 3]); np.convolve(v[:2], v, "same"); np.correlate(v[:2], v, "same")
    np.correlate(v, v[:3] * 1j); np.lexsort((v, v > 0)); np.partition(v, 1)[1]; np.delete(m, 1, 1)
    m[np.ix_(v.argsort()[:2] % 3, [0, 3])]; np.maximum.accumulate(m.ravel()); np.angle(v, deg=True)
    np.einsum("ij,kj,kl->li", m, m, m); np.einsum("i,ji,j,k", v, m, v[1:], v)
    np.einsum("bi,bj,i->b", m, m, v); np.einsum("ij,jk", m[:, :1], m.T); np.einsum("i,i", v, v)
"""
MATRIX = np.random.default_rng(0).normal(size=(3, 4))


@pytest.mark.parametrize("line", EXPRESSIONS.strip().splitlines(), ids=lambda line: line.split()[0])
def test_numpys_functions_can_be_recorded(line):
    def evaluate(xp, m, v):
        results = {
            text: eval(text, {"np": np, "m": m, "v": v}) for text in line.strip().split("; ")
        }
        assert xp is np or all(x.is_symbolic() for x in results.values())
        return results

    assert_matches_numpy(evaluate, MATRIX, MATRIX[1] + 0.25, rtol=1e-12)


@pytest.mark.parametrize(
    "text",
    [
        "np.average(u, weights=u); np.diff(u, prepend=0); np.polyval([1, 2, 3], u); np.dot(u, 2)",
        "np.linspace(u[0], u[1], 3); np.ravel_multi_index((u, u), (250, 250)); np.append(u, -1)",
        "np.outer(u, 2); np.hstack([u, 300]); np.reciprocal(u.astype('complex64'))",
    ],
)
def test_narrow_dtypes_widen_where_numpys_do(text):
    def evaluate(xp, u):
        return {part: eval(part, {"np": np, "u": u}) for part in text.split("; ")}

    assert_matches_numpy(evaluate, np.uint8([200, 100]), rtol=1e-6)


def test_an_element_and_a_strided_ravel_are_copies(mode):
    def shuffle(xp, m):
        v = m[0]
        v[0], v[1] = v[1], v[0]
        total, column, view = v[2], m[:, 3].ravel(), m[1, 1, ...]
        total += 1
        column *= 0
        view += 1
        np.put_along_axis(m, m.argmax(1, keepdims=True), 9, 1)
        return {"total": total, "column": column}

    assert_matches_numpy(shuffle, MATRIX, mode=mode)


def test_numpy_shuffles_a_vector_and_compares_it_with_its_own():
    host, x = np.arange(6), vast.arange(6)
    with pytest.warns(UserWarning, match="not a subclass of 'Sequence'"):
        np.random.default_rng(0).shuffle(x)
    np.random.default_rng(0).shuffle(host)
    assert np.array_equal(x, host)
    assert not np.allclose(host + 1, x)
    assert [len(part) for part in np.split(x, vast.asarray(3))] == [2, 2, 2]


def test_a_float32_histogram_has_numpys_edges():
    for seed in range(20):
        host = np.random.default_rng(seed).normal(size=200).round(1).astype("float32")
        for actual, expected in zip(
            np.histogram(vast.asarray(host)), np.histogram(host), strict=True
        ):
            assert_same(actual, expected)


def test_those_that_read_values_work_eagerly():
    host = np.array([[2, np.nan, 0], [np.nan, 2, -1]])
    x = vast.asarray(host)
    for function in [
        lambda a: np.unique(a, True, True, True),
        np.where,
        lambda a: [np.argwhere(a), np.flatnonzero(a), np.unique(a)],
    ]:
        for actual, expected in zip(function(x), function(host), strict=True):
            assert isinstance(actual, vast.Array)
            assert_same(actual, expected)
    assert (np.allclose(x, x), np.array_equal(x, x, equal_nan=True), np.shape(x)) == (
        False,
        True,
        (2, 3),
    )


def test_results_go_to_out(mode):
    def write(xp, m, z):
        assert xp.add(m, 1, out=z) is z
        np.multiply(m[0], 2, out=z[1], where=m[1] > 0)
        m.sum(axis=0, out=z[2])
        np.matmul(z[:, 1:], m[:, 0], out=m[:, 1])
        m[:, :3] @= z[:, :3]
        m.sort()
        np.fill_diagonal(m, 3)
        np.copyto(z[0], 5, where=z[0] > 1)
        return {}

    whole = np.round(8 * MATRIX)
    assert_matches_numpy(write, whole, 0 * whole, mode=mode)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda x: np.linalg.inv(np.outer(x, x)), np.linalg.LinAlgError, "Singular"),
        (lambda x: np.linalg.cholesky(-np.diag(x)), np.linalg.LinAlgError, "not positive"),
        (lambda x: np.einsum("ii", x[None]), ValueError, "the axes 'i' .* differ"),
        (lambda x: np.einsum("i->k", x), ValueError, "'k' must name axes"),
        (lambda x: np.repeat(x, [2**62, 2**62]), ValueError, "add up to"),
        (lambda x: np.histogram(x, [1, 0, 2]), ValueError, "must not fall"),
        (lambda x: np.unravel_index(x.argmax() + 6, (2, 3)), ValueError, "out of range"),
        (lambda x: np.copyto(x.argsort(), x), TypeError, "Cannot cast"),
        (lambda x: x.sum(out=x), ValueError, r"out has the shape \(2,\)"),
    ],
)
def test_what_vast_lacks_is_named(call, error, cause):
    with pytest.raises(error, match=cause):
        call(vast.ones(2))


def test_the_dtype_functions_agree_with_numpys():
    names = vast.__array_namespace_info__().dtypes()
    for name, dtype in names.items():
        assert [vast.can_cast(dtype, other) for other in names.values()] == [
            np.can_cast(name, other) for other in names
        ]
        assert vast.result_type(1.0, dtype, True) == np.result_type(1.0, name, True)
        assert vast.isdtype(dtype, ("bool", "real floating")) == np.isdtype(
            np.dtype(name), ("bool", "real floating")
        )
        if name != "bool":
            own, theirs = (
                getattr(xp, "iinfo" if "int" in name else "finfo")(name) for xp in (vast, np)
            )
            assert (own.bits, own.min, own.max, own.dtype) == (
                theirs.bits,
                theirs.min,
                theirs.max,
                theirs.dtype,
            )


def test_scipy_computes_on_vast_arrays():
    program = """
        from scipy import cluster, integrate, special, stats
        host = np.random.default_rng(0).uniform(1, 2, (6, 5))
        for function in [special.softmax, special.logsumexp, stats.zscore, stats.skew,
                         integrate.trapezoid, cluster.vq.whiten]:
            result = function(vast.asarray(host))
            assert isinstance(result, vast.Array), function
            np.testing.assert_allclose(np.asarray(result), function(host), rtol=1e-10)
        """
    run_python(program, SCIPY_ARRAY_API=1)


def test_the_stubs_describe_what_exists_and_check_a_program(tmp_path):
    stubs = ast.parse((ROOT / "vast/python/vast/_classes.pyi").read_text())
    for cls in (
        x for x in stubs.body if isinstance(x, ast.ClassDef) and not x.name.startswith("_")
    ):
        for method in (x for x in cls.body if isinstance(x, ast.FunctionDef)):
            assert any(method.name in vars(base) for base in getattr(_classes, cls.name).__mro__), (
                method.name
            )

    program = "import vast\nx: int = (vast.ones(3) @ vast.ones(3)).sum(axis=0)"
    result = run_command(
        sys.executable, "-m", "mypy", "--config-file=", "--cache-dir", tmp_path, "-c", program
    )
    assert 'expression has type "Array", variable has type "int"' in result.stdout
