"""`vast.fuse` runs its function on every call, so nothing that the function reads is stale."""

import dataclasses
import types

import numpy as np
import pytest
from support import count_kernels, counting, record

import vast

STEP = 1


def test_a_closure_and_a_global_are_read_at_each_call(monkeypatch):
    dt, x = 1, vast.asarray([3.0])
    scale = vast.fuse(lambda x: x * dt * STEP)
    assert scale(x).item() == 3
    dt = 2
    assert scale(x).item() == 6
    monkeypatch.setitem(globals(), "STEP", 10)
    assert scale(x).item() == 60


def test_attributes_and_slots_are_read_at_each_call():
    class Model:
        __slots__ = ("gain", "weights")

        def apply(self, x):
            return x * self.gain * self.weights

    model, x = Model(), vast.asarray([1.0])
    model.gain, model.weights = 2, np.ones(1)
    apply = vast.fuse(model.apply)
    assert apply(x).item() == 2
    model.gain, model.weights[0] = 5, 10
    assert apply(x).item() == 50


def test_an_attribute_of_an_argument_can_be_rebound():
    @vast.fuse
    def advance(state):
        state.u = state.u + 1

    state = types.SimpleNamespace(u=vast.zeros(2))
    advance(state), advance(state)
    assert state.u.tolist() == [2, 2]


def test_a_loop_keeps_no_old_weights_alive(device):
    model = types.SimpleNamespace(w=vast.ones(100_000))
    gradient = vast.fuse(lambda model: 2 * model.w)
    before = device.get_stats().live_bytes
    for _ in range(200):
        model.w = model.w - 0.01 * gradient(model)
    assert device.get_stats().live_bytes == before
    assert model.w[0].item() == pytest.approx(0.98**200)


def test_branches_and_masks_work():
    @vast.fuse
    def clean(x):
        x[x < 0] *= -1
        return x[x > 1] if x.max() > 2 else x

    assert clean(vast.asarray([-3, 1, 2])).tolist() == [3, 2]
    assert clean(vast.asarray([-2, 1])).tolist() == [2, 1]


def test_a_new_number_compiles_nothing():
    step, x = vast.fuse(lambda x, t: x * t + 1), vast.ones(3)
    step(x, 0.5).tolist()
    with counting() as growth:
        results = [step(x, t / 4)[0].item() for t in range(4)]
    assert results == [1, 1.25, 1.5, 1.75]
    assert growth.kernels_compiled <= 1  # for the element


def test_a_nested_function_joins_the_outer_kernel():
    inner = vast.fuse(lambda x: x * 2)
    x = vast.ones(3)
    with counting() as growth:
        y = vast.fuse(lambda x: inner(inner(x) + 1))(x)
    assert (y.tolist(), growth.launches) == ([6, 6, 6], 1)


def test_it_is_inlined_in_a_graph():
    inner = vast.fuse(lambda x: x * 2)
    assert count_kernels(record(lambda x: inner(x) + 1, (9,))) == 1


@pytest.mark.shares
def test_shared_arguments_fuse_and_are_written_by_the_return():
    @dataclasses.dataclass
    class State:
        arrays: list

    @vast.fuse
    def step(state):
        x = state.arrays[0]
        x[...] = (x + 1) * (x + 2)

    host = np.ones(5)
    state = State([vast.asarray(host, copy=False)])
    with counting() as growth:
        step(state)
        assert host.tolist() == [6] * 5
    assert growth.launches == 1


def test_a_temporary_that_would_not_fit_is_never_stored(device):
    x = vast.arange(2000.0)
    device.set_memory_limit(device.get_stats().live_bytes + 2**20)
    assert vast.fuse(lambda x: abs(x[:, None] - x).max())(x).item() == 1999


def test_the_writes_before_an_exception_stay():
    @vast.fuse
    def fail(x):
        x += 1
        raise KeyError

    x = vast.zeros(2)
    with pytest.raises(KeyError):
        fail(x)
    with counting() as growth:
        x += 1
        x += 1
    assert (x.tolist(), growth.launches > 0) == ([3, 3], True)


def test_arrays_of_two_devices_are_refused():
    with pytest.raises(ValueError, match="different devices"):
        vast.fuse(vast.add)(vast.ones(3, device="opencl"), vast.ones(3, device="cpu"))
