"""Draw, refine and sample periodic fields. A batch has shape (batch, n, ..., n)."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lowdim.systems.ks.solver import rollout, trajectory

Floats = NDArray[np.float64]


def random_fields(
    generators: Iterable[np.random.Generator], *, points: int, dimension: int, rms: float
) -> Floats:
    """One field from each generator: white noise on the kept modes, scaled to this RMS."""
    noise = np.stack([rng.standard_normal((points,) * dimension) for rng in generators])
    # A rollout of no steps keeps the solver's modes, with bits that ignore the batch.
    fields = rollout(noise, length=1.0, dt=1.0, t_end=0.0)
    return np.stack([field * (rms / np.sqrt(np.mean(field**2))) for field in fields])


def refine(fields: Floats, points: int) -> Floats:
    """The same trigonometric polynomials on a finer grid. They must lack the Nyquist mode."""
    for axis in range(1, fields.ndim):
        modes = np.fft.rfft(fields, axis=axis, norm="forward")
        fields = np.fft.irfft(modes, points, axis=axis, norm="forward")
    return fields


def sensor_states(
    initial: Floats, *, length: float, dt: float, times: ArrayLike, sensors: int
) -> Floats:
    """The states x = u/√q at an even lattice of `sensors` a side, of shape (batch, times, q).

    The Euclidean distance of two states is then the RMS difference of their fields.
    """
    stride, remainder = divmod(initial.shape[1], sensors)
    if remainder:
        raise ValueError(f"{sensors} sensors a side do not divide a grid of {initial.shape[1]}.")
    fields = trajectory(initial, length=length, dt=dt, times=times, stride=stride)
    ambient = sensors ** (initial.ndim - 1)
    return fields.reshape(*fields.shape[:2], ambient) / np.sqrt(ambient)
