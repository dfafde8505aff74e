"""The least-squares scaling exponent and its sandwich variance (Appendices I.8-I.10).

This is an asymptotic diagnostic. The finite-sample statement is `scaling.richardson_enclosure`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import optimize, special

from lowdim.geometry.abstention import Abstention, Reason
from lowdim.geometry.noise import check_risk
from lowdim.geometry.scaling import Enclosure

SEARCH_POINTS = 129


@dataclass(frozen=True)
class ProfileFit:
    """V_j ≈ amplitude · (λ_j^exponent - 1), with the sandwich standard error of the exponent."""

    exponent: float
    amplitude: float
    standard_error: float

    def wald_interval(self, risk: float) -> Enclosure:
        """A first-order interval; it needs the moment and bias conditions (274) and (276)."""
        check_risk(risk)
        half_width = -special.ndtri(risk / 2) * self.standard_error
        return Enclosure(self.exponent - half_width, self.exponent + half_width)


def scale_contrasts(
    contributions: Sequence[ArrayLike],
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """V_j = R̂_j - R̂₀ and their covariance (275), from the terms (271) of disjoint blocks.

    Each block holds |QW|² for iid pairs at one scale, smallest first. The noise floor cancels.
    """
    blocks = [np.asarray(block, dtype=float) for block in contributions]
    if len(blocks) < 3 or min(block.size for block in blocks) < 2:
        raise ValueError("Give at least three scales, with at least two terms at each.")
    means = np.array([block.mean() for block in blocks])
    variances = np.array([block.var(ddof=1) / block.size for block in blocks])
    return means[1:] - means[0], np.diag(variances[1:]) + variances[0]


def profile_loss(
    contrasts: ArrayLike, ratios: ArrayLike, weight: ArrayLike, exponent: ArrayLike
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The least |V - c φ(β)|²_W over c ≥ 0, and its c (251), for any array of exponents β."""
    contrasts, weight = np.asarray(contrasts, dtype=float), np.asarray(weight, dtype=float)
    shape = np.expm1(np.multiply.outer(exponent, np.log(ratios)))
    weighted = shape @ weight
    amplitude = np.maximum(weighted @ contrasts, 0) / (weighted * shape).sum(axis=-1)
    misfit = contrasts - amplitude[..., None] * shape
    return (misfit @ weight * misfit).sum(axis=-1), amplitude


def profile_exponent(
    contrasts: ArrayLike,
    covariance: ArrayLike,
    *,
    ratios: ArrayLike,
    domain: tuple[float, float],
    weight: ArrayLike | None = None,
) -> ProfileFit | Abstention:
    """Fit (250) to contrasts at `ratios` = r_j/r₀ > 1, whose `covariance` is given.

    `weight` is a fixed positive-definite matrix, the identity by default. The variance formula
    needs a positive amplitude and an exponent inside `domain`; otherwise the fit abstains.
    """
    contrasts, ratios = np.asarray(contrasts, dtype=float), np.asarray(ratios, dtype=float)
    if ratios.shape != contrasts.shape or np.unique(ratios).size < 2 or not np.all(ratios > 1):
        raise ValueError("Give one ratio above 1 for each contrast, and at least two that differ.")
    if not (0 < domain[0] < domain[1] < np.inf and np.isfinite(contrasts).all()):
        raise ValueError("The domain must be a positive interval, and the contrasts finite.")
    weight = np.eye(len(ratios)) if weight is None else np.asarray(weight, dtype=float)
    if not np.allclose(weight, weight.T) or np.linalg.eigvalsh(weight)[0] <= 0:
        raise ValueError("The weight matrix must be symmetric and positive definite.")

    # The loss can be flat or have several valleys, so a grid finds the one to descend.
    grid = np.linspace(*domain, SEARCH_POINTS)
    losses, amplitudes = profile_loss(contrasts, ratios, weight, grid)
    best = int(losses.argmin())
    if amplitudes[best] == 0:
        return Abstention(Reason.NOT_POSITIVE, "The contrasts do not grow with the radius.")
    found = optimize.minimize_scalar(
        lambda exponent: profile_loss(contrasts, ratios, weight, exponent)[0],
        bounds=(grid[max(best - 1, 0)], grid[min(best + 1, SEARCH_POINTS - 1)]),
        options={"xatol": 1e-9},
    )
    if found.fun >= min(losses[0], losses[-1]):
        return Abstention(Reason.NO_SOLUTION, "The best exponent is at an end of the domain.")

    amplitude = float(profile_loss(contrasts, ratios, weight, found.x)[1])
    shape, slope = ratios**found.x - 1, ratios**found.x * np.log(ratios)
    direction = slope - shape * (shape @ weight @ slope) / (shape @ weight @ shape)  # h of (267)
    influence = weight @ direction / (amplitude * (direction @ weight @ direction))
    variance = influence @ np.asarray(covariance, dtype=float) @ influence
    return ProfileFit(float(found.x), amplitude, float(np.sqrt(variance)))
