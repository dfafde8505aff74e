"""Shrinkage of principal components towards the mean: a linear denoiser, measured, not proved.

With noise variance τ², a component of known variance λ is best scaled by 1 - τ²/λ (Wiener).
Sample eigenvalues overstate λ and sample axes are tilted, so the factors here are those of the
spiked covariance model, which tend to Wiener's as the number of points grows.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lowdim.geometry.moments import Array, PrincipalAxes, as_points
from lowdim.geometry.spectra import TIE_TOLERANCE

# A move is cut back once noise alone would exceed its length with probability under exp(-7).
MOVE_LEVEL = 7.0


def kept_shares(variances: Array, noise_variance: float, aspect: float, in_sample: bool) -> Array:
    """The factor for each sample principal component; `aspect` is γ, features over points.

    A signal variance ℓτ² shows as the eigenvalue (1 + ℓ)(1 + γ/ℓ)τ², along an axis whose squared
    cosine with the true one is c² = (ℓ² - γ)/(ℓ² + γℓ). The least-squares factor is ℓc²/(1 + ℓc²)
    for a fresh point, and (ℓ² - γ)/((1 + ℓ)(ℓ + γ)) for a point of the sample itself. Both vanish
    at the Marchenko-Pastur edge (1 + √γ)²τ², under which a component looks like pure noise.
    """
    excess = np.maximum(variances / noise_variance - 1 - aspect, 2 * np.sqrt(aspect))
    root = np.sqrt((excess - 2 * np.sqrt(aspect)) * (excess + 2 * np.sqrt(aspect)))
    signal = (excess + root) / 2
    aligned = root * signal / (signal + aspect)  # ℓc², since ℓ² - γ = ℓ · root
    return aligned / (1 + (signal if in_sample else aligned))


def move_limits(moves: Array, removed: ArrayLike, noise_variance: float) -> Array:
    """Factors (m,) that shorten those of the (m, q) `moves` too long to be the removal of noise.

    `removed` is Σ w_j, for a share w_j taken off each component. If the model fits, the squared
    move is τ² Σ w_j χ²₁, which the Laurent-Massart inequality bounds. A longer move means that the
    point is unlike the model, so it is scaled by bound/length², and an outlier stays where it is.
    """
    removed = np.asarray(removed)
    bound = noise_variance * (removed + 2 * np.sqrt(MOVE_LEVEL * removed) + 2 * MOVE_LEVEL)
    return bound / np.maximum(np.einsum("ij,ij->i", moves, moves), bound)


def _own_degrees(variances: Array, kept: Array, count: int, ambient: int) -> float:
    """The divergence, per point, of a shrinkage of the sample that gave its axes.

    The axes turn with each point, which adds the divided differences of λ·kept to the sum of the
    factors. The derivative of each factor in its own eigenvalue, of order 1/n, is left out.
    """
    shrunk, gaps = variances * kept, np.subtract.outer(variances, variances)
    distinct = np.abs(gaps) > TIE_TOLERANCE * variances
    slopes = np.tile(kept, (len(kept), 1))
    np.divide(np.subtract.outer(shrunk, shrunk), gaps, out=slopes, where=distinct)
    return float(ambient + slopes.sum() + abs(count - 1 - ambient) * kept.sum()) / count


@dataclass(frozen=True)
class Shrinkage:
    """The map x -> mean + axes diag(kept) axesᵀ (x - mean), with over-long moves cut back."""

    mean: Array  # (q,)
    axes: Array  # (q, s): the components that stand above the noise
    kept: Array  # (s,)
    noise_variance: float
    removed: float  # q less the map's divergence: how many coordinates' worth of noise it removes

    def moves(self, queries: ArrayLike) -> tuple[Array, Array]:
        """The moves of (m, q) points, and Stein's estimates of the changes in squared error."""
        centred = as_points(queries, "queries", len(self.mean)) - self.mean
        if self.noise_variance == 0:
            return np.zeros_like(centred), np.zeros(len(centred))
        moves = (centred @ self.axes * self.kept) @ self.axes.T - centred
        limits = move_limits(moves, self.removed, self.noise_variance)
        moves *= limits[:, None]
        gain = 2 * self.noise_variance * self.removed * limits
        return moves, np.einsum("ij,ij->i", moves, moves) - gain

    def apply(self, queries: ArrayLike) -> Array:
        """Denoise (m, q) points."""
        return np.asarray(queries, dtype=float) + self.moves(queries)[0]


def fit_shrinkage(pilot: PrincipalAxes, noise_sd: float, *, in_sample: bool = False) -> Shrinkage:
    """Fit the global shrinkage from `principal_axes(points)` or `Moments.principal_axes()`.

    `noise_sd` is τ, per coordinate, of the pilot's points and of the queries alike: σ/√k for
    means of k views. Set `in_sample` if the points to denoise are the pilot's own.
    """
    if not 0 <= noise_sd < np.inf:
        raise ValueError(f"noise_sd must be finite, and zero or positive; got {noise_sd}.")
    count, ambient = pilot.count, len(pilot.mean)
    if count < 2:
        raise ValueError(f"Denoising needs a pilot of at least two points; got {count}.")
    variances = pilot.variances[: count - 1] * count / (count - 1)
    kept = np.ones_like(variances)
    if noise_sd > 0:
        kept = kept_shares(variances, noise_sd**2, ambient / (count - 1), in_sample)
    signal = min(np.count_nonzero(kept), pilot.axes.shape[1])
    degrees = _own_degrees(variances, kept, count, ambient) if in_sample else kept.sum()
    removed = max(ambient - float(degrees), 0)
    return Shrinkage(pilot.mean, pilot.axes[:, :signal], kept[:signal], noise_sd**2, removed)
