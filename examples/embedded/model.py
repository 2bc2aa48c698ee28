"""Saves a function and its gradient as a graph. Usage: model.py GRAPH.json"""

import sys
from typing import Any

import vast
import vast.numpy as np


def energy(x: Any, measured: Any) -> dict[str, Any]:
    """It is low for a signal that stays near the measured one, and has few jumps."""
    jumps = np.sqrt((x[1:] - x[:-1]) ** 2 + 1e-4)
    return {"energy": np.sum((x - measured) ** 2) / 2 + np.sum(jumps)}


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    any_vector = (vast.float64, (None,))
    graph = vast.record(energy, x=any_vector, measured=any_vector)
    graph.differentiate("energy", ["x"]).save(sys.argv[1])
