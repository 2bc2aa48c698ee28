"""Each library on one workload. A maker puts the inputs in place, and gives a call that waits."""

import functools

import numpy as np

import vast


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


class _PyOpenCL:
    """Its arrays neither broadcast, stride nor reduce along an axis."""

    WORKLOADS = ("chain", "black_scholes", "squared_distance")

    def __getattr__(self, name):
        import pyopencl.array  # noqa: PLC0415
        import pyopencl.clmath  # noqa: PLC0415

        own = {"abs": abs, "where": pyopencl.array.if_positive, "sum": pyopencl.array.sum}
        return own.get(name) or getattr(pyopencl.clmath, name)


def with_pyopencl(function, inputs):
    import pyopencl.array  # noqa: PLC0415
    import pyopencl.tools  # noqa: PLC0415

    if function.__name__ not in _PyOpenCL.WORKLOADS:
        return None
    queue = vast.Device.open("opencl").get_queue().to_pyopencl()
    pool = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue))
    resident = [pyopencl.array.to_device(queue, x, pool) for x in inputs]
    return lambda: (function(_PyOpenCL(), *resident), queue.finish())[0]


def with_vast(spec, function, inputs, fuses=True, reuses=True):
    device = vast.Device.open(spec)
    resident = [vast.asarray(x, device=device, copy=True) for x in inputs]
    compute = functools.partial(function, vast)
    compute = vast.fuse(compute) if fuses else compute

    def run():
        if not reuses:
            device.get_allocator().trim()
        result = compute(*resident)
        device.synchronize()
        return result

    return run


def fetch(result):
    return result.get() if type(result).__module__ == "pyopencl.array" else np.array(result)


PEERS = {
    "NumPy": with_numpy,
    "numexpr": with_numexpr,
    "JAX": with_jax,
    "PyOpenCL": with_pyopencl,
    "Numba": with_numba,
}
