"""What the compiler makes of the ten workloads for a GPU. The kernels are built, and not run."""

import re
import shutil

import pytest
from support import IS_EMULATED, run_command, run_python

PTXAS = shutil.which("ptxas") or shutil.which("ptxas", path="/usr/local/cuda/bin")
# black_scholes takes 8 bytes, to save registers. The others read shifted, transposed or short rows.
READ_VECTORS = {"chain", "potential", "squared_distance", "softmax", "standardize_columns"}
BUILD = """
    import os, sys
    from workloads import WORKLOADS

    class Shapes:
        def uniform(self, low, high, shape, dtype="float32"):
            return np.empty(shape, dtype)
        integers = uniform

    for name, (function, make_inputs) in WORKLOADS.items():
        os.environ["VAST_CACHE_DIR"] = f"{os.environ['FOLDER']}/{name}"
        inputs = [vast.empty(x.shape, dtype=x.dtype) for x in make_inputs(Shapes())]
        vast.fuse(function)(vast, *inputs)
    """

pytestmark = [
    pytest.mark.cuda,
    pytest.mark.skipif(not (IS_EMULATED and PTXAS), reason="it needs the emulator and ptxas"),
]


OWN_KERNELS = """
    x = vast.empty((4, 5, 6), dtype=vast.float32)
    vast.ClOperation(source='''
    #include <cl/vast.h>
    __kernel void twice (VAST_IN (float, x), VAST_OUT (float, z)) {
      VAST_AT (z, get_global_id (0)) = 2 * VAST_AT (x, get_global_id (0));
    }''')(x[:, ::2, 1:], vast.empty_like(x)[:, ::2, 1:])
    y = vast.empty(100_000, dtype=vast.float32)
    results = vast.argsort(y), vast.cumulative_sum(y), vast.bincount(y.astype(int), y, length=9)
    vast.Device.get_default().synchronize()
    """


def assemble(path, folder):
    """Gives the PTX in a file of the kernel cache. It must keep its variables in registers."""
    ptx = re.search(rb"\.version [^\0]*\n}", path.read_bytes())[0].decode()
    path.write_text(ptx)
    report = run_command(PTXAS, "-v", "-arch=sm_90", path, "-o", folder / "cubin").stderr
    assert " 0 bytes stack frame, 0 bytes spill stores" in report, ptx
    assert int(re.search(r"Used (\d+) registers", report)[1]) <= 64, path
    return ptx


def test_the_workloads_load_16_bytes_spill_nothing_and_index_in_32_bits(tmp_path):
    run_python(BUILD, FOLDER=tmp_path, CUDA_EMULATOR_DROP="cuLaunchKernel")
    read_vectors = set()
    for path in list(tmp_path.glob("*/*")):
        ptx = assemble(path, tmp_path)
        assert not re.search(r"\b(div|rem)\.[su]64", ptx), path
        read_vectors |= {path.parent.name} if re.search(r"ld\.global\S*\.v4\.f32", ptx) else set()
    assert read_vectors >= READ_VECTORS


def test_neither_a_users_kernel_on_views_nor_a_sort_or_a_scan_needs_a_stack(tmp_path):
    run_python(OWN_KERNELS, VAST_CACHE_DIR=tmp_path / "cache", CUDA_EMULATOR_DROP="cuLaunchKernel")
    assert len([assemble(path, tmp_path) for path in list(tmp_path.glob("cache/*"))]) >= 6
