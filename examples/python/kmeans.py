"""Finds the centres of three clouds of points by k-means."""

import vast


@vast.fuse
def improve(points: vast.Array, centres: vast.Array) -> vast.Array:
    """One round. The distances are summed and compared in one kernel, and never stored."""
    nearest = vast.argmin(vast.sum((points[:, None, :] - centres) ** 2, axis=2), axis=1)
    members = vast.astype(vast.arange(len(centres))[:, None] == nearest, points.dtype)
    counts = vast.sum(members, axis=1, keepdims=True)
    return vast.where(counts > 0, members @ points / counts, centres)


def find_centres(points: vast.Array, count: int, max_rounds: int = 100) -> vast.Array:
    """Starts from the first points. Deciding to stop reads a value, so it is outside the graph."""
    centres = points[:count]
    for _ in range(max_rounds):
        previous, centres = centres, improve(points, centres)
        if vast.all(centres == previous):
            break
    return centres


def make_points(count: int) -> vast.Array:
    true_centres = vast.asarray([[0.0, 0.0], [5.0, 1.0], [2.0, 6.0]])
    return true_centres[vast.arange(count) % 3] + vast.random.normal(1, (count, 2))


if __name__ == "__main__":
    print(find_centres(make_points(30_000), 3))
