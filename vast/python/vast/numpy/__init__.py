"""NumPy's namespace on Vast arrays: `import vast.numpy as np`.

Functions have NumPy's signatures, take NumPy's arrays too, and give Vast arrays. Those that
`list_device_functions()` names run on the device. Any other runs in NumPy on the host, and warns
once with a `FallbackWarning`. Constants, dtypes and classes are NumPy's own.
"""

import sys

import numpy

from vast.numpy import fft, lib, linalg, random
from vast.numpy._aliases import AliasFinder
from vast.numpy._classes import c_, mgrid, ndarray, nditer, ogrid, r_, vectorize
from vast.numpy._dispatch import list_device_functions, mirror
from vast.numpy._host import FallbackWarning

sys.meta_path.insert(0, AliasFinder())

__version__ = numpy.__version__
__all__, __getattr__, __dir__ = mirror(numpy, globals())
