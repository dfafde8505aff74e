"""The Lorenz and Rössler flows of Section 4.2, integrated by the classical Runge-Kutta method."""

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
State = tuple[float, float, float]

_BLOCK = 256  # states advanced together: few enough for the cache, enough for vector registers


@njit(cache=True)
def _velocity(is_lorenz: bool, constants: State, x: float, y: float, z: float) -> State:
    a, b, c = constants
    if is_lorenz:
        return a * (y - x), x * (b - z) - y, x * y - c * z
    return -y - z, x + a * y, b + z * (x - c)


@njit(cache=True)
def _advance(
    is_lorenz: bool, constants: State, xs: Array, ys: Array, zs: Array, dt: float, steps: int
) -> None:
    half, sixth = dt / 2, dt / 6
    for _ in range(steps):
        for i in range(len(xs)):
            x, y, z = xs[i], ys[i], zs[i]
            u1, v1, w1 = _velocity(is_lorenz, constants, x, y, z)
            u2, v2, w2 = _velocity(
                is_lorenz, constants, x + half * u1, y + half * v1, z + half * w1
            )
            u3, v3, w3 = _velocity(
                is_lorenz, constants, x + half * u2, y + half * v2, z + half * w2
            )
            u4, v4, w4 = _velocity(is_lorenz, constants, x + dt * u3, y + dt * v3, z + dt * w3)
            xs[i] = x + sixth * (u1 + 2 * (u2 + u3) + u4)
            ys[i] = y + sixth * (v1 + 2 * (v2 + v3) + v4)
            zs[i] = z + sixth * (w1 + 2 * (w2 + w3) + w4)


def _integrate(
    is_lorenz: bool, constants: State, initial: ArrayLike, dt: float, t_end: float
) -> Array:
    initial = np.asarray(initial, dtype=float)
    if initial.ndim != 2 or initial.shape[1] != 3 or not np.isfinite(initial).all():
        raise ValueError(f"initial must be finite and of shape (batch, 3); got {initial.shape}.")
    if not (dt > 0 and 0 <= t_end < np.inf and abs(t_end / dt - round(t_end / dt)) < 1e-6):
        raise ValueError(f"t_end must be a whole number of steps dt > 0; got {t_end} and {dt}.")
    states = initial.T.copy()
    a, b, c = map(float, constants)
    for start in range(0, len(initial), _BLOCK):
        xs, ys, zs = states[:, start : start + _BLOCK]
        _advance(is_lorenz, (a, b, c), xs, ys, zs, float(dt), round(t_end / dt))
    if not np.isfinite(states).all():
        raise FloatingPointError(
            f"A trajectory blew up at dt = {dt}: use a smaller step, or start nearer the attractor."
        )
    return states.T.copy()


def lorenz(
    initial: ArrayLike,
    rho: float,
    *,
    dt: float,
    t_end: float,
    sigma: float = 10.0,
    beta: float = 8 / 3,
) -> Array:
    """Endpoints (batch, 3) of x' = σ(y - x), y' = x(ρ - z) - y, z' = xy - βz."""
    return _integrate(True, (sigma, rho, beta), initial, dt, t_end)


def rossler(
    initial: ArrayLike, c: float, *, dt: float, t_end: float, a: float = 0.2, b: float = 0.2
) -> Array:
    """Endpoints (batch, 3) of x' = -y - z, y' = x + ay, z' = b + z(x - c)."""
    return _integrate(False, (a, b, c), initial, dt, t_end)
