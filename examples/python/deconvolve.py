"""Shakes a photograph, and restores it. Usage: deconvolve.py PHOTOGRAPH PICTURE.png"""

import sys

import vast
import vast.numpy as np
from vast import ndimage


def make_shake(size: int = 13) -> vast.Array:
    """The point spread function of a camera that moves along an arc."""
    t = vast.linspace(-1, 1, 1000)
    edges = vast.linspace(-1.05, 1.05, size + 1)
    counts, _, _ = np.histogram2d(t * t - 0.3 * t - 0.4, t, (edges, edges))
    return vast.astype(counts / vast.sum(counts), vast.float32)


def richardson_lucy(blurred: vast.Array, spread: vast.Array, n_steps: int = 60) -> vast.Array:
    """Each step blurs the estimate, and corrects it by how far that is from what was seen."""
    estimate = blurred
    for _ in range(n_steps):
        ratio = blurred / ndimage.convolve(estimate, spread)
        estimate = estimate * ndimage.correlate(ratio, spread)
    return estimate


def photograph(scene: vast.Array, spread: vast.Array) -> vast.Array:
    """What the shaken camera sees, with the noise of its sensor."""
    noise = vast.random.normal(0, scene.shape, scale=0.002, dtype=vast.float32)
    return vast.maximum(ndimage.convolve(scene, spread) + noise, 0.001)


def measure_psnr(picture: vast.Array, scene: vast.Array) -> float:
    return float(-10 * vast.log10(vast.mean((picture - scene) ** 2)))


def main(photograph_path: str, picture_path: str) -> None:
    pixels = vast.astype(vast.load_image(photograph_path), vast.float32) / 255
    scene = vast.mean(pixels[..., :3], axis=-1) if pixels.ndim == 3 else pixels
    spread = make_shake()
    blurred = photograph(scene, spread)
    restored = richardson_lucy(blurred, spread)
    vast.save_png(picture_path, vast.concat([blurred, restored], axis=1), range=(0, 1))
    print(
        f"{measure_psnr(blurred, scene):.1f} dB before, {measure_psnr(restored, scene):.1f} after"
    )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
