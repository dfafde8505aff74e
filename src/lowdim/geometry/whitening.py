"""Make noise more nearly isotropic by shrinking the directions in which it is large."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lowdim.geometry.held_out import NEGLIGIBLE, principal_directions

_ROWS_PER_FEATURE = 5  # with this many, the whole noise covariance can be trusted
_FEWEST_FEATURES = 16  # fewer cannot tell each other's noise from signal
_OWN_SHARE, _SHARING_FEATURES = 0.8, 0.9
_UNEQUAL, _MOST_UNEQUAL = 0.3, 3.0  # logarithms: the typical and the largest departure


@dataclass(frozen=True)
class Whitening:
    """An invertible linear map, which leaves the dimension of a manifold as it is.

    Attributes:
        directions: (features, shrunk), orthonormal.
        factors: (shrunk,) by which they are scaled, all below one.
        variance: of the noise afterwards, averaged over the features.
        complete: False if there was too little noise seen to whiten all of it.
    """

    directions: NDArray[np.float64]
    factors: NDArray[np.float64]
    variance: float
    complete: bool

    def apply(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        return self._scale(points, self.factors)

    def undo(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        return self._scale(points, 1 / self.factors)

    def _scale(
        self, points: NDArray[np.float64], factors: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        return points + (points @ self.directions * (factors - 1)) @ self.directions.T


def fit_whitening(noise: NDArray[np.float64], harmless: float = 0.0) -> Whitening:
    """Bring each direction that stands out of the Marchenko-Pastur bulk down to the bulk.

    Args:
        noise: (draws, features) of mean zero, not all zero.
        harmless: a variance below which noise does no harm. Nothing is shrunk further than
            that, since shrinking also distorts the signal.
    """
    draws, q = noise.shape
    complete = draws >= _ROWS_PER_FEATURE * q
    directions = principal_directions(noise, q - 1 if complete else min(draws, q) // 2)
    variances = np.mean((noise @ directions) ** 2, axis=0)
    total = float(np.sum(noise**2)) / draws
    # The bulk's level if the first 0, 1, 2, ... directions are taken for spikes.
    taken = np.arange(len(variances) + 1)
    levels = (total - np.r_[0, np.cumsum(variances)]) / ((q - taken) * (1 - taken / draws))
    levels = levels.clip(max(harmless, 1e-10 * total))
    spikes = variances > levels[1:] * (1 + np.sqrt(q / draws)) ** 2
    count = int(np.flatnonzero(spikes).max(initial=-1)) + 1
    bulk = (total - np.sum(variances[:count])) / (1 - count / draws)
    factors = np.sqrt(levels[count] / variances[:count])
    return Whitening(
        directions[:, :count], factors, float(bulk + count * levels[count]) / q, complete
    )


def level_features(points: NDArray[np.float64]) -> NDArray[np.float64] | None:
    """(features,) factors that level unequal noise in single views and keep its mean square.

    What the other features cannot predict of a feature is taken for its noise. That is right
    only if the features share their signal. None if they do not, or the noise is about equal.
    """
    n, q = points.shape
    if q < _FEWEST_FEATURES or n < _ROWS_PER_FEATURE * q:
        return None
    covariance = np.cov(points, rowvar=False)
    values, axes = np.linalg.eigh(covariance)
    if values[0] < NEGLIGIBLE * values[-1]:
        return None
    own = 1 / (axes**2 @ (1 / values))
    shared = np.mean(own < _OWN_SHARE * np.diag(covariance)) >= _SHARING_FEATURES
    logs = np.abs(np.log(own / np.median(own)))
    # A feature far from all the rest more likely holds a signal of its own.
    if shared and np.median(logs) > _UNEQUAL and logs.max() < _MOST_UNEQUAL:
        return np.sqrt(own.mean() / own)
    return None
