import numpy as np
import pytest
from support import DTYPES, SHARES_MEMORY, counting

import vast

SHAPES = [(), (0,), (2, 0), (1,), (7,), (40,), (3, 25), (2, 2, 3), (2000,), (50, 50), (11, 3, 40)]


def samples(dtype):
    rng = np.random.default_rng(0)
    for shape in SHAPES:
        yield rng.integers(-120, 120, shape).astype(dtype)
        for scale in [1e-7, 1e-3, 1, 1e3, 1e7, 1e30] if "float" in dtype else []:
            yield (rng.uniform(-1, 1, shape) * scale).astype(dtype)
            yield (rng.uniform(1, 9, shape).round(2) * scale).astype(dtype)
    if "float" in dtype:
        yield from np.array(
            [
                [np.nan, 1.5, 0],
                [-np.inf, 1, -0.0],
                [np.nan, np.inf, 1e-9],
                [1e-4, 0.1, 0.01],
                [0, 0, 0],
            ],
            dtype,
        )


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_text_is_numpys(dtype):
    for host in map(np.asarray, samples(dtype)):
        assert vast.asarray(host).to_string() == str(host)
        assert vast.asarray(host).T.to_string() == str(host.T)


def test_str_follows_numpys_print_options():
    with np.printoptions(precision=2, suppress=True):
        assert str(vast.asarray([1e-9, 1 / 3])) == "[0.   0.33]"


def test_repr_adds_the_dtype_and_the_device():
    x = vast.asarray([[1, 2.5], [3, 4]], dtype=vast.float32, device="cpu")
    assert repr(x) == "Array([[1. , 2.5],\n       [3. , 4. ]], dtype=float32, device='cpu')"
    assert repr(x[0, 0]) == "Array(1., dtype=float32, device='cpu')"
    assert repr(x[:0]) == "Array([], shape=(0, 2), dtype=float32, device='cpu')"
    assert f"{x[0, 1]:.2f} {x.dtype} {x.dtype!r}" == "2.50 float32 vast.float32"


def test_a_symbolic_array_prints_its_shape():
    x = vast.Graph().add_input("x", vast.int8, (None, 3))
    assert str(x) == repr(x) == "Array(symbolic, shape=(?, 3), dtype=int8)"


@pytest.mark.skipif(SHARES_MEMORY, reason="nothing is downloaded from the host's own memory")
def test_only_what_is_looked_at_is_downloaded():
    host = np.arange(7 * 40_000).reshape(7, 40_000)
    x, indices = vast.asarray(host), vast.asarray([1, -2])
    with counting() as growth:
        assert str(x) == x.to_string() == str(host)
        assert x[::-1, 5:9:2].tolist() == host[::-1, 5:9:2].tolist()
        assert "279999" in repr(x.T)
    assert growth.bytes_downloaded < 2000
    with counting() as growth:
        x[0, indices]
    assert growth.bytes_downloaded <= 8
    assert x.T[::-3].tobytes() == host.T[::-3].tobytes()
