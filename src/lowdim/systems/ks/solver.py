"""Integrate u_t = -Δu - Δ²u - (|∇u|² - mean |∇u|²)/2 on a periodic box."""

import math
from collections.abc import Iterator
from functools import lru_cache, reduce

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lowdim.systems.ks import etdrk4, generator, modes, transforms

Floats = NDArray[np.float64]

# Rollouts that the kernel integrates side by side: a cache line, and the widest vector.
LANES = 8
# Steps between two looks for a blow-up, which are also the chances to interrupt.
STEPS_PER_CHECK = 128


def rollout(initial: ArrayLike, *, length: float, dt: float, t_end: float) -> Floats:
    """The Kuramoto-Sivashinsky fields at time `t_end`, in float64 and in the shape of `initial`.

    Solves u_t = -Δu - Δ²u - (|∇u|² - mean |∇u|²)/2 on [0, length)^d by ETDRK4 (Section 4.4).
    The state is the Fourier modes with |k_i| < n/3 on every axis, in the mean-zero gauge: the
    mean and the higher modes of `initial` are dropped. The bits of a rollout do not depend on the
    rest of its batch. The first call on a grid compiles its kernel, which is then kept on disk.

    Args:
        initial: Fields of shape (batch, n), (batch, n, n) or (batch, n, n, n), with n even.
        length: The side L of the box.
        dt: The time step. If it does not divide `t_end`, one shorter step comes last.
        t_end: The final time, zero or more.

    Raises:
        ValueError: An argument has the wrong shape or range, or is not finite.
        FloatingPointError: A rollout blew up.
    """
    if not 0 <= t_end < math.inf:
        raise ValueError(f"t_end must be finite and at least 0, not {t_end}.")
    return trajectory(initial, length=length, dt=dt, times=[t_end])[:, 0]


def trajectory(
    initial: ArrayLike, *, length: float, dt: float, times: ArrayLike, stride: int = 1
) -> Floats:
    """The fields at each of the rising `times`, of shape (batch, times, n, ...).

    As `rollout`, whose result is the same to the bit if every time is a multiple of `dt`. To
    save memory, only every `stride`-th point along each axis is returned.
    """
    fields = _checked_fields(initial)
    for name, value in (("length", length), ("dt", dt)):
        if not 0 < value < math.inf:
            raise ValueError(f"{name} must be finite and positive, not {value}.")
    stops = np.asarray(times, dtype=np.float64)
    if stops.ndim != 1 or not np.isfinite(stops).all() or (np.diff(stops, prepend=0) < 0).any():
        raise ValueError("times must be a list of finite times that rise from 0 or later.")
    if stride < 1:
        raise ValueError(f"stride must be at least 1, not {stride}.")

    batch, points, dimension = len(fields), fields.shape[1], fields.ndim - 1
    lanes = LANES if batch > 1 and points <= generator.LONGEST_UNROLLED else 1
    stepper = _Stepper(points, dimension, lanes, float(length))
    snapshots = np.empty((batch, len(stops), *[len(range(0, points, stride))] * dimension))
    for start in range(0, batch, lanes):
        group, now = fields[start : start + lanes], 0.0
        stepper.load(group)
        for index, stop in enumerate(stops):
            for step, count in _schedule(now, stop, float(dt)):
                stepper.advance(step, count)
                now += step * count
                _check_bounded(stepper.state.reshape(-1, lanes), start, now, dt)
            for lane in range(len(group)):
                coefficients = stepper.state[..., lane]
                snapshots[start + lane, index] = modes.to_grid(coefficients, points, stride)
            now = stop
    return snapshots


def _checked_fields(initial: ArrayLike) -> NDArray[np.number]:
    fields = np.asarray(initial)
    if fields.dtype.kind not in "fiu":
        raise ValueError(f"initial must hold real numbers, not {fields.dtype}.")
    if not 2 <= fields.ndim <= 4 or len(set(fields.shape[1:])) > 1:
        raise ValueError(
            f"initial has shape {fields.shape}, but must be (batch, n), (batch, n, n) or "
            "(batch, n, n, n). Pass a single field as field[None]."
        )
    if fields.shape[1] % 2 or not fields.shape[1]:
        raise ValueError(f"The grid needs an even number of points a side, not {fields.shape[1]}.")
    finite = np.isfinite(fields).all(axis=tuple(range(1, fields.ndim)))
    if not finite.all():
        raise ValueError(
            f"initial[{finite.argmin()}] has a non-finite value (NaN or infinity). "
            "Remove or repair that field."
        )
    return fields


def _schedule(start: float, stop: float, dt: float) -> Iterator[tuple[float, int]]:
    """Runs of (step, count) that lead from `start` to `stop`."""
    steps = round((stop - start) / dt)
    remainder = 0.0
    if not math.isclose(start + steps * dt, stop, rel_tol=1e-12):
        steps = math.floor((stop - start) / dt)
        remainder = stop - start - steps * dt
    for done in range(0, steps, STEPS_PER_CHECK):
        yield dt, min(STEPS_PER_CHECK, steps - done)
    if remainder:
        yield remainder, 1


def _check_bounded(state: Floats, first_rollout: int, time: float, dt: float) -> None:
    if not np.isfinite(state).all():
        lane = np.isfinite(state).all(axis=0).argmin()
        raise FloatingPointError(
            f"Rollout {first_rollout + lane} blew up (became non-finite) by t = {time:g}. Use a "
            f"step below dt = {dt:g}, a finer grid for this length, or a smaller initial field."
        )


def _aligned_zeros(*shape: int) -> Floats:
    """Zeros that start on a cache line, so that no vector straddles two."""
    padded = np.zeros(math.prod(shape) + LANES)
    start = -padded.ctypes.data // padded.itemsize % LANES
    return padded[start : start + math.prod(shape)].reshape(shape)


class _Stepper:
    """A group of rollouts in one box. `state` holds their coefficients, with the lanes last."""

    def __init__(self, points: int, dimension: int, lanes: int, length: float) -> None:
        self.points, self.dimension, self.lanes = points, dimension, lanes
        self.scale = modes.normalisation(points, dimension)
        self.memory = _aligned_zeros(3, self.scale.size * lanes)
        self.work = np.empty(0)  # made at the first step, so that t_end = 0 compiles nothing
        self.state = self.memory[0].reshape(*self.scale.shape, lanes)
        unit = (2 * np.pi / length) ** 2
        squared = unit * reduce(np.add.outer, [modes.wavenumbers(points) ** 2] * dimension).ravel()
        # Nothing aliases onto a kept mode, so the kernel may sum over a finer grid than ours.
        coarser = (points / transforms.fast_size(points)) ** dimension
        rate, gain = squared - squared**2, -unit / 2 * coarser * self.scale.ravel()

        @lru_cache(maxsize=2)
        def table(dt: float) -> Floats:
            weights = etdrk4.weights(rate, gain, dt)
            spread = _aligned_zeros(*weights.shape, lanes)
            spread[...] = weights[..., None]
            return spread.reshape(len(weights), -1)

        self.table = table

    def load(self, fields: NDArray[np.number]) -> None:
        self.state[...] = 0
        for lane, field in enumerate(fields):
            self.state[..., lane] = modes.fourier_sums(field.astype(np.float64)) * self.scale

    def advance(self, dt: float, steps: int) -> None:
        advance, blank = generator.compiled(self.points, self.dimension, self.lanes)
        if not self.work.size:
            self.work = _aligned_zeros(blank.size)
            self.work[:] = blank
        self.work[: self.state.size] = self.memory[0]
        advance(self.work, self.memory, self.table(dt), steps)
