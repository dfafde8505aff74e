"""Integrate u_t = -Δu - Δ²u - (|∇u|² - mean |∇u|²)/2 on a periodic box."""

import math
from collections.abc import Iterator
from functools import cache, lru_cache, reduce

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lowdim.systems.ks import etdrk4, kernel
from lowdim.systems.ks.machine import Executable, aligned_zeros, vector_lanes

Floats = NDArray[np.float64]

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

    batch, *grid = fields.shape
    lattice = (slice(None), *[slice(None, None, stride)] * len(grid))
    lanes = 1 if batch == 1 else vector_lanes()
    stepper = _Stepper(grid[0], len(grid), lanes, float(length))
    snapshots = np.empty((batch, len(stops), *fields[lattice].shape[1:]))
    for start in range(0, batch, lanes):
        group = fields[start : start + lanes]
        state, now = stepper.to_modes(group), 0.0
        for index, stop in enumerate(stops):
            for step, count in _schedule(now, stop, float(dt)):
                stepper.advance(state, step, count)
                now += step * count
                _check_bounded(state, start, now, dt)
            snapshots[start : start + lanes, index] = stepper.to_grid(state)[: len(group)][lattice]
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


@cache
def _compiled(points: int, dimension: int, lanes: int) -> Executable:
    return Executable(kernel.record(points, dimension, lanes))


class _Stepper:
    """One grid and box. A state has shape (modes, lanes)."""

    def __init__(self, points: int, dimension: int, lanes: int, length: float) -> None:
        self.points, self.dimension, self.lanes = points, dimension, lanes
        self.code = _compiled(points, dimension, lanes)
        self.workspace = aligned_zeros(*self.code.workspace_shape)
        self.width = 2 * kernel.highest_mode(points) + 1

        mode = (np.arange(self.width) + 1) // 2
        # What turns the sums of `analyse` into coefficients. A zero removes the mean.
        per_axis = np.where(mode > 0, 2, 1) / points
        self.scale = reduce(np.multiply.outer, [per_axis] * dimension).ravel()
        self.scale[0] = 0
        unit = (2 * np.pi / length) ** 2
        wavenumber_squared = unit * reduce(np.add.outer, [mode**2] * dimension).ravel()
        rate, gain = wavenumber_squared - wavenumber_squared**2, -unit / 2 * self.scale
        self._weights = lru_cache(maxsize=2)(lambda dt: etdrk4.weights(rate, gain, dt))

    def to_modes(self, fields: NDArray[np.number]) -> Floats:
        padded = np.zeros((*fields.shape[1:], self.lanes))
        padded[..., : len(fields)] = np.moveaxis(fields, 0, -1)
        state = self._along_each_axis("analyse", padded, self.width).reshape(-1, self.lanes)
        state *= self.scale[:, None]
        return state

    def to_grid(self, state: Floats) -> Floats:
        modes = state.reshape(*[self.width] * self.dimension, self.lanes)
        return np.moveaxis(self._along_each_axis("synthesise", modes, self.points), -1, 0)

    def advance(self, state: Floats, dt: float, steps: int) -> None:
        self.code.run("advance", state, self._weights(dt), self.workspace, count=steps)

    def _along_each_axis(self, transform: str, array: Floats, width: int) -> Floats:
        for _ in range(self.dimension):
            others = array.shape[1:-1]
            lines = aligned_zeros(*others, len(array), self.lanes)
            lines[...] = np.moveaxis(array, 0, -2)
            array = aligned_zeros(*others, width, self.lanes)
            self.code.run(transform, lines, array, self.workspace, count=math.prod(others))
        return array
