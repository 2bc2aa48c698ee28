"""What is fused, stored, compiled and moved."""

import functools
import re

import numpy as np
import pytest
import workloads
from support import assert_same, count_kernels, counting, record, run_compiled, run_python

import vast

SIDE = workloads.SIDE
SQUARE = (SIDE, SIDE)


def plan(name, *shapes):
    return record(functools.partial(workloads.WORKLOADS[name][0], vast), *shapes)


def shrink(shape):
    return [{SIDE: 301, SIDE**2: 100_003, 100_000: 1001}.get(extent, extent) for extent in shape]


class SmallInputs:
    """A generator that makes a workload's inputs smaller, and of awkward sizes."""

    def __getattr__(self, name):
        draw = getattr(np.random.default_rng(self.__dict__.setdefault("calls", 0)), name)
        self.calls += 1
        return lambda low, high, shape, **options: draw(
            low, high, shrink(np.atleast_1d(shape)), **options
        )


@pytest.mark.parametrize("name", workloads.WORKLOADS)
def test_a_workload_is_right_and_then_needs_nothing_from_the_driver(name):
    function, make_inputs = workloads.WORKLOADS[name]
    inputs = make_inputs(SmallInputs())
    arrays = [vast.asarray(x) for x in inputs]
    fused = vast.fuse(function)
    for _ in range(2):
        result = fused(vast, *arrays)
    with counting() as growth:
        for _ in range(3):
            result = fused(vast, *arrays)

    exact = function(np, *[x.astype(np.float64) for x in inputs]).astype(np.float32)
    assert_same(result, exact, atol=2e-6 * np.abs(exact).max())
    assert [key for key, grown in vars(growth).items() if grown] == ["launches"]


@pytest.mark.parametrize(
    ("name", "shapes"),
    [
        ("chain", [[SIDE**2]] * 4),
        ("black_scholes", [[SIDE**2]] * 3),
        ("heat_step", [SQUARE]),
        ("softmax", [SQUARE]),
        ("potential", [[SIDE]] * 3),
        ("nearest_centre", [(100_000, 16), (32, 16)]),
        ("add_transposed", [SQUARE] * 2),
    ],
)
def test_a_workload_is_one_kernel_without_temporaries(name, shapes):
    executor = plan(name, *shapes)
    assert count_kernels(executor) == 1
    assert "0 bytes more for temporaries" in executor.explain()


def fill_interior(a, b):
    b[1:-1] = vast.sin(a[2:]) + a[:-2]
    return b


def update_halves(a):
    a[0] += a[1] * 2
    return a


@pytest.mark.parametrize(
    ("function", "shapes", "n_kernels"),
    [
        (fill_interior, [SQUARE] * 2, 1),
        (update_halves, [(2, SIDE)], 1),
        (lambda x: (vast.exp(x), vast.exp(x) + 1, x * 2), [SQUARE], 1),
        (lambda x: vast.reshape(x * 2, (-1, 64)).T + 1, [SQUARE], 1),
        (lambda x: (vast.min(x * 2), vast.max(x), vast.sum(x)), [SQUARE], 2),
        (lambda x: vast.std(x, axis=1), [SQUARE], 1),
        (lambda x: (vast.exp(x), x[1:])[1], [SQUARE], 0),
        (lambda x, y: x + vast.sin(vast.sin(y)), [SQUARE, [SIDE]], 2),
    ],
)
def test_kernel_count(function, shapes, n_kernels):
    assert count_kernels(record(function, *shapes)) == n_kernels


def test_temporaries_share_memory():
    def diffuse(x):
        for _ in range(20):
            x = vast.exp(x)
            x = vast.reshape(x.T, -1) + vast.reshape(x, -1)
            x = vast.reshape(x, (1024, 1024))
        return x

    text = record(diffuse, (1024, 1024)).explain()
    assert int(re.search(r"kernels: (\d+)", text)[1]) >= 20
    assert float(re.search(r"([\d.]+)\sMiB more", text)[1]) <= 8


@pytest.mark.parametrize("count", [1, 2, 41, 600])
def test_a_sum_of_many_arrays_keeps_within_the_parameter_limit(count):
    arrays = [vast.asarray(np.full(3, i, np.float32)) for i in range(count)]
    assert vast.fuse(sum)(arrays).tolist() == [sum(range(count))] * 3


@pytest.mark.kernels
def test_a_thousand_lengths_and_scalars_take_a_handful_of_compiles(tmp_path):
    output = run_compiled(
        """
        x, scale = vast.asarray([1.0, 2.0]), vast.fuse(lambda x, factor: x * factor + 1)
        for i in range(1000):
            assert (x + i).tolist() == [1 + i, 2 + i]
            assert (vast.ones(i) * 2).tolist() == [2] * i
            assert float(scale(vast.ones(100 * i + 2), i / 2)[-1]) == i / 2 + 1
        print(x.device.get_stats().kernels_compiled)
        """,
        VAST_CACHE_DIR=tmp_path,
    )
    assert 0 < int(output) <= 9


@pytest.mark.kernels
def test_a_second_process_compiles_nothing_unless_the_cache_is_damaged(tmp_path):
    program = "x = vast.ones(3); x.tolist(); print(x + 1, x.device.get_stats().kernels_compiled)"
    assert run_compiled(program, VAST_CACHE_DIR=tmp_path) == "[2. 2. 2.] 2"
    assert run_compiled(program, VAST_CACHE_DIR=tmp_path) == "[2. 2. 2.] 0"
    damaged = next(tmp_path.iterdir())
    damaged.write_bytes(damaged.read_bytes()[:-9])
    assert run_compiled(program, VAST_CACHE_DIR=tmp_path) == "[2. 2. 2.] 1"
    assert run_compiled(program, VAST_CACHE_DIR=damaged / "not a folder") == "[2. 2. 2.] 2"


@pytest.mark.parametrize(("debug", "expected"), [("", "1"), ("no-merge", "2"), ("no-fuse", "3")])
def test_passes_can_be_turned_off(debug, expected):
    program = """
        from support import count_kernels, record
        print(count_kernels(record(lambda x: (x * 2 + 1, -x), [9])))
        """
    assert run_python(program, VAST_DEBUG=debug) == expected


def test_a_split_reduction_takes_little_memory_beside_its_operands():
    product = record(lambda a, b: vast.sum(a[:, :, None] * b, axis=1), SQUARE, SQUARE)
    assert "0 bytes more for temporaries" in product.explain()
