"""Gradients of linear algebra at the matrices where the usual formulas divide by zero."""

import numpy as np
import pytest
from support import assert_same

import vast
from vast import linalg


@pytest.mark.parametrize(
    ("matrix", "cofactors"),
    [
        ([[1, 2], [2, 4]], [[4, -2], [-2, 1]]),
        ([[0, 1], [0, 0]], [[0, 0], [-1, 0]]),
        (np.diag([1e10, 1e-10, 0]), np.diag([0, 0, 1])),
        (np.ones((3, 3)), np.zeros((3, 3))),
        ([[0]], [[1]]),
    ],
)
def test_the_gradient_of_a_determinant_of_zero_is_the_cofactors(matrix, cofactors):
    gradient = vast.grad(linalg.det)(vast.asarray(matrix, dtype="float64"))
    assert_same(gradient, np.asarray(cofactors, float), atol=1e-13)


def test_equal_values_do_no_harm_if_their_vectors_are_unused():
    x = vast.asarray(np.diag([2.0, 2, 5]))
    for function in (linalg.eigvalsh, linalg.svdvals, lambda x: linalg.svd(x).S):
        assert_same(vast.grad(lambda x, f=function: vast.sum(f(x)))(x), np.eye(3), atol=1e-15)
    gradient = vast.grad(lambda x: linalg.eigh(x).eigenvectors[0, 2])(x)
    assert_same(abs(gradient), np.eye(3, k=-2) / 3, atol=1e-15)


def test_the_columns_that_complete_a_basis_have_no_gradient():
    with pytest.raises(Exception, match="use the reduced factorisation"):
        vast.grad(lambda x: vast.sum(linalg.svd(x).U))(vast.eye(3, 2))
