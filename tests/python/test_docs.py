"""The code in the manual runs."""

import re

import pytest
from support import ROOT, run_command

MARKS = {
    "ClOperation": pytest.mark.kernels,
    "CudaOperation": pytest.mark.cuda,
    "pyopencl": pytest.mark.opencl,
    "copy=False": pytest.mark.shares,
}


def find_snippets(language):
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        snippets = re.findall(
            rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE
        )
        for number, snippet in enumerate(snippets):
            marks = [mark for pattern, mark in MARKS.items() if re.search(pattern, snippet)]
            yield pytest.param(snippet, marks=marks, id=f"{page.stem}-{number}")


@pytest.mark.parametrize("snippet", list(find_snippets("python")))
def test_a_python_snippet_holds_its_own_assertions(snippet):
    exec(snippet, {})


@pytest.mark.parametrize("snippet", list(find_snippets("json")))
def test_a_graph_snippet_loads(snippet, tmp_path):
    (tmp_path / "graph.json").write_text(snippet)
    result = run_command("vast", "explain", tmp_path / "graph.json")
    assert result.returncode == 0, result.stderr
