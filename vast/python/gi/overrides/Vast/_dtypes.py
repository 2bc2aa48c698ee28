"""NumPy's dtypes as Vast's, and Vast's as NumPy's."""

import functools
import operator
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from ._errors import Vast

_DTYPE_NAMES = """
    bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 complex64 complex128
"""
DTYPES = {name: getattr(Vast.DType, name.upper()) for name in _DTYPE_NAMES.split()}
# The dtype of each of NumPy's real scalar types, once NumPy is imported.
SCALAR_DTYPES: dict[type, Any] = {}

_DTYPE_ATTRIBUTES = """
    alignment base byteorder char descr fields flags hasobject isalignedstruct isbuiltin isnative
    metadata name names ndim newbyteorder num shape str subdtype
"""
_DType, _NO_DTYPE = Vast.DType, Vast.DType.INVALID


class HostOnlyError(TypeError):
    """A dtype, an object or an option that Vast lacks. `vast.numpy` leaves the call to NumPy."""

    def __init__(self, message: str = "Vast lacks this case", *, warns: bool = True) -> None:
        super().__init__(message)
        self.warns = warns


@functools.cache
def import_numpy() -> ModuleType:
    """NumPy is needed only by programs that exchange data with it."""
    import numpy  # noqa: PLC0415

    SCALAR_DTYPES.update({numpy.dtype(x).type: DTYPES[x] for x in DTYPES if "complex" not in x})
    return numpy


@functools.lru_cache(maxsize=256)
def _find_dtype(dtype: Any) -> Any:
    """NumPy takes microseconds to name a dtype."""
    return DTYPES.get(import_numpy().dtype(dtype).name)


def has_dtype(host: Any) -> bool:
    """Whether Vast has the dtype of one of NumPy's arrays or scalars."""
    return _find_dtype(host.dtype) is not None


def to_dtype(dtype: object) -> Any:
    """Takes Vast's dtypes and whatever NumPy takes. None asks for the dtype to be inferred."""
    if dtype is None or type(dtype) is _DType:
        return dtype or _NO_DTYPE
    # NumPy's dtypes and scalar types, and names, are fit to be keys.
    is_key = isinstance(dtype, (type, str)) or type(dtype).__module__ == "numpy.dtypes"
    own = _find_dtype(dtype if is_key else import_numpy().dtype(dtype))
    if own is None:
        raise HostOnlyError(
            f"{import_numpy().dtype(dtype).name} arrays are not supported", warns=False
        )
    return own


def _dtype_equals(self: Any, other: object) -> bool:
    """NumPy's names and scalar types stand for the same dtypes."""
    if isinstance(other, int):
        return int(self) == int(other)
    try:
        return other is not None and bool(self) and bool(self.dtype == other)
    except (TypeError, ValueError):
        return False


def _pass_to_numpy(_self: Any, function: Any, _types: object, arguments: Any, keywords: Any) -> Any:
    """`numpy.result_type` and its kin would take a dtype for the integer that it also is."""

    def convert(x: Any) -> Any:
        return x.dtype if isinstance(x, Vast.DType) else x

    return function(*map(convert, arguments), **{key: convert(x) for key, x in keywords.items()})


class _PassesForNumpyDtype:
    """Makes `isinstance(dtype, numpy.dtype)` true, which libraries such as xarray insist on."""

    __slots__ = ()

    @property  # type: ignore[misc]
    def __class__(self: Any) -> type:
        return type(self.dtype) if self and "numpy" in sys.modules else type(self)


def _define_cached(name: str, compute: Callable[[Any], Any]) -> None:
    attribute = functools.cached_property(compute)
    attribute.__set_name__(Vast.DType, name)
    setattr(Vast.DType, name, attribute)


def _define_dtype_members() -> None:
    """A dtype has the attributes, the hash and the order of NumPy's, not those of an integer."""
    cls = Vast.DType
    cls.__bases__ = (_PassesForNumpyDtype, *cls.__bases__)
    cls.__reduce_ex__ = lambda self, _protocol: (to_dtype, (str(self) if self else None,))
    cls.__eq__ = _dtype_equals
    cls.__ne__ = lambda self, other: not _dtype_equals(self, other)
    cls.__hash__ = lambda self: hash(self.dtype) if self else 0
    cls.__str__ = lambda self: cls.get_name(self)
    cls.__repr__ = lambda self: f"vast.{self!s}"
    cls.__format__ = lambda self, spec: format(str(self), spec)
    cls.__array_function__ = _pass_to_numpy
    # NumPy takes any object with this attribute as a dtype.
    _define_cached("dtype", lambda self: import_numpy().dtype(str(self)))
    _define_cached("type", lambda self: self.dtype.type)
    _define_cached("kind", lambda self: str(self)[0])
    _define_cached("itemsize", lambda self: cls.get_size(self))
    for name in _DTYPE_ATTRIBUTES.split():
        setattr(cls, name, property(operator.attrgetter(f"dtype.{name}")))
    for compare in (operator.lt, operator.le, operator.gt, operator.ge):
        setattr(cls, f"__{compare.__name__}__", lambda self, x, f=compare: f(self.dtype, x))


_define_dtype_members()
