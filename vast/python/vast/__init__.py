"""Array computing on OpenCL devices, CUDA GPUs and the CPU.

Run a NumPy script by changing one import:

    import vast.numpy as np

    x = np.linspace(0, 1, 1_000_000)
    print((np.sin(x) * x).sum())

`vast` itself is the namespace of the Python Array API standard, and its arrays are the same ones:

    import vast

    x = vast.asarray([1.0, 2.0, 3.0], device="cpu")
    y = vast.sqrt(x) + 1

Speed
    A call returns at once, and calls that follow each other fuse into few kernels. Reading a
    value waits for it, as `float(x)`, `print(x)` and `if x > 0` do, so read seldom in a loop.

Devices
    `vast.Device.list()` names them. VAST_DEVICE=cpu, opencl or cuda chooses the default, and
    `x.to_device("cpu")` moves an array.

Other libraries
    `vast.asarray(host)` copies data in, and `numpy.asarray(x)` gives a read-only view.
    `vast.from_dlpack` and `copy=False` share memory. NumPy's own functions take Vast arrays.

Files
    `load`, `save` and `savez` read and write NumPy's files, `loadtxt` and `savetxt` tables, and
    `load_image` and `save_image` pictures.

Gradients
    `vast.grad(f)` and `vast.value_and_grad(f)` differentiate a function, in-place writes included.

Graphs and kernels
    `vast.record(f, x=(dtype, shape))` gives a Graph to call, explain or save. `ClOperation` and
    `CudaOperation` run your own kernels, and `with vast.Profile() as p:` times what runs.

More help
    help(vast.numpy), help(vast.random), help(vast.linalg), help(vast.fft),
    help(vast.ndimage), help(vast.special), help(vast.Array)
"""

import importlib as _importlib
from math import e, inf, nan, pi
from typing import TYPE_CHECKING as _TYPE_CHECKING

from vast import _bindings, fft, linalg, ndimage, random, special
from vast._classes import (
    Array,
    ClOperation,
    CudaOperation,
    Device,
    DType,
    Graph,
    GraphExecutor,
    KernelOperation,
    MapFlags,
    MemoryPool,
    MemRef,
    Operation,
    Profile,
    Queue,
    Tape,
)
from vast._creation import (
    arange,
    asarray,
    astype,
    empty,
    empty_like,
    eye,
    from_dlpack,
    full,
    full_like,
    linspace,
    ones,
    ones_like,
    zeros,
    zeros_like,
)
from vast._dtypes import __array_namespace_info__, can_cast, finfo, iinfo, isdtype, result_type
from vast._elementwise import (
    abs,
    acos,
    acosh,
    add,
    asin,
    asinh,
    atan,
    atan2,
    atanh,
    bitwise_and,
    bitwise_invert,
    bitwise_left_shift,
    bitwise_or,
    bitwise_right_shift,
    bitwise_xor,
    ceil,
    clip,
    conj,
    copysign,
    cos,
    cosh,
    divide,
    equal,
    exp,
    expm1,
    floor,
    floor_divide,
    greater,
    greater_equal,
    hypot,
    imag,
    isfinite,
    isinf,
    isnan,
    less,
    less_equal,
    log,
    log1p,
    log2,
    log10,
    logaddexp,
    logical_and,
    logical_not,
    logical_or,
    logical_xor,
    maximum,
    minimum,
    multiply,
    negative,
    nextafter,
    not_equal,
    positive,
    pow,
    real,
    reciprocal,
    remainder,
    round,
    sign,
    signbit,
    sin,
    sinh,
    sqrt,
    square,
    subtract,
    tan,
    tanh,
    trunc,
    where,
)
from vast._files import (
    load,
    load_image,
    loadtxt,
    save,
    save_image,
    save_png,
    savetxt,
    savez,
    savez_compressed,
)
from vast._formulas import evaluate
from vast._fuse import fuse
from vast._gradients import checkpoint, grad, jacobian, stop_gradient, value_and_grad, vjp
from vast._manipulation import (
    add_at,
    concat,
    meshgrid,
    pad,
    repeat,
    roll,
    stack,
    take,
    take_along_axis,
    tile,
    tril,
    triu,
)
from vast._products import matmul, tensordot, vecdot
from vast._record import record
from vast._reductions import (
    all,
    any,
    argmax,
    argmin,
    count_nonzero,
    cumulative_prod,
    cumulative_sum,
    diff,
    max,
    mean,
    min,
    prod,
    std,
    sum,
    var,
)
from vast._searching import (
    argsort,
    bincount,
    histogram,
    isin,
    nonzero,
    searchsorted,
    sort,
    unique_all,
    unique_counts,
    unique_inverse,
    unique_values,
)
from vast._views import (
    broadcast_arrays,
    broadcast_shapes,
    broadcast_to,
    expand_dims,
    flip,
    matrix_transpose,
    moveaxis,
    permute_dims,
    reshape,
    squeeze,
    unstack,
)

