"""Finite-sample enclosures of scaling exponents and of the curvature radius (Appendix I).

On a smooth surface the variance in a ball grows as r² along the tangent plane and as r⁴ across it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lowdim.geometry.abstention import Abstention, Reason

TANGENT_EXPONENT = 2.0
TRANSVERSE_EXPONENT = 4.0


@dataclass(frozen=True)
class Enclosure:
    """A closed interval that holds an exponent or a length."""

    lower: float
    upper: float

    def __contains__(self, value: float) -> bool:
        return self.lower <= value <= self.upper


def richardson_enclosure(
    lower: ArrayLike,
    upper: ArrayLike,
    *,
    ratio: float,
    domain: tuple[float, float],
    remainders: ArrayLike = (0.0, 0.0, 0.0),
) -> Enclosure | Abstention:
    """Proposition 23: enclose β from intervals for F₀, F₁, F₂ at the radii r, λr, λ²r.

    Premise (241): F_j = b + c λ^(jβ) + ε_j with c > 0, β in `domain`, λ = `ratio`, and |ε_j| at
    most the `remainders`, which are declared before the data are seen. The enclosure holds β
    whenever the three intervals hold the F_j. It is the whole domain if F₁ - F₀ may be zero.
    """
    lower, upper, slack = (np.asarray(each, dtype=float) for each in (lower, upper, remainders))
    if not lower.shape == upper.shape == slack.shape == (3,) or not np.all(slack >= 0):
        raise ValueError("Give three intervals and three remainders ≥ 0, smallest radius first.")
    if not (ratio > 1 and 0 < domain[0] <= domain[1] < math.inf):
        raise ValueError("The ratio must exceed 1, and the domain be a positive, finite interval.")
    if not np.all(np.isfinite(lower) & np.isfinite(upper) & (lower <= upper)):
        return Abstention(Reason.INCOMPATIBLE, "An input interval is missing or empty.")
    least = (lower - slack)[1:] - (upper + slack)[0]  # A₁, A₂
    most = (upper + slack)[1:] - (lower - slack)[0]  # B₁, B₂
    if least[0] <= 0:
        return Enclosure(*domain)
    # (F₂ - F₀)/(F₁ - F₀) = 1 + λ^β
    smallest = max(least[1] / most[0] - 1, ratio ** domain[0])
    largest = min(most[1] / least[0] - 1, ratio ** domain[1])
    if smallest > largest:
        return Abstention(Reason.NO_CANDIDATE, "No exponent in the domain fits the intervals.")
    return Enclosure(math.log(smallest, ratio), math.log(largest, ratio))


def equivalent(
    enclosures: Sequence[Enclosure | Abstention], tolerances: tuple[float, float]
) -> bool:
    """The test (245): the tangent and transverse enclosures lie within `tolerances` of 2 and 4.

    An abstention never passes, so an empty set is not accepted by inclusion.
    """
    return all(
        isinstance(enclosure, Enclosure)
        and target - tolerance <= enclosure.lower
        and enclosure.upper <= target + tolerance
        for enclosure, target, tolerance in zip(
            enclosures, (TANGENT_EXPONENT, TRANSVERSE_EXPONENT), tolerances, strict=True
        )
    )


def transverse_amplitude(first_curvature: float, second_curvature: float) -> float:
    """κ of (228): the r⁴ coefficient of the transverse variance of a surface in R³."""
    squares = first_curvature**2 + second_curvature**2
    return (3 * squares - 2 * first_curvature * second_curvature) / 192


def curvature_radius(amplitude_lower: float, amplitude_upper: float) -> Enclosure:
    """Interval (230) for 1/max|k₁|,|k₂|, from bounds on κ (pass it twice if it is known).

    Premise: a surface in R³, sampled uniformly over a disk of its tangent plane. The radius is
    local: the reach of the surface may be smaller.
    """
    if not 0 <= amplitude_lower <= amplitude_upper:
        raise ValueError("The bounds on κ must be ordered and not negative.")
    return Enclosure(
        (72 * amplitude_upper) ** -0.5 if amplitude_upper else math.inf,
        (24 * amplitude_lower) ** -0.5 if amplitude_lower else math.inf,
    )
