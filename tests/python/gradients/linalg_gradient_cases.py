"""The cases of linear algebra. No result depends on the sign or the phase of a vector."""

import vast
import vast.numpy as xp
from vast import linalg

SQUARE, STACK, TALL, WIDE = (3, 3), (2, 3, 3), (4, 2), (2, 2, 4)


def spread(x):
    """Makes matrices well conditioned, with eigenvalues and singular values far apart."""
    positions = vast.cumulative_sum(vast.ones_like(x.real), axis=-1)
    return x + 3 * vast.tril(vast.triu(positions))


def join_eigenvectors(factors):
    values, vectors = factors
    return values, vectors[..., :1, :].conj() * vectors


def join_singular_vectors(x, full_matrices=False):
    u, s, vh = linalg.svd(spread(x), full_matrices=full_matrices)
    u, vh = u[..., :2], vh[..., :2, :]
    return s, u[..., None] * vh[..., None, :, :], abs(u), abs(vh)


def take_reduced_qr(x):
    q, r = linalg.qr(spread(x), mode="complete")
    return q[..., :2], r


def fit(a, b):
    solution, residuals, _, values = linalg.lstsq(spread(a), b)
    return solution, residuals, values


_FOR_BOTH_KINDS = {
    "cholesky": (lambda x: [linalg.cholesky(spread(x), upper=y) for y in (False, True)], STACK),
    "det": (linalg.det, STACK),
    "eig": (lambda x: join_eigenvectors(linalg.eig(spread(x))), SQUARE),
    "eigh": (lambda x: join_eigenvectors(linalg.eigh(spread(x))), STACK),
    "eigvals": (lambda x: linalg.eigvals(spread(x)), STACK),
    "eigvalsh": (lambda x: [xp.linalg.eigvalsh(spread(x), y) for y in "LU"], SQUARE),
    "inv": (lambda x: linalg.inv(spread(x)), STACK),
    "lstsq": (fit, TALL, (4,)),
    "lstsq wide": (fit, WIDE, (2, 3)),
    "pinv": (lambda x: [linalg.pinv(spread(y)) for y in (x, x.mT)], TALL),
    "qr": (take_reduced_qr, TALL),
    "qr wide": (lambda x: linalg.qr(spread(x)), WIDE),
    "slogdet": (lambda x: linalg.slogdet(spread(x)), STACK),
    "solve": (lambda a, b: linalg.solve(spread(a), b), SQUARE, (2, 3, 2)),
    "solve for a vector": (lambda a, b: linalg.solve(spread(a), b), STACK, (3,)),
    "svd": (lambda x: join_singular_vectors(x, full_matrices=True), TALL),
    "svd wide": (join_singular_vectors, WIDE),
    "svdvals": (lambda x: linalg.svdvals(spread(x)), WIDE),
}

LINALG_CASES = {
    **_FOR_BOTH_KINDS,
    **{
        f"{name} complex": (function, *[[shape] for shape in shapes])
        for name, (function, *shapes) in _FOR_BOTH_KINDS.items()
    },
    "solve by LAPACK": (lambda a, b: linalg.solve(spread(a), b), (20, 20), (20,)),
    "pinv of a low rank": (lambda a, b: linalg.pinv(a @ b, rtol=1e-9), (3, 1), (1, 4)),
    "polyfit": (lambda x, y, w: xp.polyfit(4 * x, y, 2, w=w), (6,), (6, 2), (6,)),
    "matmul in einsum": (lambda x, y: xp.einsum("bii,bij,jk->kb", x, x, y), STACK, SQUARE),
    "matmul in cov": (lambda x, w: (xp.cov(x, aweights=w), xp.corrcoef(x)), (2, 5), (5,)),
    "norm of matrices": (lambda x: [linalg.matrix_norm(x, ord=y) for y in ("nuc", 2, 1)], TALL),
    "norm of any order": (lambda x: [linalg.vector_norm(x, ord=y) for y in (1, 3, -1.5)], (5,)),
}
