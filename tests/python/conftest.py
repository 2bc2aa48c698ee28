import gc
import os
import zlib

import pytest

import gi

gi.require_version("Vast", "1.0")

# PoCL then builds each kernel once, not again at its first launch.
os.environ.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "0")
# An unguarded integer division then ends the process, as it does on other drivers.
os.environ.setdefault("POCL_SIGFPE_HANDLER", "0")
os.environ.setdefault("G_DEBUG", "fatal-criticals")

pytest.register_assert_rewrite("support")


def pytest_addoption(parser):
    parser.addoption(
        "--sample",
        type=int,
        default=1,
        metavar="N",
        help="run one in N of the tests, always the same, and each that --always names",
    )
    parser.addoption("--always", action="append", default=[], metavar="MARK_OR_FILE")


def is_sampled(item, compiles):
    """Each N takes another part of the suite. A sample has fewer of the tests that are slow."""
    n, always = item.config.getoption("sample"), item.config.getoption("always")
    names = {item.path.stem, *(mark.name for mark in item.iter_markers())}
    # Oclgrind runs the same in each mode.
    if n > 1 and "oclgrind" in item.fixturenames and "opencl" not in always:
        return False
    for mark in item.iter_markers("compiles") if compiles and n > 1 else []:
        n *= mark.kwargs["rarity"]
    return zlib.crc32(f"{n}{item.nodeid}".encode()) % n == 0 or not names.isdisjoint(always)


def pytest_collection_modifyitems(config, items):
    """Leaves out the tests whose marks the default device does not suit."""
    from support import HAS_TIERS, SHARES_MEMORY  # noqa: PLC0415

    import vast  # noqa: PLC0415

    backend = str(vast.Device.get_default()).split(":")[0]
    compiles = backend == "cuda" or (backend == "opencl" and not HAS_TIERS)
    suited = {
        "opencl": backend == "opencl",
        "cuda": backend == "cuda",
        "kernels": backend != "cpu",
        "shares": SHARES_MEMORY,
    }

    for item in items:
        if "oclgrind" in item.fixturenames:
            item.add_marker("opencl")

    def suits(item):
        marks = [mark.name for mark in item.iter_markers()]
        return all(suited.get(mark, True) for mark in marks) and is_sampled(item, compiles)

    config.hook.pytest_deselected(items=[item for item in items if not suits(item)])
    items[:] = filter(suits, items)


@pytest.fixture(params=["plain", "fused", "recorded"])
def mode(request):
    """Runs a function of arrays in one of the three ways."""
    from support import MODES  # noqa: PLC0415

    return MODES[request.param]


@pytest.fixture
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def _lend(device):
    """The device is the current one, with an empty cache, and gets its settings back."""
    cache = device.get_allocator()
    limit = cache.get_limit()
    gc.collect()
    cache.trim()
    device.synchronize()
    with device.get_queue():
        yield device
    device.set_memory_limit(0)
    device.set_allocator(None)
    cache.set_limit(limit)


@pytest.fixture
def device():
    import vast  # noqa: PLC0415

    yield from _lend(vast.Device.get_default())


@pytest.fixture
def opencl():
    import vast  # noqa: PLC0415

    yield from _lend(vast.Device.open("opencl"))


@pytest.fixture
def oclgrind(tmp_path_factory):
    """The environment for one process on Oclgrind, which must report no overrun and no race."""
    folder = tmp_path_factory.mktemp("oclgrind")
    (folder / "oclgrind.icd").write_text("/usr/lib/oclgrind/liboclgrind-rt-icd.so\n")
    yield {
        "OCL_ICD_VENDORS": folder,
        "OCLGRIND_LOG": folder / "log",
        "OCLGRIND_DATA_RACES": 1,
        "VAST_DEBUG": "no-cache-alloc,compile-first",
    }
    assert (folder / "log").read_text() == ""
