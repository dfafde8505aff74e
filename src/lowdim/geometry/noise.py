"""Confidence intervals for the noise variance from replicated views (Appendices B and D.3)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special


@dataclass(frozen=True)
class NoiseInterval:
    """Bounds on σ², the noise *variance* of one coordinate of one view."""

    lower: float
    upper: float

    @property
    def midpoint(self) -> float:
        return (self.lower + self.upper) / 2

    @property
    def width(self) -> float:
        return self.upper - self.lower

    def averaged(self, views: int) -> "NoiseInterval":
        """The same bounds for the mean of `views` independent views, of variance σ²/k."""
        if not views >= 1:
            raise ValueError(f"A mean needs at least one view; got views={views}.")
        return NoiseInterval(self.lower / views, self.upper / views)


def check_risk(risk: float, name: str = "risk") -> None:
    """Refuse a failure budget that is not a probability strictly between 0 and 1."""
    if not 0 < risk < 1:
        raise ValueError(f"{name} is a failure probability and must lie in (0, 1); got {risk}.")


def chi_square_interval(
    sum_of_squares: float, degrees: int, risk: float, *, two_sided: bool = True
) -> NoiseInterval:
    """Bound σ² from a statistic S with S/σ² ~ χ²(degrees), failing with probability `risk`.

    Two-sided, each tail gets risk/2. One-sided, the upper end is the paper's
    σ̄² = S / χ²(degrees, risk) and the lower end is 0. Each quantile is taken from its own tail,
    so that budgets far below machine epsilon stay finite.
    """
    check_risk(risk)
    if degrees < 1:
        raise ValueError("Calibration needs at least one point with two or more views.")
    if not 0 <= sum_of_squares < np.inf:
        raise ValueError("The calibration views must be finite: drop rows with missing values.")
    tail = risk / 2 if two_sided else risk
    upper = sum_of_squares / (2 * special.gammaincinv(degrees / 2, tail))
    lower = sum_of_squares / special.chdtri(degrees, tail) if two_sided else 0.0
    return NoiseInterval(float(lower), float(upper))


def replicate_scatter(views: ArrayLike) -> tuple[float, int]:
    """Sum of squares about each point's own mean, and its degrees of freedom q n (k - 1).

    `views` has shape (points n, replicates k, features q). For pairs the sum is the paper's
    S_C = ½ Σ |X⁽¹⁾ - X⁽²⁾|². Both results add over blocks, so points with unequal replicate
    counts are pooled by summing them before `chi_square_interval`.
    """
    views = np.asarray(views, dtype=float)
    if views.ndim != 3 or views.shape[1] < 2:
        raise ValueError(
            "Calibration views must have shape (points, replicates, features) with at least two "
            f"replicates; got shape {views.shape}."
        )
    points, replicates, features = views.shape
    # Subtracting the first view makes identical replicates give exactly zero.
    deviations = views - views[:, :1]
    deviations -= deviations.mean(axis=1, keepdims=True)
    return float(np.vdot(deviations, deviations)), points * (replicates - 1) * features


def replicate_interval(views: ArrayLike, risk: float, *, two_sided: bool = True) -> NoiseInterval:
    """Bound σ² from views of shape (points, replicates, features); pairs have two replicates.

    Premise: the views of a point differ by independent N(0, σ² I) errors. The interval is then
    exact, and independent of the points' mean views.
    """
    return chi_square_interval(*replicate_scatter(views), risk, two_sided=two_sided)
