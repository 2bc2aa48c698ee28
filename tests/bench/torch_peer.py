"""`torch.compile`, in a process of its own, since conda-forge's PyTorch brings its own Python.

It compiles the workloads' NumPy code as it is. A round trip between the processes adds about
0.1 ms to each time.
"""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np

PYTHON = Path(__file__).parents[2] / "build/torch/bin/python"


def _send(stream, message):
    pickle.dump(message, stream)
    stream.flush()


class Peer:
    """A call runs the workload, and gives this object, which converts to the latest result."""

    def __init__(self, function, inputs):
        own = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "LD_LIBRARY_PATH")}
        # Spinning threads would slow the next contestant.
        own |= {"OMP_WAIT_POLICY": "PASSIVE", "KMP_BLOCKTIME": "0"}
        # Without this library, the compiler's test of vector code fails, and it writes none.
        own["LD_PRELOAD"] = str(PYTHON.parents[1] / "lib/libsleef.so")
        self.process = subprocess.Popen(
            [PYTHON, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=own
        )
        self.ask((function, inputs))

    def ask(self, question):
        _send(self.process.stdin, question)
        return pickle.load(self.process.stdout)

    def __call__(self):
        self.ask("run")
        return self

    def __array__(self, dtype=None, copy=None):
        return np.asarray(self.ask("result"), dtype, copy=copy)

    def __del__(self):
        self.process.communicate()


def compile_numpy(function):
    """Gives a function of tensors."""
    import torch  # noqa: PLC0415

    def on_tensors(*tensors):
        return torch.from_numpy(function(np, *[x.numpy() for x in tensors]))

    torch.compiler.reset()
    return torch.compile(on_tensors, dynamic=False)


def serve(questions, answers):
    import torch  # noqa: PLC0415

    function, inputs = pickle.load(questions)
    compiled, tensors = compile_numpy(function), [torch.tensor(x) for x in inputs]
    result = compiled(*tensors)
    _send(answers, None)
    while questions.peek(1):
        wants_result = pickle.load(questions) == "result"
        result = result if wants_result else compiled(*tensors)
        _send(answers, result.numpy() if wants_result else None)


if __name__ == "__main__":
    serve(sys.stdin.buffer, sys.stdout.buffer)
