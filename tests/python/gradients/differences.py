"""Gradients beside central differences, in float64."""

import numpy as np

import vast

STEP = 1e-5


def draw_like(rng, x):
    real = rng.uniform(-1, 1, x.shape)
    return real + 1j * rng.uniform(-1, 1, x.shape) if x.dtype.kind == "c" else real


def project(function):
    """Makes one float of all that a function gives, with a weight of its own for each element."""

    def loss(*arrays):
        results = function(*arrays)
        total = 0
        for result in results if isinstance(results, tuple | list) else [results]:
            flat = vast.reshape(result, (-1,))
            phases = vast.cumulative_sum(vast.ones_like(flat, dtype=vast.float64))
            terms = vast.real(flat) * vast.sin(phases) + vast.imag(flat) * vast.cos(phases)
            total = total + vast.sum(terms + terms * terms / 8)
        return total

    return loss


def differ(function, inputs, directions):
    def at(step):
        moved = [vast.asarray(x + step * d) for x, d in zip(inputs, directions, strict=True)]
        return float(function(*moved))

    return (at(STEP) - at(-STEP)) / (2 * STEP)


def pair(gradients, directions):
    """JAX's gradient of a complex array is the conjugate of the direction of steepest ascent."""
    return sum(vast.sum(vast.real(g * d)) for g, d in zip(gradients, directions, strict=True))


def assert_close(actual, expected):
    np.testing.assert_allclose(float(actual), expected, rtol=2e-6, atol=2e-8)


def assert_differentiates(loss, inputs, order=2):
    """Checks the gradient for each input in a random direction, and the gradient of that."""
    rng = np.random.default_rng(0)
    directions = [draw_like(rng, x) for x in inputs]
    gradient = vast.grad(loss, range(len(inputs)))
    gradients = gradient(*map(vast.asarray, inputs))
    for number, x in enumerate(inputs):
        assert (gradients[number].shape, gradients[number].dtype.dtype) == (x.shape, x.dtype)
        alone = [d * (other == number) for other, d in enumerate(directions)]
        assert_close(pair(gradients, alone), differ(loss, inputs, alone))
    if order > 1:
        others = [draw_like(rng, x) for x in inputs]
        assert_differentiates(lambda *xs: pair(gradient(*xs), others), inputs, order - 1)
    return gradients


def assert_graph_agrees(loss, inputs, gradients, folder):
    """The graph is recorded for any size where the function allows that, and passes a file."""
    arrays = {f"x{number}": vast.asarray(x) for number, x in enumerate(inputs)}

    def function(**symbols):
        return {"loss": loss(*symbols.values())}

    try:
        graph = vast.record(function, **{k: (x.dtype, [None] * x.ndim) for k, x in arrays.items()})
    except (TypeError, ValueError):
        graph = vast.record(function, **arrays)
    graph.differentiate("loss", arrays).save(folder / "graph.json")
    outputs = vast.Graph.load(folder / "graph.json")(**arrays)
    for name, expected in zip(arrays, gradients, strict=True):
        np.testing.assert_allclose(outputs[f"grad_{name}"], expected, rtol=1e-9, atol=1e-12)
