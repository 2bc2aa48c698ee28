"""`numpy.lib` on Vast arrays."""

import numpy.lib

from vast.numpy._dispatch import mirror
from vast.numpy.lib import stride_tricks

__all__, __getattr__, __dir__ = mirror(numpy.lib, globals())
