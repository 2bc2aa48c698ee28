"""`numpy.lib.stride_tricks` on Vast arrays."""

import numpy.lib.stride_tricks

from vast.numpy._dispatch import mirror

__all__, __getattr__, __dir__ = mirror(numpy.lib.stride_tricks, globals())
