"""Programs that reach each form of the grid schedule. Whole values keep the results exact."""

import numpy as np
from support import assert_matches_numpy

VECTORS, TREE, SQUARES, PARTS = "EACH_LANE", "scratch_", "square", "p.parts"
FORMS = [VECTORS, TREE, SQUARES, PARTS]


def normalise_in_place(xp, m):
    m -= xp.max(m, axis=1, keepdims=True)
    return m


def add_row_sums_in_place(xp, totals, m):
    totals += xp.sum(m, axis=1)
    return totals


def centre_and_total(xp, x):
    return xp.max(xp.sum(x - xp.min(x, axis=2, keepdims=True), axis=2), axis=1)


# The function, the shapes and dtype of its inputs, and the forms that its kernels have.
CASES = {
    "ragged": (lambda xp, a, b: a * b + 1, [(40_003,)] * 2, "float32", {VECTORS}),
    "bytes": (lambda xp, a: a + (a > 2), [(40_003,)], "uint8", {VECTORS}),
    "doubles": (lambda xp, a, b: a - b, [(200, 202), (202,)], "float64", {VECTORS}),
    "widening": (lambda xp, a: a * xp.arange(40_003), [(40_003,)], "int16", {VECTORS}),
    "stencil": (lambda xp, u: u[1:-1, :-2] + u[2:, 1:-1], [(201, 203)], "float32", set()),
    "transpose": (lambda xp, a, b: a + b.T, [(190, 211), (211, 190)], "float32", {SQUARES}),
    "batch of transposes": (lambda xp, a: a.mT + 1, [(3, 130, 97)], "int16", {SQUARES}),
    "more transposes than squares": (
        lambda xp, *xs: sum(x.T for x in xs),
        [(185, 180)] * 5,
        "float64",
        {SQUARES},
    ),
    "total": (lambda xp, a: xp.sum(a), [(100_003,)], "float32", {VECTORS, TREE, PARTS}),
    "total of a view": (lambda xp, a: xp.min(a[:, :41]), [(2000, 50)], "int32", {TREE, PARTS}),
    "total of pairs": (lambda xp, a: xp.sum(a[:, :2]), [(30_000, 3)], "int32", {TREE, PARTS}),
    "totals of row maxima": (
        lambda xp, a: xp.sum(xp.max(a, axis=2), axis=1),
        [(4, 100, 133)],
        "float32",
        {TREE, PARTS},
    ),
    "few long rows": (lambda xp, a: xp.sum(a, axis=1), [(3, 40_001)], "float32", {TREE, PARTS}),
    "rows": (lambda xp, a: xp.sum(a, axis=1), [(301, 132)], "float32", {VECTORS, TREE}),
    "short rows": (lambda xp, a: xp.sum(a, axis=1), [(20_001, 3)], "float32", set()),
    "columns": (lambda xp, a: xp.sum(a, axis=0), [(121, 1200)], "float32", {VECTORS, TREE, PARTS}),
    "few columns": (lambda xp, a: xp.max(a, axis=0), [(180_001, 3)], "int8", {TREE, PARTS}),
    "positions": (lambda xp, a: xp.argmax(a, axis=1), [(301, 132)], "float32", {VECTORS, TREE}),
    "rows in place": (normalise_in_place, [(301, 132)], "float32", {VECTORS, TREE}),
    "results in place": (add_row_sums_in_place, [(301,), (301, 131)], "float32", {TREE}),
    "nested": (centre_and_total, [(37, 5, 201)], "float32", {TREE}),
    "small": (normalise_in_place, [(7, 5)], "int64", {TREE}),
}


def make_inputs(name):
    _, shapes, dtype, _ = CASES[name]
    numbers = np.random.default_rng(0)
    return [numbers.integers(0, 7, shape).astype(dtype) for shape in shapes]


def check(name):
    assert_matches_numpy(lambda *arguments: {name: CASES[name][0](*arguments)}, *make_inputs(name))
