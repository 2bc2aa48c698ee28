"""Each library on one workload. A maker puts the inputs in place, and gives a call that waits."""

import functools

import numpy as np
import torch_peer

import vast
import vast.numpy

# Of the largest exact value. A float32 sum of millions of terms comes no closer in NumPy.
TOLERANCE = 1e-4


def with_numpy(function, inputs):
    return lambda: function(np, *inputs)


def with_numexpr(function, inputs):
    import numexpr_workloads  # noqa: PLC0415

    return functools.partial(getattr(numexpr_workloads, function.__name__), *inputs)


def with_jax(function, inputs):
    import jax  # noqa: PLC0415

    jax.config.update("jax_enable_x64", True)
    compiled = jax.jit(functools.partial(function, jax.numpy))
    resident = jax.block_until_ready(jax.device_put(inputs))
    return lambda: compiled(*resident).block_until_ready()


def with_numba(function, inputs):
    import numba_workloads  # noqa: PLC0415

    loops, out = getattr(numba_workloads, function.__name__), np.array(function(np, *inputs))
    out[...] = np.nan
    return lambda: (loops(out, *inputs), out)[1]


def with_vast(spec, function, inputs, records=False, reuses=True):
    device = vast.Device.open(spec)
    resident = [vast.asarray(x, device=device, copy=True) for x in inputs]
    compute = functools.partial(function, vast.numpy, *resident)
    if records:
        named = {f"x{number}": x for number, x in enumerate(resident)}
        graph = vast.record(lambda **symbols: function(vast.numpy, *symbols.values()), **named)
        compute = functools.partial(graph, **named)

    def run():
        if not reuses:
            device.get_allocator().trim()
        result = compute()
        # A selection by a mask is packed only when its length is needed.
        _ = result.shape
        device.synchronize()
        return result

    return run


def is_close(result, exact, tolerance=TOLERANCE):
    result, exact = np.asarray(result), np.asarray(exact)
    if result.shape != exact.shape:
        return False
    errors = result - (exact if exact.dtype.kind == "f" else exact.astype(float))
    return max(errors.max(), -errors.min()) <= tolerance * np.abs(exact).max()


PEERS = {
    "NumPy": with_numpy,
    "numexpr": with_numexpr,
    "JAX": with_jax,
    "Numba": with_numba,
}
if torch_peer.PYTHON.exists():
    PEERS["torch.compile"] = torch_peer.Peer
