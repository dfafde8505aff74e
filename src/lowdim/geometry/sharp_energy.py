"""Energy intervals from all pairs of single views, several times narrower than Theorem 4's.

The proof is in manuscript/proofs/sharp_energy.tex, whose symbols the comments follow. It covers
both numerical shortcuts, the grid of distances and the sampling of pairs. Rounding error is not
enclosed.
"""

import numpy as np
from numpy.typing import ArrayLike

from lowdim.geometry.abstention import Abstention
from lowdim.geometry.energy import (
    Array,
    EnergyIntervals,
    as_points,
    as_radii,
    bernstein_margin,
    check_noise,
    clip_energies,
    kernel_peak,
)
from lowdim.geometry.noise import NoiseInterval, check_risk
from lowdim.geometry.pair_sums import DistanceGrid, PairSums, sum_pairs

MAX_PAIRS = 2**26
"""Ordered pairs visited by default: all of them up to 8,192 points."""

# Shares of each radius's budget. The sampling of pairs has three events, of one share each.
_EMBEDDING_SHARE, _MEAN_SHARE, _SAMPLING_SHARE = 0.2, 0.65, 0.05


def resolution_factor(count: int, ambient: int) -> float:
    """The κ such that radii with r² ≥ κσ² are resolved by `count` points in R^q.

    It is 2.5, or more where the kernel (128) would be higher than `count`, so that one close
    pair would outweigh the sample. At large q it is about q / log(count).
    """
    return max(2.5, -2 / float(np.expm1(-2 * np.log(count) / ambient)))


def sharp_energy_intervals(
    points: ArrayLike,
    radii: ArrayLike,
    noise: NoiseInterval,
    risk: float,
    rng: np.random.Generator,
    *,
    max_pairs: int = MAX_PAIRS,
) -> EnergyIntervals | Abstention:
    """Bound E(r) at all `radii` at once from (n, q) single views.

    Premises: iid latent points of any law, independent N(0, σ² I) errors, and radii that do not
    depend on these points. `noise` may come from the same points. The bounds fail with
    probability at most `risk` plus that of `noise`.

    A radius with r² below `resolution_factor` times `noise.upper` is not `resolved`. Its bounds
    are extrapolated by (129) and hold, but it gets no point estimate. Time is proportional to
    q min(n², `max_pairs`); beyond `max_pairs`, `rng` samples the pairs.
    """
    points, radii = as_points(points), as_radii(radii)
    check_noise(noise)
    check_risk(risk)
    count, ambient = points.shape
    factor = resolution_factor(count, ambient)
    budget = risk / len(np.unique(radii))

    # At noise variance s the energy is estimated at ρ²(s) = max(r², κs), with squared bandwidth
    # b(s) = ρ² - 2s. Over [L, U], ρ and the peak rise, while b falls until s = r²/κ, then rises.
    turn = np.clip(radii**2 / factor, noise.lower, noise.upper)
    variances = np.stack(np.broadcast_arrays(noise.lower, turn, noise.upper))
    squared_radii = np.maximum(radii**2, factor * variances)
    bandwidths = squared_radii - 2 * variances
    low_peak, _, peak = kernel_peak(squared_radii, bandwidths, ambient)
    narrow, wide = bandwidths[1], bandwidths.max(axis=0)

    # Whatever σ² is in [L, U], its kernel lies between these two.
    grid = DistanceGrid.covering(bandwidths)
    floor, ceiling = low_peak[:, None] * grid.below(narrow), peak[:, None] * grid.above(wide)
    table = np.vstack([ceiling + floor, ceiling - floor]) / 2
    sums = sum_pairs(points, grid, table, max_pairs, rng)
    # The unit in which each of the three sampling errors is measured; η in the proof.
    sampling = np.sqrt(np.log(1 / (_SAMPLING_SHARE * budget)) / (2 * sums.partners * (count - 1)))
    sampling *= sums.sampled

    # V, the mean of the true kernel over all n² pairs, falls with b when ρ is held fixed.
    least = np.maximum(np.sqrt(_pair_mean(grid.below(wide), sums)) - sampling, 0) ** 2
    most = (np.hypot(np.sqrt(_pair_mean(grid.above(narrow), sums)), sampling) + sampling) ** 2
    with np.errstate(over="ignore"):  # an infinite height gives way to the bound V ≤ peak
        least = kernel_peak(squared_radii[0], wide, ambient) * (least + (1 - least) / count)
        most = kernel_peak(squared_radii[2], narrow, ambient) * (most + (1 - most) / count)
    most = np.minimum(most, peak)

    # Δ bounds the distance from the sample's kernel embedding to the law's.
    embedding = np.sqrt(peak / count) * (1 + np.sqrt(np.log(1 / (_EMBEDDING_SHARE * budget))))
    spread = (
        _row_spread(sums, count)
        + peak * sampling
        + (peak * most) ** 0.25 * embedding * np.sqrt(count / (count - 1))
    )
    span = np.sqrt(peak) * (np.sqrt(most) + embedding)
    margin = 2 * bernstein_margin(spread, span, count, _MEAN_SHARE * budget)
    lower = (least - margin - embedding**2) * (radii**2 / squared_radii[2]) ** (ambient / 2)
    lower, upper = _tighten(radii, np.maximum(lower, 0), most + margin, ambient)

    resolved = radii**2 >= factor * noise.upper
    estimate = np.full(len(radii), np.nan)
    estimate[resolved] = _estimate(radii[resolved], noise.midpoint, ambient, grid, sums)
    return clip_energies(radii, estimate, lower, upper, resolved, ambient)


