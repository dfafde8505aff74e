"""Population gradient flows on the product of spheres, at finite d."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.integrate import solve_ivp

from lowdim.msim.correlation import correlation_and_gradient
from lowdim.msim.links import Link
from lowdim.msim.network import as_directions, normalise, overlaps, tangent
from lowdim.msim.objectives import Objective, check_objective
from lowdim.msim.proxy import drift
from lowdim.msim.quadrature import DEFAULT_GRID, Grid
from lowdim.msim.stein import stein_tensor


@dataclass(frozen=True)
class Landscape:
    """A population objective: ``gradient`` maps a student to its tangent ascent direction.

    ``curvature`` holds the proxy's A_j at the teacher, the rates at which a flow settles.
    """

    teacher: np.ndarray
    gradient: Callable[[np.ndarray], np.ndarray]
    curvature: np.ndarray


@dataclass(frozen=True)
class Flow:
    """``students[i]`` is the state at ``times[i]``; ``hit`` is None if no target was reached."""

    times: np.ndarray
    students: np.ndarray
    hit: float | None


def landscape(
    link: Link, teacher: np.ndarray, objective: Objective, *, grid: Grid = DEFAULT_GRID
) -> Landscape:
    """The objective that SGD follows on average, by quadrature."""
    check_objective(objective)
    teacher = as_directions(teacher)
    stein = stein_tensor(link, teacher, grid=grid) if objective == "linear" else None

    def gradient(student: np.ndarray) -> np.ndarray:
        if stein is not None:
            return tangent(student, stein.gradient(student))
        ascent = correlation_and_gradient(link, teacher, student, grid=grid)[1]
        if objective == "squared":
            # By symmetry, the gradient of E f_w^2 / 2 is that of L(v, w) in w at v = w.
            ascent -= correlation_and_gradient(link, student, student, grid=grid)[1]
        return ascent

    return Landscape(teacher, gradient, drift(link, np.ones(len(teacher)), objective))


def gradient_flow(
    objective: Landscape,
    start: np.ndarray,
    duration: float,
    *,
    target: float | None = None,
    tolerance: float = 1e-5,
) -> Flow:
    """Follow dw_j/dt = the gradient, for ``duration`` or until all overlaps reach ``target``."""
    start = as_directions(start, like=objective.teacher)
    if not 0 < duration < np.inf:
        raise ValueError(f"The duration must be positive and finite, not {duration}.")

    def students(states: np.ndarray) -> np.ndarray:
        return normalise(states.reshape(*states.shape[:-1], *start.shape))

    def reached(_: float, state: np.ndarray) -> float:
        least = overlaps(objective.teacher, students(state)).min()
        return -1.0 if target is None else least - target

    if reached(0, start.ravel()) >= 0:
        return Flow(np.zeros(1), start[None], 0.0)
    reached.terminal = True  # type: ignore[attr-defined]
    solution = solve_ivp(
        lambda _, state: objective.gradient(students(state)).ravel(),
        (0, duration),
        start.ravel(),
        events=reached,
        rtol=tolerance,
        atol=tolerance / start.shape[1],
    )
    hit = float(solution.t[-1]) if solution.status == 1 else None
    return Flow(solution.t, students(solution.y.T), hit)


def maximiser(objective: Landscape, *, tolerance: float = 1e-7) -> np.ndarray:
    """The resting point of the flow next to the teacher, whose 1 - m_j^2 is the flow's floor."""
    student = objective.teacher
    for _ in range(200):
        # The proxy's Hessian there is -A_j on each tangent space, so this is nearly Newton.
        step = objective.gradient(student) / np.abs(objective.curvature)[:, None]
        student = normalise(student + step)
        if np.abs(step).max() < tolerance:
            return student
    raise ArithmeticError("No resting point was found near the teacher. Raise the width.")
