"""Exchange with the real CuPy, PyTorch, JAX and Numba, each on a stream of its own."""

import numpy as np
import pytest
from support import IS_EMULATED, assert_same

import vast

pytestmark = [pytest.mark.cuda, pytest.mark.skipif(IS_EMULATED, reason="it needs a real GPU")]

# The work of each side takes long enough for the other to overtake it, unless it is ordered.
SIZE, N_STEPS = 1 << 25, 50


def produce():
    x = vast.zeros(SIZE, dtype=vast.float32)
    for _ in range(N_STEPS):
        x += 1
        x.device.get_queue().flush()
    return x


def assert_all_are(x, value):
    assert_same([x.min().item(), x.max().item()], [float(value)] * 2)


@pytest.mark.parametrize("way", ["from_dlpack", "asarray"])
def test_cupy(way):
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True):
        theirs = getattr(cupy, way)(produce())
        for _ in range(N_STEPS):
            theirs += 1
        assert_all_are(getattr(vast, way)(theirs), 2 * N_STEPS)


def test_pytorch():
    torch = pytest.importorskip("torch")
    with torch.cuda.stream(torch.cuda.Stream()):
        theirs = torch.from_dlpack(produce())
        for _ in range(N_STEPS):
            theirs += 1
        assert_all_are(vast.from_dlpack(theirs), 2 * N_STEPS)


def test_jax():
    jnp = pytest.importorskip("jax.numpy")
    theirs = jnp.from_dlpack(produce())
    for _ in range(N_STEPS):
        theirs = theirs + 1
    assert_all_are(vast.from_dlpack(theirs), 2 * N_STEPS)


@pytest.mark.filterwarnings("ignore")
def test_numba():
    cuda = pytest.importorskip("numba.cuda")

    @cuda.jit
    def add_one(x):
        x[cuda.grid(1)] += np.float32(1)

    stream = cuda.stream()
    theirs = cuda.as_cuda_array(produce()).bind(stream)
    for _ in range(N_STEPS):
        add_one[SIZE // 256, 256, stream](theirs)
    assert_all_are(vast.asarray(theirs), 2 * N_STEPS)