__array_api_version__ = "2025.12"
__version__: str = _bindings.Vast.get_version()

bool = DType.BOOL
int8 = DType.INT8
int16 = DType.INT16
int32 = DType.INT32
int64 = DType.INT64
uint8 = DType.UINT8
uint16 = DType.UINT16
uint32 = DType.UINT32
uint64 = DType.UINT64
float32 = DType.FLOAT32
float64 = DType.FLOAT64
complex64 = DType.COMPLEX64
complex128 = DType.COMPLEX128

newaxis = None

if not _TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Libraries such as xarray expect NumPy's functions in the namespace of any array."""
        if not name.startswith("_"):
            numpy = _importlib.import_module("vast.numpy")
            if name == "numpy":
                return numpy
            if name == "lib" or name in numpy.list_device_functions():
                return getattr(numpy, name)
        raise AttributeError(f"module 'vast' has no attribute {name!r}")


# fmt: off
__all__ = [  # noqa: RUF022
    "Array", "ClOperation", "CudaOperation", "DType", "Device", "Graph", "GraphExecutor",
    "KernelOperation", "MapFlags", "MemRef", "MemoryPool", "Operation", "Profile", "Queue", "Tape",
    "__array_namespace_info__", "abs", "acos", "acosh", "add", "add_at", "all", "any", "arange",
    "argmax", "argmin", "argsort", "asarray", "asin", "asinh", "astype", "atan", "atan2", "atanh",
    "bincount", "bitwise_and", "bitwise_invert", "bitwise_left_shift", "bitwise_or",
    "bitwise_right_shift", "bitwise_xor", "bool", "broadcast_arrays", "broadcast_shapes",
    "broadcast_to", "can_cast", "ceil", "checkpoint", "clip", "complex128", "complex64", "concat",
    "conj", "copysign", "cos", "cosh", "count_nonzero", "cumulative_prod", "cumulative_sum", "diff",
    "divide", "e", "empty", "empty_like", "equal", "evaluate", "exp", "expand_dims", "expm1", "eye",
    "fft", "finfo", "flip", "float32", "float64", "floor", "floor_divide", "from_dlpack", "full",
    "full_like", "fuse", "grad", "greater", "greater_equal", "histogram", "hypot", "iinfo", "imag",
    "inf", "int16", "int32", "int64", "int8", "isdtype", "isfinite", "isin", "isinf", "isnan",
    "jacobian", "less", "less_equal", "linalg", "linspace", "load", "load_image", "loadtxt", "log",
    "log10", "log1p", "log2", "logaddexp", "logical_and", "logical_not", "logical_or",
    "logical_xor", "matmul", "matrix_transpose", "max", "maximum", "mean", "meshgrid", "min",
    "minimum", "moveaxis", "multiply", "nan", "ndimage", "negative", "newaxis", "nextafter",
    "nonzero", "not_equal", "ones", "ones_like", "pad", "permute_dims", "pi", "positive", "pow",
    "prod", "random", "real", "reciprocal", "record", "remainder", "repeat", "reshape",
    "result_type", "roll", "round", "save", "save_image", "save_png", "savetxt", "savez",
    "savez_compressed", "searchsorted", "sign", "signbit", "sin", "sinh", "sort", "special", "sqrt",
    "square", "squeeze", "stack", "std", "stop_gradient", "subtract", "sum", "take",
    "take_along_axis", "tan", "tanh", "tensordot", "tile", "tril", "triu", "trunc", "uint16",
    "uint32", "uint64", "uint8", "unique_all", "unique_counts", "unique_inverse", "unique_values",
    "unstack", "value_and_grad", "var", "vecdot", "vjp", "where", "zeros", "zeros_like",
]
# fmt: on

_bindings.conversions.introduce_to_dask()
