"""The ETDRK4 scheme for u' = λu + N(u) with a diagonal λ.

The scheme is Cox and Matthews'. Its weights are means over a contour, after Kassam and
Trefethen, because their closed forms cancel near λ = 0.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from lowdim.systems.ks.tracing import Array, Index

WEIGHT_COUNT = 6
CONTOUR_POINTS = 32


def weights(rate: NDArray[np.float64], gain: NDArray[np.float64], dt: float) -> NDArray[np.float64]:
    """The table that `advance` reads, of shape (6, modes), for u' = rate·u + gain·N(u)."""
    distinct, position = np.unique(rate * dt, return_inverse=True)
    z = distinct[:, None] + np.exp(1j * np.pi * (np.arange(CONTOUR_POINTS) + 0.5) / CONTOUR_POINTS)
    growth = np.exp(z)
    integrands = [
        (np.exp(z / 2) - 1) / z,
        (-4 - z + growth * (4 - 3 * z + z**2)) / z**3,
        2 * (2 + z + growth * (z - 2)) / z**3,
        (-4 - 3 * z - z**2 + growth * (4 - z)) / z**3,
    ]
    forcing = dt * gain * np.mean(integrands, axis=-1).real[:, position]
    return np.stack([np.exp(rate * dt), np.exp(rate * dt / 2), *forcing])


def advance(state: Array, table: Array, steps: Index, nonlinear: Callable[[Array], None]) -> None:
    """Record `steps` steps on `state`. `nonlinear` overwrites an array v with N(v).

    With E = exp(λ dt), H = exp(λ dt/2) and the weights Q, f1, f2, f3, a step is

        a = Hu + Q N(u),    b = Hu + Q N(a),    c = Ha + Q (2N(b) - N(u)),
        u ← Eu + f1 N(u) + f2 (N(a) + N(b)) + f3 N(c).

    Each N is used up as soon as it is known, so that four arrays suffice and stay in cache.
    """
    program, size = state.program, len(state)
    full, half, q, f1, f2, f3 = (table[row] for row in range(WEIGHT_COUNT))
    stage, partial_c, partial_u = (program.scratch(size) for _ in range(3))
    for k in program.loop(size):
        stage[k] = state[k]
    for _ in program.loop(steps):
        nonlinear(stage)
        for k in program.loop(size):
            u, forcing = state[k], stage[k]
            stage[k] = a = half[k] * u + q[k] * forcing
            partial_c[k] = half[k] * a - q[k] * forcing
            partial_u[k] = full[k] * u + f1[k] * forcing
        nonlinear(stage)
        for k in program.loop(size):
            forcing = stage[k]
            partial_u[k] += f2[k] * forcing
            stage[k] = half[k] * state[k] + q[k] * forcing
        nonlinear(stage)
        for k in program.loop(size):
            forcing = stage[k]
            partial_u[k] += f2[k] * forcing
            stage[k] = partial_c[k] + q[k] * forcing * 2.0
        nonlinear(stage)
        for k in program.loop(size):
            state[k] = stage[k] = partial_u[k] + f3[k] * stage[k]
