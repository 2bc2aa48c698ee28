"""Operations as callables and as base classes, and asynchronous calls as futures."""

import atexit
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from gi.repository import Gio, GLib

from ._conversions import is_numpy_scalar, require_operand, to_file
from ._errors import Vast, carry_exceptions, watch_for_signals

if TYPE_CHECKING:
    import asyncio


def _start_future(
    start: Callable[..., None], finish: Callable[[Any], object]
) -> "asyncio.Future[None]":
    """Makes an asynchronous call on a main context of its own, which the running loop iterates."""
    import asyncio  # noqa: PLC0415 - it takes longer to import than all of Vast

    loop = asyncio.get_running_loop()
    future: asyncio.Future[None] = loop.create_future()
    context = GLib.MainContext.new_with_flags(GLib.MainContextFlags.OWNERLESS_POLLING)
    descriptor = Vast.get_context_fd(context)
    cancellable = Gio.Cancellable()

    def dispatch() -> None:
        while context.iteration(False):
            pass

    def end(_source: object, result: object) -> None:
        loop.remove_reader(descriptor)
        try:
            finish(result)
        except BaseException as exception:
            if not future.done():
                future.set_exception(exception)
        else:
            if not future.done():
                future.set_result(None)

    context.push_thread_default()
    try:
        start(cancellable, end)
    finally:
        context.pop_thread_default()
    loop.add_reader(descriptor, dispatch)
    future.add_done_callback(lambda _: future.cancelled() and cancellable.cancel())
    return future


def _run_future(self: Any) -> "asyncio.Future[None]":
    """Starts `run_async`, for `await` under any asyncio loop. Cancelling the future cancels it."""
    return _start_future(self.run_async, self.run_finish)


def _prepare_subclass(cls: Any, /, **keywords: object) -> None:
    """An override that returns nothing has succeeded, and one that raises has failed."""
    super(Vast.Operation, cls).__init_subclass__(**keywords)
    if (override := vars(cls).get("do_invokev")) is not None:
        carried = carry_exceptions(override)
        cls.do_invokev = lambda self, arrays: carried(self, arrays) is not False


def _to_variant(value: Any) -> Any:
    if isinstance(value, Vast.DType | str):
        return GLib.Variant("s", str(value))
    if isinstance(value, bool | float):
        return GLib.Variant("b" if isinstance(value, bool) else "d", value)
    if isinstance(value, tuple | list):
        return GLib.Variant("ax", [operator.index(item) for item in value])
    return GLib.Variant("x", operator.index(value))


def _lookup(name: str, /, **options: object) -> Any:
    """Gets a routine as an operation, as in `lookup("sum", axes=[0])`."""
    variants = {key: _to_variant(value) for key, value in options.items()}
    return Vast.Operation.lookup_with_options(name, GLib.Variant("a{sv}", variants))


def _take_sizes(setter: Callable[..., object]) -> Callable[..., None]:
    def set_size(self: Any, sizes: Any) -> None:
        """Takes a size, one for each dimension, or None for the default."""
        items = [] if sizes is None else sizes if hasattr(sizes, "__len__") else [sizes]
        setter(self, [operator.index(item) for item in items])

    return set_size


def _take_paths(cls: Any) -> None:
    new_from_file = cls.new_from_file

    def from_file(device: object, file: Any, kernel_name: str | None = None) -> Any:
        """Takes a Gio.File or a path."""
        return new_from_file(device, to_file(file), kernel_name)

    cls.new_from_file = staticmethod(from_file)


def _shut_down() -> None:
    """After this, neither a worker nor a wait calls into Python."""
    Vast.set_wait_func(None)
    Vast.wait_for_workers()


def install() -> None:
    """Extends the classes in place, so that their subclasses gain the same."""

    def to_arrays(arguments: tuple[Any, ...]) -> list[Any]:
        # A parameter has its own type, so a NumPy scalar is only a number.
        return [require_operand(x.item() if is_numpy_scalar(x) else x) for x in arguments]

    def call(self: Any, *arguments: object) -> None:
        """Invokes the operation on arrays and numbers."""
        self.invokev(to_arrays(arguments))

    def invoke_future(self: Any, *arguments: object) -> "asyncio.Future[None]":
        """Starts `invokev_async` on arrays and numbers, for `await` under any asyncio loop."""
        arrays = to_arrays(arguments)
        return _start_future(lambda *rest: self.invokev_async(arrays, *rest), self.invokev_finish)

    _take_paths(Vast.ClOperation)
    _take_paths(Vast.CudaOperation)
    Vast.KernelOperation.set_global_size = _take_sizes(Vast.KernelOperation.set_global_size)
    Vast.KernelOperation.set_local_size = _take_sizes(Vast.KernelOperation.set_local_size)
    Vast.Operation.__call__ = call
    Vast.Operation.invoke_future = invoke_future
    Vast.Operation.lookup = staticmethod(_lookup)
    Vast.Operation.__init_subclass__ = classmethod(_prepare_subclass)
    Vast.GraphExecutor.run_future = _run_future
    watch_for_signals()
    atexit.register(_shut_down)
