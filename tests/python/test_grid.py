"""The grid schedule. The whole suite also runs with it; these tests hold each of its forms."""

import os

import pytest
from grid_cases import CASES, FORMS, check, make_inputs
from support import assert_same, record, run_python

import vast

needs_grid = pytest.mark.skipif(
    os.environ.get("VAST_SCHEDULE") != "grid" and os.environ.get("VAST_DEVICE") != "cuda",
    reason="the default device has another schedule",
)


@pytest.mark.parametrize("name", CASES)
def test_a_program_matches_numpy(name):
    check(name)


@needs_grid
@pytest.mark.opencl
@pytest.mark.parametrize("name", CASES)
def test_a_program_takes_the_form_that_suits_it(name):
    function, shapes, dtype, forms = CASES[name]
    source = record(lambda *xs: function(vast, *xs), *shapes, dtype=dtype).explain_source()
    assert {form for form in FORMS if form in source} == forms


@needs_grid
def test_vectors_are_not_assumed_to_be_aligned():
    host = make_inputs("ragged")[0]
    x = vast.asarray(host)
    for start in range(4):
        x[start:] *= 2
        host[start:] *= 2
        assert_same(vast.sum(x[start:]), host[start:].sum())
    assert_same(x, host)


@needs_grid
@pytest.mark.parametrize("part", range(2))
def test_no_form_races_or_overruns(oclgrind, part):
    program = f"""
        from grid_cases import CASES, check
        for name in list(CASES)[{part}::2]:
            check(name)
        print(vast.Device.get_default().get_name())
        """
    assert "Oclgrind" in run_python(program, **oclgrind)


@pytest.mark.opencl
def test_an_unknown_schedule_is_named():
    program = """
        try:
            vast.ones(3)
        except RuntimeError as error:
            print(error)
        """
    assert "'tiled', but the schedules are" in run_python(program, VAST_SCHEDULE="tiled")
