"""GErrors as the exceptions that Python expects, and Python's exceptions on their way through C."""

import errno
import functools
import importlib
import itertools
import sys
import threading
from collections.abc import Callable, Generator
from typing import Any

from gi.module import get_introspection_module
from gi.repository import Gio, GLib

Vast = get_introspection_module("Vast")

_PYTHON_DOMAIN = "vast-python-error-quark"
# An exception whose GError ends in C is never fetched, so only the latest are kept.
_MAX_IN_TRANSIT = 64

_VAST_ERRORS: dict[int, tuple[type, ...]] = {
    Vast.Error.VALUE: (ValueError,),
    Vast.Error.TYPE: (TypeError,),
    Vast.Error.INDEX: (IndexError,),
    Vast.Error.AXIS: (ValueError, IndexError),
    Vast.Error.OVERFLOW: (OverflowError,),
    Vast.Error.NO_MEMORY: (MemoryError,),
    Vast.Error.FORMAT: (ValueError,),
}
_FILE_ERRORS: dict[int, tuple[type, int]] = {
    Gio.IOErrorEnum.NOT_FOUND: (FileNotFoundError, errno.ENOENT),
    Gio.IOErrorEnum.PERMISSION_DENIED: (PermissionError, errno.EACCES),
    Gio.IOErrorEnum.IS_DIRECTORY: (IsADirectoryError, errno.EISDIR),
    Gio.IOErrorEnum.NO_SPACE: (OSError, errno.ENOSPC),
}

_in_transit: dict[int, BaseException] = {}
_codes = itertools.count()
_interruption = threading.local()


@functools.cache
def _define_error(bases: tuple[type, ...]) -> type[Exception]:
    members = {
        "__init__": Exception.__init__,
        "__str__": lambda self: self.message,
        "__repr__": lambda self: f"{type(self).__name__}({self.message!r})",
        "__reduce__": lambda self: (_make_error, (self.message, self.domain, self.code)),
        "__module__": "vast",
    }
    return type((*bases, RuntimeError)[0].__name__, (*bases, GLib.Error), members)


def _make_error(message: str, domain: str, code: int) -> Exception:
    """Makes a GLib.Error that is also the exception which NumPy would raise."""
    if domain == "g-io-error-quark" and code != Gio.IOErrorEnum.CANCELLED:
        base, number = _FILE_ERRORS.get(code, (OSError, errno.EIO))
        error: Any = _define_error((base,))(message)
        error.errno = number
    elif domain == "vast-error-quark" and code == Vast.Error.AXIS and "numpy" in sys.modules:
        error = _define_error((sys.modules["numpy"].exceptions.AxisError,))(message)
        error.axis = error.ndim = None
    elif domain == "vast-error-quark" and code == Vast.Error.LINALG:
        error = _define_error((importlib.import_module("numpy.linalg").LinAlgError,))(message)
    else:
        bases = _VAST_ERRORS.get(code, ()) if domain == "vast-error-quark" else ()
        error = _define_error(bases)(message)
    error.__dict__.update(message=message, domain=domain, code=code)
    return error


def make_exception(message: str, domain: str, code: int) -> BaseException:
    """Gives the exception for a GError, which may be one that Python raised on the way."""
    if domain == _PYTHON_DOMAIN and code in _in_transit:
        return _in_transit.pop(code)
    return vars(_interruption).pop("exception", None) or _make_error(message, domain, code)


def _translate(error: Any) -> BaseException:
    return make_exception(error.message, error.domain, error.code)


def refuse_number(array: Any) -> None:
    """NumPy raises a TypeError where Vast's error is a ValueError."""
    message = f"an array of shape {array.shape} is not one number"
    error = _define_error((ValueError, TypeError))(message)
    vars(error).update(message=message, domain="vast-error-quark", code=Vast.Error.VALUE)
    raise error


def carry_exceptions(override: Callable[..., Any]) -> Callable[..., Any]:
    """Makes an exception in an override a GError, which turns back into it at the call site."""

    @functools.wraps(override)
    def call(*arguments: Any) -> Any:
        try:
            return override(*arguments)
        except BaseException as exception:
            original = _translate(exception) if type(exception) is GLib.Error else exception
            if isinstance(original, GLib.Error):
                raise original from None
            code = next(_codes) % 2**31
            _in_transit[code] = original
            _in_transit.pop(code - _MAX_IN_TRANSIT, None)
            raise GLib.Error(
                f"{type(original).__name__}: {original}", _PYTHON_DOMAIN, code
            ) from original

    return call


def _translate_errors(info: Any, function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            return function(*arguments, **keywords)
        except GLib.Error as error:
            failure = _translate(error)
        try:
            raise failure
        finally:
            del failure

    call.__name__ = call.__qualname__ = info.get_name()
    call.__doc__ = f"Calls {info.get_symbol()}."
    return call


def _translate_all_errors() -> None:
    """Replaces each function and method that can fail."""
    for name in dir(Vast):
        member = getattr(Vast, name)
        if hasattr(member, "can_throw_gerror") and member.can_throw_gerror():
            setattr(Vast, name, _translate_errors(member, member))
        for info in getattr(getattr(member, "__info__", None), "get_methods", tuple)():
            if info.can_throw_gerror():
                call = _translate_errors(info, getattr(member, info.get_name()))
                setattr(member, info.get_name(), call if info.is_method() else staticmethod(call))


def _watch_for_signals() -> Generator[bool, None, None]:
    """Lets signal handlers run during a wait, and ends the wait if one raises.

    Python runs them as soon as it is entered. In a function that is before any `try`, whereas a
    generator resumes inside one.
    """
    while True:
        try:
            while True:
                yield not vars(_interruption)
        except GeneratorExit:
            return
        except BaseException as exception:
            _interruption.exception = exception


def watch_for_signals() -> None:
    if threading.current_thread() is threading.main_thread():
        watcher = _watch_for_signals()
        next(watcher)
        Vast.set_wait_func(watcher.__next__)


_translate_all_errors()
