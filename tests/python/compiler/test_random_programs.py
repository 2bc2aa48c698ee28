"""VAST_TEST_SEEDS=100:400 runs other seeds than the usual ones."""

import asyncio
import os

import pytest
from programs import Program
from support import assert_matches_numpy, recorded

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


def run_as_future(function):
    """Also with progress and a cancellable, which change how the steps are submitted."""

    async def run(arrays):
        with vast.Graph() as graph:
            symbols = [graph.add_input(str(i), x.dtype, x.shape) for i, x in enumerate(arrays)]
            for name, result in function(*symbols).items():
                graph.add_output(name, result)
        executor = vast.GraphExecutor.new(graph, None)
        executor.connect("progress", lambda *_: None)
        for i, x in enumerate(arrays):
            executor.set_input(str(i), x)
        await executor.run_future()
        return {name: executor.get_output(name) for name in graph.list_outputs()}

    return lambda *arrays: asyncio.run(run(arrays))


@pytest.mark.parametrize("seed", seeds("22:28"))
def test_program_with_operations_matches_numpy(seed):
    for mode in (vast.fuse, recorded, run_as_future):
        check(Program(seed, length=20, operations=True), mode)
