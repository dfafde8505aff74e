"""Which noisy points certainly, or possibly, lie in a latent ball (Appendices B and D.3).

The paper has two margins between an observed distance and the latent one. `pair_margin` bounds
the noise of each difference; `view_margin` bounds the noise of each view and doubles it, which
the covariance of averaged views also needs.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lowdim.geometry.noise import check_risk


def norm_bound(noise_upper: float, ambient: int, count: int, risk: float) -> float:
    """Bound the norms of `count` N(0, σ² I_q) vectors at once: σ̄ (√q + √(2 log(count/risk))).

    `noise_upper` is a bound on the variance σ². The vectors need not be independent.
    """
    check_risk(risk)
    if not noise_upper >= 0:
        raise ValueError(f"noise_upper is a variance and cannot be {noise_upper}.")
    return float(np.sqrt(noise_upper) * (np.sqrt(ambient) + np.sqrt(2 * np.log(count / risk))))


def pair_margin(noise_upper: float, ambient: int, pairs: int, risk: float) -> float:
    """The margin η_L = √2 σ̄ (√q + √(2 log(M⁰/δ_L))) of Appendix B, for M⁰ fixed `pairs`."""
    return norm_bound(2 * noise_upper, ambient, pairs, risk)


def view_margin(noise_upper: float, ambient: int, points: int, risk: float) -> float:
    """The margin h = 2a of equation (100), for `points` points (all blocks) and one anchor.

    `noise_upper` bounds the variance of the views that are compared: σ̄²/k for means of k views.
    Half the margin, a, bounds the error of every view.
    """
    return 2 * norm_bound(noise_upper, ambient, points + 1, risk)


@dataclass(frozen=True)
class Membership:
    """Masks with core ⊆ latent ball ⊆ possible, on the localisation event (26).

    The last axis runs over points; the sizes keep any leading axes.
    """

    core: NDArray[np.bool_]
    possible: NDArray[np.bool_]

    @property
    def shell(self) -> NDArray[np.bool_]:
        """The points whose membership is unresolved."""
        return self.possible & ~self.core

    @property
    def core_size(self) -> NDArray[np.int64]:
        return np.count_nonzero(self.core, axis=-1)

    @property
    def possible_size(self) -> NDArray[np.int64]:
        return np.count_nonzero(self.possible, axis=-1)


def distances_from(anchor: ArrayLike, views: ArrayLike) -> NDArray[np.float64]:
    """Euclidean distances from `anchor` (q,) to `views` (..., points, q)."""
    offsets = np.asarray(views, dtype=float) - np.asarray(anchor, dtype=float)
    return np.sqrt(np.einsum("...i,...i->...", offsets, offsets))


def localise(distances: ArrayLike, radius: ArrayLike, margin: float) -> Membership:
    """The core {s ≤ r - h} and the possible set {s ≤ r + h} of equations (57) and (100).

    `radius` broadcasts against `distances`: pass `radii[:, None]` for a ladder. The core is
    empty when the margin exceeds the radius; callers abstain when `margin >= radius`.
    """
    distances, radius = np.asarray(distances, dtype=float), np.asarray(radius, dtype=float)
    if not np.all(radius > 0):
        raise ValueError(f"The radius must be positive; got {radius}.")
    if np.isnan(distances).any():
        raise ValueError("Some distances are NaN: drop rows with missing values.")
    return Membership(core=distances <= radius - margin, possible=distances <= radius + margin)
