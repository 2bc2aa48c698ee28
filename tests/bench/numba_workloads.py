"""The workloads as parallel loops. Each `NAME` takes its output first.

Sums may be regrouped and products fused, so that they vectorise. Constants are float32.
"""

import math

import numba.extending
import numpy as np
from numba import float32 as f32
from numba import prange

FLAGS = {"fastmath": True, "error_model": "numpy"}
loops = numba.njit(parallel=True, **FLAGS)
inline = numba.njit(inline="always", **FLAGS)
BAND = 256
TILE = 32


def _make_bit_cast(source, target):
    def generate(context, builder, _signature, arguments):
        return builder.bitcast(arguments[0], context.get_value_type(target))

    return numba.extending.intrinsic(lambda _context, x: (target(source), generate))


_as_bits, _as_float = _make_bit_cast(f32, numba.int32), _make_bit_cast(numba.int32, f32)


@loops
def chain(out, a, b, c, d):
    for i in prange(out.size):
        out[i] = f32(2) * a[i] + f32(3) * b[i] * c[i] - d[i]


@inline
def _exp(x):
    """Without Intel's SVML, Numba's own `exp` and `log` keep a loop from vectorising."""
    n = np.floor(max(x, f32(-87)) * f32(1.442695041) + f32(0.5))
    r = max(x, f32(-87)) - n * f32(0.6931471806)
    high = f32(1 / 24) + r * (f32(1 / 120) + r * f32(1 / 720))
    series = f32(1) + r * (f32(1) + r * (f32(0.5) + r * (f32(1 / 6) + r * high)))
    return series * _as_float(np.int32((np.int32(n) + 127) << 23))


@inline
def _log(x):
    bits = _as_bits(x)
    n = np.int32((bits - 0x3F3504F3) >> 23)
    m = _as_float(np.int32(bits - (n << 23)))
    s = (m - f32(1)) / (m + f32(1))
    q = s * s
    series = f32(2) + q * (f32(2 / 3) + q * (f32(2 / 5) + q * (f32(2 / 7) + q * f32(2 / 9))))
    return f32(n) * f32(0.6931471806) + s * series


@inline
def _normal_cdf(d):
    k = f32(1) / (f32(1) + f32(0.2316419) * abs(d))
    high = f32(1.781477937) + k * (f32(-1.821255978) + k * f32(1.330274429))
    series = k * (f32(0.31938153) + k * (f32(-0.356563782) + k * high))
    tail = f32(0.39894228) * _exp(f32(-0.5) * d * d) * series
    return f32(1) - tail if d > 0 else tail


@loops
def black_scholes(out, spot, strike, years):
    for i in prange(out.size):
        spread = f32(0.3) * math.sqrt(years[i])
        d1 = (_log(spot[i] / strike[i]) + f32(0.065) * years[i]) / spread
        discounted = strike[i] * _exp(f32(-0.02) * years[i])
        out[i] = spot[i] * _normal_cdf(d1) - discounted * _normal_cdf(d1 - spread)


@loops
def squared_distance(out, a, b):
    total, length = 0.0, 64 * BAND
    for part in prange(-(-a.size // length)):
        x, y = a[part * length :][:length], b[part * length :][:length]
        own = f32(0)
        for i in range(x.size):
            own += (x[i] - y[i]) * (x[i] - y[i])
        total += own
    out[()] = total


@inline
def _order(bits):
    """Integers that rise as the floats do, and back. Their extremes vectorise."""
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@loops
def softmax(out, m):
    for i in prange(len(m)):
        row, result = m[i], out[i]
        highest, total = np.int32(-(2**31)), f32(0)
        for j in range(row.size):
            highest = max(highest, _order(_as_bits(row[j])))
        top = _as_float(_order(highest))
        for j in range(row.size):
            result[j] = _exp(row[j] - top)
            total += result[j]
        for j in range(row.size):
            result[j] /= total


@loops
def _average_columns(m, centre, squares):
    sums = np.zeros((-(-len(m) // BAND), m.shape[1]), np.float32)
    for band in prange(len(sums)):
        own = sums[band]
        for row in m[band * BAND :][:BAND]:
            for j in range(row.size):
                own[j] += (row[j] - centre[j]) * (row[j] - centre[j]) if squares else row[j]
    return sums.sum(axis=0) / f32(len(m))


@loops
def standardize_columns(out, m):
    mean = _average_columns(m, m[0], False)
    scale = f32(1) / np.sqrt(_average_columns(m, mean, True))
    for i in prange(len(m)):
        for j in range(m.shape[1]):
            out[i, j] = (m[i, j] - mean[j]) * scale[j]


@loops
def heat_step(out, u):
    for i in prange(len(out)):
        above, row, below, result = u[i], u[i + 1], u[i + 2], out[i]
        for j in range(result.size):
            result[j] = f32(0.25) * (row[j] + row[j + 2] + above[j + 1] + below[j + 1])


@loops
def potential(out, x, y, z):
    for i in prange(x.size):
        total = f32(0)
        for j in range(x.size):
            dx, dy, dz = x[i] - x[j], y[i] - y[j], z[i] - z[j]
            total += f32(1) / math.sqrt(dx * dx + dy * dy + dz * dz + f32(0.01))
        out[i] = total


@loops
def nearest_centre(out, points, centres):
    """A band of points is transposed, so that the inner loop is a long one."""
    for band in prange(-(-len(points) // BAND)):
        own = np.ascontiguousarray(points[band * BAND :][:BAND].T)
        best, squared = out[band * BAND :][:BAND], np.empty(own.shape[1], np.float32)
        for c in range(len(centres)):
            for i in range(squared.size):
                squared[i] = 0
            for k in range(len(own)):
                along, place = own[k], centres[c, k]
                for i in range(squared.size):
                    squared[i] += (along[i] - place) * (along[i] - place)
            for i in range(squared.size):
                best[i] = squared[i] if c == 0 or squared[i] < best[i] else best[i]


@loops
def add_transposed(out, a, b):
    for band in prange(-(-len(a) // TILE)):
        top = band * TILE
        height = min(TILE, len(a) - top)
        turned = np.empty((TILE, a.shape[1] + 16), np.float32)
        for j in range(len(b)):
            part = b[j, top : top + height]
            for i in range(height):
                turned[i, j] = part[i]
        for i in range(height):
            row, other, result = a[top + i], turned[i], out[top + i]
            for j in range(row.size):
                result[j] = row[j] + other[j]


@loops
def hillshade(out, elevation):
    extremes = np.empty((2, len(out)), np.float32)
    for i in prange(len(out)):
        above, row, below, result = elevation[i], elevation[i + 1], elevation[i + 2], out[i]
        lowest, highest = np.int32(2**31 - 1), np.int32(-(2**31))
        for j in range(result.size):
            east = (f32(row[j + 2]) - f32(row[j])) / f32(180)
            north = (f32(above[j + 1]) - f32(below[j + 1])) / f32(180)
            slope = math.sqrt(east * east + north * north + f32(1))
            result[j] = light = (f32(0.5) * (east - north) + f32(math.sqrt(0.5))) / slope
            rank = _order(_as_bits(light))
            lowest, highest = min(lowest, rank), max(highest, rank)
        extremes[0, i] = _as_float(_order(lowest))
        extremes[1, i] = _as_float(_order(highest))
    darkest, brightest = extremes[0].min(), extremes[1].max()
    for i in prange(len(out)):
        for j in range(out.shape[1]):
            out[i, j] = (out[i, j] - darkest) / (brightest - darkest)
