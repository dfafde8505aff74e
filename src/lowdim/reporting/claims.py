"""A claim, and the few rules that give it a tolerance and a verdict.

The manuscript states the same rules, in manuscript/ledger.tex.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

REPRODUCED, DIFFERS, NOT_COMPARABLE = "reproduced", "differs", "not comparable"
STANDARD_ERRORS = 3.0
RESAMPLES = 1000


@dataclass(frozen=True)
class Claim:
    """One row of claims.csv."""

    id: str
    source: str
    expected: str
    observed: str
    tolerance: str
    verdict: str
    note: str


def rounding(printed: str) -> float:
    """Half a unit of the last printed digit; nothing for a fraction such as 6/5."""
    return 0.0 if "/" in printed else 0.5 * 10.0 ** int(Decimal(printed).as_tuple().exponent)


def monte_carlo_tolerance(error: float, size: int | None, published_size: int | None) -> float:
    """Three standard errors of the difference, given the standard `error` of our side.

    The other side's error is ours, scaled to its number of trials. If `size` is known,
    Student's quantile at the same level allows for the error being an estimate.
    """
    if not size:
        return STANDARD_ERRORS * math.sqrt(2) * error
    from scipy.special import ndtr, stdtrit

    quantile = float(stdtrit(max(size - 1, 1), ndtr(STANDARD_ERRORS)))
    return quantile * error * math.sqrt(1 + size / (published_size or size))


def bootstrap_error(samples: ArrayLike, statistic: Callable[..., Any]) -> float:
    """Standard error of ``statistic(samples, axis=0)`` over resamples of the first axis."""
    values = np.asarray(samples)
    generator = np.random.default_rng(0)  # a fixed quadrature rule, not a source of results
    draws = generator.integers(len(values), size=(len(values), RESAMPLES))
    return float(np.nanstd(statistic(values[draws], axis=0), ddof=1))


def count_tolerance(successes: int, trials: int, their_successes: int, their_trials: int) -> float:
    """Three standard errors of a difference of frequencies, with a continuity correction."""
    pooled = (successes + their_successes) / (trials + their_trials)
    spread = 1 / trials + 1 / their_trials
    return STANDARD_ERRORS * math.sqrt(pooled * (1 - pooled) * spread) + spread / 2


def rate_tolerance(budget: float, trials: int) -> float:
    """Three standard errors of an error frequency that sits exactly at its budget."""
    return STANDARD_ERRORS * math.sqrt(budget * (1 - budget) / trials)
