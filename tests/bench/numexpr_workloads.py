"""The workloads in numexpr. Its reductions run on one thread, so NumPy's faster ones stand in."""

import math

import numexpr
import numpy as np


def evaluate(text, **operands):
    """A literal with a point would make the whole expression float64, so those are operands."""
    operands = {key: np.float32(x) if isinstance(x, float) else x for key, x in operands.items()}
    return numexpr.evaluate(text, operands)


def chain(a, b, c, d):
    return evaluate("2 * a + 3 * b * c - d", a=a, b=b, c=c, d=d)


def _normal_cdf(d):
    k = evaluate("1 / (1 + p * abs(d))", d=d, p=0.2316419)
    series = dict(
        zip(
            "ABCDE", [0.31938153, -0.356563782, 1.781477937, -1.821255978, 1.330274429], strict=True
        )
    )
    tail = "q * exp(-d * d * h) * k * (A + k * (B + k * (C + k * (D + k * E))))"
    return evaluate(
        f"where(d > 0, 1, 0) + where(d > 0, -1, 1) * {tail}",
        d=d,
        k=k,
        q=0.39894228,
        h=0.5,
        **series,
    )


def black_scholes(spot, strike, years):
    market = {"s": spot, "k": strike, "t": years, "v": 0.3, "drift": 0.065, "r": -0.02}
    d1 = evaluate("(log(s / k) + drift * t) / (v * sqrt(t))", **market)
    d2 = evaluate("d1 - v * sqrt(t)", d1=d1, **market)
    return evaluate(
        "s * n1 - k * exp(r * t) * n2", n1=_normal_cdf(d1), n2=_normal_cdf(d2), **market
    )


def squared_distance(a, b):
    return evaluate("(a - b) ** 2", a=a, b=b).sum()


def softmax(m):
    e = evaluate("exp(m - top)", m=m, top=m.max(axis=1, keepdims=True))
    return evaluate("e / total", e=e, total=e.sum(axis=1, keepdims=True))


def standardize_columns(m):
    mean = m.mean(axis=0)
    spread = np.sqrt(evaluate("(m - mean) ** 2", m=m, mean=mean).mean(axis=0))
    return evaluate("(m - mean) / spread", m=m, mean=mean, spread=spread)


def heat_step(u):
    return evaluate(
        "q * (w + e + n + s)", q=0.25, w=u[1:-1, :-2], e=u[1:-1, 2:], n=u[:-2, 1:-1], s=u[2:, 1:-1]
    )


def potential(x, y, z):
    text = "1 / sqrt((a - x) ** 2 + (b - y) ** 2 + (c - z) ** 2 + soft)"
    return evaluate(text, a=x[:, None], b=y[:, None], c=z[:, None], x=x, y=y, z=z, soft=0.01).sum(
        axis=1
    )


def nearest_centre(points, centres):
    return evaluate("(p - c) ** 2", p=points[:, None, :], c=centres).sum(axis=2).min(axis=1)


def add_transposed(a, b):
    return evaluate("a + b", a=a, b=b.T)


def hillshade(elevation):
    h = elevation.astype(np.float32)
    east, north = "((e - w) / 180)", "((n - s) / 180)"
    light = evaluate(
        f"(half * {east} - half * {north} + up) / sqrt({east} ** 2 + {north} ** 2 + 1)",
        e=h[1:-1, 2:],
        w=h[1:-1, :-2],
        n=h[:-2, 1:-1],
        s=h[2:, 1:-1],
        half=0.5,
        up=math.sqrt(0.5),
    )
    return evaluate("(x - low) / (high - low)", x=light, low=light.min(), high=light.max())
