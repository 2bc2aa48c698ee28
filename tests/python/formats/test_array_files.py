import io
import os
import signal
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from gi.repository import Gio, Vast
from support import DTYPES, assert_same, read_png, run_command

import vast


def npy_bytes(array, **options):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, np.asanyarray(array), **options)
    return stream.getvalue()


def with_header(text, data=b""):
    return b"\x93NUMPY\1\0" + len(text).to_bytes(2, "little") + text.encode() + data


@pytest.mark.parametrize("dtype", DTYPES)
def test_npy_files_pass_both_ways(dtype, tmp_path):
    path, base = tmp_path / "a.npy", np.arange(24).astype(dtype).reshape(2, 3, 4)
    swapped = base.astype(base.dtype.newbyteorder())
    for host in (base, np.asfortranarray(base), swapped, base[0, 0, 1], base[:, :0]):
        for version in (1, 2, 3):
            path.write_bytes(npy_bytes(host, version=(version, 0)))
            assert_same(vast.load(path), host.astype(dtype))
        vast.save(path, vast.load(path).T)
        assert_same(np.load(path), host.T.astype(dtype))


@pytest.mark.parametrize("save", ["savez", "savez_compressed"])
def test_npz_files_pass_both_ways(save, tmp_path):
    arrays = {"höhe": np.asfortranarray(np.eye(300, 200)), "a b": np.int8(3), "none": np.zeros(0)}
    getattr(np, save)(tmp_path / "numpy", np.arange(3), **arrays)
    loaded = vast.load(tmp_path / "numpy.npz")
    getattr(vast, save)(tmp_path / "vast", loaded.pop("arr_0"), **loaded)
    with np.load(tmp_path / "vast.npz") as back:
        assert set(back) == {"arr_0", *arrays}
        for name, array in arrays.items():
            assert_same(back[name], array)
    assert ((tmp_path / "vast.npz").stat().st_size < 50_000) == (save == "savez_compressed")


def test_an_archive_may_be_empty(tmp_path):
    np.savez(tmp_path / "numpy")
    vast.savez(tmp_path / "vast")
    assert vast.load(tmp_path / "numpy.npz") == vast.load(tmp_path / "vast.npz") == {}


def test_every_truncation_is_refused(tmp_path):
    path = tmp_path / "a.npz"
    np.savez_compressed(path, a=np.arange(9))
    for whole in (path.read_bytes(), npy_bytes(np.arange(9))):
        for length in range(len(whole)):
            path.write_bytes(whole[:length])
            with pytest.raises(ValueError, match=r"a\.npz: .*truncated"):
                vast.load(path)


def test_a_flipped_bit_in_an_archive_is_found(tmp_path):
    path = tmp_path / "a.npz"
    np.savez(path, a=np.full(99, 0x55, np.uint8))
    path.write_bytes(path.read_bytes().replace(b"UUUU", b"UUUT", 1))
    with pytest.raises(ValueError, match=r"member 'a'.*CRC"):
        vast.load(path)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"1,2,3\n4,5,6\n", "not in the .npy format"),
        (b"\x93NUMPY\x09\0\0\0", "version 9"),
        (b"\x93NUMPY\2\0\xff\xff\xff\xff", "header claims"),
        (npy_bytes(np.array([None])), "pickled"),
        (npy_bytes(np.zeros(1, "i4,f4")), "records"),
        (npy_bytes(np.array(["a"])), "'<U1'"),
        (npy_bytes(np.zeros(1, "M8[s]")), r"'<M8\[s\]'"),
        (with_header("{'descr': '<f4', 'shape': (1,)}"), "fortran_order"),
        (with_header("{'descr': '<f4', 'fortran_order': False, 'shape': (-1,)}"), "shape"),
        (
            with_header(f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({2**50},)}}"),
            "truncated",
        ),
        (
            with_header(f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({2**70},)}}"),
            "too large",
        ),
        (
            with_header(f"{{'descr': '<f4', 'fortran_order': False, 'shape': {(1,) * 33}}}"),
            "33 axes",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_file_is_named(contents, message, tmp_path):
    (tmp_path / "a.npy").write_bytes(contents)
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive:
        archive.writestr("a.npy", contents)
    for name in ("a.npy", "a.npz"):
        with pytest.raises(ValueError, match=f"{name}: .*{message}"):
            vast.load(tmp_path / name)


def test_a_failed_save_leaves_the_folder_as_it_was(tmp_path):
    symbol = vast.Graph().add_input("x", vast.bool, ())
    (tmp_path / "old.npz").write_bytes(b"old")
    for name in ("old.npz", "new.npz"):
        with pytest.raises(TypeError, match="symbolic"):
            vast.savez(tmp_path / name, a=vast.empty(9), b=symbol)
    with pytest.raises(FileNotFoundError, match=r"cannot write .*missing/a\.npy"):
        vast.save(tmp_path / "missing/a.npy", vast.empty(1))
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"old.npz": b"old"}


def test_a_save_keeps_links_and_permissions(tmp_path):
    target, link = tmp_path / "target.npy", tmp_path / "link.npy"
    target.touch(mode=0o600)
    link.symlink_to(target)
    vast.save(link, vast.asarray([1]))
    assert (link.is_symlink(), target.stat().st_mode & 0o777, np.load(target).tolist()) == (
        True,
        0o600,
        [1],
    )


def test_a_save_through_a_link_makes_its_target(tmp_path):
    (tmp_path / "link.npy").symlink_to("target.npy")
    vast.save(os.fsencode(tmp_path / "link.npy"), vast.asarray([1]))
    assert np.load(tmp_path / "target.npy").tolist() == [1]


