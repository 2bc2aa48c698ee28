"""Other dtypes, sizes, layouts and functions, which show whether the ten stand for the rest."""

import numpy as np
import workloads


def _draw(dtype, *shapes):
    high = 2 if dtype.startswith("float") else 100
    return lambda rng: [rng.uniform(1, high, shape).astype(dtype) for shape in shapes]


def _stencil(xp, u):
    i = slice(1, -1)
    around = u[2:, i, i] + u[:-2, i, i] + u[i, 2:, i] + u[i, :-2, i] + u[i, i, 2:] + u[i, i, :-2]
    return around - 6 * u[i, i, i]


def _unit_vectors(xp, v):
    return v / xp.sqrt(xp.sum(v * v, axis=1, keepdims=True))


def _rolled_stencil(xp, u):
    return xp.roll(u, 1, 0) + xp.roll(u, -1, 0) + xp.roll(u, 1, 1) + xp.roll(u, -1, 1) - 4 * u


def _sum_of_quarters(xp, m):
    return m[::2, ::2] + m[::2, 1::2] + m[1::2, ::2] + m[1::2, 1::2]


def _assign_by_mask(xp, a):
    if xp.__name__ == "jax.numpy":
        return xp.where(a > 1.5, 0, a)
    result = a.copy()
    result[result > 1.5] = 0
    return result


def _draw_indices(rng):
    return [rng.random(N // 8, "float32"), rng.integers(N // 8, size=N // 2)]


N, SQUARE = 2**23 + 77, (3001, 2999)

OTHERS = {
    "chain, float64": (workloads.chain, _draw("float64", *[N] * 4)),
    "chain, int32": (workloads.chain, _draw("int32", *[N] * 4)),
    "chain, uint8": (workloads.chain, _draw("uint8", *[4 * N] * 4)),
    "black_scholes, float64": (workloads.black_scholes, _draw("float64", *[N // 2] * 3)),
    "softmax, float64": (workloads.softmax, _draw("float64", SQUARE)),
    "softmax of 10": (workloads.softmax, _draw("float32", (N // 10, 10))),
    "standardize 5 columns": (workloads.standardize_columns, _draw("float64", (N // 5, 5))),
    "unit vectors of 3": (_unit_vectors, _draw("float32", (N // 3, 3))),
    "3-D stencil": (_stencil, _draw("float32", (203, 205, 207))),
    "every other": (lambda xp, m: m[:, :-1:2] * m[::-1, 1::2], _draw("float32", SQUARE)),
    "transpose, float64": (lambda xp, a, b: a + b.T, _draw("float64", SQUARE, SQUARE[::-1])),
    "channels last": (
        lambda xp, x, y: xp.moveaxis(x, 0, 2) + y,
        _draw("float32", (3, 1500, 1900), (1500, 1900, 3)),
    ),
    "column sums, int16": (lambda xp, m: xp.sum(m, axis=0), _draw("int16", SQUARE)),
    "argmax of rows": (lambda xp, m: xp.argmax(m, axis=1), _draw("float32", SQUARE)),
    "division, int32": (lambda xp, a, b: a // b + a % 7, _draw("int32", N, N)),
    "powers": (lambda xp, a, b: a**b + a**3, _draw("float32", N, N)),
    "sin and tanh": (lambda xp, a: xp.sin(a) * xp.tanh(a), _draw("float32", N)),
    "count in a range": (lambda xp, a: xp.sum((a > 1.2) & (a < np.pi / 2)), _draw("float32", N)),
    "matrix times vector": (lambda xp, m, v: m @ v, _draw("float64", SQUARE, SQUARE[1])),
    "vector times matrix": (lambda xp, m, v: v @ m, _draw("float64", SQUARE, SQUARE[0])),
    "sum of four quarters": (_sum_of_quarters, _draw("float32", (3000, 3000))),
    "column maxima": (lambda xp, m: xp.max(m, axis=0), _draw("float32", SQUARE)),
    "column sums of exp": (lambda xp, m: xp.sum(xp.exp(m), axis=0), _draw("float32", SQUARE)),
    "stencil by roll": (_rolled_stencil, _draw("float32", SQUARE)),
    "histogram": (lambda xp, a: xp.histogram(a, 64, (1, 2))[0], _draw("float32", N // 2)),
    "select by a mask": (lambda xp, a: a[a > 1.5], _draw("float32", N // 2)),
    "assign by a mask": (_assign_by_mask, _draw("float32", N // 2)),
    "gather": (lambda xp, a, indices: a[indices], _draw_indices),
}
# `jax.jit` needs to know the shape of each result.
NOT_FOR_JAX = {"select by a mask"}
