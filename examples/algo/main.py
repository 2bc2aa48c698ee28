"""One program for every device: `./dev run python examples/algo/main.py cpu`, opencl or cuda."""

import sys

import gi

gi.require_versions({"Algo": "1.0", "Vast": "1.0"})  # type: ignore[attr-defined]
from gi.repository import Algo, GLib, Vast  # noqa: E402

LENGTH = 10


def main(spec: str) -> None:
    algo = Algo.Algo.new(Vast.Device.open(spec), LENGTH)
    numbers = Vast.Array.new_for_mem_ref(algo.get_input_memory(), Vast.DType.FLOAT32, [LENGTH])
    doubled = Vast.Array.new_for_mem_ref(algo.get_output_memory(), Vast.DType.FLOAT32, [LENGTH])
    for i in range(LENGTH):
        numbers[i] = i
    algo.compute(numbers, doubled)
    print(f"I am {algo.whoami()}.")
    print(doubled)


if __name__ == "__main__":
    try:
        main(sys.argv[1] if len(sys.argv) == 2 else sys.exit("Usage: main.py DEVICE"))
    except GLib.Error as error:
        sys.exit(error.message)
