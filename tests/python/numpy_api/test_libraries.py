"""Libraries that were written for NumPy's arrays give the same results with Vast's."""

import io

import numpy
import PIL.Image
import pytest
import scipy.optimize
import xarray
from matplotlib.figure import Figure
from support import assert_same, run_python

import vast
import vast.numpy

HOST = numpy.random.default_rng(0).normal(size=(6, 4))

pytestmark = pytest.mark.filterwarnings("ignore::vast.numpy.FallbackWarning")


@pytest.mark.parametrize(
    "compute",
    [
        lambda a: a.std("t") + a.var("t", ddof=1),
        lambda a: a.where(a > 0),
        lambda a: a.shift(t=1),
        lambda a: a.rolling(t=3).mean() + a.rolling(t=2, center=True).max(),
        lambda a: a.cumsum("t"),
        lambda a: a * a.x + a.t,
        lambda a: a.groupby(a.t % 2).sum(),
        lambda a: a.median("t") + a.weighted(a.t).mean("t"),
    ],
)
@pytest.mark.parametrize("dtype", ["float64", "int64"])
def test_xarray(compute, dtype):
    def label(data):
        return xarray.DataArray(data, {"t": range(6), "x": [0, 0.5, 1, 2]}, ("t", "x"))

    host = (HOST * 3).astype(dtype)
    result = compute(label(vast.asarray(host)))
    assert isinstance(result.data, vast.Array)
    assert_same(result.values, compute(label(host)).values, rtol=1e-12)


def test_dask_finds_percentiles_with_no_import_of_vast_dask():
    program = """
        import dask.array as da
        for xp in (vast, np):
            print(da.percentile(da.from_array(xp.arange(24.0), 8), [25, 50]).compute())
        """
    actual, expected = run_python(program).splitlines()
    assert actual == expected


def test_curve_fit():
    x = vast.linspace(0, 4, 20)
    found, _ = scipy.optimize.curve_fit(
        lambda x, a, b: a * vast.numpy.exp(-b * x), x, 2 * vast.exp(-x)
    )
    assert_same(found, [2.0, 1], rtol=1e-6)


@pytest.mark.parametrize("pick", [lambda x: x, lambda x: x[::-1, :, 0], lambda x: x[..., 0] > 99])
def test_pillow(pick):
    host = (HOST[..., None] * [40, 50, 60]).astype("int64").astype("uint8")
    assert_same(PIL.Image.fromarray(pick(vast.asarray(host))), pick(host))


def test_matplotlib():
    def draw(np):
        figure, line = Figure(dpi=20), np.linspace(-1, 1, 8)
        (x, y), axes = np.meshgrid(line, line), figure.subplots(4)
        axes[0].quiver(x, y, -y, x)
        axes[1].streamplot(x, y, -y, x, density=0.2)
        axes[2].bar(np.arange(8), line, yerr=abs(line))
        axes[3].hist2d(x.ravel(), (x * y).ravel(), bins=3)
        figure.savefig(pixels := io.BytesIO(), format="raw")
        return pixels.getvalue()

    assert draw(vast.numpy) == draw(numpy)


def test_scikit_learn_fits_models_to_vast_arrays():
    program = """
        import warnings, sklearn
        from sklearn import decomposition, discriminant_analysis, linear_model
        warnings.simplefilter("error")
        rng = np.random.default_rng(0)
        labels = np.arange(60) % 3
        x = rng.normal(size=(60, 5)) + labels[:, None] * [1, 2, 0, 0, -1]
        for model, y, method in [
            (decomposition.PCA(3, svd_solver="full"), labels, "transform"),
            (decomposition.PCA(3, svd_solver="covariance_eigh"), labels, "transform"),
            (decomposition.PCA(2, svd_solver="randomized", power_iteration_normalizer="QR",
                               random_state=0), labels, "transform"),
            (linear_model.Ridge(solver="svd"), labels * 1.5, "predict"),
            (discriminant_analysis.LinearDiscriminantAnalysis(), labels, "predict_proba"),
            (discriminant_analysis.LinearDiscriminantAnalysis(), labels, "predict"),
        ]:
            expected = getattr(model.fit(x, y), method)(x)
            with sklearn.config_context(array_api_dispatch=True):
                model.fit(vast.asarray(x), vast.asarray(y))
                actual = getattr(model, method)(vast.asarray(x))
            assert isinstance(actual, vast.Array), model
            np.testing.assert_allclose(np.asarray(actual), expected, atol=1e-9)
        """
    run_python(program, SCIPY_ARRAY_API=1)
