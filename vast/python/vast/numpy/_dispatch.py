"""Which way a call goes: to Vast's version of a function, to NumPy on the host, or to neither."""

import functools
import inspect
import operator
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

import numpy as np

from vast._bindings import Array, Device, HostOnlyError, UfuncBase, Vast, conversions, methods
from vast.numpy import (
    _creation,
    _fourier,
    _joining,
    _linalg,
    _numerics,
    _order,
    _products,
    _selection,
    _shapes,
    _statistics,
    _ufuncs,
)
from vast.numpy._host import run_on_host

_Function = Callable[..., Any]

_MODULES = (
    _creation,
    _fourier,
    _joining,
    _linalg,
    _numerics,
    _order,
    _products,
    _selection,
    _shapes,
    _statistics,
)
_NUMBERS = frozenset((bool, int, float, complex, np.float64, np.int64))
_OPERANDS = frozenset((Array, bool, int, float, complex))
# The host is the only place for these, so they do not warn.
_HOST_WORK = """
    array2string array_repr array_str base_repr binary_repr common_type format_float_positional
    format_float_scientific from_dlpack frombuffer fromfile fromiter fromstring genfromtxt
    isscalar iterable load loadtxt may_share_memory min_scalar_type save savetxt savez
    savez_compressed shares_memory
"""
_QUIET = {getattr(np, name) for name in _HOST_WORK.split()}
_ARRAYS = (Array, np.ndarray)

methods.ROUTINES.update(
    {getattr(np, x): getattr(Vast, own) for x, own in _ufuncs.OWN_NAMES.items() if x != "vecdot"}
)


def _wrap(original: _Function, own: _Function, *, needs_array: bool) -> _Function:
    """Gives a function that tries `own`, which may lack some of the parameters of `original`."""

    def function(*arguments: Any, **options: Any) -> Any:
        if (
            (arguments and type(arguments[0]) is Array)
            or not needs_array
            or conversions.holds_array((*arguments, *options.values()), _ARRAYS)
        ):
            try:
                return own(*arguments, **options)
            except TypeError as error:
                # Arguments that do not fit the parameters fail before `own` has a frame.
                is_mismatch = error.__traceback__ is not None and not error.__traceback__.tb_next
                if not (is_mismatch or isinstance(error, HostOnlyError)):
                    raise
                warns = getattr(error, "warns", True)
            warns = warns and conversions.holds_array((*arguments, *options.values()))
            return run_on_host(original, arguments, options, warns=warns)
        return run_on_host(original, arguments, options, warns=False)

    return function


def _wrap_missing(original: _Function) -> _Function:
    warns = original not in _QUIET
    return lambda *arguments, **options: run_on_host(original, arguments, options, warns=warns)


class Ufunc(UfuncBase):
    """One of NumPy's ufuncs, with its methods and attributes."""

    def __init__(self, original: np.ufunc) -> None:
        super().__init__(original)
        self._original = original
        self._n_inputs = original.nin
        self.__name__, self.__doc__ = original.__name__, original.__doc__
        self._call = self._wrap_method("__call__", original)
        for name in ("accumulate", "at", "outer", "reduce", "reduceat"):
            setattr(self, name, self._wrap_method(name, getattr(original, name)))

    def _wrap_method(self, name: str, original: _Function) -> _Function:
        own = functools.partial(_ufuncs.METHODS[name], self._original)
        return _wrap(original, own, needs_array=True)

    def _call_generally(self, *inputs: Any, **options: Any) -> Any:
        """The base class has tried the routine of a plain call on arrays."""
        is_plain = not options and len(inputs) == self._n_inputs
        if is_plain and type(inputs[0]) in _NUMBERS and type(inputs[-1]) in _NUMBERS:
            return self._original(*inputs)
        return self._call(*inputs, **options)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._original, name)

    def __repr__(self) -> str:
        return repr(self._original)

    def __reduce__(self) -> tuple[Any, ...]:
        return Ufunc, (self._original,)


def _look_up(name: str) -> Any:
    """Gives None for a function that the installed NumPy is too old to have."""
    try:
        return operator.attrgetter(name)(np)
    except AttributeError:
        return None


# NumPy's functions and ufuncs are the keys, so that a stranger of the same name is never taken.
UFUNCS = {x: Ufunc(x) for x in vars(np).values() if isinstance(x, np.ufunc)}
FUNCTIONS = {
    original: _wrap(original, own, needs_array=module is not _creation)
    for module in _MODULES
    for name, own in module.FUNCTIONS.items()
    if (original := _look_up(name)) is not None
}


@functools.cache
def list_device_functions() -> tuple[str, ...]:
    """Names the functions and ufuncs that run on the device."""
    functions = [name for module in _MODULES for name in module.FUNCTIONS if _look_up(name)]
    ufuncs = [name for name in np.__all__ if _ufuncs.is_on_device(vars(np).get(name))]
    return tuple(sorted(functions + ufuncs))


def find_function(original: _Function) -> _Function:
    return FUNCTIONS.get(original) or _wrap_missing(original)


def mirror(
    module: ModuleType,
    namespace: dict[str, Any],
    wrap: Callable[[_Function], _Function] = find_function,
) -> tuple[list[str], Callable[[str], Any], Callable[[], list[str]]]:
    """Gives the `__all__`, `__getattr__` and `__dir__` of a module that stands for one of NumPy."""
    public = getattr(module, "__all__", [x for x in dir(module) if not x.startswith("_")])

    def find(name: str) -> Any:
        if name.startswith("__") and name not in public:
            raise AttributeError(f"module {namespace['__name__']!r} has no attribute {name!r}")
        member = getattr(module, name)
        if isinstance(member, np.ufunc):
            member = UFUNCS[member]
        elif inspect.isroutine(member):
            member = functools.update_wrapper(wrap(member), member, updated=())
            member.__module__, member.__qualname__ = namespace["__name__"], name
        namespace[name] = member
        return member

    return list(public), find, lambda: sorted({*dir(module), *namespace})


# NumPy's protocols


def _is_foreign(cls: type, protocol: str) -> bool:
    """Whether a type has a version of the protocol that is neither Vast's nor NumPy's."""
    own = getattr(np.ndarray, protocol)
    return cls is not Array and getattr(cls, protocol, own) is not own


def _decline(function: _Function, arguments: Any, options: Any) -> Any:
    """Dask may have had its turn already, before it knew of Vast, and then gets another."""
    return function(*arguments, **options) if conversions.introduce_to_dask() else NotImplemented


def apply_function(
    like: Array, function: _Function, types: Iterable[type], arguments: Any, options: Any
) -> Any:
    for cls in types:
        if _is_foreign(cls, "__array_function__"):
            return _decline(function, arguments, options)
    if options:
        options = {key: x for key, x in options.items() if x is not np._NoValue}
    if function.__name__ in _creation.FUNCTIONS and like.device not in (None, Device.get_current()):
        with like.device.get_queue():
            return find_function(function)(*arguments, **options)
    return find_function(function)(*arguments, **options)


def apply_ufunc(ufunc: np.ufunc, method: str, inputs: Any, options: Any) -> Any:
    for x in (*inputs, *options.get("out", ()), options.get("where")):
        if type(x) not in _OPERANDS and _is_foreign(type(x), "__array_ufunc__"):
            return _decline(getattr(ufunc, method), inputs, options)
    own = UFUNCS.get(ufunc)
    if own is not None:
        return getattr(own, method)(*inputs, **options)
    return run_on_host(ufunc if method == "__call__" else getattr(ufunc, method), inputs, options)
