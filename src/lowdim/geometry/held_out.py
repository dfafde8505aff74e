"""Local variance spectra, freed of sampling spread and of curvature.

Two things blur the step that a d-dimensional manifold leaves in a neighbourhood's spectrum.
Sample eigenvalues spread (Marchenko-Pastur), so directions are found on one half of the
neighbours and variances measured on the other: noise then shows as σ², whatever the number of
features. Curvature adds directions, so each direction keeps only the variance that quadratic
terms in the earlier directions do not explain.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import special

MAX_DIRECTIONS = 128
_MAX_BENDING_DIRECTIONS = 24  # 300 quadratic terms
_TRIMMED = 0.2
NEGLIGIBLE = 1e-12
"""A variance below this share of the largest is rounding error."""


def typical_spectrum(patches: NDArray[np.float64]) -> NDArray[np.float64]:
    """The held-out, straightened variances of a typical neighbourhood.

    Args:
        patches: (anchors, neighbours, features), with the neighbours in random order.

    Returns:
        (directions,) trimmed geometric means over anchors, in the order of the principal
        directions. They fall, but for chance. There are at most neighbours / 2 - 1 of them.
    """
    half = patches.shape[1] // 2
    centred = patches - patches[:, :half].mean(axis=1, keepdims=True)
    coordinates = centred[:, half:] @ principal_directions(centred[:, :half], MAX_DIRECTIONS)
    variances, freedom = _straightened_variances(coordinates)
    variances += NEGLIGIBLE * variances.max(axis=1, keepdims=True) + np.finfo(float).tiny
    logs = np.sort(np.log(variances), axis=0)
    # A minority of flat neighbourhoods, with logarithms near -30, must not drag the mean down.
    middle = np.median(logs, axis=0)
    logs = logs.clip(middle - 1, middle + 1)
    cut = int(_TRIMMED * len(logs))
    # The middle of the logarithms sits at the median of a chi-square law, not at its mean.
    median = special.gammaincinv(freedom / 2, 0.5) / (freedom / 2)
    return np.exp(logs[cut : len(logs) - cut].mean(axis=0)) / median


def principal_directions(centred: NDArray[np.float64], most: int) -> NDArray[np.float64]:
    """(..., features, directions) leading principal directions of (..., rows, features)."""
    rows, features = centred.shape[-2:]
    if rows > features:
        return np.linalg.eigh(centred.mT @ centred)[1][..., : -most - 1 : -1]
    weights = np.linalg.eigh(centred @ centred.mT)[1][..., : -min(most, rows - 1) - 1 : -1]
    # QR, not division by lengths: directions of no variance must come out orthogonal too.
    return np.linalg.qr(centred.mT @ weights)[0]


def _straightened_variances(
    coordinates: NDArray[np.float64],
) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """Residual variance of coordinate j on the products of coordinates before j.

    The products are ordered so that the regressions nest, and one Cholesky factor solves all
    of them. At most half the degrees of freedom are spent. Also returns those that remain.
    """
    _, rows, directions = coordinates.shape
    affordable = int((np.sqrt(1 + 4 * rows) - 3) / 2)
    bending = min(directions, affordable, _MAX_BENDING_DIRECTIONS)
    units, squares = _standardise(coordinates.mT)
    first, second = np.tril_indices(bending)
    products, _ = _standardise(units[:, first] * units[:, second])
    factor = np.linalg.cholesky(products @ products.mT + 1e-9 * np.eye(len(first)))
    explained = np.linalg.solve(factor, products @ units.mT) ** 2
    earlier = np.minimum(np.arange(directions), bending)
    terms = earlier * (earlier + 1) // 2
    share = np.sum(explained * (np.arange(len(first))[:, None] < terms), axis=1)
    freedom = rows - 1 - terms
    return np.maximum(1 - share, 0) * squares / freedom, freedom


def _standardise(
    values: NDArray[np.float64],
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Centre the last axis and scale it to length one. Also returns the squared lengths."""
    centred = values - values.mean(axis=-1, keepdims=True)
    squares = np.einsum("...i,...i->...", centred, centred)
    return centred / np.sqrt(np.where(squares > 0, squares, 1))[..., None], squares
