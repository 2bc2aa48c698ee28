"""The CUDA back end's devices and failures. Faults are planted in the emulated driver."""

import os
import re
import sys

import numpy as np
import pytest
from support import (
    HILLSHADE,
    IS_EMULATED,
    TERRAIN,
    assert_same,
    run_command,
    run_python,
    shade_terrain,
    succeed,
)

import vast

pytestmark = pytest.mark.cuda
emulated = pytest.mark.skipif(not IS_EMULATED, reason="it needs the emulated driver")

TRY = """
    try:
        print(vast.sum(vast.arange(5, device="cuda")))
    except RuntimeError as error:
        print(error)
    """

# Each result is right only if the driver does all that it is asked.
# A round that is slow, as one with a compile is, gives the first queue time to finish by itself.
# The starts lie far apart, so that a reused block never holds the right numbers already.
DEPENDENT = """
    import sys
    queue = vast.Queue.new(vast.Device.get_default())
    for start in range(0, 300, 10):
        x = vast.arange(start, start + 1000)
        with queue:
            total = vast.sum(x + 1)
        if total.item() != 500_500 + 1000 * start:
            sys.exit(1)
    """


def test_the_main_job_gives_numpys_result(tmp_path):
    arguments = ["--in", f"elevation={TERRAIN}", "--out", f"shade={tmp_path}/shade.npy"]
    result = run_command("vast", "run", HILLSHADE, *arguments, "--device", "cuda")
    assert result.returncode == 0, result.stderr
    assert_same(np.load(tmp_path / "shade.npy"), shade_terrain(), atol=1e-6)


@emulated
def test_arrays_move_between_any_two_devices():
    x = vast.arange(12, device="cuda:0")[::-2]
    for spec in ["cuda:1", "cuda:0", "opencl", "cuda:1", "cpu", "cuda:0"]:
        x = x.to_device(spec) + 1
        assert x.device == vast.Device.open(spec)
    assert_same(x, np.arange(12)[::-2] + 6)
    with pytest.raises(ValueError, match="different devices, cuda:0 and cuda:1"):
        x + x.to_device("cuda:1")


def test_a_gpu_is_the_default():
    assert run_python("print(vast.Device.get_default())", VAST_DEVICE="") == "cuda:0"


@emulated
def test_a_missing_driver_and_a_missing_compiler_are_named(tmp_path):
    folders = os.environ["LD_LIBRARY_PATH"].split(":")
    emulator = next(folder for folder in folders if folder.endswith("cuda-emulator"))
    others = ":".join(folder for folder in folders if folder != emulator)
    assert "the NVIDIA driver is not installed" in run_python(TRY, LD_LIBRARY_PATH=others)

    # An empty file hides any NVRTC that the loader would find later.
    (tmp_path / "libcuda.so.1").symlink_to(f"{emulator}/libcuda.so.1")
    for version in ("11.2", "12", "13"):
        (tmp_path / f"libnvrtc.so.{version}").touch()
    without = {"LD_LIBRARY_PATH": f"{tmp_path}:{others}", "CUDA_PATH": tmp_path}
    assert "NVRTC, the compiler of the CUDA toolkit, is not" in run_python(TRY, **without)
    assert run_python("print(vast.Device.get_default())", VAST_DEVICE="", **without) == "opencl:0"

    (tmp_path / "nvidia/cu13").mkdir(parents=True)
    for name in ("nvidia/cu13/lib", "lib"):
        (tmp_path / name).symlink_to(emulator)
    assert run_python(TRY, **without | {"CUDA_PATH": "/none", "CONDA_PREFIX": tmp_path}) == "10"
    wheels = {"CUDA_PATH": "/none", "PYTHONPATH": f"{tmp_path}:{os.environ['PYTHONPATH']}"}
    assert succeed(sys.executable, "-c", "import vast\nif True:" + TRY, **without | wheels) == "10"


@emulated
@pytest.mark.parametrize(
    ("function", "cause"),
    [
        ("cuInit", "sees no GPU"),
        ("cuDevicePrimaryCtxRetain", "failed to create a context"),
        ("nvrtcCompileProgram", "compile"),
        ("cuModuleLoadData", "failed to load a kernel"),
        ("cuStreamCreate", "failed to create a stream"),
        ("cuLaunchKernel", "failed to launch a kernel"),
        ("cuEventRecord", "failed to record an event"),
        ("cuMemcpyDtoHAsync", "failed to download"),
    ],
)
def test_a_failed_call_is_an_error_that_says_so(function, cause, tmp_path):
    assert cause in run_python(TRY, CUDA_EMULATOR_FAIL=function, VAST_CACHE_DIR=tmp_path)


@emulated
def test_the_device_works_after_a_failure_that_passes():
    assert run_python(TRY + TRY, CUDA_EMULATOR_FAIL="cuLaunchKernel:1").endswith(")\n10")
    for function in ["cuDevicePrimaryCtxRetain", "cuMemAlloc"]:
        assert run_python(TRY, CUDA_EMULATOR_FAIL=f"{function}:1") == "10"
    assert "sees no GPU" in run_python(TRY, CUDA_VISIBLE_DEVICES="")


def test_a_kernel_that_faults_fails_each_later_call_and_hangs_none(tmp_path):
    program = """
        import asyncio
        x = vast.zeros(4, dtype=vast.int32)
        wild = vast.CudaOperation(source="__global__ void wild (int *x) { x[1L << 40] = 1; }")

        async def invoke():
            await wild.invoke_future(x)

        for call in [lambda: asyncio.run(invoke()), x.tolist, lambda: (x + 1).tolist()]:
            try:
                call()
            except RuntimeError as error:
                print("ILLEGAL_ADDRESS" in str(error))
        """
    assert run_python(program, CUDA_EMULATOR_LOG=tmp_path / "log").split() == ["True"] * 3


@emulated
@pytest.mark.parametrize("dropped", ["", "cuStreamWaitEvent", "cuCtxPushCurrent", "bar.sync"])
def test_the_emulator_shows_a_step_that_is_left_out(dropped, tmp_path):
    faults = {"CUDA_EMULATOR_DROP": dropped, "CUDA_EMULATOR_LOG": tmp_path / "log"}
    program = "import vast\nif True:" + DEPENDENT
    assert run_command(sys.executable, "-c", program, **faults).returncode == (1 if dropped else 0)


@emulated
def test_a_card_that_nvrtc_does_not_know_is_passed_over_with_the_reason():
    old_card = {"CUDA_EMULATOR_VOLTA": 1, "VAST_DEVICE": ""}
    assert run_python("print(vast.Device.get_default())", **old_card) == "cuda:1"
    lines = succeed("vast", "devices", CUDA_VISIBLE_DEVICES=0, **old_card).splitlines()
    assert [line.split()[0] for line in lines if "(default)" in line] == ["opencl:0"]
    assert re.match("cuda:0: NVRTC .* cannot compile for compute capability 7.0", lines[-1])
