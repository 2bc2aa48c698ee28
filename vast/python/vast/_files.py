"""NumPy's files, tables and pictures. A save that fails leaves an existing file as it was."""

import math
import operator
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, TypeAlias

from gi.repository import Gio

from vast._bindings import Array, DeviceLike, DType, Vast, to_device, to_dtype
from vast._creation import asarray

FilePath: TypeAlias = str | os.PathLike[str]


def _to_file(path: FilePath, suffix: str = "") -> Any:
    name = os.fsdecode(path)
    return Gio.File.new_for_path(name if name.endswith(suffix) else name + suffix)


def _to_array(data: object) -> Array:
    return data if isinstance(data, Array) else asarray(data, device="cpu")


class _MixedArchive(Mapping[str, Array]):
    """An archive that also holds text or records. Taking such a member raises the reason."""

    def __init__(self, file: Any, names: list[str], arrays: dict[str, Array]) -> None:
        self._file = file
        self._members = {name: arrays.get(name) for name in names}

    def __getitem__(self, name: str) -> Array:
        array = self._members[name]
        return Vast.load_npz(self._file, name, None) if array is None else array

    def __contains__(self, name: object) -> bool:
        return name in self._members

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)


def load(path: FilePath, *, device: DeviceLike = None) -> Any:
    """Reads the array in an .npy file, or a dict of all those in an .npz file.

    A member that holds text, records or pickles raises an error only when it is taken.
    """
    file = _to_file(path)
    with Path(os.fsdecode(path)).open("rb") as stream:
        is_archive = stream.read(2) == b"PK"
    if not is_archive:
        return Vast.load_npy(file, to_device(device))
    arrays, names = Vast.load_npz_all(file, to_device(device))
    loaded, listed = dict(zip(names, arrays, strict=True)), Vast.list_npz(file)
    return loaded if len(listed) == len(names) else _MixedArchive(file, listed, loaded)


def save(path: FilePath, x: Array) -> None:
    """Writes an array. As in NumPy, a name that does not end in .npy gains that."""
    Vast.save_npy(_to_file(path, ".npy"), _to_array(x))


def load_image(path: FilePath, *, stack: bool = False, device: DeviceLike = None) -> Array:
    """Reads a PNG, JPEG or TIFF as (height, width) or (height, width, channels), in its own dtype.

    With `stack`, all the pages of a TIFF are read, along a new first axis.
    """
    read = Vast.load_image_stack if stack else Vast.load_image
    return read(_to_file(path), to_device(device))


def save_image(
    path: FilePath, x: Array, *, range: tuple[float, float] | None = None, bits: int | None = None
) -> None:
    """Writes a .png, .jpg or .tif. A TIFF keeps any dtype, and a PNG keeps uint8 and uint16.

    Other arrays become levels as in `save_png`, and so does any if `range` or `bits` is given.
    `bits` is 8 or 16.
    """
    black, white = (math.nan, math.nan) if range is None else map(float, range)
    if bits not in (None, 8, 16):
        raise ValueError(f"a picture has levels of 8 or 16 bits, not {bits}")
    Vast.save_image_with_levels(_to_file(path), _to_array(x), bits or 0, black, white)


def save_png(path: FilePath, x: Array, *, range: tuple[float, float] | None = None) -> None:
    """Writes rows of grey values, or of pixels with up to four channels, as an 8-bit image.

    `range` gives the values that become black and white. Without it they are 0 and 255 for uint8.
    For other dtypes they are 0 and 1, or the lowest and highest value if many lie far outside.
    """
    if range is None:
        Vast.save_png(_to_file(path), _to_array(x))
    else:
        black, white = range
        Vast.save_png_with_range(_to_file(path), _to_array(x), float(black), float(white))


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


def loadtxt(
    path: FilePath,
    dtype: DType = None,
    *,
    delimiter: str | None = None,
    decimal: str | None = None,
    comments: str | None = "auto",
    skiprows: int = 0,
    header: int | None = None,
    empty_rows: Literal["auto", "skip", "keep"] = "auto",
    usecols: int | str | Iterable[int | str] | None = None,
    unpack: bool = False,
    ndmin: int = 0,
    device: DeviceLike = None,
) -> Array:
    """Reads a table of numbers. It finds the delimiter, decimal mark and header by itself.

    `usecols` chooses columns by position or by name. As in NumPy, axes of one element are dropped
    down to `ndmin`, and `unpack` transposes.

    The other options settle what is ambiguous. `header` is the number of rows above the data,
    `comments` the character that starts a comment, or None, and `empty_rows` says whether a row of
    empty cells is skipped or kept as NaN.
    """
    columns = (
        usecols if isinstance(usecols, Iterable) and not isinstance(usecols, str) else [usecols]
    )
    columns = list(columns)
    if ndmin not in (0, 1, 2) or skiprows < 0 or not columns:
        raise ValueError("ndmin must be 0, 1 or 2, skiprows not negative, and usecols not empty")
    if (header or 0) < 0 or empty_rows not in ("auto", "skip", "keep"):
        raise ValueError("header must not be negative, and empty_rows must be auto, skip or keep")
    reader = Vast.TableReader.new()
    reader.set_header_rows(-1 if header is None else operator.index(header))
    reader.set_comment_sign(None if comments == "auto" else comments or "")
    reader.set_empty_rows(getattr(Vast.EmptyRows, empty_rows.upper()))
    reader.set_marks(delimiter, decimal)
    reader.set_skipped_lines(operator.index(skiprows))
    for column in columns:
        if isinstance(column, str):
            reader.add_named_column(column)
        elif column is not None:
            reader.add_column(operator.index(column))

    table = reader.read(_to_file(path), to_device(device), to_dtype(dtype))
    for axis in (1, 0):
        table = (
            Vast.squeeze(table, [axis]) if table.shape[axis] == 1 and table.ndim > ndmin else table
        )
    return table.T if unpack and table.ndim == 2 else table


def savetxt(
    path: FilePath,
    x: Array,
    *,
    delimiter: str | None = None,
    header: str = "",
    comments: str = "# ",
) -> None:
    """Writes a table that reads back exactly. A .csv has commas, a .tsv tabs, others spaces.

    As in NumPy, each line of the header starts with `comments`.
    """
    suffix = Path(os.fsdecode(path)).suffix.lower()
    if suffix in (".gz", ".bz2", ".xz"):
        raise ValueError(f"Vast writes no {suffix} files; savez_compressed saves space")
    usual = {".csv": ",", ".tsv": "\t"}.get(suffix, " ")
    first_lines = "\n".join(comments + line for line in header.splitlines())
    Vast.save_table(_to_file(path), _to_array(x), delimiter or usual, first_lines)
