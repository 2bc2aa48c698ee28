"""A ripple on a square pond whose edges wrap round. Usage: ripple.py PICTURE.png"""

import sys

import numpy as np

import vast

COURANT = 0.5


def step(now: vast.Array, before: vast.Array) -> tuple[vast.Array, vast.Array]:
    """This is plain NumPy code. Given Vast arrays, it runs on their device."""
    around = sum(np.roll(now, shift, axis) for shift in (-1, 1) for axis in (0, 1))
    return 2 * now - before + COURANT**2 * (around - 4 * now), now


def make_drop(side: int) -> vast.Array:
    x, y = vast.meshgrid(*[vast.linspace(-1, 1, side, dtype=vast.float32)] * 2)
    return vast.exp(-200 * ((x - 0.3) ** 2 + y**2))


def simulate(drop: vast.Array, n_steps: int) -> vast.Array:
    fused_step = vast.fuse(step)
    now, before = drop, drop.copy()
    for _ in range(n_steps):
        now, before = fused_step(now, before)
    return now


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    surface = simulate(make_drop(512), 600)
    vast.save_png(sys.argv[1], 0.5 + 0.5 * surface / vast.max(abs(surface)))
