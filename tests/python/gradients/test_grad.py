"""What vast.grad and its relatives take and give, and their conventions."""

import collections
import dataclasses
import re

import numpy as np
import pytest
from support import assert_same
from workloads import black_scholes

import vast
import vast.numpy as xp

X = np.array([0.5, -1.5, 2.0])


def gradient_of(mode, function, x):
    return mode(vast.grad(lambda x: xp.sum(function(x))))(vast.asarray(x))


@dataclasses.dataclass(frozen=True)
class Layer:
    weights: object
    bias: object = None


def test_arguments_may_be_nested_and_may_come_from_the_host():
    pair = collections.namedtuple("Pair", "first second")

    def loss(tree, factor, *, power):
        return factor * xp.sum(tree["layers"][0].weights ** power) * tree["pair"].first

    tree = {"layers": [Layer(X)], "pair": pair(2.0, vast.ones(2, dtype=vast.float32))}
    gradients, for_factor = vast.grad(loss, (0, -1))(tree, 3.0, power=2)
    assert_same(gradients["layers"][0].weights, 12 * X)
    assert gradients["layers"][0].bias is None
    assert (gradients["pair"].first, for_factor) == (3 * X @ X, 2 * X @ X)
    assert_same(gradients["pair"].second, np.zeros(2, np.float32))


def test_the_value_and_other_data_come_with_the_gradient(mode):
    def loss(x):
        return xp.sum(x * x), {"twice": 2 * x}

    (value, aux), gradient = mode(vast.value_and_grad(loss, has_aux=True))(vast.asarray(X))
    assert_same(value, X @ X)
    assert_same(aux["twice"], gradient)


def test_a_function_may_branch_and_loop_on_values():
    def root(x):
        guess = x
        while abs(guess * guess - x) > 1e-14:
            guess = (guess + x / guess) / 2
        return guess if x > 1 else -guess

    assert vast.grad(root)(4.0).item() == pytest.approx(0.25)
    assert vast.grad(root)(0.25).item() == pytest.approx(-1)


def test_a_gradient_sees_the_numbers_and_arrays_of_each_call():
    data = vast.arange(12.0).reshape(4, 3)
    gradient = vast.grad(lambda x, row, factor, n: xp.sum(factor * data[row] * x**n))
    for row, factor, n in [(0, 1.0, 2), (1, 2.5, 2), (3, -1.0, 3)]:
        expected = factor * np.asarray(data)[row] * n * X ** (n - 1)
        assert_same(gradient(vast.asarray(X), row, factor, n), expected)


def test_the_same_array_counts_only_where_it_is_the_argument(mode):
    assert_same(mode(lambda x: vast.grad(lambda y: x @ y)(x))(vast.asarray(X)), X)
    nested = vast.grad(lambda x: x * vast.grad(lambda y: x + y)(x))
    assert mode(nested)(vast.asarray(1.0)) == 1


def test_gradients_compose(mode):
    third = vast.grad(vast.grad(vast.grad(lambda x: xp.sin(x) * x)))
    assert_same(
        mode(third)(vast.asarray(0.7)), np.array(-3 * np.sin(0.7) - 0.7 * np.cos(0.7)), rtol=1e-14
    )


def test_a_hessian_is_right_where_the_residuals_are_zero(mode):
    def loss(x):
        return xp.sum(xp.where(x < 1, x * x - X * X, 0) ** 2)

    assert_same(mode(vast.jacobian(vast.grad(loss)))(vast.asarray(X)), np.diag([2.0, 18, 0]))


def test_a_jacobian_has_the_axes_of_the_output_first():
    m = np.arange(6.0).reshape(2, 3)
    blocks = vast.jacobian(lambda m, x: {"y": m @ x, "none": x[:0]}, (0, 1))(m, X)
    assert_same(blocks["y"][0], np.eye(2)[:, :, None] * X)
    assert_same(blocks["y"][1], m)
    assert blocks["none"][0].shape == (0, 2, 3)


def test_a_pull_back_may_come_after_writes_and_many_times():
    x, scale = vast.asarray(X), vast.asarray(X + 1)
    output, pull_back = vast.vjp(lambda x: {"a": x * x * scale, "b": xp.sum(x)}, x)
    x[:] = scale[:] = output["a"][:] = 0
    for weight in (1.0, 3.0):
        (gradient,) = pull_back({"b": weight, "a": np.ones(3)})
        assert_same(gradient, 2 * X * (X + 1) + weight)
    with pytest.raises(ValueError, match=r"shape \(2,\), and its output \(3,\)"):
        pull_back({"a": np.ones(2), "b": 1.0})


