"""The classes of the library. They are made at run time, so `_classes.pyi` describes them."""

import gi

gi.require_version("Vast", "1.0")

from gi.repository import Vast  # noqa: E402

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
