"""Noisy views of latent points under isotropic Gaussian noise."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def averaged_views(
    points: ArrayLike, noise_sd: float, rng: np.random.Generator, views: int = 1
) -> NDArray[np.float64]:
    """The mean of `views` noisy views of each point, drawn from its exact law N(Z, σ²/k I).

    The cost does not depend on `views`. The result has the shape of `points`, and the noise of
    the first rows does not depend on how many follow.
    """
    if not noise_sd >= 0:
        raise ValueError(f"noise_sd must be zero or positive; got {noise_sd}.")
    if views < 1:
        raise ValueError(f"A point needs at least one view; got views={views}.")
    points = np.asarray(points, dtype=float)
    noisy = rng.standard_normal(points.shape)
    noisy *= noise_sd / np.sqrt(views)
    noisy += points
    return noisy


def replicated_views(
    points: ArrayLike, noise_sd: float, rng: np.random.Generator, replicates: int
) -> NDArray[np.float64]:
    """Separate views of (n, q) points, with shape (n, replicates, q)."""
    points = np.asarray(points, dtype=float)
    return averaged_views(np.repeat(points[:, None], replicates, axis=1), noise_sd, rng)


def calibration_pairs(
    points: ArrayLike, noise_sd: float, rng: np.random.Generator
) -> NDArray[np.float64]:
    """Two views of each of (n, q) points, with shape (n, 2, q)."""
    return replicated_views(points, noise_sd, rng, replicates=2)


def calibration_scatter(
    pairs: int, ambient: int, noise_sd: float, rng: np.random.Generator
) -> tuple[float, int]:
    """The sufficient statistic of `pairs` calibration pairs, drawn from its exact law.

    Returns S_C = ½ Σ |X⁽¹⁾ - X⁽²⁾|² ~ σ² χ²(q n_C), and its degrees of freedom. The latent
    points cancel from the differences, so none is needed.
    """
    degrees = pairs * ambient
    return noise_sd**2 * float(rng.chisquare(degrees)), degrees
