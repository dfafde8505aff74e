"""The mean-crossing rank of a spectrum, and the rules that certify it (Appendices D and E).

Everything works from eigenvalues and counts alone, and broadcasts over leading axes. Where
`ambient` exceeds the number of eigenvalues given, the rest are zero, as for a dual Gram matrix.
"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lowdim.geometry.noise import check_risk

SpectralRule = Literal["original", "sharpened", "averaged"]

# Eigenvalues this close to their mean, relative to the largest, differ by rounding alone.
TIE_TOLERANCE = 1e-12


def covariance(points: ArrayLike, *, unbiased: bool) -> NDArray[np.float64]:
    """Covariance of (..., n, q) points, over n - 1 (Theorem 2) or over n (Theorem 3)."""
    points = np.asarray(points, dtype=float)
    centred = points - points.mean(axis=-2, keepdims=True)
    return centred.swapaxes(-1, -2) @ centred / (points.shape[-2] - unbiased)


def _centred(eigenvalues: NDArray[np.float64], ambient: int | None) -> NDArray[np.float64]:
    """Eigenvalues less their mean; one entry stands for all the omitted zeros."""
    given = eigenvalues.shape[-1]
    ambient = given if ambient is None else ambient
    if ambient < given:
        raise ValueError(f"{given} eigenvalues cannot come from {ambient} ambient dimensions.")
    mean = eigenvalues.sum(axis=-1, keepdims=True) / ambient
    return np.concatenate([eigenvalues - mean, -mean][: 1 + (ambient > given)], axis=-1)


def mean_crossing_rank(eigenvalues: ArrayLike, ambient: int | None = None) -> NDArray[np.int64]:
    """The number of eigenvalues (..., m), in any order, above their mean: equation (20).

    A completely tied spectrum gives the paper's sentinel 0.
    """
    eigenvalues = np.asarray(eigenvalues, dtype=float)
    rounding = TIE_TOLERANCE * np.abs(eigenvalues).max(axis=-1, keepdims=True)
    return np.count_nonzero(_centred(eigenvalues, ambient) > rounding, axis=-1)


def crossing_margin(eigenvalues: ArrayLike, ambient: int | None = None) -> NDArray[np.float64]:
    """The distance from the mean eigenvalue to the nearest eigenvalue, min |â_i| in (105)."""
    return np.abs(_centred(np.asarray(eigenvalues, dtype=float), ambient)).min(axis=-1)


def shell_constant(weight: ArrayLike) -> NDArray[np.float64]:
    """S(w) = 1 - (2w - 1)₊² of (109): how far, over r², an unseen share 1 - w moves a variance."""
    return 1 - np.maximum(2 * np.asarray(weight, dtype=float) - 1, 0) ** 2


def _counts(core_size: ArrayLike, possible_size: ArrayLike) -> tuple[NDArray, NDArray, NDArray]:
    """Eligibility (n ≥ 2), a core size that is safe to divide by, and the weight n/p."""
    size = np.maximum(core_size, 2)
    return np.asarray(core_size) >= 2, size, size / np.maximum(possible_size, size)


def _population_error(size: NDArray, ambient: int, blocks: int, risk: float) -> NDArray:
    """E_P / r² of (102): matrix Bernstein and Hoeffding on the true ball."""
    check_risk(risk, "population_risk")
    level = np.log(4 * ambient * blocks / risk)
    return np.sqrt(8 * level / size) + (8 / 3 + 2 * ambient) * level / size


def analysis_view_error(
    core_size: ArrayLike,
    possible_size: ArrayLike,
    *,
    radius: ArrayLike,
    noise_upper: ArrayLike,
    ambient: int,
    noise_risk: float,
    population_risk: float,
    blocks: int = 1,
    sharpened: bool = False,
) -> NDArray[np.float64]:
    """The radius E of (103), or E_sharp of Appendix E.2; infinite for a core under two points.

    It bounds, in operator norm, the unbiased core covariance of independent analysis views less
    C_x(r) + σ² I. `noise_upper` bounds the variance of an analysis view. The bound fails with
    probability δ_G + δ_P (the two risks) beyond calibration and localisation.
    """
    check_risk(noise_risk, "noise_risk")
    eligible, size, weight = _counts(core_size, possible_size)
    squared, variance = np.square(radius), np.asarray(noise_upper)
    level = (ambient * np.log(9) + np.log(2 * blocks / noise_risk)) / (size - 1)
    noise = 4 * np.sqrt(variance * (variance + 4 * squared) * level) + 4 * variance * level
    shell = shell_constant(weight) if sharpened else 2 * (1 - weight**2)
    population = _population_error(size, ambient, blocks, population_risk)
    return np.where(eligible, noise + squared * (shell + 1 / (size - 1) + population), np.inf)


def averaged_view_error(
    core_size: ArrayLike,
    possible_size: ArrayLike,
    *,
    radius: ArrayLike,
    margin: ArrayLike,
    ambient: int,
    population_risk: float,
    blocks: int = 1,
) -> NDArray[np.float64]:
    """The radius E_L of (113); infinite for a core under two points.

    It bounds the raw (1/n) core covariance of the averaged views less C_x(r). `margin` is
    h = 2a from `localisation.view_margin`.
    """
    eligible, size, weight = _counts(core_size, possible_size)
    radius, view_error = np.asarray(radius), np.asarray(margin) / 2
    relative = shell_constant(weight) + _population_error(size, ambient, blocks, population_risk)
    error = view_error * (2 * radius + view_error) + radius**2 * relative
    return np.where(eligible, error, np.inf)


def gate_threshold(error: ArrayLike, ambient: int, rule: SpectralRule) -> NDArray[np.float64]:
    """The crossing margin that a rule asks for: 2E in (105), else 2(1 - 1/q)E by (111)."""
    return np.asarray(error, dtype=float) * (2 if rule == "original" else 2 * (1 - 1 / ambient))


def spectral_gate(
    eigenvalues: ArrayLike, error: ArrayLike, rule: SpectralRule, ambient: int | None = None
) -> NDArray[np.bool_]:
    """Whether the rule emits the mean-crossing rank, given the matching error radius.

    An emitted rank is that of the population covariance C_x(r). It is the geometric dimension
    only at radii where the bridge (99) holds.
    """
    eigenvalues = np.asarray(eigenvalues, dtype=float)
    ambient = eigenvalues.shape[-1] if ambient is None else ambient
    wide = crossing_margin(eigenvalues, ambient) > gate_threshold(error, ambient, rule)
    return wide & (mean_crossing_rank(eigenvalues, ambient) >= 1)
