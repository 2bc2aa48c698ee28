"""The benchmark's whole programs give NumPy's results on `vast.numpy`, at small sizes."""

import numpy as np
import pytest
from whole_programs import PROGRAMS, agrees

import vast.numpy


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_gives_numpys_result(name):
    function, make_inputs = PROGRAMS[name]
    inputs = make_inputs(np.random.default_rng(0), 25)
    result = function(vast.numpy, *[vast.asarray(x, copy=True) for x in inputs])
    expected = function(np, *inputs)
    assert isinstance(result, vast.Array)
    assert agrees(result, expected)
    assert not agrees(result, expected * 2)
