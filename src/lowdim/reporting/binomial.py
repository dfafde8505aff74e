"""The error bars that the figures put on frequencies."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betaincinv, ndtri


def wilson_interval(successes: ArrayLike, trials: int) -> NDArray[np.float64]:
    """Wilson's 95% interval for a frequency; the first axis holds its two ends."""
    square, hits = ndtri(0.975) ** 2, np.asarray(successes)
    spread = np.sqrt(square * (hits * (trials - hits) / trials + square / 4))
    return (hits + square / 2 + np.stack([-spread, spread])) / (trials + square)


def failure_bound(failures: ArrayLike, trials: int) -> NDArray[np.float64]:
    """The exact one-sided 95% upper bound on a rate of failure."""
    failures = np.asarray(failures)
    return np.where(failures < trials, betaincinv(failures + 1, trials - failures, 0.95), 1)
