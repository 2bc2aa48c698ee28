"""Runs a kernel of your own, from allocation to result. Usage: workflow.py scale.cl"""

import sys

import vast

# Allocate on the device, map that memory, and lay an array over the mapping.
memory = vast.MemRef.new(None, 5 * 4)
x = vast.Array.new_for_bytes(memory.map(vast.MapFlags.WRITE), vast.float32, [5])
with x.mapped() as elements:
    elements[:] = range(5)
# While the host has a writable view, work on the array is synchronous.
del elements

scale = vast.ClOperation.new_from_file(None, sys.argv[1], "scale")
y, z = vast.empty_like(x), vast.empty_like(x)

# The first result stays on the device for the second call, which takes a view of it.
scale(x, y, 2.0)
scale(y[::-1], z, 1.5)
print(z)
