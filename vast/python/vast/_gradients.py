"""Gradients of functions, with JAX's names. A Tape does the work."""

import contextlib
import functools
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ParamSpec, TypeVar

from vast._bindings import Array, Vast, conversions, from_host, require_operand
from vast._trees import list_leaves, list_leaves_like, map_leaves, replace_leaves

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def _to_array(leaf: Any, device: Any) -> Array:
    if isinstance(leaf, Array):
        return leaf
    if not (isinstance(leaf, int | float | complex) or conversions.is_host_data(leaf)):
        raise TypeError(
            f"a gradient is taken for arrays and numbers, not for {type(leaf).__name__}"
        )
    return from_host(leaf, None, device, copy=True)


class _Call:
    """One call of a function under a tape."""

    def __init__(self, args: Sequence[Any], argnums: int | Sequence[int]) -> None:
        self.is_single = not isinstance(argnums, Sequence)
        numbers = [*map(operator.index, argnums if isinstance(argnums, Sequence) else [argnums])]
        if not all(-len(args) <= number < len(args) for number in numbers):
            raise TypeError(
                f"argnums is {argnums}, but {len(args)} arguments are given by position"
            )
        self.numbers = [number % len(args) for number in numbers]
        if len(set(self.numbers)) < len(numbers):
            raise ValueError(f"argnums names an argument twice: {argnums}")
        self.args = list(args)
        self.chosen = tuple(args[number] for number in self.numbers)
        self.leaves = list_leaves(self.chosen)
        device = conversions.find_device(self.leaves) or conversions.find_device(args)
        self.arrays = [_to_array(leaf, device) for leaf in self.leaves]
        self.tape = Vast.Tape()

    def _evaluate(self, function: Callable[..., Any], kwargs: dict[str, Any]) -> Any:
        args = self.args.copy()
        watched = replace_leaves(self.chosen, map(self.tape.watch, self.arrays))
        for number, tree in zip(self.numbers, watched, strict=True):
            args[number] = tree
        return function(*args, **kwargs)

    def run(self, function: Callable[..., Any], kwargs: dict[str, Any], has_aux: bool) -> Any:
        """Gives the output and the auxiliary data. The tape is still recording afterwards."""
        self.tape.begin()
        try:
            result = self._evaluate(function, kwargs)
            if has_aux and not (isinstance(result, tuple | list) and len(result) == 2):
                raise TypeError("with has_aux, the function returns a pair: an output and any data")
            output, aux = result if has_aux else (result, None)
            output = map_leaves(require_operand, output)
            for leaf in list_leaves(output):
                self.tape.add_output(leaf)
        except BaseException:
            with contextlib.suppress(Exception):
                self.tape.end()
            raise
        return output, aux

    def write_to_host(self) -> None:
        """A NumPy array was copied, and gets what the function wrote to the copy."""
        for number, (leaf, array) in enumerate(zip(self.leaves, self.arrays, strict=True)):
            is_ndarray = leaf is not array and hasattr(leaf, "__setitem__")
            if is_ndarray and not array.is_symbolic() and self.tape.has_written(number):
                leaf[...] = array

    def arrange(self, gradients: Sequence[Array]) -> Any:
        trees = replace_leaves(self.chosen, gradients)
        return trees[0] if self.is_single else trees


def _differentiate(
    function: Callable[..., Any], call: _Call, kwargs: Any, has_aux: bool, with_value: bool
) -> Any:
    output, aux = call.run(function, kwargs, has_aux)
    kind = None if isinstance(output, Array) else type(output).__name__
    # Pending calls whose results nobody holds run only once, together with the backward pass.
    del output
    if kind is not None:
        call.tape.end()
        raise TypeError(f"a gradient is taken of one float, and the function returns a {kind}")
    results = call.tape.differentiate(with_value)
    call.write_to_host()
    gradients = call.arrange(results)
    if with_value:
        return ((results[-1], aux) if has_aux else results[-1]), gradients
    return (gradients, aux) if has_aux else gradients


