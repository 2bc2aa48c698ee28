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


def test_the_workloads_load_16_bytes_spill_nothing_and_index_in_32_bits(tmp_path):
    run_python(BUILD, FOLDER=tmp_path, CUDA_EMULATOR_DROP="cuLaunchKernel")
    read_vectors = set()
    for path in list(tmp_path.glob("*/*")):
        ptx = re.search(rb"\.version [^\0]*\n}", path.read_bytes())[0].decode()
        path.write_text(ptx)
        report = run_command(PTXAS, "-v", "-arch=sm_90", path, "-o", tmp_path / "cubin").stderr
        assert " 0 bytes stack frame, 0 bytes spill stores" in report, path
        assert int(re.search(r"Used (\d+) registers", report)[1]) <= 64, path
        assert not re.search(r"\b(div|rem)\.[su]64", ptx), path
        read_vectors |= {path.parent.name} if re.search(r"ld\.global\S*\.v4\.f32", ptx) else set()
    assert read_vectors >= READ_VECTORS
