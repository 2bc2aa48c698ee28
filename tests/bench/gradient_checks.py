"""Gradients, beside JAX's."""

import functools

import numpy as np
import report
from contestants import is_close
from timing import heat, rest, time_in_turns
from workloads import WORKLOADS

import vast
import vast.numpy

WAVE_SIDE = 512
N_STEPS = 200
# The terms of the gradient of softmax nearly cancel, in float32.
TOLERANCE = 1e-2


def _pull(u):
    return 0.4 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1])


def wave(xp, source):
    height, speed = source.copy(), xp.zeros_like(source)
    for _ in range(N_STEPS):
        speed[1:-1, 1:-1] += _pull(height)
        height += speed
    return height


def wave_in_jax(xp, source):
    """JAX has no writes, and compiles a loop well only as a scan."""
    import jax  # noqa: PLC0415

    def step(state, _):
        speed = state[1].at[1:-1, 1:-1].add(_pull(state[0]))
        return (state[0] + speed, speed), None

    return jax.lax.scan(step, (source, xp.zeros_like(source)), length=N_STEPS)[0][0]


WORK = {
    **{name: WORKLOADS[name] for name in ("black_scholes", "softmax", "potential")},
    "wave": (wave, lambda rng: [rng.random((WAVE_SIDE, WAVE_SIDE), np.float32)]),
}


def sum_squares(function, xp, *inputs):
    return xp.sum(function(xp, *inputs) ** 2)


def with_jax(function, inputs):
    import jax  # noqa: PLC0415

    loss = functools.partial(sum_squares, wave_in_jax if function is wave else function, jax.numpy)
    gradient = jax.jit(jax.grad(loss, range(len(inputs))))
    resident = jax.block_until_ready(jax.device_put(inputs))
    return lambda: jax.block_until_ready(gradient(*resident))


def with_vast(spec, function, inputs):
    """Gives runs for the gradient, for the value, and for both."""
    device = vast.Device.open(spec)
    resident = [vast.asarray(x, device=device) for x in inputs]
    loss, numbers = functools.partial(sum_squares, function, vast.numpy), range(len(inputs))

    def run(compute):
        result = compute(*resident)
        device.synchronize()
        return result

    ways = vast.grad(loss, numbers), loss, vast.value_and_grad(loss, numbers)
    return [functools.partial(run, way) for way in ways]


def check_gradients(options):
    report.say(
        "Each gradient is that of the sum of a workload's squares, for all its inputs. "
        f"The wave takes {N_STEPS} steps in place on {WAVE_SIDE}² cells.\n"
        "Speeds are multiples of that of `jax.jit(jax.grad(…))`. "
        "A cost is the time for value and gradient, over that for the value.\n"
    )
    kinds = [f"`{spec}`, {kind}" for spec in options.devices for kind in ("speed", "cost")]
    speeds = {f"`{spec}` against JAX": {} for spec in options.devices}
    report.start_table("Gradient of", "JAX, ms", *kinds)
    for name, (function, make_inputs) in options.choose(WORK).items():
        inputs = make_inputs(np.random.default_rng(0))
        peer, runs = with_jax(function, inputs), []
        for spec in options.devices:
            runs += with_vast(spec, function, inputs)
            pairs = zip(runs[-3](), peer(), strict=True)
            report.require(
                all(is_close(*pair, TOLERANCE) for pair in pairs), f"the gradient of {name}"
            )
            for run in runs[-3:]:
                heat([run])
        theirs, *times = time_in_turns([peer, *runs], options.rounds, rest)
        cells = []
        for own, (gradient, value, both) in zip(
            speeds.values(), np.reshape(times, (-1, 3)), strict=True
        ):
            own[name] = theirs / gradient
            cells += [f"{own[name]:.2f}", f"{both / value:.1f}"]
        report.add_row(name, report.format_ms(theirs), *cells)
    report.summarize(speeds)
