"""The time of each kernel, as a table and as a trace."""

import itertools
import json

import pytest
from support import HILLSHADE, TERRAIN, counting, run_command

import vast


def read_spans(path):
    return [event for event in json.loads(path.read_text())["traceEvents"] if event["ph"] == "X"]


def test_eager_and_fused_kernels_each_have_a_row_and_their_spans(tmp_path):
    x, fused = vast.ones(100), vast.fuse(lambda x: vast.sum(vast.sqrt(x)))
    with vast.Profile() as profile, counting() as growth:
        results = [float(fused(x + 3)) for _ in range(2)]
    vast.cos(x)
    profile.save(tmp_path / "trace.json")

    spans = read_spans(tmp_path / "trace.json")
    kernels = [span["name"] for span in spans if span["name"] != "compiling and allocating"]
    assert kernels == 2 * ["over 100: 1 add", "over 1, reducing 100: 1 sqrt, 1 add-reduction"]
    assert (results, growth.launches) == ([200, 200], len(kernels))
    assert all(a["ts"] + a["dur"] <= b["ts"] for a, b in itertools.pairwise(spans))
    time, runs = next(row for row in str(profile).splitlines() if row.endswith("1 add")).split()[:2]
    total = sum(span["dur"] for span in spans if span["name"] == kernels[0])
    assert (float(time), runs) == (total / 1000, "2")


def test_a_thread_takes_one_profile_at_a_time():
    with vast.Profile(), pytest.raises(RuntimeError, match="being taken already"):
        vast.Profile().begin()
    with pytest.raises(RuntimeError, match="has not begun"):
        vast.Profile().end()


def test_the_command_prints_a_table_and_writes_a_trace(tmp_path):
    files = ["--in", f"elevation={TERRAIN}", "--out", f"shade={tmp_path}/shade.npy"]
    result = run_command("vast", "run", HILLSHADE, *files, "--profile", tmp_path / "trace.json")
    spans = read_spans(tmp_path / "trace.json")
    assert f"kernels: {len(spans) - 1}" in result.stdout
    assert all(span["name"] in result.stdout for span in spans)
