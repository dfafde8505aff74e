"""About how much more data would turn an abstention into a certificate.

The certificate is run on simulated flat neighbourhoods with the user's density, noise and
declared bounds, at growing sizes. This is a forecast, not a guarantee.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import special

from lowdim.geometry.local_class import LocalClass
from lowdim.geometry.sharp_mass import Budget, certify_dimension

_TRIALS = 10  # all of them must succeed
_MAX_NEIGHBOURS = 2048
_MAX_FEATURES = 64  # beyond this, fewer and noisier features stand in for the normal ones
_MORE_REPLICATES = [2**power for power in range(1, 21)]


@dataclass(frozen=True)
class Cure:
    """The data that should certify `dimension` at the anchor `row`; None if no size was found."""

    row: int
    dimension: int
    points: int | None
    replicates: int | None

    def __str__(self) -> str:
        if self.points is None:
            return (
                "More data alone are unlikely to cure this; try a smaller radius, or tighter "
                "bounds on the curvature and the density."
            )
        points = f"{self.points:,}" if self.points < 10**9 else f"{self.points:.0e}"
        views = "" if self.replicates == 1 else f" with {self.replicates:,} replicates each"
        return (
            f"If the dimension is {self.dimension}, about {points} points{views} should certify it."
        )


def find_cure(
    today: Cure,
    distances: NDArray[np.float64],
    n_features: int,
    radius: float,
    declared: LocalClass,
    variance: float,
    risk: float,
    rng: np.random.Generator,
) -> Cure:
    """The cheapest of: more points, more replicates, or more of both.

    `today` holds the present sizes. With them the other views are at `distances` from the
    anchor's, and `variance` bounds the noise of an averaged view.
    """
    points, replicates, dimension = today.points or 1, today.replicates or 1, today.dimension
    neighbours = _count_neighbours(distances**2 - 2 * n_features * variance, radius, dimension)
    ambient = min(n_features, max(_MAX_FEATURES, 2 * dimension))
    normal_risk = Budget.split(risk, calibrated=False).normal

    def succeeds(more_points: float, more_replicates: float) -> bool:
        expected = max(2, min(neighbours * more_points, _MAX_NEIGHBOURS))
        sd = np.sqrt(variance / more_replicates)
        # The margins grow with the points and features that are not simulated.
        margin = special.chdtri(max(n_features - 1, 1), normal_risk / (points * more_points))
        bound = sd**2 * margin / special.chdtri(max(ambient - 1, 1), normal_risk / expected)
        for count in rng.poisson(expected, _TRIALS):
            views = rng.normal(0, sd * np.sqrt(n_features / ambient), (count + 1, ambient))
            ball = rng.normal(size=(count, dimension + 2))
            ball *= radius / np.linalg.norm(ball, axis=1, keepdims=True)
            views[1:, :dimension] += ball[:, :dimension]
            found = certify_dimension(
                views[1:],
                views[0],
                radius=radius,
                declared=declared,
                noise=bound,
                rng=rng,
                risk=risk,
            )
            if found.dimension != dimension:
                return False
        return True

    factors = [2**j for j in range(1, 60) if j == 1 or 2 <= neighbours * 2**j <= _MAX_NEIGHBOURS]
    plans = [
        (_first(factors, lambda factor: succeeds(factor, 1)), 1),
        (1, _first(_MORE_REPLICATES, lambda factor: succeeds(1, factor))),
    ]
    if exact := _first(factors, lambda factor: succeeds(factor, np.inf)):
        plans.append((2 * exact, _first(_MORE_REPLICATES, lambda more: succeeds(2 * exact, more))))
    feasible = [plan for plan in plans if all(plan)]
    if not feasible:
        return replace(today, points=None, replicates=None)
    more_points, more_replicates = min(feasible, key=lambda plan: plan[0] * plan[1])
    return replace(
        today,
        points=points if more_points == 1 else _rounded(points * more_points),
        replicates=replicates if more_replicates == 1 else _rounded(replicates * more_replicates),
    )


def _count_neighbours(squared: NDArray[np.float64], radius: float, dimension: int) -> float:
    """About how many clean points are within the radius; scaled down from a wider ball if few."""
    nearest = np.sort(squared)[:16]
    if not len(nearest) or nearest[-1] <= radius**2:
        return max(float(np.sum(squared <= radius**2)), 1.0)
    return float(len(nearest) * (radius**2 / nearest[-1]) ** (dimension / 2))


def _first(factors: Iterable[int], works: Callable[[int], bool]) -> int:
    return next(filter(works, factors), 0)


def _rounded(count: int) -> int:
    return int(float(f"{count:.2g}"))
