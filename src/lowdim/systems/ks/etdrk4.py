"""The ETDRK4 scheme for u' = λu + N(u) with a diagonal λ.

The scheme is Cox and Matthews'. Its weights are means over a contour, after Kassam and
Trefethen, because their closed forms cancel near λ = 0.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]

STAGES = 4
CONTOUR_POINTS = 32


def weights(rate: Floats, gain: Floats, dt: float) -> Floats:
    """The table that `finish_stage` reads, of shape (5, modes), for u' = rate·u + gain·N(u)."""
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
    return np.stack([np.exp(rate * dt / 2), *forcing])


@njit
def finish_stage(number: int, stage: Floats, memory: Floats, table: Floats) -> None:
    """Turn N of one stage, in `stage`, into the next stage.

    With H = exp(λ dt/2) and the weights Q, f1, f2, f3, a step is

        a = Hu + Q N(u),    b = Hu + Q N(a),    c = Ha + Q (2N(b) - N(u)),
        u ← H²u + f1 N(u) + f2 (N(a) + N(b)) + f3 N(c).

    `memory` holds u and the known parts of c and of the next u. Each N is used up at once, so
    that four arrays suffice and stay in cache.
    """
    state, partial_c, partial_u = memory[0], memory[1], memory[2]
    half, q, f1, f2, f3 = table[0], table[1], table[2], table[3], table[4]
    if number == 0:
        for k in range(len(state)):
            decay, forcing = half[k], stage[k]
            free, forced, weighted = decay * state[k], q[k] * forcing, f1[k] * forcing
            stage[k] = free + forced
            partial_c[k] = decay * (free + forced) - forced
            partial_u[k] = decay * free + weighted
    elif number == 1:
        for k in range(len(state)):
            partial_u[k] += f2[k] * stage[k]
            stage[k] = half[k] * state[k] + q[k] * stage[k]
    elif number == 2:
        for k in range(len(state)):
            partial_u[k] += f2[k] * stage[k]
            stage[k] = partial_c[k] + 2 * q[k] * stage[k]
    else:
        for k in range(len(state)):
            state[k] = stage[k] = partial_u[k] + f3[k] * stage[k]
