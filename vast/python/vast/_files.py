"""NumPy's .npy and .npz files. A save that fails leaves an existing file as it was."""

import os
from pathlib import Path
from typing import Any, TypeAlias

from gi.repository import Gio

from vast._bindings import Array, DeviceLike, Vast, to_device
from vast._creation import asarray

FilePath: TypeAlias = str | os.PathLike[str]


def _to_file(path: FilePath, suffix: str = "") -> Any:
    name = os.fspath(path)
    return Gio.File.new_for_path(name if name.endswith(suffix) else name + suffix)


def _to_array(data: object) -> Array:
    return data if isinstance(data, Array) else asarray(data, device="cpu")


def load(path: FilePath, *, device: DeviceLike = None) -> Any:
    """Reads the array in an .npy file, or a dict of all those in an .npz file."""
    file = _to_file(path)
    with Path(path).open("rb") as stream:
        is_archive = stream.read(2) == b"PK"
    if not is_archive:
        return Vast.load_npy(file, to_device(device))
    arrays, names = Vast.load_npz_all(file, to_device(device))
    return dict(zip(names, arrays, strict=True))


def save(path: FilePath, x: Array) -> None:
    """Writes an array. As in NumPy, a name that does not end in .npy gains that."""
    Vast.save_npy(_to_file(path, ".npy"), _to_array(x))


def _save_archive(
    path: FilePath, unnamed: tuple[Array, ...], named: dict[str, Array], flags: int
) -> None:
    names = [*(f"arr_{number}" for number in range(len(unnamed))), *named]
    arrays = [_to_array(x) for x in (*unnamed, *named.values())]
    Vast.save_npz(_to_file(path, ".npz"), names, arrays, flags)


def savez(path: FilePath, /, *unnamed: Array, **named: Array) -> None:
    """Writes arrays to an .npz file. Unnamed ones become arr_0, arr_1 and so on."""
    _save_archive(path, unnamed, named, Vast.NpzFlags.NONE)


def savez_compressed(path: FilePath, /, *unnamed: Array, **named: Array) -> None:
    """Like `savez`, with compression."""
    _save_archive(path, unnamed, named, Vast.NpzFlags.COMPRESS)
