"""Confidence intervals for a probability from a count."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from lowdim.geometry.noise import check_risk


def mass_interval(
    core_size: ArrayLike, possible_size: ArrayLike, count: int, risk: float
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Clopper-Pearson bounds on a ball's mass when its count is only bracketed (Appendix E.4).

    Of `count` iid points, between `core_size` and `possible_size` are in the ball. Each end fails
    with probability risk/2, and is taken from its own tail so that tiny budgets stay exact.
    Equal sizes give the classical interval.
    """
    check_risk(risk)
    fewest, most = np.asarray(core_size), np.asarray(possible_size)
    if not np.all((fewest >= 0) & (fewest <= most) & (most <= count)):
        raise ValueError("The sizes must satisfy 0 <= core_size <= possible_size <= count.")
    lower = np.where(fewest > 0, special.betaincinv(fewest, count - fewest + 1, risk / 2), 0)
    upper = np.where(most < count, special.betainccinv(most + 1, count - most, risk / 2), 1)
    return lower, upper
