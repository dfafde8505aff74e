"""The Gaussian proxy: what the objectives become as d grows, and the ODE of the overlaps."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import solve_ivp

from lowdim.msim.links import Link
from lowdim.msim.objectives import Objective, check_objective


def layer_correlations(link: Link, overlaps: ArrayLike) -> np.ndarray:
    """q_0 = 1, ..., q_K with q_r = Psi(m_r q_(r-1)) (equation 162). q_K is the proxy for L."""
    correlations = [1.0]
    for overlap in np.asarray(overlaps, dtype=float):
        correlations.append(float(link.kernel(overlap * correlations[-1])))
    return np.array(correlations)


def drift(link: Link, overlaps: ArrayLike, objective: Objective = "correlation") -> np.ndarray:
    """A_j, the derivative of the objective's proxy in m_j.

    It is lambda prod_(l != j) m_l for the linear objective. Otherwise (equation 181) it is
    q_(j-1) Psi'(m_j q_(j-1)) prod_(r > j) m_r Psi'(m_r q_(r-1)).

    The squared loss has the same proxy, as the norm of an incoherent student tends to one. But
    for K >= 3 and a link that is not odd, the escape from overlaps d^(-1/2) is long enough for
    the student to lower its norm by becoming coherent, and it then lags behind this drift.
    """
    check_objective(objective)
    m = np.asarray(overlaps, dtype=float)
    if objective == "linear":
        return link.kappa ** len(m) * np.where(np.eye(len(m), dtype=bool), 1, m).prod(axis=1)
    below = layer_correlations(link, m)[:-1]
    slopes = link.kernel_slope(m * below)
    above = np.append(np.cumprod((m * slopes)[:0:-1])[::-1], 1)
    return below * slopes * above


def overlap_velocity(link: Link, overlaps: np.ndarray, objective: Objective) -> np.ndarray:
    """dm_j/dt = A_j (1 - m_j^2)."""
    # An ODE solver's trial step can leave [-1, 1], where Psi's series diverges.
    m = np.clip(overlaps, -1, 1)
    return drift(link, m, objective) * (1 - m**2)


def overlap_path(
    link: Link, start: ArrayLike, times: np.ndarray, objective: Objective
) -> np.ndarray:
    """The ODE's overlaps at increasing ``times``, from ``start`` at time 0: shape (times, K)."""
    return solve_ivp(
        lambda _, m: overlap_velocity(link, m, objective),
        (0, times[-1]),
        start,
        t_eval=times,
        rtol=1e-8,
        atol=1e-11,
    ).y.T


def hitting_time(link: Link, start: ArrayLike, target: float, objective: Objective) -> float:
    """When the ODE's least overlap reaches ``target``. The start must be positive."""
    m = np.asarray(start, dtype=float)
    if not (m.min() > 0 and m.max() <= 1 and target < 1):
        raise ValueError("The ODE's hitting time needs overlaps in (0, 1] and a target below 1.")
    if m.min() >= target:
        return 0.0
    slowest = drift(link, np.full(len(m), m.min()), objective).min()
    if slowest <= 0:
        return math.inf

    def reached(_: float, overlaps: np.ndarray) -> float:
        return overlaps.min() - target

    reached.terminal = True  # type: ignore[attr-defined]
    # A_j grows with the overlaps, which bounds the time.
    horizon = 2 / (slowest * (1 - target**2))
    solution = solve_ivp(
        lambda _, overlaps: overlap_velocity(link, overlaps, objective),
        (0, horizon),
        m,
        events=reached,
        rtol=1e-8,
        atol=1e-11,
    )
    return float(solution.t_events[0][0])


def noise_floor(link: Link, depth: int, objective: Objective) -> float:
    """The limit of (1 - m_j^2) / (eta d) for SGD at rest, in every layer.

    Near m = 1 the retraction adds eta^2 d sigma_j^2 to 1 - m_j^2 at each step, sigma_j^2 being
    the variance of one coordinate of the gradient, and the drift removes 2 eta A_j (1 - m_j^2)
    (equations 140 and 211, with their constants). The linear objective has sigma^2 = 1 and
    A = lambda. The correlation has sigma_j^2 = E[phi^2 phi'^2] Psi'(1)^(K-j) and
    A_j = Psi'(1)^(K-j+1). The squared loss has no noise at the teacher.
    """
    check_objective(objective)
    if objective == "linear":
        return 1 / (2 * abs(link.kappa) ** depth)
    return link.moment(2, 2) / (2 * link.moment(0, 2)) if objective == "correlation" else 0.0
