"""Shades terrain in overlapping tiles, on a Dask cluster of local processes.

Usage: cluster.py TERRAIN.npz SHADE.npy DEVICE…    with one worker for each device
"""

import math
import sys

import dask.array
import numpy as np
from distributed import Client, LocalCluster

import vast
import vast.dask


@vast.fuse
def illuminate(tile: vast.Array) -> vast.Array:
    """The light on all but the rim of a tile."""
    height = vast.astype(tile, vast.float32)
    east = (height[1:-1, 2:] - height[1:-1, :-2]) / 180
    north = (height[:-2, 1:-1] - height[2:, 1:-1]) / 180
    light = (0.5 * east - 0.5 * north + math.sqrt(0.5)) / vast.sqrt(east**2 + north**2 + 1)
    return vast.pad(light, 1)


def main(terrain_path: str, shade_path: str, *devices: str) -> None:
    with np.load(terrain_path) as terrain:
        tiles = vast.dask.from_array(terrain["elevation"], chunks=128)
    light = dask.array.map_overlap(illuminate, tiles, depth=1, boundary="none")[1:-1, 1:-1]
    shade = (light - light.min()) / (light.max() - light.min())

    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    }
    with (
        LocalCluster(n_workers=len(devices), threads_per_worker=1, **loopback) as cluster,
        Client(cluster) as client,
    ):
        print(*vast.dask.assign_devices(client, devices).values())
        vast.save(shade_path, shade.compute())


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
