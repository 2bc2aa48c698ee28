"""Vast arrays as the chunks of Dask arrays."""

import pickle
import sys

import cloudpickle
import dask.array as da
import numpy as np
import pytest
from support import ROOT, TERRAIN, assert_same, run_command, run_python, shade_terrain

import vast
import vast.dask

HOST = np.random.default_rng(0).normal(size=(12, 10))


@pytest.mark.parametrize(
    "compute",
    [
        lambda x: np.sin(x[::2, 1:]) * 2 + x[1, 1:],
        lambda x: x.sum(axis=0) + x.mean() - x.T.max(axis=1),
        lambda x: x.std(axis=1) + x.var(ddof=1),
        lambda x: x.argmax(axis=0),
        lambda x: x.mean(axis=0) + np.nanmean(np.where(x > -1, x, np.nan), axis=0),
        lambda x: (x * 9).astype("int32").mean(axis=1),
        lambda x: x @ x.T,
        lambda x: np.tensordot(x, x, axes=(0, 0)),
        lambda x: np.concatenate([x, -x], axis=1).reshape(-1),
        lambda x: np.stack([x, x]).astype("float32"),
        lambda x: np.where(x > 0, x, 0).cumsum(axis=0),
        lambda x: (x > 1).any(axis=1),
        lambda x: x[[7, 1, 3]],
        lambda x: np.zeros_like(x) + np.einsum("ij->j", x) + x.argmin(),
        np.tril,
        lambda x: np.roll(x, 2, axis=0),
    ],
)
def test_dask_computes_on_vast_chunks(compute):
    result = compute(vast.dask.from_array(HOST, chunks=(6, 5))).compute()
    assert isinstance(result, vast.Array)
    assert_same(result, compute(HOST), rtol=1e-12)


def test_an_array_is_cut_where_it_lies_and_named_by_its_values():
    x = vast.asarray(HOST)
    tiles = da.from_array(x, chunks=4, asarray=False)
    assert tiles.name == da.from_array(x.copy(), chunks=4, asarray=False).name
    assert tiles.name != da.from_array(x + 1, chunks=4, asarray=False).name
    assert_same(tiles.rechunk(5).map_blocks(vast.fuse(lambda a: a * a)).compute(), HOST * HOST)


def test_a_fused_function_and_an_array_go_to_another_process_and_its_device(tmp_path):
    double, x = vast.fuse(lambda a: 2 * a), vast.arange(3)
    double(x)
    (tmp_path / "job").write_bytes(cloudpickle.dumps((double, x)))
    program = f"""
        import pathlib, pickle
        function, x = pickle.loads(pathlib.Path("{tmp_path}/job").read_bytes())
        print(function(x), x.device)
        """
    assert run_python(program, VAST_DEVICE="cpu") == "[0 2 4] cpu"
    for spec in ("cpu", "opencl:0"):
        assert str(pickle.loads(pickle.dumps(x.to_device(spec))).device) == spec


def test_a_cluster_shades_terrain_as_one_device_does(tmp_path):
    example = ROOT / "examples/python/cluster.py"
    result = run_command(sys.executable, example, TERRAIN, tmp_path / "shade.npy", "opencl", "cpu")
    assert (result.returncode, result.stdout) == (0, "opencl:0 cpu\n"), result.stderr
    assert_same(np.load(tmp_path / "shade.npy"), shade_terrain(), atol=1e-6)
