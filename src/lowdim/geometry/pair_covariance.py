"""Covariance from independent pairs: its radius, the argmax and the plane (Appendices H.2, H.3).

A pair is W = (X - X')/√2 for two independent views of one law, so E WWᵀ = Cov(Z) + σ² I. The
pairs must be iid from a law fixed in advance: those of a core selected by noisy distances are not.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lowdim.geometry.abstention import Abstention, Reason
from lowdim.geometry.frozen_planes import Projector
from lowdim.geometry.noise import check_risk


@dataclass(frozen=True)
class ClippedCovariance:
    """An estimate of E WWᵀ whose error in operator norm is at most `radius` (ρ_M)."""

    matrix: NDArray[np.float64]
    radius: float

    def spectrum(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Eigenvalues in decreasing order, and their eigenvectors as columns."""
        values, vectors = np.linalg.eigh(self.matrix)
        return values[::-1], vectors[:, ::-1]


@dataclass(frozen=True)
class CertifiedArgmax:
    """The maximiser of the population score, with the held-out scores of d = 1, 2, ... and ρ_G."""

    dimension: int
    scores: NDArray[np.float64]
    radius: float


@dataclass(frozen=True)
class LearnedPlane:
    """A plane within `distance` of the population's leading eigenspace, as projectors.

    The residual of any law inside a ball of radius r differs between them by at most distance·r².
    """

    tangent: Projector
    distance: float


def disjoint_pairs(views: ArrayLike) -> NDArray[np.float64]:
    """The ⌊n/2⌋ pairs (170) of consecutive rows of `views` (n, q)."""
    views = np.asarray(views, dtype=float)
    return (views[:-1:2] - views[1::2]) / np.sqrt(2)


def pair_fourth_moment(radius: float, noise_upper: float, ambient: int) -> float:
    """The bound K₄ of (174) on E|W|⁴, for a latent law inside a ball of this radius."""
    signal = 2 * radius**2
    return signal**2 + (ambient + 2) * noise_upper * (2 * signal + ambient * noise_upper)


def clipping_bias(second_moment: float, threshold: float) -> float:
    """Lemma 18: clipping to ±threshold moves a mean by at most E Z² / (4 threshold)."""
    return second_moment / (4 * threshold)


def _balance(fourth_moment: float, fluctuation: float) -> tuple[float, float]:
    """The clipping level B that minimises B·fluctuation + K₄/4B, and that minimum: (183)."""
    if not 0 < fourth_moment < np.inf:
        raise ValueError(f"The fourth-moment bound must be positive; got {fourth_moment}.")
    threshold = float(np.sqrt(fourth_moment / (4 * fluctuation)))
    return threshold, threshold * fluctuation + clipping_bias(fourth_moment, threshold)


def _covariance_fluctuation(pairs: float, ambient: int, risk: float) -> float:
    """The matrix Bernstein factor c of (182)."""
    check_risk(risk)
    level = np.log(2 * ambient / risk) / pairs
    return float(level / 3 + np.sqrt(level / 2 + level**2 / 9))


def _score_fluctuation(pairs: float, max_dimension: int, risk: float) -> float:
    """Hoeffding's radius (184) over the clipping level."""
    return float(np.sqrt(2 * np.log(2 * max_dimension / risk) / pairs))


def _checked_pairs(pairs: ArrayLike) -> NDArray[np.float64]:
    pairs = np.asarray(pairs, dtype=float)
    if pairs.ndim != 2 or pairs.size == 0 or not np.isfinite(pairs).all():
        raise ValueError("Pairs must be a finite, non-empty array of shape (pairs, features).")
    return pairs


def clipped_covariance(pairs: ArrayLike, fourth_moment: float, risk: float) -> ClippedCovariance:
    """Proposition 19 at the best clipping radius; for S scales at once, pass risk/S.

    Premise: `pairs` (n, q) are iid, and `fourth_moment` ≥ E|W|⁴ was not fitted to them.
    """
    pairs = _checked_pairs(pairs)
    count, ambient = pairs.shape
    threshold, radius = _balance(fourth_moment, _covariance_fluctuation(count, ambient, risk))
    shrinkage = threshold / np.maximum(np.einsum("ij,ij->i", pairs, pairs), threshold)
    return ClippedCovariance((pairs.T * shrinkage) @ pairs / count, radius)


