"""The Gaussian correlation energy and its slopes: what every energy method shares (F.3, F.4).

For independent latent points Z and Z', the energy (123) is E(r) = E exp(-|Z - Z'|² / 2r²). The
slope of log E against log r is a correlation dimension at a finite scale. It is not the limiting
dimension, from which it differs by a bias that no interval here includes.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lowdim.geometry.abstention import Abstention, Reason
from lowdim.geometry.noise import NoiseInterval

Array = NDArray[np.float64]


@dataclass(frozen=True)
class EnergyIntervals:
    """Bounds on E(r) that hold at all `radii` at once; every array has one entry per radius."""

    radii: Array
    estimate: Array
    """The point estimate, in [0, 1]; NaN where the method offers none."""
    lower: Array
    upper: Array
    resolved: NDArray[np.bool_]
    """Whether the radius is far enough above the noise for the bounded kernel (128)."""
    ambient: int


@dataclass(frozen=True)
class SlopeInterval:
    """Bounds (130) on the finite-scale slope (129) between two radii."""

    estimate: float
    """The slope of the point estimates, not clipped; NaN unless both are positive."""
    lower: float
    upper: float
    uncapped_upper: float
    """The upper end before the universal bound q was applied; it may be infinite."""

    @property
    def width(self) -> float:
        return self.upper - self.lower


def as_points(points: ArrayLike, name: str = "points") -> Array:
    """Return at least two finite points as a contiguous (n, q) array, or say what is wrong."""
    points = np.ascontiguousarray(points, dtype=float)
    if points.ndim != 2 or len(points) < 2 or points.shape[1] < 1:
        raise ValueError(
            f"{name} must have shape (points, features) with at least two points; "
            f"got shape {points.shape}."
        )
    if not np.isfinite(points).all():
        raise ValueError(f"{name} must be finite: drop rows with missing values.")
    return points


def as_radii(radii: ArrayLike) -> Array:
    """Return one or more positive, finite radii as a vector, or say what is wrong."""
    radii = np.array(radii, dtype=float, ndmin=1)
    if radii.ndim != 1 or radii.size == 0 or not np.all((radii > 0) & (radii < np.inf)):
        raise ValueError(f"radii must be a list of positive, finite numbers; got {radii}.")
    return radii


def check_noise(noise: NoiseInterval) -> None:
    """Refuse bounds that cannot be those of a variance."""
    if not 0 <= noise.lower <= noise.upper < np.inf:
        raise ValueError(f"The noise variance needs 0 <= lower <= upper < inf; got {noise}.")


def kernel_peak(squared_radius: ArrayLike, squared_bandwidth: ArrayLike, ambient: int) -> Array:
    """The height (r²/b)^(q/2) of the kernel (128), whose squared bandwidth is b = r² - 2s.

    That height times exp(-|X - X'|² / 2b) has mean E(r) when s is the true noise variance.
    """
    return np.divide(squared_radius, squared_bandwidth) ** (ambient / 2)


def bernstein_margin(sd: ArrayLike, span: ArrayLike, count: int, risk: float) -> Array:
    """Bound |sample mean - mean| of `count` iid values, except with probability `risk` (126).

    This is the two-sided empirical Bernstein inequality of Maurer and Pontil. `sd` is the sample
    standard deviation (divisor count - 1), and the values lie in an interval of length `span`.
    """
    level = np.log(4 / risk)
    return np.multiply(sd, np.sqrt(2 * level / count)) + np.multiply(
        span, 7 * level / (3 * (count - 1))
    )


def clip_energies(
    radii: Array,
    estimate: Array,
    lower: Array,
    upper: Array,
    resolved: NDArray[np.bool_],
    ambient: int,
) -> EnergyIntervals | Abstention:
    """Intersect bounds with (0, 1], where every energy lies; abstain if one is then empty."""
    lower, upper = np.maximum(lower, 0), np.minimum(upper, 1)
    empty = (lower > upper) | (upper <= 0)
    if empty.any():
        return Abstention(
            Reason.INCOMPATIBLE,
            f"No energy fits the data at radius {radii[empty][0]:.3g}, which suggests that the "
            "noise is smaller or larger than its interval says.",
        )
    return EnergyIntervals(radii, np.clip(estimate, 0, 1), lower, upper, resolved, ambient)


def log_slope(fine: ArrayLike, coarse: ArrayLike, radius_ratio: ArrayLike) -> Array:
    """The slope log(coarse / fine) / log(radius_ratio); NaN unless both values are positive."""
    fine, coarse = np.asarray(fine, dtype=float), np.asarray(coarse, dtype=float)
    with np.errstate(divide="ignore", invalid="ignore"):
        slope = (np.log(coarse) - np.log(fine)) / np.log(radius_ratio)
    return np.where((fine > 0) & (coarse > 0), slope, np.nan)


def slope_interval(energies: EnergyIntervals, fine: int, coarse: int) -> SlopeInterval | Abstention:
    """Bound the slope between the radii with indices `fine` and `coarse`, by (130).

    The bounds hold whenever the energy intervals do, so any number of slopes share their budget
    and the pair may be chosen after looking. Every law has its slope in [0, q] (129).
    """
    ratio = energies.radii[coarse] / energies.radii[fine]
    if not ratio > 1:
        raise ValueError("The radius at index `coarse` must exceed the one at index `fine`.")
    # A lower energy of zero gives NaN, and leaves that side of the slope unbounded.
    lowest = float(log_slope(energies.upper[fine], energies.lower[coarse], ratio))
    highest = float(log_slope(energies.lower[fine], energies.upper[coarse], ratio))
    uncapped = np.inf if np.isnan(highest) else highest
    lower, upper = float(np.fmax(lowest, 0)), min(uncapped, float(energies.ambient))
    if lower > upper:
        return Abstention(
            Reason.INCOMPATIBLE,
            f"The energy intervals allow no slope between 0 and {energies.ambient}.",
        )
    estimate = float(log_slope(energies.estimate[fine], energies.estimate[coarse], ratio))
    return SlopeInterval(estimate, lower, upper, uncapped)
