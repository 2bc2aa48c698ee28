"""Random array programs of views, writes and reductions, whose results are exact.

Every value is a whole number, and floats stay small, so no order of summation rounds.
"""

import copy
import functools
import random
import re

import numpy as np
from kernels import COPY, HostCopy, kernel

import vast

DTYPES = ["float32", "float32", "int32", "int32", "float64", "int64", "int16", "uint8"]
SMALL_EXTENTS = [1, 2, 3, 4, 5, 8, 17]
LARGE_EXTENTS = [1, 3, 16, 37, 200, 257]
MAX_SIZE = 300_000
MAX_FLOAT_SUM = 2**23


def fresh(x):
    """Makes a scalar an array, and gives NumPy's results the row-major order of Vast's."""
    return vast.asarray(x) if isinstance(x, vast.Array) else np.array(x, order="C")


@functools.cache
def copy_kernel(dtype):
    return kernel(COPY.replace("float", f"vast_{dtype}"))


def assign(target, value, way):
    """Writes through an operation, which is `way`: a kernel or the host."""
    if not isinstance(target, vast.Array):
        target[...] = fresh(np.broadcast_to(value, target.shape))
        return
    value = vast.broadcast_to(vast.astype(value, target.dtype, copy=False), target.shape)
    (HostCopy() if way == "host" else copy_kernel(str(target.dtype)))(value, target)


def execute(lines, xp, arrays):
    variables = {f"v{i}": x for i, x in enumerate(arrays)}
    exec("\n".join(lines), {"xp": xp, "fresh": fresh, "assign": assign}, variables)
    return variables


