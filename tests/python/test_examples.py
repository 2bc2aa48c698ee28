"""The examples are built as a user would build them, and agree to the last bit."""

import sys

import numpy as np
import pytest
from support import HILLSHADE, ROOT, TERRAIN, assert_same, run_command, shade_terrain

EXAMPLES = ROOT / "examples"
FLAGS = "$(pkg-config --cflags --libs vast-1.0)"
BUILDS = {
    "c": f"cc -Wall -Werror {EXAMPLES}/c/hillshade.c {FLAGS} -o hillshade",
    "vala": f"valac --fatal-warnings --pkg vast-1.0 -X -w {EXAMPLES}/vala/hillshade.vala",
}


@pytest.mark.parametrize("language", ["c", "vala", "python"])
def test_an_example_gives_the_numbers_of_the_graph_file(language, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    program = (
        ["./hillshade"]
        if language in BUILDS
        else [sys.executable, EXAMPLES / "python/hillshade.py"]
    )
    for command in (
        ["sh", "-c", BUILDS.get(language, "true")],
        [*program, TERRAIN, "example.npy"],
        ["vast", "run", HILLSHADE, "--in", f"elevation={TERRAIN}", "--out", "shade=graph.npy"],
    ):
        result = run_command(*command)
        assert result.returncode == 0, result.stdout + result.stderr
    assert_same(np.load("example.npy"), np.load("graph.npy"))
    assert_same(np.load("example.npy"), shade_terrain(), atol=1e-6)
