"""Finds where a wave started, from what the shore felt. Usage: wave_source.py PLOT.png"""

import sys
from typing import Any

import matplotlib.pyplot as plt

import vast
import vast.numpy as np

SIDE = 96
N_STEPS = 200


def listen(source: Any) -> Any:
    """Lets the wave run, in place, and records its height near the four walls at each step."""
    height, speed = source.copy(), np.zeros_like(source)
    heard = []
    for _ in range(N_STEPS):
        around = height[2:, 1:-1] + height[:-2, 1:-1] + height[1:-1, 2:] + height[1:-1, :-2]
        speed[1:-1, 1:-1] += 0.4 * (around - 4 * height[1:-1, 1:-1])
        height += speed
        heard.append(np.stack([height[3], height[-4], height[:, 3], height[:, -4]]))
    return np.stack(heard)


def misfit(source: Any, heard: Any) -> Any:
    return np.sum((listen(source) - heard) ** 2)


def make_source() -> Any:
    """A ring and a drop."""
    y, x = np.meshgrid(*[np.linspace(-1, 1, SIDE)] * 2, indexing="ij")
    ring = np.exp(-200 * (np.hypot(x + 0.25, y - 0.15) - 0.3) ** 2)
    return ring + np.exp(-100 * ((x - 0.45) ** 2 + (y + 0.4) ** 2))


def recover(heard: Any, n_rounds: int = 70) -> Any:
    """Descends the gradient, with momentum. The walls stay at rest."""
    guess, change = np.zeros((SIDE, SIDE)), 0
    for _ in range(n_rounds):
        change = 0.85 * change - 0.04 * vast.grad(misfit)(guess, heard)[1:-1, 1:-1]
        guess[1:-1, 1:-1] += change
    return guess


def main(path: str) -> None:
    source = make_source()
    heard = listen(source)
    guess = recover(heard)
    print(f"error: {float(np.linalg.norm(guess - source) / np.linalg.norm(source)):.0%}")

    figure, panels = plt.subplots(1, 3, figsize=(7, 2.6), layout="constrained")
    pictures = {"The source": source, "Heard at one wall": heard[:, 0], "Recovered": guess}
    for axes, (title, picture) in zip(panels, pictures.items(), strict=True):
        axes.imshow(picture, aspect="auto", cmap="RdBu_r", vmin=-1, vmax=1)
        axes.set(title=title, xticks=[], yticks=[])
    figure.savefig(path)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
