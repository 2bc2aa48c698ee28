"""Kernels and operations that several tests use."""

import numpy as np

import vast

HEADER = "#include <cl/vast.h>\n"

COPY = (
    HEADER
    + """
__kernel void copy (VAST_IN (float, src), VAST_OUT (float, dst))
{
  long i = get_global_id (0);
  if (i < VAST_SIZE (dst))
    VAST_AT (dst, i) = VAST_AT (src, i);
}
"""
)

# It checks no bound, as many existing kernels do not.
AXPY = """
__kernel void axpy (__global const float *x, __global float *y, float a)
{
  y[get_global_id (0)] += a * x[get_global_id (0)];
}
"""

# About a second for each 10⁹ rounds.
SPIN = """
__kernel void spin (__global uint *state, long rounds)
{
  uint x = state[0];
  for (long i = 0; i < rounds; i++)
    x = x * x + 1;
  state[0] = x;
}
"""


def kernel(source, **properties):
    return vast.ClOperation(source=source, **properties)


class HostAxpy(vast.Operation):
    def do_invokev(self, arrays):
        x, y, a = arrays
        y += a * x


def make_axpy():
    """A kernel where the default device takes one, and else an operation that does the same."""
    return HostAxpy() if str(vast.Device.get_default()) == "cpu" else kernel(AXPY)


def ramp(*shape):
    return np.arange(np.prod(shape, dtype=int), dtype=np.float32).reshape(shape)


class HostCopy(vast.Operation):
    """Copies its first array to its second on the host, and notes each call."""

    def __init__(self):
        super().__init__()
        self.calls = []

    def do_get_access(self, index, n_arrays):
        return vast.MapFlags.WRITE if index == 1 else vast.MapFlags.READ

    def do_invokev(self, arrays):
        self.calls.append([x.is_read_only() for x in arrays])
        with arrays[1].mapped() as target:
            target[...] = np.array(arrays[0])