def energy_estimates(
    points: ArrayLike,
    radii: ArrayLike,
    noise_variance: float,
    rng: np.random.Generator,
    *,
    theiler_window: int = 0,
    max_pairs: int = MAX_PAIRS,
) -> Array:
    """Estimate E(r) at each radius from (n, q) views that may be serially dependent.

    This is the mean of the kernel (128) over pairs more than `theiler_window` rows apart. It
    comes with no interval, and is NaN where r² is below `resolution_factor` times the variance.
    """
    points, radii = as_points(points), as_radii(radii)
    check_noise(NoiseInterval(noise_variance, noise_variance))
    count, ambient = points.shape
    if not 0 <= theiler_window < count - 1:
        raise ValueError(
            f"theiler_window must lie between 0 and {count - 2} for {count} points; "
            f"got {theiler_window}."
        )
    resolved = radii**2 >= resolution_factor(count, ambient) * noise_variance
    estimate = np.full(len(radii), np.nan)
    if resolved.any():
        grid = DistanceGrid.covering(radii[resolved] ** 2 - 2 * noise_variance)
        no_table = np.empty((0, len(grid.nodes)))
        sums = sum_pairs(points, grid, no_table, max_pairs, rng, theiler_window)
        if not sums.weights.any():
            raise ValueError("No sampled pair is outside theiler_window: shorten the window.")
        estimate[resolved] = _estimate(radii[resolved], noise_variance, ambient, grid, sums)
    return np.minimum(estimate, 1)


def _pair_mean(table: Array, sums: PairSums) -> Array:
    return table @ sums.weights / sums.weights.sum()


def _estimate(
    radii: Array, noise_variance: float, ambient: int, grid: DistanceGrid, sums: PairSums
) -> Array:
    """The U-statistic of the kernel (128); zero where no pair is within the kernel's reach."""
    bandwidths = radii**2 - 2 * noise_variance
    table = grid.above(bandwidths)
    # Far pairs gather at the last node, and must not pass for a tiny positive energy.
    table[:, -1] = 0
    return kernel_peak(radii**2, bandwidths, ambient) * _pair_mean(table, sums)


def _row_spread(sums: PairSums, count: int) -> Array:
    """Bound the sd of row means known only to lie in a centre ± a half gap, radius by radius."""
    centres, _ = np.split(sums.row_sums, 2)
    centre_squares, gap_squares = np.split(sums.row_squares, 2)
    deviations = np.maximum(centre_squares - centres**2 / count, 0)
    return (np.sqrt(deviations) + np.sqrt(gap_squares)) / np.sqrt(count - 1)


def _tighten(radii: Array, lower: Array, upper: Array, ambient: int) -> tuple[Array, Array]:
    """Share bounds between radii, as E(r) ≥ min(1, r/r')^q E(r') for all r and r' (129)."""
    shrink = np.minimum(radii[:, None] / radii, 1) ** ambient
    with np.errstate(divide="ignore", over="ignore"):
        return (shrink * lower).max(axis=1), (upper[:, None] / shrink).min(axis=0)
