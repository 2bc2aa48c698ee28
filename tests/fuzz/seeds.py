"""Writes the first inputs of the fuzzer, a folder for each parser. Usage: seeds.py FOLDER"""

import shutil
import sys
from pathlib import Path

import numpy as np
from gi.repository import Gio

import vast

ROOT = Path(__file__).parents[2]
TEXTS = {
    "table": ['Title\nx;y\n1,5;"2"\n;NA\n', "# x y\n1e3 -inf # note\n", "sep=,\nx,y\n1,'2\r\n"],
    "index": ["1:-1, None, ::-2", "..., 2", "*, 0"],
    "formula": [
        "-k ** 2 * a[1:, ::-1] // (n << 0x1) + 1_0.e-3j / 2 ** 70.",
        "where((a > pi) & True, sum(a, axis=(0,), keepdims=False), clip(a, None, 1) @ n[:, None])",
        "uint8(pad(stack([n, ~n], 0), (1, 1), (0, 2), mode='edge')) % astype(n, int32)",
        "pad()",
    ],
}


def use_many_routines(x):
    order = vast.argsort(vast.pad(vast.roll(x, 1, axis=0), 1), axis=1)
    joined = vast.concat([vast.tile(x, (2, 1)), vast.repeat(vast.tril(x), 2, axis=0)])
    drawn = vast.random.normal(1, (3, 3)) + vast.eye(3) * vast.linspace(0, 1, 3) + 1j
    products = vast.tensordot(joined, drawn, axes=1) @ vast.diff(x, axis=0).reshape(3, -1)
    return [vast.cumulative_sum(products[order % 2], axis=0), vast.var(x[::-1, None], axis=0)]


def main(folder):
    for name in ("npy", "npz", "table", "graph", "index", "kernel", "formula", "image"):
        (folder / name).mkdir(parents=True, exist_ok=True)
        for number, text in enumerate(TEXTS.get(name, [])):
            (folder / name / str(number)).write_text(text)
    for code in ("<f2", ">c8", "?"):
        np.save(folder / f"npy/{code[-1]}", np.ones((2, 3), code).T)
    for suffix, dtype in [("png", "uint16"), ("jpg", "uint8"), ("tif", "float32")]:
        vast.save_image(folder / f"image/a.{suffix}", np.arange(18, dtype=dtype).reshape(2, 3, 3))
    np.savez(folder / "npz/stored", x=np.arange(3))
    np.savez_compressed(folder / "npz/compressed", y=1, x=np.arange(3))
    for pattern, name in [("graphs/*.json", "graph"), ("kernels/*.cl", "kernel")]:
        for path in (ROOT / "examples").glob(pattern):
            shutil.copy(path, folder / name)
    with vast.Graph() as graph:
        for number, y in enumerate(use_many_routines(graph.add_input("x", "float32", (4, 3)))):
            graph.add_output(f"y{number}", y)
    graph.save(Gio.File.new_for_path(str(folder / "graph/routines")))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
