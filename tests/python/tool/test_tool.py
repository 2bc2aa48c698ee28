"""The `vast` command."""

import json
import os
import re

import numpy as np
import pytest
from support import HILLSHADE, TERRAIN, assert_same, read_png, run_command, shade_terrain


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    graph = {
        "format": "vast-graph",
        "version": 1,
        "inputs": [{"id": name, "dtype": "int8", "shape": [None]} for name in "ab"],
        "nodes": [
            {"id": "sum", "op": "add", "args": ["a", "b"]},
            {"op": "assign", "args": ["b", 7]},
        ],
        "outputs": {"sum": "sum"},
    }
    (tmp_path / "add.json").write_text(json.dumps(graph))
    (tmp_path / "cut.json").write_text(json.dumps(graph)[:99])
    np.savez(
        "data", a=[1, 2], b=[10, 20], long=[1, 2, 3], big=[1, 200], real=[1.0, 2.0], flat=[[1]]
    )
    np.save("old", [9])
    (tmp_path / "cut.npy").write_bytes((tmp_path / "old.npy").read_bytes()[:-1])


def succeed(*arguments, **environment):
    result = run_command("vast", *arguments, **environment)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


@pytest.mark.parametrize("has_driver", [True, False])
def test_the_main_job_shades_real_terrain(has_driver, tmp_path):
    output = succeed(
        "run",
        HILLSHADE,
        "--in",
        f"elevation={TERRAIN}:elevation",
        "--out",
        "shade=a.png",
        "--out",
        "shade=a.npy",
        **({} if has_driver else {"OCL_ICD_VENDORS": tmp_path, "VAST_DEVICE": ""}),
    )
    assert re.match(r"device: (opencl:0|cuda:0|cpu) \(.+\)\nkernels: 3\ntime: [\d.]+ ms", output)
    assert_same(np.load("a.npy"), shade_terrain(), atol=1e-6)
    assert np.abs(read_png("a.png") - 255 * shade_terrain()).max() < 0.501


def test_without_out_the_outputs_are_printed():
    assert succeed("run", "add.json", "--in", "a=data.npz", "--in", "b=old.npy").endswith(
        "sum:\n[10 11]\n"
    )


def test_writing_to_an_archive_keeps_its_other_members():
    succeed(
        "run",
        "add.json",
        "--in=a=data.npz",
        "--in=b=data.npz",
        "--out=sum=data.npz:a",
        "--out=b=data.npz",
    )
    with np.load("data.npz") as data:
        assert [data[name].tolist() for name in ("a", "b", "big")] == [[11, 22], [7, 7], [1, 200]]
        assert len(data.files) == 6


@pytest.mark.opencl
def test_explain_needs_no_inputs():
    assert re.search(
        r"assumed.*kernel 3.*follows +kernel 2.*memory: ", succeed("explain", HILLSHADE), re.DOTALL
    )
    assert "elevation: float32 (344, 403)\n" in succeed(
        "explain", HILLSHADE, "--in", f"elevation={TERRAIN}"
    )
    assert succeed("explain", HILLSHADE, "--source").count("__kernel") == 3
    assert re.fullmatch(r"digraph plan \{\n(  .*;\n)+\}\n", succeed("explain", HILLSHADE, "--dot"))


@pytest.mark.opencl
def test_devices_says_why_a_back_end_has_none(tmp_path):
    assert re.search(r"^opencl:0 .*\(default\)\n(.*\n)*cpu ", succeed("devices"))
    without_driver = succeed("devices", OCL_ICD_VENDORS=tmp_path, VAST_DEVICE="")
    assert "opencl: no OpenCL driver is installed" in without_driver
    assert re.search(r"^cpu .*\n +libraries: BLAS, .*LAPACK", without_driver, re.MULTILINE)
    assert "LAPACK on the host" in succeed("devices", VAST_DEBUG="discrete")
    assert "BLAS" not in succeed("devices", VAST_DEBUG="no-blas")


def test_cpu_works_without_the_opencl_loader(tmp_path):
    (tmp_path / "libOpenCL.so.1").touch()
    hidden = {"LD_LIBRARY_PATH": f"{tmp_path}:{os.environ['LD_LIBRARY_PATH']}", "VAST_DEVICE": ""}
    assert "opencl: the OpenCL loader libOpenCL.so.1 is not" in succeed("devices", **hidden)
    assert succeed("eval", "sum(x)", "--in", "x=old.npy", **hidden) == "9\n"


def assert_fails_harmlessly(folder, arguments, message, **environment):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    result = run_command("vast", "run", "--out", "sum=old.npy", *arguments.split(), **environment)
    assert result.returncode in (1, 2)
    assert re.match(f"vast run: .*{message}", result.stderr)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "the input 'b' is not bound"),
        ("--in b=data.npz:long", r"node 'sum': add: the shapes \(2,\) and \(3,\)"),
        ("--in b=data.npz:flat", r"input 'b': the graph takes the shape \(\?,\)"),
        ("--in b=data.npz:real", "floats are never converted to int8"),
        ("--in b=data.npz:big", "out of range for int8"),
        ("--in b=data.npz:c", "no member 'c'; it has a, b, long"),
        ("--in b=cut.npy", "cut.npy: it is truncated"),
        ("--in b=missing.npy", "missing.npy"),
        ("--in b=a.xls", "does not end in .npy, .npz, .csv"),
        ("--in c=old.npy", "no input 'c'; it has a, b"),
        ("--in a=old.npy", "the same input"),
        ("--in b", "NAME=FILE"),
        ("--in b=old.npy --out total=a.npy", "no output 'total'; it has sum"),
        ("--in b=old.npy --out sum=a.png", "rank 1"),
        ("--in b=old.npy --out sum=missing/a.npy", "folder does not exist"),
        ("--in b=old.npy --device cuda:7", "no device 'cuda:7'"),
        ("--in b=old.npy --profile old.npy", "both to --out and to --profile"),
        ("--skip -1", "a number of lines, not -1"),
        ("--speed", "Unknown option"),
    ],
)
def test_bad_input_is_named_and_damages_nothing(arguments, message, tmp_path):
    assert_fails_harmlessly(tmp_path, f"add.json --in a=data.npz {arguments}", message)


def test_a_cut_graph_and_a_missing_driver_are_named(tmp_path):
    assert_fails_harmlessly(tmp_path, "cut.json", "cut.json: .*truncated")
    inputs = "add.json --in a=data.npz --in b=data.npz --device opencl"
    assert_fails_harmlessly(tmp_path, inputs, "no OpenCL driver", OCL_ICD_VENDORS=tmp_path)
