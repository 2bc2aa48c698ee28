"""The grid schedule. The whole suite also runs with it; these tests hold each of its forms."""

import pytest
from grid_cases import CASES, check, make_inputs
from support import assert_same, run_python

import vast


@pytest.mark.parametrize("name", CASES)
def test_a_program_matches_numpy(name):
    check(name)


@pytest.mark.opencl
def test_each_program_takes_the_form_that_suits_it():
    """The form depends on the number of cores, so that is fixed."""
    program = """
        from grid_cases import CASES, FORMS
        from support import record
        for name, (function, shapes, dtype, forms) in CASES.items():
            source = record(lambda *xs: function(vast, *xs), *shapes, dtype=dtype).explain_source()
            assert {form for form in FORMS if form in source} == forms, name
        """
    run_python(program, VAST_SCHEDULE="grid", POCL_MAX_PTHREAD_COUNT=2)


def test_vectors_are_not_assumed_to_be_aligned():
    host = make_inputs("ragged")[0]
    x = vast.asarray(host)
    for start in range(4):
        x[start:] *= 2
        host[start:] *= 2
        assert_same(vast.sum(x[start:]), host[start:].sum())
    assert_same(x, host)


@pytest.mark.parametrize("part", range(2))
def test_no_form_races_or_overruns(oclgrind, part):
    program = f"""
        from grid_cases import CASES, check
        for name in list(CASES)[{part}::2]:
            check(name)
        print(vast.Device.get_default().get_name())
        """
    assert "Oclgrind" in run_python(program, VAST_SCHEDULE="grid", **oclgrind)


@pytest.mark.opencl
def test_an_unknown_schedule_is_named():
    program = """
        try:
            vast.ones(3)
        except RuntimeError as error:
            print(error)
        """
    assert "'tiled', but the schedules are" in run_python(program, VAST_SCHEDULE="tiled")
