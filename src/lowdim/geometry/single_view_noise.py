"""Confidence intervals for the noise variance from one view of each point (Appendices F.1, F.2).

One view cannot tell noise from signal without a premise on the latent law. Each function states
its own, and none can check it. All assume independent N(0, σ² I) errors.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from lowdim.geometry.abstention import Abstention, Reason
from lowdim.geometry.energy import Array, as_points
from lowdim.geometry.noise import NoiseInterval, check_risk, chi_square_interval


def affine_noise_interval(points: ArrayLike, risk: float) -> NoiseInterval | Abstention:
    """Bound σ² by the smallest covariance eigenvalue of (n, q) points: equation (118).

    Premise: the whole latent support lies in an affine space of dimension below q. A curved
    manifold of low dimension need not: a noise-free unit sphere gives about 1/3.
    """
    points = as_points(points)
    check_risk(risk)
    count, ambient = points.shape
    # a_n, the Davidson-Szarek floor under the smallest singular value of the noise.
    floor = np.sqrt(max(count - ambient, 0)) - np.sqrt(ambient) - np.sqrt(2 * np.log(2 / risk))
    if floor <= 0:
        return Abstention(
            Reason.TOO_FEW_POINTS,
            f"{count} points with {ambient} features cannot bound the noise from above.",
        )
    scatter = _scatter(points)
    # The scatter along the computed eigenvector is never below the true smallest eigenvalue.
    smallest = _scatter(points @ np.linalg.eigh(scatter).eigenvectors[:, :1]).item()
    return NoiseInterval(_lower_end(scatter, count, 1, risk), float(smallest / floor**2))


def sharp_noise_interval(
    points: ArrayLike, risk: float, *, codimension: int = 1
) -> NoiseInterval | Abstention:
    """Bound σ² under the premise of (118), more tightly and with all normal directions.

    Premise: the latent support lies in an affine space of dimension at most q - `codimension`.
    Only the lower end uses it. For the upper end, a few evenly spaced rows order the directions
    by variance. Along the j quietest, the scatter of the other rows over σ² is a noncentral
    chi-square, which dominates the central one; the best of the q bounds is kept.
    """
    points = as_points(points)
    check_risk(risk)
    count, ambient = points.shape
    if not 1 <= codimension <= ambient:
        raise ValueError(f"codimension must lie between 1 and {ambient}; got {codimension}.")
    if count < 6:
        return Abstention(Reason.TOO_FEW_POINTS, "Bounding the noise needs at least 6 points.")
    lower = _lower_end(_scatter(points), count, codimension, risk)

    # With 4 q √n pilot rows, the signal that leaks into a direction is below the sampling error.
    pilot = np.arange(count) % max(3, int(np.sqrt(count) / (4 * ambient))) == 0
    directions = np.linalg.eigh(_scatter(points[pilot])).eigenvectors
    rest = points[~pilot]
    scatters = np.cumsum(np.diag(_scatter(rest @ directions)))
    upper = min(
        chi_square_interval(
            scatter, used * (len(rest) - 1), risk / (2 * ambient), two_sided=False
        ).upper
        for used, scatter in enumerate(scatters, start=1)
    )
    if lower > upper:
        return Abstention(
            Reason.INCOMPATIBLE,
            f"The noise bounds cross, which suggests fewer than {codimension} directions of pure "
            "noise, or noise that is not isotropic.",
        )
    return NoiseInterval(lower, upper)


def bounded_noise_interval(points: ArrayLike, bound: float, risk: float) -> NoiseInterval:
    """Bound σ² by the largest first coordinate of (n, q) points: equation (121).

    Premise: the first latent coordinate obeys |Z₁| ≤ `bound`, a number known beforehand. The
    support may span all of R^q, but the width shrinks only like 1/√(log n).
    """
    points = as_points(points)
    check_risk(risk)
    if not 0 <= bound < np.inf:
        raise ValueError(f"bound limits |Z₁| and must be finite and not negative; got {bound}.")
    largest = np.abs(points[:, 0]).max()
    low, high = gaussian_maximum_quantiles(len(points), risk)
    return NoiseInterval(
        float((max(largest - bound, 0) / high) ** 2), float(((largest + bound) / low) ** 2)
    )


def gaussian_maximum_quantiles(count: int, risk: float) -> Array:
    """The risk/2 and 1 - risk/2 quantiles of the largest of `count` values |N(0, 1)|.

    They come from the tail of one value, as Φ⁻¹((1 + p^(1/n))/2) rounds to infinity at large n.
    """
    log_levels = np.array([np.log(risk / 2), np.log1p(-risk / 2)])
    return -special.ndtri(-np.expm1(log_levels / count) / 2)


def _scatter(points: Array) -> Array:
    centred = points - points.mean(axis=0)
    return centred.T @ centred


def _lower_end(scatter: Array, count: int, codimension: int, risk: float) -> float:
    """Bound σ² from below by the smallest eigenvalues, failing with probability risk/2."""
    values = np.linalg.eigvalsh(scatter)
    # An eigenvalue's rounding error scales with the largest one, and must not pass for noise.
    rounding = 8 * len(values) * np.finfo(float).eps * values[-1]
    quietest = float(np.maximum(values[:codimension] - rounding, 0).sum())
    return chi_square_interval(quietest, codimension * (count - 1), risk).lower
