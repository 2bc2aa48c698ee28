"""Fits a damped oscillation to noisy data with SciPy. Usage: fit.py PLOT.png"""

import sys
from typing import Any

import matplotlib.pyplot as plt
import scipy.optimize

import vast
import vast.numpy as np

TRUTH = [2.0, 0.4, 3.0, 0.5]


def model(parameters: Any, t: Any) -> Any:
    amplitude, damping, frequency, phase = parameters
    return amplitude * np.exp(-damping * t) * np.cos(frequency * t + phase)


def misfit(parameters: Any, t: Any, measured: Any) -> Any:
    return np.mean((model(parameters, t) - measured) ** 2)


def main(path: str) -> None:
    t = np.linspace(0, 8, 2000)
    measured = model(TRUTH, t) + vast.random.normal(0, t.shape, scale=0.2)
    start = [1.0, 1.0, 2.5, 0.0]

    # With jac=True, SciPy takes the value and the gradient from one function.
    fit = scipy.optimize.minimize(vast.value_and_grad(misfit), start, (t, measured), jac=True)
    print(fit.x.round(1))

    figure, axes = plt.subplots(figsize=(6, 2.6), layout="constrained")
    axes.plot(t, measured, ",", color="gray")
    axes.plot(t, model(start, t), "--", label="first guess")
    axes.plot(t, model(fit.x, t), label="fit")
    axes.legend()
    figure.savefig(path)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
