"""Each routine's gradient, of the first and the second order, agrees with central differences."""

import numpy as np
import pytest
from differences import assert_differentiates, assert_graph_agrees, project
from gradient_cases import CASES, ONLY_PLAIN, WITHOUT_GRADIENT

import vast


def draw(rng, shape):
    if isinstance(shape, list):
        return np.asarray(draw(rng, shape[0]) + 1j * draw(rng, shape[0]))
    return rng.uniform(0.2, 0.9, shape)


def test_each_routine_has_a_case_or_a_reason():
    checked = {name.split()[0] for name in CASES}
    assert checked.isdisjoint(WITHOUT_GRADIENT)
    assert set(vast.Operation.list_names()) - checked == WITHOUT_GRADIENT.keys()


@pytest.mark.compiles(rarity=8)
@pytest.mark.parametrize("name", CASES)
def test_a_gradient_agrees_with_central_differences(name, tmp_path):
    function, *shapes = CASES[name]
    rng = np.random.default_rng(1)
    inputs = [draw(rng, shape) for shape in shapes]
    gradients = assert_differentiates(project(function), inputs)
    if name not in ONLY_PLAIN:
        assert_graph_agrees(project(function), inputs, gradients, tmp_path)
