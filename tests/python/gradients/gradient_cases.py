"""For each routine, calls whose gradients are checked, or the reason why it has none.

A case is a function and the shapes of its inputs, which lie between 0.2 and 0.9. A shape in a list
makes a complex input. Its name is that of a routine, and perhaps a space and what sets it apart.
"""

import numpy as np
from gi.repository import Vast
from linalg_gradient_cases import LINALG_CASES
from signal_gradient_cases import SIGNAL_CASES

import vast
import vast.numpy as xp
from vast import special

V, M, T = (5,), (3, 4), (2, 3, 4)
REPEATS = [2, 0, 2, 1, -1]


def written(write):
    """Gives a function that returns its first array after a write to it."""

    def function(x, *others):
        write(x, *others)
        return x

    return function


def assigning(index):
    return written(lambda x, value: x.__setitem__(index, value))


def updating(name):
    return written(lambda x, y: x[1:].update(name, x[:-1] * y))


def assign_where(x, value):
    x[x > 0.5] = value
    small = x < 0.4
    x[small] = x[small] ** 2


def with_nan(x):
    return x + [0, np.nan, 0, 0]  # noqa: RUF005


SPECIAL = ["erf", "erfc", "erfinv", "expit", "gamma", "gammaln", "logit", "ndtr", "softmax"]
SKIPPING_NAN = ["nanmax", "nanmean", "nanmedian", "nanmin", "nanprod", "nanstd", "nansum", "nanvar"]
UNARY = [
    "abs",
    "acos",
    "asin",
    "asinh",
    "atan",
    "atanh",
    "conj",
    "cos",
    "cosh",
    "exp",
    "expm1",
    "imag",
    "log",
    "log10",
    "log1p",
    "log2",
    "negative",
    "positive",
    "real",
    "reciprocal",
    "sign",
    "sin",
    "sinh",
    "sqrt",
    "square",
    "tan",
    "tanh",
]
REAL_BINARY = [
    "atan2",
    "copysign",
    "hypot",
    "logaddexp",
    "maximum",
    "minimum",
    "nextafter",
    "remainder",
]
BINARY = ["add", "divide", "multiply", "pow", "subtract"]

