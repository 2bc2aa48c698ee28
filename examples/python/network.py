"""Runs a small convolutional network on images. Its weights are random, not trained."""

import vast

Weights = dict[str, vast.Array]


def convolve(images: vast.Array, filters: vast.Array) -> vast.Array:
    """Applies 3 by 3 filters as one matrix product, over nine shifted views."""
    _, height, width = images.shape
    padded = vast.pad(images, ((0, 0), (1, 1), (1, 1)))
    shifted = [padded[:, i:, j:][:, :height, :width] for i in range(3) for j in range(3)]
    return vast.stack(shifted, axis=-1) @ filters.reshape(9, -1)


@vast.fuse
def classify(images: vast.Array, weights: Weights) -> vast.Array:
    """Gives the probability of each class, for a stack of 28 by 28 images."""
    features = vast.maximum(convolve(images, weights["filters"]), 0)
    pooled = features.reshape(len(images), 14, 2, 14, 2, -1).max(axis=(2, 4))
    hidden = vast.tanh(pooled.reshape(len(images), -1) @ weights["hidden"] + weights["bias"])
    scores = hidden @ weights["output"]
    odds = vast.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def make_weights() -> Weights:
    """Trained ones would come from `vast.load("weights.npz")`."""
    shapes = {"filters": (3, 3, 8), "hidden": (14 * 14 * 8, 64), "bias": (64,), "output": (64, 10)}
    rng = vast.random.default_rng(1)
    return {name: rng.normal(0, 0.1, shape, vast.float32) for name, shape in shapes.items()}


if __name__ == "__main__":
    batch = vast.random.uniform(2, (16, 28, 28), dtype=vast.float32)
    print(classify(batch, make_weights()).argmax(axis=1))
