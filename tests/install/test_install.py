"""Installs Vast in each way, away from the checkout and with none of its environment."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import workloads

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
TERRAIN = "/usr/share/matplotlib/mpl-data/sample_data/jacksboro_fault_dem.npz"
PYTHON = Path(sys.executable).resolve()
SET_BY_DEV = re.compile(r"PYTHON|GI_|LD_|PKG_CONFIG|XDG_DATA|VAST_|VIRTUAL_ENV")
# Only the wheel is built whole.
QUICKLY = "-Davx=false"
IMPORTS = [
    "import vast, numpy; print(numpy.from_dlpack(vast.arange(3, device='cpu') * 2))",
    "import gi; gi.require_version('Vast', '1.0'); from gi.repository import Vast; "
    "one = Vast.ones(None, Vast.DType.INT8, [3]); print(Vast.cumulative_sum(one + 1, 0, 0, 1)[:3])",
]
PARENT_PROJECT = """
project('user', 'c', 'vala')
executable('from-c', 'hillshade.c', dependencies: dependency('vast-1.0', fallback: 'vast'))
bindings = subproject('vast').get_variable('vast_vapi')
executable('from-vala', 'hillshade.vala', dependencies: [dependency('vast-1.0'), bindings])
"""


def run(*command, cwd, **variables):
    environment = {key: x for key, x in os.environ.items() if not SET_BY_DEV.match(key)}
    environment["PATH"] = ":".join(x for x in os.get_exec_path() if not x.startswith(str(ROOT)))
    result = subprocess.run(
        command, cwd=cwd, env=environment | variables, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.strip()


def assert_shaded(folder):
    with np.load(TERRAIN) as terrain:
        expected = workloads.hillshade(np, terrain["elevation"])
    np.testing.assert_allclose(np.load(folder / "shade.npy"), expected, atol=1e-6)
    (folder / "shade.npy").unlink()


def check_command_and_imports(command, python, folder):
    files = ["--in", f"elevation={TERRAIN}", "--out", "shade=shade.npy"]
    run(command, "run", EXAMPLES / "graphs/hillshade.json", *files, cwd=folder)
    assert_shaded(folder)
    assert [run(python, "-c", program, cwd=folder) for program in IMPORTS] == ["[0 2 4]"] * 2


def make_environment(folder, *options):
    run(PYTHON, "-m", "venv", *options, "venv", cwd=folder)
    return folder / "venv/bin"


@pytest.fixture
def source(tmp_path):
    """A repository of the files as they are now, committed or not."""
    folder = tmp_path / "source"
    for name in run(
        "git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT
    ).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@localhost",
        "commit",
        "-m",
        "All",
        cwd=folder,
    )
    return folder


def test_the_source_archive_gives_a_wheel_that_installs(source, tmp_path):
    """The wheel is built from the archive, as pip builds one to install that."""
    run(sys.executable, "-m", "build", "--outdir", tmp_path, source, cwd=tmp_path)
    shutil.rmtree(source)
    scripts = make_environment(tmp_path)
    run(scripts / "pip", "install", *tmp_path.glob("*.whl"), cwd=tmp_path)
    check_command_and_imports(scripts / "vast", scripts / "python", tmp_path)


def test_a_git_url_installs_beside_the_systems_pygobject(source, tmp_path):
    scripts = make_environment(tmp_path, "--system-site-packages")
    run(
        scripts / "pip",
        "install",
        f"--config-settings=setup-args={QUICKLY}",
        f"git+{source.as_uri()}",
        cwd=tmp_path,
    )
    check_command_and_imports(scripts / "vast", scripts / "python", tmp_path)


def test_a_prefix_serves_c_vala_and_python(source, tmp_path):
    prefix, scripts = tmp_path / "prefix", make_environment(tmp_path, "--system-site-packages")
    packages = next(scripts.parent.glob("lib/*/site-packages"))
    options = [
        f"--prefix={prefix}",
        "--libdir=lib",
        f"-Dpython.platlibdir={packages}",
        "-Doptimization=0",
        QUICKLY,
    ]
    run("meson", "setup", "build", source, *options, "-Dtests=false", cwd=tmp_path)
    run("meson", "install", "-C", "build", cwd=tmp_path)
    shutil.rmtree(tmp_path / "build")
    run(scripts / "pip", "install", "numpy>=2.1", cwd=tmp_path)
    check_command_and_imports(prefix / "bin/vast", scripts / "python", tmp_path)

    found = {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig", "cwd": tmp_path}
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "vast-1.0", **found))
    vapis = run("pkg-config", "--variable=vapidir", "vast-1.0", **found)
    for build in [
        ["cc", EXAMPLES / "c/hillshade.c", *flags],
        ["valac", "--vapidir", vapis, "--pkg", "vast-1.0", EXAMPLES / "vala/hillshade.vala"],
    ]:
        run(*build, "-o", "program", **found)
        run("./program", TERRAIN, "shade.npy", cwd=tmp_path, LD_LIBRARY_PATH=prefix / "lib")
        assert_shaded(tmp_path)


def test_it_is_a_subproject(source, tmp_path):
    (tmp_path / "subprojects").mkdir()
    source.rename(tmp_path / "subprojects/vast")
    (tmp_path / "meson.build").write_text(PARENT_PROJECT)
    for name in ("c/hillshade.c", "vala/hillshade.vala"):
        shutil.copy(EXAMPLES / name, tmp_path)
    run("meson", "setup", "build", QUICKLY.replace("-D", "-Dvast:"), cwd=tmp_path)
    run("ninja", "-C", "build", cwd=tmp_path)
    for program in ("build/from-c", "build/from-vala"):
        run(program, TERRAIN, "shade.npy", cwd=tmp_path)
        assert_shaded(tmp_path)
