"""Runs relax.json, which updates its input, until a plate with one hot edge has settled."""

import asyncio
from pathlib import Path

from gi.repository import Gio

import vast


async def settle(plate: vast.Array) -> None:
    graph = vast.Graph.load(Gio.File.new_for_path(str(Path(__file__).with_suffix(".json"))))
    executor = vast.GraphExecutor.new(graph, plate.device)
    executor.set_input("plate", plate)
    while True:
        await executor.run_future()
        if executor.get_output("change").item() < 1e-3:
            return


plate = vast.zeros((9, 9), dtype=vast.float32)
plate[0] = 100
asyncio.run(settle(plate))
print(f"{plate[4, 4]:.1f} in the middle")
