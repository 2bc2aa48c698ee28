"""Runs despike.json, which has a kernel of its own between two fused ones."""

from pathlib import Path

from gi.repository import Gio

import vast

graph = vast.Graph.load(Gio.File.new_for_path(str(Path(__file__).with_suffix(".json"))))
executor = vast.GraphExecutor.new(graph, None)
executor.connect("progress", lambda _, done, total: print(f"{done}/{total}", end=" "))
executor.set_input("signal", vast.asarray([1, -90, 1, 1, 4, -4], dtype=vast.float32))
executor.run(None)
print(executor.get_output("centred"))