CASES = {
    **{name: (getattr(vast, name), V) for name in UNARY},
    **{f"{name} complex": (getattr(vast, name), [V]) for name in UNARY},
    **{name: (getattr(vast, name), (3, 1), (4,)) for name in REAL_BINARY + BINARY},
    **{f"{name} complex": (getattr(vast, name), [(3, 1)], [(4,)]) for name in BINARY},
    **{
        name: (lambda x, f=name: x * getattr(vast, f)(4 * x), V)
        for name in ["ceil", "floor", "round", "trunc"]
    },
    **{f"pow {n}": (lambda x, n=n: x**n, V) for n in (0, 0.5, 1, -1, 2, 3, 4, 2.5)},
    "abs negative": (lambda x: abs(x - 0.5), V),
    "acosh": (lambda x: vast.acosh(x + 1), V),
    "acosh complex": (lambda z: vast.acosh(z - 2), [V]),
    "asinh complex left": (lambda z: vast.asinh(-3 * z), [V]),
    "copysign negative": (lambda x, y: vast.copysign(x - 0.5, y - 0.5), V, V),
    "floor_divide": (lambda x, y: x * (3 * x // y), V, V),
    "multiply mixed": (vast.multiply, V, [(2, 5)]),
    "pow of a number": (lambda x: 2**x, V),
    "where": (lambda x, y: vast.where(x > 0.5, x * x, y), M, (4,)),
    "clip": (lambda x, low: vast.clip(x, low * 0.6, 0.7), M, (4,)),
    "astype": (lambda x: vast.astype(x, vast.complex128) * 1j, V),
    "full": (lambda x: xp.full((2, 3), x), ()),
    "full_like": (lambda x, y: xp.full_like(x, y) * x, V, ()),
    # Special functions
    **{name: (getattr(special, name), V) for name in SPECIAL},
    "gamma negative": (lambda x: (special.gamma(x - 2), special.gammaln(x - 3)), V),
    "xlogy": (special.xlogy, (3, 1), (4,)),
    "logsumexp": (lambda x, b: special.logsumexp(x, axis=1, b=b), M, (4,)),
    "logsumexp_with_sign": (lambda x, b: special.logsumexp(x, 0, -b, return_sign=True), M, M),
    # Reductions and scans
    **{name: (lambda x, f=name: getattr(xp, f)(with_nan(x), axis=1), M) for name in SKIPPING_NAN},
    "median": (lambda x: (xp.median(x, axis=0), xp.median(x)), M),
    "median by a network": (lambda x: xp.median(x * xp.ones((1024, 1, 1)), axis=2)[0], M),
    "quantile": (lambda x, q: xp.quantile(x, q, axis=1), M, (2,)),
    "percentile": (lambda x: xp.percentile(x, 30), M),
    "nanquantile": (lambda x: xp.nanquantile(with_nan(x), 0.4, axis=1), M),
    "nanpercentile": (lambda x: xp.nanpercentile(with_nan(x), [10, 75]), M),
    **{
        name: (lambda x, f=name: getattr(vast, f)(x, axis=(0, 2)), T)
        for name in ["max", "mean", "min", "prod", "std", "sum", "var"]
    },
    **{f"{name} of all": (getattr(vast, name), M) for name in ["max", "mean", "prod", "sum"]},
    **{
        f"{name} complex": (lambda z, f=name: getattr(xp, f)(z, axis=0), [M])
        for name in ["mean", "prod", "sum", "var"]
    },
    "norm": (lambda x: vast.linalg.vector_norm(x, axis=1), M),
    "norm complex": (vast.linalg.vector_norm, [V]),
    "prod with zeros": (
        lambda x: vast.prod(x * [1, 0, 1, 1] + [0, 0, 0, 1], axis=1) + vast.prod(x[0] - x[0, 1]),
        M,
    ),
    "cumulative_sum": (lambda x: vast.cumulative_sum(x, axis=1, include_initial=True), T),
    "cumulative_sum complex": (vast.cumulative_sum, [V]),
    "cumulative_prod": (lambda x: vast.cumulative_prod(x, axis=1), M),
    "cumulative_prod complex": (vast.cumulative_prod, [V]),
    "diff": (lambda x, y: vast.diff(x, n=2, prepend=y), M, (3, 1)),
    # Views
    "index": (lambda x: (x[1:, ::-1], x[0, ::2, 1:], x[..., None, 2], x[:, ::2, ::3]), T),
    "index complex": (lambda z: z[1:] * z[:-1].real + z.imag[::-1][1:], [V]),
    "reshape": (
        lambda x: (x.reshape(4, 3)[1:], x.T.reshape(-1), x.reshape(-1)[1:9].reshape(2, 4)),
        M,
    ),
    "permute_dims": (lambda x: vast.permute_dims(x, (2, 0, 1)), T),
    "matrix_transpose": (lambda x: x.mT, T),
    "moveaxis": (lambda x: vast.moveaxis(x, 0, -1), T),
    "flip": (vast.flip, M),
    "expand_dims": (lambda x: vast.expand_dims(x, axis=1), M),
    "squeeze": (lambda x: vast.squeeze(x, axis=1), (3, 1)),
    "broadcast_to": (lambda x: vast.broadcast_to(x, T), (3, 1)),
    "broadcast_with": (vast.broadcast_arrays, (3, 1), (4,)),
    "diagonal": (lambda x: (xp.diagonal(x), xp.diagonal(x, 1)), M),
    "sliding_windows": (lambda x: xp.lib.stride_tricks.sliding_window_view(x, (2, 3)), (4, 6)),
    # Indexing by arrays, and writes
    "select": (lambda x: (x[REPEATS], x[REPEATS, REPEATS], x[:, [[0, 0], [3, 1]]]), M),
    "select complex": (lambda z: z[REPEATS], [V]),
    "select by a mask": (lambda x: (x[x > 0.5], x[:, x[0] > 0.5], vast.sqrt(x[x < 0.6])), M),
    "take": (lambda x: vast.take(x, REPEATS, axis=1), M),
    "take_along_axis": (lambda x: vast.take_along_axis(x, vast.asarray([[0, 0, 3]]), axis=1), M),
    "assign": (assigning(np.s_[1:, ::2]), M, (2,)),
    "assign complex": (assigning(np.s_[1:3]), [V], (2,)),
    "assign to a part": (written(lambda z, x: z.imag.__setitem__(..., x * z.real)), [V], V),
    "assign_at": (assigning(REPEATS), M, (5, 4)),
    "assign_at one value": (assigning(REPEATS), V, ()),
    "assign_at complex": (assigning(REPEATS), [V], [V]),
    "assign_where": (written(assign_where), M, ()),
    "add_at many": (written(lambda x, y: xp.add.at(x, REPEATS * 60, y / 60)), V, (300,)),
    "add_at": (written(lambda x, y: xp.add.at(x[::-1], REPEATS, y)), M, (5, 1)),
    **{f"update {name}": (updating(name), M, (4,)) for name in ("add", "multiply", "pow")},
    # Joins and rearrangements
    "concat": (
        lambda x, y: (vast.concat([x, y, x], axis=1), vast.concat([x, y], axis=None)),
        M,
        (3, 2),
    ),
    "stack": (lambda x, y: vast.stack([x, y, x * y], axis=1), M, [M]),
    "roll": (lambda x: (vast.roll(x, (1, -2), axis=(0, 1)), vast.roll(x, 5)), M),
    "tile": (lambda x: vast.tile(x, (2, 1, 2)), M),
    "repeat": (lambda x: vast.repeat(x, 2, axis=1), M),
    **{
        f"pad {mode}": (lambda x, m=mode: xp.pad(x, (1, 5), m), M)
        for mode in ["constant", "edge", "reflect", "symmetric", "wrap"]
    },
    "tril": (vast.tril, M),
    "triu": (lambda x: vast.triu(x, k=1), M),
    "sort": (lambda x: (vast.sort(x, axis=0), vast.sort(x, descending=True)), M),
    "sort complex": (vast.sort, [V]),
    "sort_with_indices": (lambda x: Vast.sort_with_indices(x, 0, False)[0], M),
    "bincount": (lambda w: Vast.bincount_within(vast.asarray([1, 0, 1, 3, 3]), w, 4), V),
    "histogram": (lambda w: Vast.histogram(vast.arange(5.0), vast.asarray([0, 1.5, 3.5]), w), V),
    "histogram2d": (
        lambda w: Vast.histogram2d(*[vast.arange(5.0)] * 2, *[vast.asarray([0, 1.5, 3.5])] * 2, w),
        V,
    ),
    "random_choice": (lambda x: vast.random.choice(3, x, (7,)), V),
    "random_permutation": (lambda x: vast.random.permutation(3, x), M),
    # Products
    "matmul": (vast.matmul, M, (4, 2)),
    "matmul vectors": (lambda m, u, v: (u @ m, m @ v, u @ u), M, (3,), (4,)),
    "matmul stacks": (lambda x, y, m: (x @ y, x @ m, m.T @ y), T, (3, 1, 4, 2), (4, 5)),
    "matmul complex": (lambda x, y, m: (x @ y, m @ y), [M], [(4, 2)], M),
    "matmul by a library": (lambda x, y: (x @ y / 40, x @ y[:, 0] / 40), (70, 64), (64, 9)),
    "tensordot": (lambda x, y: vast.tensordot(x, y, axes=([2, 1], [0, 2])), T, (4, 2, 3)),
    "vecdot": (vast.vecdot, [M], [(4,)]),
    **LINALG_CASES,
    **SIGNAL_CASES,
}

# The shapes of their results depend on values, so no graph holds them.
ONLY_PLAIN = {"select by a mask"}

_REASONS = {
    "Its result is never a float.": """all any argmax argmin argsort bitwise_and bitwise_invert
        bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor count_nonzero equal greater
        greater_equal isfinite isinf isnan less less_equal logical_and logical_not logical_or
        logical_xor matrix_rank not_equal require searchsorted signbit digitize isin nanargmax
        nanargmin""",
    "Its result depends on the values of no array of floats.": """arange empty empty_like eye
        linspace ones ones_like random_bits random_integers random_normal random_split
        random_uniform zeros zeros_like fftfreq rfftfreq random_exponential""",
    "It is a part of taking gradients.": """backward checkpoint gradient_of stop_gradient variable
        write_back""",
}
WITHOUT_GRADIENT = {name: reason for reason, names in _REASONS.items() for name in names.split()}