class Program:
    """Grows one line at a time, keeping those that NumPy accepts."""

    def __init__(self, seed, length, operations=False):
        self.random, self.operations = random.Random(seed), operations
        extents = LARGE_EXTENTS if seed % 2 else SMALL_EXTENTS
        self.extents = self.random.choices(extents, k=2) + self.random.choices(SMALL_EXTENTS, k=1)
        numbers = np.random.default_rng(seed)
        dtypes = self.random.choices(DTYPES, k=2)
        self.inputs = [
            numbers.integers(-3, 4, self._shape()).astype(dtypes[i % 2]) for i in range(3)
        ]
        self.lines = []
        self.variables = execute([], np, copy.deepcopy(self.inputs))
        while len(self.lines) < length:
            self._try(self._line())
        names = list(self.variables)
        self.outputs = sorted({names[-1], *self.random.choices(names, k=3)})

    def __call__(self, xp, *arrays):
        variables = execute(self.lines, xp, arrays)
        return {name: variables[name] for name in self.outputs}

    def _try(self, line):
        try:
            variables = execute([*self.lines, line], np, copy.deepcopy(self.inputs))
        except (ValueError, TypeError, IndexError, OverflowError):
            return
        if all(map(self._is_exact, variables.values())):
            self.lines.append(line)
            self.variables = variables

    @staticmethod
    def _is_exact(x):
        if x.size > MAX_SIZE or x.ndim > 5:
            return False
        return x.dtype.kind != "f" or np.abs(x, dtype=np.float64).sum() < MAX_FLOAT_SUM

    def _shape(self):
        while True:
            shape = self.random.choices(self.extents, k=self.random.choice([1, 2, 2, 3]))
            if np.prod(shape) < MAX_SIZE:
                return tuple(shape)

    def _pick(self):
        names = list(self.variables)
        name = self.random.choice(names[-3:] if self.random.random() < 0.6 else names)
        return name, self.variables[name]

    def _slice(self, extent, length):
        """Some slice that takes `length` of `extent` elements."""
        step = self.random.choice([s for s in (1, 1, 2, 3) if (length - 1) * s < extent])
        if length == 0:
            return "0:0"
        first = self.random.randrange(extent - (length - 1) * step)
        last = first + (length - 1) * step
        if self.random.random() < 0.7:
            return f"{first}:{last + 1}:{step}"
        return f"{last}:{first - 1 if first else ''}:{-step}"

    def _index(self, shape):
        items = []
        for extent in shape:
            length = self.random.choice([extent, max(extent - 1, 0), (extent + 1) // 2])
            position = str(self.random.randint(-extent, extent))
            items.append(
                self.random.choice([":", "None, :", position, *[self._slice(extent, length)] * 3])
            )
        return ", ".join([*items, "..."])

    def _view(self):
        name, x = self._pick()
        axes = self.random.sample(range(x.ndim), x.ndim)
        return self.random.choice([
            f"{name}[{self._index(x.shape)}]",
            f"{name}[{self._index(x.shape)}]",
            f"xp.permute_dims({name}, {axes})",
            f"xp.reshape({name}, {[x.shape[axis] for axis in axes]})",
            f"xp.reshape({name}, {[*x.shape[: self.random.randint(0, x.ndim)], -1]})",
            f"xp.broadcast_to({name}, {(self.random.choice(self.extents), *x.shape)})",
        ])  # fmt: skip

    def _operand(self, shape):
        """A number, or a view that usually broadcasts to `shape`, and so often overlaps it."""
        if self.random.random() < 0.15:
            return str(self.random.randint(0, 3))
        name, x = self._pick()
        if self.random.random() < 0.3:
            name, x = f"{name}.T", x.T
        wanted = ((1,) * x.ndim + shape)[len(shape) :]
        items = [
            self._slice(have, want if want <= have else min(have, 1))
            for have, want in zip(x.shape, wanted, strict=True)
        ]
        return f"{name}[{', '.join([*items, '...'])}]"

    def _computation(self):
        name, x = self._pick()
        other, third = self._operand(x.shape), self._operand(x.shape)
        axes = tuple(axis for axis in range(x.ndim) if self.random.random() < 0.5)
        reduction = self.random.choice(["sum", "sum", "max", "min", "any"])
        keep = f"keepdims={self.random.random() < 0.6}"
        return self.random.choice([
            f"{name} {self.random.choice('++--*')} {other}",
            f"{name} {self.random.choice('++--*')} {other}",
            f"xp.maximum({name}, {other})",
            f"xp.where({name} > {other}, {name}, {third})",
            f"xp.astype({name}, xp.{self.random.choice(DTYPES)})",
            f"xp.zeros_like({name})",
            f"xp.roll({name}, {self.random.randint(-3, 3)}, axis={axes or None}) - {other}",
            f"xp.{reduction}({name}, axis={axes}, {keep})",
            f"{name} - xp.{self.random.choice(['sum', 'max'])}({name}, axis={axes}, keepdims=True)",
            f"xp.argmax({name}, axis={self.random.choice([None, *axes])}, {keep})",
        ])  # fmt: skip

    def _write(self):
        name, x = self._pick()
        index = self.random.choice(["...", self._index(x.shape)])
        try:
            shape = eval(f"x[{index}]", {"x": x}).shape
        except IndexError:
            index, shape = "...", x.shape
        value = self._operand(shape)
        if self.random.random() < 0.3:
            value = f"{value} + {self._operand(shape)}"
        if self.operations and "v" in value and self.random.random() < 0.8:
            way = self.random.choice(["kernel", "kernel", "host"])
            way = "host" if str(vast.Device.get_current()) == "cpu" else way
            return f"assign({name}[{index}], {value}, {way!r})"
        value = value if "v" not in value else f"fresh({value})"
        return f"{name}[{index}] {self.random.choice(['=', '=', '+=', '-='])} {value}"

    def _line(self):
        if self.lines and self.random.random() < 0.2:
            # An earlier line again, for value numbering and for writes that cover each other.
            return re.sub(r"^v\d+ = ", f"v{len(self.variables)} = ", self.random.choice(self.lines))
        kind = self.random.random()
        if kind < (0.35 if self.operations else 0.25):
            return self._write()
        value = self._view() if kind < 0.5 else f"fresh({self._computation()})"
        return f"v{len(self.variables)} = {value}"
