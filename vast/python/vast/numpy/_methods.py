"""The methods and attributes of NumPy's arrays, for Vast's. The override looks them up here."""

import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from vast._bindings import Array, HostOnlyError, Vast, exchange, to_integers
from vast.numpy._creation import arrange
from vast.numpy._dispatch import UFUNCS, apply_function, apply_ufunc, find_function
from vast.numpy._host import run_on_host
from vast.numpy._registry import Registry, convert, copy_array, is_dense, to_array, to_dtype

_FUNCTIONS = """
    all any argmax argmin argpartition argsort cumprod cumsum diagonal dot max mean min
    nonzero prod put ravel repeat round searchsorted squeeze std sum swapaxes take trace var
"""
_IF_NEEDED = Vast.CopyMode.IF_NEEDED

METHODS = Registry({name: find_function(getattr(np, name)) for name in _FUNCTIONS.split()})
METHODS.update(apply_function=apply_function, apply_ufunc=apply_ufunc)

_choose, _clip, _compress, _reshape, _sort, _transpose = (
    find_function(getattr(np, name))
    for name in ("choose", "clip", "compress", "reshape", "sort", "transpose")
)


def _on_host(name: str, *, warns: bool) -> Callable[..., Any]:
    original = getattr(np.ndarray, name)
    return lambda *arguments, **options: run_on_host(original, arguments, options, warns=warns)


METHODS.update({x: _on_host(x, warns=True) for x in ("byteswap", "getfield", "setfield")})
METHODS.update({x: _on_host(x, warns=False) for x in ("dump", "dumps", "partition", "tofile")})
METHODS["view"] = _on_host("view", warns=False)


@METHODS()
def astype(
    self: Array,
    dtype: Any,
    order: str = "K",
    casting: Any = "unsafe",
    subok: bool = True,
    copy: bool = True,
) -> Any:
    try:
        own = to_dtype(float if dtype is None else dtype)
        if casting != "unsafe" and not np.can_cast(self.dtype.dtype, own.dtype, casting):
            raise TypeError(f"astype: the rule '{casting}' does not cast {self.dtype} to {own}")
        x = convert(self, own)
        if x is not self and order == "K":
            return x
        return arrange(x, order, copy=copy and x is self)
    except HostOnlyError:
        return run_on_host(np.ndarray.astype, (self, dtype, order, casting), {}, warns=False)


@METHODS()
def copy(self: Array, order: str = "C") -> Array:
    return Vast.astype(self, self.dtype) if order == "C" else arrange(self, order, copy=True)


@METHODS("conj", "conjugate")
def conjugate(self: Array) -> Array:
    return UFUNCS[np.conjugate](self) if self.dtype.kind == "c" else self


@METHODS()
def reshape(self: Array, first: Any, /, *rest: Any, **options: Any) -> Array:
    shape = (first, *rest) if rest else first
    if options or self.ndim == 0:
        return _reshape(self, shape, **options)
    return Vast.reshape(self, to_integers(shape), _IF_NEEDED)


@METHODS()
def choose(self: Array, *choices: Any, **options: Any) -> Array:
    return _choose(self, choices[0] if len(choices) == 1 else choices, **options)


@METHODS()
def transpose(self: Array, *axes: Any) -> Array:
    return _transpose(self, axes[0] if len(axes) == 1 else axes or None)


@METHODS()
def flatten(self: Array, order: str = "C") -> Array:
    return _reshape(self, -1, copy=True) if order == "C" else copy_array(self.ravel(order))


@METHODS()
def sort(self: Array, axis: int = -1, *arguments: Any, **options: Any) -> None:
    self[...] = _sort(self, operator.index(axis), *arguments, **options)


METHODS.update(
    clip=lambda self, min=None, max=None, out=None, **rest: _clip(self, min, max, out, **rest),
    compress=lambda self, condition, *rest, **options: _compress(condition, self, *rest, **options),
)


@METHODS()
def resize(self: Array, *_shape: Any, **_options: Any) -> None:
    raise ValueError("a Vast array keeps its shape; numpy.resize and reshape give a new array")


@METHODS()
def setflags(self: Array, write: Any = None, align: Any = None, uic: Any = None) -> None:
    if write is not None and bool(write) == self.is_read_only():
        raise ValueError(
            "a Vast array stays writable or read-only; broadcast_to(x, x.shape) gives a read-only "
            "view, and x.copy() a writable array"
        )


@METHODS("flags")
class Flags:
    """What `x.flags` gives."""

    _LETTERS = {"C": "c_contiguous", "F": "f_contiguous", "W": "writeable", "A": "aligned"}  # noqa: RUF012
    __slots__ = ("_array",)
    aligned = True
    writebackifcopy = False

    def __init__(self, array: Array) -> None:
        self._array = array

    c_contiguous = contiguous = property(lambda self: is_dense(self._array))
    f_contiguous = fortran = property(lambda self: is_dense(self._array.T))
    fnc = property(lambda self: self.f_contiguous and not self.c_contiguous)
    forc = property(lambda self: self.f_contiguous or self.c_contiguous)
    writeable = property(
        lambda self: not self._array.is_read_only(), lambda self, on: setflags(self._array, on)
    )

    def __getitem__(self, key: str) -> bool:
        return getattr(self, self._LETTERS.get(key, key.lower()))

    def __setitem__(self, key: str, value: bool) -> None:
        setattr(self, self._LETTERS.get(key, key.lower()), value)

    def __repr__(self) -> str:
        return "".join(f"  {name.upper()} : {self[name]}\n" for name in self._LETTERS.values())


@METHODS("flat")
class FlatIterator:
    """What `x.flat` gives: the elements in row-major order, to be read or written by position."""

    def __init__(self, array: Array) -> None:
        self.base, self.index = array, 0

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> Iterator[Array]:
        return self

    def __next__(self) -> Array:
        if self.index >= len(self):
            raise StopIteration
        self.index += 1
        return self[self.index - 1]

    def __getitem__(self, key: Any) -> Array:
        if isinstance(key, int | np.integer):
            return self.base[np.unravel_index(range(len(self))[key], self.base.shape)]
        picked = self.base.reshape(-1)[key]
        return copy_array(picked) if picked.ndim else picked

    def __setitem__(self, key: Any, value: Any) -> None:
        """Values that are too few start again, as in NumPy."""
        line, values = self.base.reshape(-1), to_array(value, self.base)
        if values.size == 0:
            return
        if values.ndim > 0:
            value = np.resize(values, line[key].shape)
        if is_dense(self.base):
            line[key] = value
        else:
            line = copy_array(line)
            line[key] = value
            self.base[...] = line.reshape(self.base.shape)

    def copy(self) -> Array:
        return self.base.flatten()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.base.reshape(-1), dtype=dtype, copy=copy)

    def __eq__(self, other: object) -> Any:
        return self.copy() == other

    def __ne__(self, other: object) -> Any:
        return self.copy() != other

    __hash__ = None  # type: ignore[assignment]


@METHODS("item")
def read_item(self: Array, *position: Any) -> Any:
    index = position[0] if len(position) == 1 else position
    if isinstance(index, tuple) and len(index) != self.ndim:
        raise ValueError(f"item: {len(index)} indices are given for {self.ndim} axes")
    return (self[index] if isinstance(index, tuple) else FlatIterator(self)[index]).item()


METHODS.update(
    ctypes=lambda self: exchange.view_on_host(self, writable=not self.is_read_only()).ctypes,
    data=lambda self: exchange.view_on_host(self, writable=False).data,
)
