"""`numpy.linalg` on Vast arrays."""

import numpy.linalg

from vast.numpy._dispatch import mirror

__all__, __getattr__, __dir__ = mirror(numpy.linalg, globals())