def test_a_process_that_is_killed_in_a_save_leaves_nothing(tmp_path):
    try:
        os.close(os.open(tmp_path, os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        pytest.skip("the file system has no files without a name")
    program = f"""
import resource, signal, vast
x = vast.ones(9999, device="cpu")
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))
vast.save("{tmp_path}/a.npy", x)
"""
    assert run_command(sys.executable, "-c", program).returncode == -signal.SIGXFSZ
    assert list(tmp_path.iterdir()) == []


def test_updates_of_an_archive_take_turns_and_keep_its_compression(tmp_path):
    path = tmp_path / "a.npz"
    np.savez_compressed(path, big=np.zeros(10**6))
    file, x = Gio.File.new_for_path(str(path)), vast.ones(2)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: Vast.save_npz(file, [name], [x], Vast.NpzFlags.UPDATE), "abcd"))
    assert sorted(vast.load(path)) == ["a", "b", "big", "c", "d"]
    assert path.stat().st_size < 10**5


def test_an_array_is_found_in_a_member_of_any_name(tmp_path):
    contents = io.BytesIO()
    np.save(contents, [1, 2])
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive:
        for name, data in [("a", contents.getvalue()), ("notes", "Rain"), ("folder/", "")]:
            archive.writestr(name, data)
    file = Gio.File.new_for_path(str(tmp_path / "a.npz"))
    Vast.save_npz(file, ["b"], [vast.asarray([3])], Vast.NpzFlags.UPDATE)
    arrays = vast.load(tmp_path / "a.npz")
    assert {name: x.tolist() for name, x in arrays.items()} == {"a": [1, 2], "b": [3]}
    with zipfile.ZipFile(tmp_path / "a.npz") as archive:
        assert archive.read("notes") == b"Rain"


def test_a_name_that_would_not_read_back_is_refused(tmp_path):
    with pytest.raises(ValueError, match="backslash"):
        vast.savez(tmp_path / "a.npz", **{"a\\b": vast.ones(1)})
    with pytest.raises(ValueError, match=r"no \.gz files"):
        vast.savetxt(tmp_path / "a.csv.gz", vast.ones(1))


@pytest.mark.parametrize(
    ("pixels", "levels"),
    [
        (np.uint8([[0, 1, 200]]), [[0, 1, 200]]),
        ([[0.2, 0.6], [np.nan, np.inf]], [[51, 153], [0, 255]]),
        ([[0.4, 0.6, 1.0000001]], [[102, 153, 255]]),
        ([[-10, 0, 40]], [[0, 51, 255]]),
        ([[-0.02, 0.2, 1.01, 1.05]], [[0, 51, 255, 255]]),
        ([[0.2] * 20 + [900, -3]], [[51] * 20 + [255, 0]]),
        ([[0.0] * 40 + [100, 500]], [[0] * 40 + [51, 255]]),
        ([[-0.02, 0, 0.08]], [[0, 51, 255]]),
        ([[1] * 20 + [0, 5]], [[51] * 20 + [0, 255]]),
        ([[True], [False]], [[255], [0]]),
        ([[[1.0, 0, 0.2], [0, 1, 0]]], [[255, 0, 51, 0, 255, 0]]),
    ],
)
def test_an_image_maps_values_to_levels(pixels, levels, tmp_path):
    Vast.save_png(Gio.File.new_for_path(str(tmp_path / "a.png")), vast.asarray(pixels))
    assert read_png(tmp_path / "a.png").tolist() == levels


def test_a_range_says_what_is_black_and_white(tmp_path):
    vast.save_png(tmp_path / "a.png", np.uint8([[0, 10, 12, 20, 30]]), range=(10, 20))
    assert read_png(tmp_path / "a.png").tolist() == [[0, 0, 51, 255, 255]]
    with pytest.raises(ValueError, match="two different finite numbers"):
        vast.save_png(tmp_path / "a.png", vast.ones((1, 1)), range=(1, 1))


@pytest.mark.parametrize("other", [["a"], [None], np.zeros(1, "i4,f4"), np.zeros(1, "M8[s]")])
def test_a_foreign_member_fails_only_when_it_is_taken(other, tmp_path):
    np.savez(tmp_path / "a.npz", a=[1], other=other, b=[2])
    members = vast.load(tmp_path / "a.npz")
    assert list(members) == ["a", "other", "b"]
    assert (members["a"].tolist(), members["b"].tolist()) == ([1], [2])
    with pytest.raises(ValueError, match="member 'other'"):
        members["other"]


@pytest.mark.parametrize("damaged", [b"x_9.npy", b"x_1.npy", b"x_0.npx"])
@pytest.mark.parametrize("save", [np.savez, vast.savez])
def test_a_damaged_name_is_found(save, damaged, tmp_path):
    path = tmp_path / "a.npz"
    save(path, x_0=np.zeros(1), x_1=np.ones(1))
    path.write_bytes(path.read_bytes().replace(b"x_0.npy", damaged, 1))
    with pytest.raises(ValueError, match="damaged: its directory does not list"):
        vast.load(path)


@pytest.mark.parametrize("code", ["<f2", ">f2"])
def test_every_float16_is_widened(code, tmp_path):
    halves = np.arange(2**16, dtype="uint16").view("float16").reshape(256, 256).T
    np.save(tmp_path / "a.npy", halves.astype(code))
    assert_same(vast.load(tmp_path / "a.npy"), halves.astype("float32"))
