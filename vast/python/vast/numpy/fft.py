"""`numpy.fft` on Vast arrays."""

import numpy.fft

from vast.numpy._dispatch import mirror

__all__, __getattr__, __dir__ = mirror(numpy.fft, globals())
