"""The plug-in and cross-fitted dimension of a ball, from observations (Theorems 2 and 3).

The ranks are point estimates. `certify_rank` emits one only when a spectral rule proves it to be
the rank of the population covariance.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lowdim.geometry.abstention import Abstention, Reason
from lowdim.geometry.localisation import Membership
from lowdim.geometry.spectra import (
    SpectralRule,
    covariance,
    crossing_margin,
    gate_threshold,
    mean_crossing_rank,
    spectral_gate,
)


def core_covariance(
    views: ArrayLike, ball: Membership, *, unbiased: bool
) -> NDArray[np.float64] | Abstention:
    """The covariance of the core's rows of `views` (N, q).

    Theorem 2 takes analysis views, independent of those that chose the core, with `unbiased`.
    Theorem 3 takes the averaged localisation views themselves, without.
    """
    if ball.core_size < 2:
        return Abstention(
            Reason.TOO_FEW_POINTS,
            "The core has fewer than two points: widen the radius, or add points or replicates.",
        )
    return covariance(np.asarray(views)[ball.core], unbiased=unbiased)


def plug_in_dimension(matrix: ArrayLike | Abstention) -> int | Abstention:
    """The mean-crossing rank (20) of a core covariance; it abstains for the paper's sentinel 0."""
    if isinstance(matrix, Abstention):
        return matrix
    rank = int(mean_crossing_rank(np.linalg.eigvalsh(np.asarray(matrix, dtype=float))))
    return rank or Abstention(Reason.TIED_SPECTRUM, "All the eigenvalues are equal.")


def cross_fitted_scores(training: ArrayLike, evaluation: ArrayLike) -> NDArray[np.float64]:
    """The scores Ĝ_k = tr[(P̂_k - k I/q) M̂_ev] of (107), for k = 1, ..., q - 1.

    P̂_k projects on the leading eigenvectors of `training`. Isotropic noise has no score.
    """
    axes = np.linalg.eigh(np.asarray(training, dtype=float)).eigenvectors[:, ::-1]
    variances = np.einsum("ik,ik->k", axes, np.asarray(evaluation) @ axes)
    return np.cumsum(variances - variances.mean())[:-1]


def cross_fitted_dimension(
    training: ArrayLike | Abstention, evaluation: ArrayLike | Abstention
) -> int | Abstention:
    """The smallest maximiser of (107), from the core covariances of two independent blocks."""
    if isinstance(training, Abstention):
        return training
    if isinstance(evaluation, Abstention):
        return evaluation
    scores = cross_fitted_scores(training, evaluation)
    if not scores.size:
        raise ValueError("A crossing needs at least two coordinates.")
    return int(scores.argmax()) + 1


def score_error(
    ambient: int, training_error: float, evaluation_error: float
) -> NDArray[np.float64]:
    """The bound (108) on |Ĝ_k - G_k| for k = 1, ..., q - 1, from two operator-norm errors."""
    ranks = np.arange(1, ambient)
    return 2 * ranks * (training_error + (1 - ranks / ambient) * evaluation_error)


@dataclass(frozen=True)
class RankCertificate:
    """The rank of C_x(r); the geometric dimension too where `bridge.bridge_holds`."""

    rank: int
    margin: float  # the distance from the mean eigenvalue to the nearest one
    threshold: float  # what the rule required of it


def certify_rank(
    matrix: ArrayLike | Abstention, error: float, rule: SpectralRule
) -> RankCertificate | Abstention:
    """Apply a spectral rule to a core covariance and its error radius from `spectra`."""
    if isinstance(matrix, Abstention):
        return matrix
    eigenvalues = np.linalg.eigvalsh(np.asarray(matrix, dtype=float))
    margin = float(crossing_margin(eigenvalues))
    threshold = float(gate_threshold(error, len(eigenvalues), rule))
    if not spectral_gate(eigenvalues, error, rule):
        return Abstention(
            Reason.NO_MARGIN,
            f"The crossing margin {margin:.3g} does not exceed the error bound {threshold:.3g}.",
        )
    return RankCertificate(int(mean_crossing_rank(eigenvalues)), margin, threshold)