def grad(
    function: Callable[..., Any], argnums: int | Sequence[int] = 0, has_aux: bool = False
) -> Callable[..., Any]:
    """Gives the gradient of a function that returns one float.

    `argnums` says for which arguments. Each is an array or a number, or those nested in tuples,
    lists, dicts and dataclasses, and its gradient has the same form. With `has_aux`, the function
    returns the float and other data, and the result is the gradient and that data.

    The function runs on every call. It may branch and loop on values, and write to arrays.
    """

    @functools.wraps(function)
    def gradient(*args: Any, **kwargs: Any) -> Any:
        return _differentiate(function, _Call(args, argnums), kwargs, has_aux, with_value=False)

    return gradient


def value_and_grad(
    function: Callable[..., Any], argnums: int | Sequence[int] = 0, has_aux: bool = False
) -> Callable[..., tuple[Any, Any]]:
    """Like `grad`, but the new function gives what `function` returns and then the gradient."""

    @functools.wraps(function)
    def both(*args: Any, **kwargs: Any) -> Any:
        return _differentiate(function, _Call(args, argnums), kwargs, has_aux, with_value=True)

    return both


def vjp(function: Callable[..., Any], *primals: Any, has_aux: bool = False) -> tuple[Any, ...]:
    """Calls a function, and gives its output and a function that pulls a cotangent back.

    A cotangent has the form of the output. Pulling it back multiplies it by the Jacobian, and gives
    a tuple with a gradient for each of `primals`. With `has_aux`, the data comes third.
    """
    call = _Call(primals, range(len(primals)))
    output, aux = call.run(function, {}, has_aux)
    call.tape.end()
    call.write_to_host()
    form = map_leaves(lambda _: 0, output)

    def pull_back(cotangent: Any) -> Any:
        leaves = [require_operand(x, *call.arrays[:1]) for x in list_leaves_like(form, cotangent)]
        return call.arrange(call.tape.pull_back(leaves))

    return (output, pull_back, aux) if has_aux else (output, pull_back)


def _compute_jacobian(function: Callable[..., Any], call: _Call, kwargs: Any, has_aux: bool) -> Any:
    output, aux = call.run(function, kwargs, has_aux)
    output = map_leaves(lambda _: 0, output)
    call.tape.end()
    call.write_to_host()
    blocks = map(call.tape.compute_jacobians, range(len(list_leaves(output))))
    result = replace_leaves(output, map(call.arrange, blocks))
    return (result, aux) if has_aux else result


def jacobian(
    function: Callable[..., Any], argnums: int | Sequence[int] = 0, has_aux: bool = False
) -> Callable[..., Any]:
    """Gives the Jacobian of a function, with the axes of its output and then those of the argument.

    It takes one backward pass for each element of the output. `jacobian(grad(f))` is a Hessian.
    """

    @functools.wraps(function)
    def matrix(*args: Any, **kwargs: Any) -> Any:
        return _compute_jacobian(function, _Call(args, argnums), kwargs, has_aux)

    return matrix


@contextlib.contextmanager
def _mark_checkpoint() -> Iterator[None]:
    Vast.checkpoint_begin()
    try:
        yield
    finally:
        Vast.checkpoint_end()


def checkpoint(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Makes a backward pass compute the array code of a function again, and so keep less.

    Only the arrays that each call starts from stay in memory. The function itself runs once.
    """

    @functools.wraps(function)
    def marked(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
        with _mark_checkpoint():
            return function(*args, **kwargs)

    return marked


def stop_gradient(x: Any) -> Any:
    """Gives a copy of an array, or of nested arrays, that counts as a constant for gradients."""
    return map_leaves(lambda leaf: Vast.stop_gradient(leaf) if isinstance(leaf, Array) else leaf, x)
