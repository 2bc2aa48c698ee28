"""The classes of the library. They are made at run time, so `_classes.pyi` describes them."""

import gi

gi.require_version("Vast", "1.0")

from gi.repository import Vast  # noqa: E402

# PyGObject's module would take a microsecond to pass on each lookup, more than most calls take.
vars(Vast).update({name: getattr(Vast, name) for name in dir(Vast) if not name.startswith("_")})

Array = Vast.Array
ClOperation = Vast.ClOperation
CudaOperation = Vast.CudaOperation
DType = Vast.DType
Device = Vast.Device
Graph = Vast.Graph
GraphExecutor = Vast.GraphExecutor
KernelOperation = Vast.KernelOperation
MapFlags = Vast.MapFlags
MemRef = Vast.MemRef
MemoryPool = Vast.MemoryPool
Operation = Vast.Operation
Profile = Vast.Profile
Queue = Vast.Queue
Tape = Vast.Tape
