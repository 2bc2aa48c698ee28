"""Shades the member `elevation` of an .npz file. Usage: hillshade.py TERRAIN.npz SHADE.npy"""

import math
import sys

import vast


@vast.fuse
def hillshade(height: vast.Array) -> vast.Array:
    """Light from the north-west, 45 degrees up, on 90 m cells; stretched to 0..1."""
    east = (height[1:-1, 2:] - height[1:-1, :-2]) / 180
    north = (height[:-2, 1:-1] - height[2:, 1:-1]) / 180
    light = (0.5 * east - 0.5 * north + math.sqrt(0.5)) / vast.sqrt(east**2 + north**2 + 1)
    darkest = vast.min(light)
    return (light - darkest) / (vast.max(light) - darkest)


def main(terrain_path: str, shade_path: str) -> None:
    elevation = vast.load(terrain_path)["elevation"]
    shade = hillshade(vast.astype(elevation, vast.float32))
    vast.save(shade_path, shade)
    print(shade)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
