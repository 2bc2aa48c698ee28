"""Moves bodies under their own gravity, and shows that they keep their energy."""

import vast

SOFTENING = 0.1


def measure(positions: vast.Array) -> tuple[vast.Array, vast.Array]:
    """The offset and the distance of each pair. Fusion computes them where they are summed."""
    offsets = positions - positions[:, None, :]
    return offsets, vast.sqrt(vast.sum(offsets**2, axis=2) + SOFTENING**2)


@vast.fuse
def advance(positions: vast.Array, velocities: vast.Array, masses: vast.Array, dt: float) -> None:
    """One leapfrog step, in place."""
    positions += dt / 2 * velocities
    offsets, distances = measure(positions)
    velocities += dt * vast.sum((masses / distances**3)[:, :, None] * offsets, axis=1)
    positions += dt / 2 * velocities


@vast.fuse
def energy(positions: vast.Array, velocities: vast.Array, masses: vast.Array) -> vast.Array:
    _, distances = measure(positions)
    potential = vast.sum(vast.triu(masses[:, None] * masses / distances, k=1))
    return vast.sum(masses * vast.vecdot(velocities, velocities)) / 2 - potential


def make_bodies(count: int) -> tuple[vast.Array, vast.Array, vast.Array]:
    rng = vast.random.default_rng(1)
    positions, velocities = rng.normal(size=(count, 3)), rng.normal(0, 0.3, (count, 3))
    return positions, velocities, rng.uniform(0, 2 / count, count)


if __name__ == "__main__":
    bodies = make_bodies(512)
    print(f"energy before: {float(energy(*bodies)):.5f}")
    for _ in range(100):
        advance(*bodies, 0.01)
    print(f"energy after:  {float(energy(*bodies)):.5f}")
