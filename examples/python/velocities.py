"""One operation for 2-D and 3-D velocities, as a subclass. Usage: velocities.py speed.cl"""

import sys

from gi.repository import Gio

import vast


class Speed(vast.ClOperation):
    """Takes (u, v, result) or (u, v, w, result)."""

    def __init__(self, path: str) -> None:
        super().__init__(file=Gio.File.new_for_path(path), kernel_name="speed")

    def do_get_access(self, index: int, n_arrays: int) -> int:
        return vast.MapFlags.WRITE if index == n_arrays - 1 else vast.MapFlags.READ

    def do_invokev(self, arrays: list[vast.Array]) -> bool:
        if len(arrays) == 3:
            u, v, result = arrays
            still = vast.broadcast_to(vast.zeros((), dtype=u.dtype, device=u.device), u.get_shape())
            arrays = [u, v, still, result]
        return vast.ClOperation.do_invokev(self, arrays)


speed = Speed(sys.argv[1])


@vast.fuse
def top_speed(velocities: vast.Array) -> vast.Array:
    speeds = vast.empty_like(velocities[0])
    speed(*velocities, speeds)
    return vast.max(speeds)


components = vast.asarray([[3, 1], [4, 2], [12, 2]], dtype=vast.float32)
print(f"{top_speed(components[:2]):.1f} {top_speed(components):.1f}")
