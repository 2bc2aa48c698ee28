"""Array computing on OpenCL devices, with the names of the Python Array API standard."""

from math import e, inf, nan, pi

from vast._bindings import Array, Device, Vast as _Vast
from vast._creation import arange, asarray, astype, empty, empty_like, eye, full, full_like, linspace, ones, ones_like, zeros, zeros_like
from vast._elementwise import abs, acos, acosh, add, asin, asinh, atan, atan2, atanh, bitwise_and, bitwise_invert, bitwise_left_shift, bitwise_or, bitwise_right_shift, bitwise_xor, ceil, clip, conj, copysign, cos, cosh, divide, equal, exp, expm1, floor, floor_divide, greater, greater_equal, hypot, isfinite, isinf, isnan, less, less_equal, log, log10, log1p, log2, logaddexp, logical_and, logical_not, logical_or, logical_xor, maximum, minimum, multiply, negative, nextafter, not_equal, positive, pow, real, reciprocal, remainder, round, sign, signbit, sin, sinh, sqrt, square, subtract, tan, tanh, trunc, where
from vast._files import load, save, savez, savez_compressed
from vast._fuse import fuse
from vast._reductions import all, any, argmax, argmin, max, mean, min, prod, std, sum, var
from vast._views import broadcast_to, expand_dims, matrix_transpose, permute_dims, reshape, squeeze

DType = _Vast.DType
Graph = _Vast.Graph
GraphExecutor = _Vast.GraphExecutor
Queue = _Vast.Queue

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

newaxis = None

# fmt: off
__all__ = [
    "Array", "DType", "Device", "Graph", "GraphExecutor", "Queue", "abs", "acos", "acosh", "add",
    "all", "any", "arange", "argmax", "argmin", "asarray", "asin", "asinh", "astype", "atan",
    "atan2", "atanh", "bitwise_and", "bitwise_invert", "bitwise_left_shift", "bitwise_or",
    "bitwise_right_shift", "bitwise_xor", "bool", "broadcast_to", "ceil",
    "clip", "conj", "copysign", "cos", "cosh", "divide", "e", "empty", "empty_like", "equal", "exp",
    "expand_dims", "expm1", "eye", "float32", "float64", "floor", "floor_divide", "full",
    "full_like", "fuse", "greater", "greater_equal", "hypot", "inf", "int16", "int32", "int64",
    "int8", "isfinite", "isinf", "isnan", "less", "less_equal", "linspace", "load", "log", "log10",
    "log1p", "log2", "logaddexp", "logical_and", "logical_not", "logical_or", "logical_xor",
    "matrix_transpose", "max", "maximum", "mean", "min", "minimum", "multiply", "nan", "negative",
    "newaxis", "nextafter", "not_equal", "ones", "ones_like", "permute_dims", "pi", "positive",
    "pow", "prod", "real", "reciprocal", "remainder", "reshape", "round", "save", "savez",
    "savez_compressed", "sign", "signbit", "sin", "sinh", "sqrt", "square", "squeeze", "std",
    "subtract", "sum", "tan", "tanh", "trunc", "uint16", "uint32", "uint64", "uint8", "var",
    "where", "zeros", "zeros_like",
]
# fmt: on
