"""Facts about dtypes, devices and the namespace."""

from dataclasses import dataclass
from typing import Any

from vast._bindings import (
    DTYPES,
    Array,
    Device,
    DeviceLike,
    DType,
    Number,
    Vast,
    require_operand,
    to_device,
    to_dtype,
)

_MAX_RANK = 32


@dataclass(frozen=True)
class FloatInfo:
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType

    @property
    def tiny(self) -> float:
        return self.smallest_normal


@dataclass(frozen=True)
class IntegerInfo:
    bits: int
    max: int
    min: int
    dtype: DType


def _dtype_of(value: Array | DType) -> Any:
    if value is None:
        raise TypeError("None is not a dtype")
    return value.dtype if isinstance(value, Array) else to_dtype(value)


def finfo(type: Array | DType, /) -> FloatInfo:
    """Describes a float, or each part of a complex number."""
    real = Vast.DType.get_real(_dtype_of(type))
    _, highest, eps, smallest = Vast.DType.get_float_limits(real)
    return FloatInfo(8 * real.itemsize, eps, highest, -highest, smallest, real)


def iinfo(type: Array | DType, /) -> IntegerInfo:
    """Describes an integer dtype."""
    dtype = _dtype_of(type)
    _, lowest, highest = Vast.DType.get_integer_limits(dtype)
    return IntegerInfo(8 * dtype.itemsize, highest, lowest, dtype)


def can_cast(from_: Array | DType, to: DType, /) -> bool:
    """Checks whether promotion may turn one dtype into another."""
    return Vast.DType.can_cast(_dtype_of(from_), _dtype_of(to))


def isdtype(dtype: DType, kind: DType | str | tuple[DType | str, ...]) -> bool:
    """Checks a dtype against another, a kind such as "integral", or a tuple of those."""
    if isinstance(kind, tuple):
        return any(isdtype(dtype, one) for one in kind)
    if isinstance(kind, str):
        return Vast.DType.is_of_kind(_dtype_of(dtype), kind)
    return _dtype_of(dtype) == _dtype_of(kind)


def result_type(*arrays_and_dtypes: Array | DType | Number) -> DType:
    """Promotes arrays, dtypes and Python's numbers."""

    def is_operand(x: object) -> bool:
        return isinstance(x, Array) or type(x) in (bool, int, float, complex)

    operands = [require_operand(x) for x in arrays_and_dtypes if is_operand(x)]
    dtypes = [
        _dtype_of(getattr(x, "dtype", x) if hasattr(x, "ndim") and not isinstance(x, type) else x)
        for x in arrays_and_dtypes
        if not is_operand(x)
    ]
    return Vast.result_type(operands, dtypes)


class NamespaceInfo:
    """What `__array_namespace_info__()` gives."""

    def capabilities(self) -> dict[str, bool | int]:
        return {
            "boolean indexing": True,
            "data-dependent shapes": True,
            "max dimensions": _MAX_RANK,
        }

    def default_device(self) -> Device:
        return Vast.Device.get_current()

    def devices(self) -> tuple[Device, ...]:
        return tuple(Device.list())

    def default_dtypes(self, *, device: DeviceLike = None) -> dict[str, DType]:
        """They are the same on each device, also on one that cannot compute in float64."""
        to_device(device)
        names = {
            "real floating": "float64",
            "complex floating": "complex128",
            "integral": "int64",
            "indexing": "int64",
        }
        return {kind: DTYPES[name] for kind, name in names.items()}

    def dtypes(
        self, *, device: DeviceLike = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, DType]:
        is_wide = (to_device(device) or self.default_device()).has_float64()
        return {
            name: dtype
            for name, dtype in DTYPES.items()
            if (kind is None or isdtype(dtype, kind))
            and (is_wide or Vast.DType.get_real(dtype) != DTYPES["float64"])
        }


def __array_namespace_info__() -> NamespaceInfo:  # noqa: N807
    """Tells what the namespace supports."""
    return NamespaceInfo()