def crossing_scores(variances: ArrayLike, total: ArrayLike, ambient: int) -> NDArray[np.float64]:
    """G_d = θ₁ + ... + θ_d - d·total/q of (157), for d up to the last axis of `variances`.

    Isotropic noise adds the same to every θ, and so cancels.
    """
    return np.cumsum(np.asarray(variances) - np.asarray(total)[..., None] / ambient, axis=-1)


def score_radius(
    training_pairs: float,
    evaluation_pairs: float,
    *,
    ambient: int,
    max_dimension: int,
    fourth_moment: float,
    risk: float,
) -> float:
    """ρ_G of (185) at the best clipping levels, with `risk` halved between the two samples."""
    training = _covariance_fluctuation(training_pairs, ambient, risk / 2)
    evaluation = _score_fluctuation(evaluation_pairs, max_dimension, risk / 2)
    return (
        2 * max_dimension * _balance(fourth_moment, training)[1]
        + _balance(fourth_moment, evaluation)[1]
    )


def certified_argmax(
    training: ArrayLike,
    evaluation: ArrayLike,
    *,
    max_dimension: int,
    fourth_moment: float,
    risk: float,
) -> CertifiedArgmax | Abstention:
    """The d ≤ `max_dimension` that maximises the population score, if the gate (186) opens.

    Premise: `training` and `evaluation` are independent sets of iid pairs from one law, with
    E|W|⁴ ≤ `fourth_moment`. The answer is spectral, not geometric. The radius falls as n^(-1/4),
    so the gate needs millions of pairs at the least.
    """
    check_risk(risk)
    training, evaluation = _checked_pairs(training), _checked_pairs(evaluation)
    ambient = training.shape[1]
    if not 2 <= max_dimension < ambient:
        raise ValueError(f"max_dimension must be at least 2 and below {ambient}, the features.")
    axes = clipped_covariance(training, fourth_moment, risk / 2).spectrum()[1][:, :max_dimension]
    fluctuation = _score_fluctuation(len(evaluation), max_dimension, risk / 2)
    threshold, _ = _balance(fourth_moment, fluctuation)
    lengths = np.einsum("ij,ij->i", evaluation, evaluation)
    contributions = crossing_scores((evaluation @ axes) ** 2, lengths, ambient)
    scores = np.clip(contributions, -threshold, threshold).mean(axis=0)
    radius = score_radius(
        len(training),
        len(evaluation),
        ambient=ambient,
        max_dimension=max_dimension,
        fourth_moment=fourth_moment,
        risk=risk,
    )
    runner_up, best = np.sort(scores)[-2:]
    if best - runner_up <= 2 * radius:
        return Abstention(
            Reason.NO_MARGIN,
            f"The best score leads by {best - runner_up:.3g}; the gate needs {2 * radius:.3g}.",
        )
    return CertifiedArgmax(int(scores.argmax()) + 1, scores, radius)


def learned_plane(estimate: ClippedCovariance, dimension: int) -> LearnedPlane | Abstention:
    """The leading plane of `estimate`, with the Davis-Kahan bound of Appendix H.3.

    It holds whenever the estimate's radius does. That the population eigenspace is a tangent
    space is a further premise.
    """
    values, vectors = estimate.spectrum()
    if not 1 <= dimension < len(values):
        raise ValueError(f"The plane's dimension must lie between 1 and {len(values) - 1}.")
    gap = values[dimension - 1] - values[dimension] - 2 * estimate.radius
    if gap <= 0:
        return Abstention(Reason.NO_MARGIN, "The eigengap is within twice the covariance radius.")
    distance = min(1.0, float(2 * np.sqrt(dimension) * estimate.radius / gap))
    return LearnedPlane(Projector(vectors[:, :dimension]), distance)
