"""The loops of `cpu` and compiled kernels store the same bits."""

import hashlib

import numpy as np
import pytest
from routines.test_elementwise import ARITIES, TRANSCENDENTAL, apply_all, edge_values
from support import DTYPES, FLOATS, HAS_TIERS, run_python

import vast

pytestmark = [
    pytest.mark.opencl,
    pytest.mark.skipif(not HAS_TIERS, reason="the device has one tier"),
]

OWN = {"exp", "expm1", "tanh", "log", "log1p", "log2", "log10", "logaddexp", "hypot", "sin", "cos"}


def draw_operands(dtype):
    """Every pair of edge values and odd NaNs, then any bits, then ordinary numbers."""
    rng, size = np.random.default_rng(0), np.dtype(dtype).itemsize
    nans = np.array([-1, 2 ** (8 * size - 1) - 5], f"i{size}").view(dtype)
    bounds = np.array([2**31, 2**32, 2**63, 1.5 * 2**63, 2**64, 300.5, -300.5], dtype)
    edges = np.concatenate([edge_values(dtype), nans, bounds])
    parts = [
        np.reshape(np.meshgrid(edges, edges), (2, -1)),
        np.frombuffer(rng.bytes(2 * 3000 * size), dtype).reshape(2, -1),
        rng.normal(0, 3, (2, 3001)).astype(dtype),
    ]
    return map(vast.asarray, np.concatenate(parts, axis=1))


def apply_functions(dtype):
    a, b = draw_operands(dtype)
    names = ARITIES.keys() - TRANSCENDENTAL | OWN
    casts = {target: vast.astype(a, target) for target in DTYPES}
    return apply_all(names, dtype)(vast, a, b) | casts


def apply_special_functions(dtype):
    a, _ = draw_operands(dtype)
    names = ["erf", "erfc", "erfinv", "gamma", "gammaln", "ndtr"]
    return {name: getattr(vast.special, name)(a) for name in names}


def reduce_in_many_orders(dtype):
    rng, results = np.random.default_rng(0), {}
    for shape in [(300_007,), (9001, 7), (2003, 30), (37, 4100), (70, 65, 33)]:
        x = vast.asarray(rng.normal(0, 1, shape).astype(dtype))[..., 1:]
        zeros = vast.copysign(x * 0, x)
        for axis in [None, 0, -1][: 2 * len(shape) - 1]:
            results[f"sum of {shape} over {axis}"] = vast.sum(x * x + x, axis=axis)
            results[f"product of {shape} over {axis}"] = vast.prod(1 + x / 999, axis=axis)
            results[f"maximum of {shape} over {axis}"] = vast.max(zeros, axis=axis)
        results[f"shares of {shape}"] = vast.exp(x) / vast.sum(vast.exp(x), axis=-1, keepdims=True)
    return results


def print_digests(function, dtype):
    for name, result in vast.fuse(function)(dtype).items():
        print(name, hashlib.sha256(np.asarray(result).tobytes()).hexdigest()[:8])


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    "function", [apply_functions, apply_special_functions, reduce_in_many_orders]
)
def test_both_tiers_store_the_same_bits(function, dtype):
    program = f"""
        from kernel.test_same_bits import *
        print_digests({function.__name__}, "{dtype}")
        """
    first, compiled = (run_python(program, VAST_DEBUG=key) for key in ("", "compile-first"))
    assert first.splitlines() == compiled.splitlines()