def test_the_callers_arrays_end_as_the_plain_function_leaves_them(mode):
    def loss(x, state, weights):
        total = xp.sum(x * weights)
        weights *= 2
        state[1:] += x[1:] * x[1:]
        x *= x
        return total + xp.sum(state) + xp.sum(x * weights)

    x, state, weights = vast.asarray(X), vast.ones(3), vast.asarray([1.0, 2, 3])
    gradient = mode(vast.grad(loss))(x, state, weights)
    assert_same(gradient, np.array([1, 2, 3]) * (1 + 4 * X) + [0, 2, 2] * X)
    assert_same(x, X * X)
    assert_same(state, 1 + [0, 1, 1] * X * X)
    assert_same(weights, np.array([2.0, 4, 6]))


def test_a_write_reaches_a_numpy_argument():
    x = X.copy()
    assert_same(vast.grad(lambda x: xp.sum(xp.multiply(x, x, out=x)))(x), 2 * X)
    assert_same(x, X * X)


@pytest.mark.shares
def test_a_constant_that_the_host_changes_keeps_its_value_for_the_gradient():
    host, own = np.ones(3), vast.ones(3)
    shared = vast.asarray(host, copy=False)

    def loss(x):
        first = xp.sum(x * shared * own)
        host[:] = 5
        with own.mapped() as view:
            view[:] = 2
        return first + xp.sum(x * shared * own)

    assert_same(vast.grad(loss)(X), np.full(3, 11.0))


def test_a_branch_that_is_not_taken_gives_no_nan(mode):
    x = np.array([-1.0, 0, 4])
    assert_same(
        gradient_of(mode, lambda x: xp.where(x > 0, xp.sqrt(x) + 1 / x, x), x),
        np.array([1, 1, 0.1875]),
    )
    assert_same(
        gradient_of(mode, lambda x: xp.sqrt(xp.maximum(x - 3, 0)), x), np.array([0, 0, 0.5])
    )
    assert_same(gradient_of(mode, lambda x: xp.log(x)[2:], x), np.array([0, 0, 0.25]))

    rows = vast.asarray([[1, 2, 3], [np.nan, 1, np.inf]])
    keep = vast.asarray([True, False])
    assert_same(
        gradient_of(mode, lambda w: xp.where(keep, (rows @ w) ** 2, 0), x), np.array([22.0, 44, 66])
    )


def test_a_nan_that_counts_reaches_the_gradient():
    assert np.isnan(vast.grad(lambda x: xp.where(x < 0, xp.sqrt(x), 0))(-1.0))


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (abs, [1, 1, 1]),
        (lambda x: xp.maximum(x, 0), [0.5, 1, 1]),
        (lambda x: xp.minimum(x, 2), [1, 0.5, 0.5]),
        (lambda x: xp.clip(x, 0, 2), [0.5, 0.5, 0.5]),
        (xp.max, [0, 0.5, 0.5]),
        (lambda x: xp.sort(x) * [1, 2, 3], [1, 2, 3]),
        (xp.prod, [4, 0, 0]),
        (xp.cumprod, [7, 0, 0]),
        (lambda x: x**0 + 0**x, [0, 0, 0]),
        (lambda x: abs(x * (3 + 4j)), [0, 5, 5]),
        (lambda x: xp.exp(x * 1j + 1).imag * [1, 0, 0], [np.e, 0, 0]),
        (lambda x: x * vast.stop_gradient(x), [0, 2, 2]),
    ],
)
def test_the_conventions_at_ties_and_zeros(function, expected, mode):
    actual = gradient_of(mode, function, [0.0, 2, 2])
    assert_same(actual, np.array(expected, float), rtol=1e-14)


def test_complex_numbers_follow_jax():
    assert vast.grad(lambda z: abs(z) ** 2)(3 + 4j).item() == pytest.approx(6 - 8j)
    _, pull_back = vast.vjp(lambda z: z * z, 3 + 4j)
    assert pull_back(1j)[0] == 1j * (6 + 8j)


