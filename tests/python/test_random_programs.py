"""VAST_TEST_SEEDS=100:400 runs other seeds than the usual ones."""

import os

import pytest
from programs import Program
from support import assert_matches_numpy

import vast


def seeds(usual):
    return range(*map(int, os.environ.get("VAST_TEST_SEEDS", usual).split(":")))


def check(program, mode):
    print(*[(x.dtype.name, x.shape) for x in program.inputs], *program.lines, sep="\n")
    assert_matches_numpy(program, *program.inputs, mode=mode)


@pytest.mark.parametrize("seed", seeds("0:16"))
def test_fused_program_matches_numpy(seed):
    check(Program(seed, length=14), vast.fuse)


@pytest.mark.parametrize("seed", seeds("16:22"))
def test_eager_program_matches_numpy(seed):
    check(Program(seed, length=8), lambda function: function)
