"""Stops a queue, to show what does and does not wait for it."""

import contextlib
import ctypes
import threading

_opencl = ctypes.CDLL("libOpenCL.so.1")
_opencl.clCreateUserEvent.restype = ctypes.c_void_p


@contextlib.contextmanager
def held_up(device, seconds=20):
    """No work runs on the device's own queue until the block ends, or at the latest the time.

    Gives a function that tells whether the queue is still held up.
    """
    gate = ctypes.c_void_p(
        _opencl.clCreateUserEvent(ctypes.c_void_p(device.get_cl_context()), None)
    )
    queue = ctypes.c_void_p(device.get_queue().get_cl_queue())
    assert _opencl.clEnqueueBarrierWithWaitList(queue, 1, ctypes.byref(gate), None) == 0
    has_ended, is_open = threading.Event(), threading.Event()

    def open_gate():
        has_ended.wait(seconds)
        is_open.set()
        _opencl.clSetUserEventStatus(gate, 0)

    keeper = threading.Thread(target=open_gate)
    keeper.start()
    try:
        yield lambda: not is_open.is_set()
    finally:
        has_ended.set()
        keeper.join()
        _opencl.clReleaseEvent(gate)