@pytest.mark.parametrize(
    ("function", "x", "error", "message"),
    [
        (xp.sin, X, TypeError, r"one float, not of an array of float64 with the shape \(3,\)"),
        (lambda x: x * 1j, 1.0, TypeError, "one float, not of an array of complex128"),
        (lambda x: (x, x), 1.0, TypeError, "returns a tuple"),
        (xp.sin, 1, TypeError, "not for int64"),
        (xp.sin, "x", TypeError, "not for str"),
        (lambda x: np.asarray(x).sum(), X, TypeError, "NumPy array of its values has no gradient"),
        (lambda x: xp.sum(xp.unwrap(x, period=3) + xp.i0(x)), X, TypeError, "runs on the host"),
        (lambda x: x.mapped().__enter__(), X, RuntimeError, "mapping for writing has no gradient"),
        (lambda x: 1 // 0, X, ZeroDivisionError, "zero"),
    ],
)
def test_what_has_no_gradient_is_refused_and_leaves_no_tape(function, x, error, message):
    with pytest.raises(error, match=message):
        vast.grad(function)(x)
    assert not vast.Tape.is_recording()


def test_a_write_to_a_variable_that_has_another_name_is_refused():
    x = vast.asarray(X)
    with pytest.raises(ValueError, match="another name"):
        vast.grad(lambda y: xp.sum(y.__imul__(2) * x))(x)


def test_a_long_list_of_scalars_keeps_its_gradient():
    assert vast.grad(lambda x: xp.sum(xp.array([x * n for n in range(20)])))(1.0) == 190


def test_a_graph_that_is_called_has_a_gradient():
    graph = vast.record(lambda x: xp.sum(x[1:] * x[:-1]), x=(vast.float64, [None]))
    assert_same(vast.grad(lambda x: graph(x=2 * x))(X), 4 * np.array([X[1], X[0] + X[2], X[1]]))


def test_a_graph_can_be_differentiated_twice_and_keeps_its_outputs():
    graph = vast.record(
        lambda x, n: {"y": x**3 * n, "n": n + 1}, x=(vast.float64, ()), n=(vast.int64, ())
    )
    outputs = graph.differentiate("y", ["x"]).differentiate("grad_x", ["x"])(
        x=vast.asarray(2.0), n=vast.asarray(5)
    )
    assert outputs == {"y": 40, "n": 6, "grad_x": 60, "grad_x_of_grad_x": 60}
    for output, inputs, message in [
        ("z", ["x"], "no output 'z'"),
        ("y", ["n"], "holds int64"),
        ("n", ["x"], "not one float"),
        ("y", [], "at least one"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            graph.differentiate(output, inputs)


def test_value_and_gradient_of_a_long_formula_store_few_arrays_between_them():
    def price(**inputs):
        return {"total": xp.sum(black_scholes(xp, **inputs))}

    inputs = dict.fromkeys(["spot", "strike", "years"], ("float32", [2**20]))
    plan = vast.record(price, **inputs).differentiate("total", inputs).explain()
    assert len(set(re.findall(r"temporary\d+ \(4.0 MiB", plan))) <= 2


def test_a_checkpoint_trades_memory_for_the_same_gradient(device):
    def step(u):
        for _ in range(8):
            u[1:-1] += 0.1 * xp.sin(u[2:] * u[:-2])

    def simulate(start, step):
        u = start.copy()
        for _ in range(12):
            step(u)
        return xp.sum(u * u)

    start = vast.linspace(0, 1, 2**16)
    expected = np.array(vast.grad(simulate)(start, step))
    device.get_allocator().trim()
    device.set_memory_limit(device.get_stats().live_bytes + 45 * start.nbytes)
    assert_same(vast.grad(simulate)(start, vast.checkpoint(step)), expected, rtol=1e-12)
    with pytest.raises(MemoryError):
        vast.grad(simulate)(start, step)


class Cube(vast.Operation):
    def do_invokev(self, arrays):
        with arrays[1].mapped() as out:
            out[:] = np.asarray(arrays[0]) ** 3

    def do_get_access(self, index, _count):
        return vast.MapFlags.WRITE if index == 1 else vast.MapFlags.READ


class CubeBackward(vast.Operation):
    def do_invokev(self, arrays):
        x, _, for_x, for_y = arrays
        for_x[:] = 3 * x * x * for_y


def through(operation):
    def function(x):
        y = xp.empty_like(x)
        operation(2 * x, y)
        return y * x

    return function


def test_an_operation_has_a_gradient_once_it_has_a_backward_operation(mode):
    cube = Cube()
    with pytest.raises(RuntimeError, match="Cube has no gradient"):
        gradient_of(mode, through(cube), X)
    cube.set_backward(CubeBackward())
    assert_same(gradient_of(mode, through(cube), X), 32 * X**3)
    with pytest.raises(ValueError, match="its own backward"):
        cube.get_backward().set_backward(cube)


KERNELS = """
__kernel void cube (__global const float *x, __global float *y) {
  size_t i = get_global_id (0);
  y[i] = x[i] * x[i] * x[i];
}
__kernel void back (__global const float *x, __global const float *y,
                    __global float *dx, __global float *dy) {
  size_t i = get_global_id (0);
  dx[i] = 3 * x[i] * x[i] * dy[i];
  dy[i] = 0;
}"""


@pytest.mark.kernels
def test_a_kernel_and_its_backward_kernel_pass_through_a_file(tmp_path):
    cube, x = vast.ClOperation.new_from_source(None, KERNELS, "cube"), X.astype(np.float32)
    with pytest.raises(RuntimeError, match="kernel 'cube' has no gradient"):
        gradient_of(lambda f: f, through(cube), x)
    cube.set_backward(vast.ClOperation.new_from_source(None, KERNELS, "back"))
    assert_same(gradient_of(lambda f: f, through(cube), x), 32 * x**3)

    graph = vast.record(lambda x: {"y": xp.sum(through(cube)(x))}, x=(vast.float32, [None]))
    graph.differentiate("y", ["x"]).save(tmp_path / "graph.json")
    assert_same(vast.Graph.load(tmp_path / "graph.json")(x=vast.asarray(x))["grad_x"], 32 * x**3)
