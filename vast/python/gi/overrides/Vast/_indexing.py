"""The items and values of an index that are neither arrays nor plain numbers."""

import contextlib
import operator
from typing import Any

from ._conversions import from_host, is_host_data, require_operand
from ._dtypes import import_numpy
from ._extents import Unknown


def to_item(array: Any, item: Any) -> Any:
    """Gives an integer or an array."""
    if isinstance(item, bool) or is_host_data(item):
        host = import_numpy().asarray(item)
        if host.ndim == 0 and host.dtype.kind in "iu":
            return operator.index(host)
        if host.size > 0 and host.dtype.kind not in "biu":
            raise IndexError(f"an index is an integer or a mask, not {host.dtype}")
        dtype = None if host.dtype.kind in "biu" else "int64"
        return from_host(host, dtype, array.device, copy=True)
    with contextlib.suppress(*[] if isinstance(item, Unknown) else [TypeError]):
        return int(operator.index(item))
    raise IndexError(
        f"an index is an integer, a slice, an array, None or ..., not {type(item).__name__}"
    )


def to_value(array: Any, value: object) -> Any:
    """NumPy converts what is no number, such as the text "1.5"."""
    if isinstance(value, int | float | complex | Unknown) and not is_host_data(value):
        return require_operand(value, array)
    return from_host(value, array.dtype, array.device, copy=None)
