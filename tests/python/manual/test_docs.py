"""The code in the manual runs."""

import re

import pytest
from support import ROOT, TERRAIN, run_command

MARKS = {
    "ClOperation": pytest.mark.kernels,
    "CudaOperation": pytest.mark.cuda,
    "pyopencl": pytest.mark.opencl,
    "copy=False": pytest.mark.shares,
}


PROGRAMS = {
    "c": (
        "#include <vast/vast.h>\nint main (void) {{ GError *error = NULL;\n{}}}",
        "cc -Wall -Werror snippet.c $(pkg-config --cflags --libs vast-1.0) -o snippet",
    ),
    "vala": ("void main () {{\n{}}}", "valac --pkg vast-1.0 -X -w snippet.vala"),
}

pytestmark = pytest.mark.usefixtures("own_folder")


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


@pytest.mark.parametrize("language", PROGRAMS)
def test_the_readme_prints_what_its_comments_say(language, tmp_path):
    frame, build = PROGRAMS[language]
    snippet = re.search(f"(?s)```{language}\n(.*?)```", (ROOT / "README.md").read_text())[1]
    (tmp_path / f"snippet.{language}").write_text(frame.format(snippet))
    result = run_command("sh", "-c", f"{build} >&2 && ./snippet")
    assert result.stdout.split() == re.findall(r"// (.*)", snippet), result.stderr


def test_the_commands_succeed(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "dem.npz").symlink_to(TERRAIN)
    lines = [line for x in find_snippets("sh") for line in x.values[0].splitlines()]
    script = "\n".join(line for line in lines if line.startswith("vast "))
    result = run_command("sh", "-ec", script)
    assert (result.returncode, (tmp_path / "shade.png").exists()) == (0, True), result.stderr
