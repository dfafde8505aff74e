"""Residual intervals far shorter than Theorem 1's, from one Gaussian view of each point.

Theorem 1 pays 2r² for each unresolved point and r²/√n for sampling, however flat the data are.
Here an unresolved point costs its own observed residual, and sampling costs about r²/n. The
statement and its proof are in manuscript/proofs/sharp_residual.tex, whose symbols are used below.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from lowdim.geometry.abstention import Abstention, Reason
from lowdim.geometry.binomial import mass_interval
from lowdim.geometry.energy import check_noise
from lowdim.geometry.frozen_planes import Projector, frozen_queries
from lowdim.geometry.localisation import Membership, distances_from, norm_bound
from lowdim.geometry.noise import NoiseInterval, check_risk
from lowdim.geometry.residual import ResidualLadder, checked_views, unless_incompatible

# The values of λ r² that the lower bound tries. It pays a union bound over them.
STAKES = 4.0 ** np.arange(-4, 8)
NEWTON_STEPS = 6
# How the risk is shared between the events of the proof. Most goes where it buys the most.
SHARES = {
    "localisation": 0.06,
    "anchor": 0.02,
    "noise": 0.06,
    "mass": 0.12,
    "lower": 0.12,
    "upper": 0.62,
}


def signal_interval(
    observed: ArrayLike, degrees: ArrayLike, noise: NoiseInterval, risk: float
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Bound |a| from `observed` = |a + σg|², for a fixed a and a standard normal g in R^degrees.

    Along and across a, the observation is (|a| + σG)² + σ²χ²(degrees - 1). Each tail of G and of
    χ² (by the Laurent-Massart inequality) gets a quarter of `risk`. Both ends grow with
    `observed`, and the lower end falls with `degrees`.
    """
    level, across = np.log(4 / risk), np.asarray(degrees) - 1
    spread = 2 * np.sqrt(across * level)
    along = -special.ndtri(risk / 4) * np.sqrt(noise.upper)
    least = observed - noise.upper * (across + spread + 2 * level)
    most = observed - noise.lower * np.maximum(across - spread, 0)
    return (
        np.maximum(np.sqrt(np.maximum(least, 0)) - along, 0),
        np.sqrt(np.maximum(most, 0)) + along,
    )


def kl_upper(mean: ArrayLike, level: ArrayLike) -> NDArray[np.float64]:
    """An upper bound on the largest μ with kl(mean, μ) ≤ level, for a mean in [0, 1].

    The divergence is convex in u = -log(1 - μ), so Newton's method started above the root never
    passes it: stopping early can only widen the bound.
    """
    # A mean at or next to 1 gets the trivial bound, which keeps the logarithms finite.
    mean, level = np.asarray(mean), np.asarray(level)
    saturated = mean > 1 - 1e-9
    mean = np.where(saturated, 0.5, mean)
    rest = 1 - mean
    offset = special.entr(mean) + special.entr(rest) + level
    # Two starts above the root: drop -mean·log μ ≥ 0, or use kl ≥ (μ - mean)² / 2μ.
    quadratic = mean + level + np.sqrt(level * (level + 2 * mean))
    with np.errstate(divide="ignore"):
        exponent = np.minimum(offset / rest, -np.log1p(-np.minimum(quadratic, 1)))
    for _ in range(NEWTON_STEPS):
        bound = -np.expm1(-exponent)
        excess = rest * exponent - mean * np.log(bound) - offset
        exponent = exponent - excess * bound / (bound - mean)
    return np.where(saturated, 1.0, -np.expm1(-exponent))


def mean_upper(mean: ArrayLike, size: ArrayLike, peak: float, risk: float) -> NDArray[np.float64]:
    """Bound the expectation of a [0, 1] variable from `size` iid draws.

    `mean` and `peak` bound the draws' average and their largest value, and may depend on them.
    Half of `risk` goes to Hoeffding's Kullback-Leibler bound, and half to Markov's inequality for
    Π (1 - Wᵢ)/(1 - μ), which is the better one when every draw is small.
    """
    level = np.log(2 / risk) / np.asarray(size)
    mean = np.minimum(mean, peak)
    bound = kl_upper(mean, level)
    if peak >= 1:
        return bound
    chord = -np.log1p(-peak) / peak if peak > 0 else 1.0  # κ
    return np.minimum(bound, -np.expm1(-chord * mean - level))


def variance_lower(statistic: float, size: int, peak: float, risk: float) -> float:
    """Bound from below the expectation of a kernel h ≥ 0, from its U-statistic on `size` points.

    `statistic` is at most the U-statistic, and `peak` at least every value of h on the sample.
    The bound is Markov's inequality for Π (1 + λh)/(1 + λ E h) over disjoint pairs, at the best
    λ in STAKES.
    """
    if min(statistic, peak) == 0:
        return 0.0
    level = np.log(len(STAKES) / risk) / (size // 2)
    growth = np.log1p(STAKES * peak) * min(statistic / peak, 1)
    return max(float(np.max(np.expm1(growth - level) / STAKES)), 0.0)


def _ball_interval(
    core: NDArray[np.float64],
    shell: NDArray[np.float64],
    *,
    reach: float,
    radius: float,
    projector: Projector,
    noise: NoiseInterval,
    risk: float,
    points: int,
) -> tuple[float, float]:
    """The interval at one radius, from views less the frozen centre.

    `reach` is √D, and `risk` is this radius's part of the whole, before it is shared out.
    """
    core_terms, shell_terms = projector.squared_norms(core), projector.squared_norms(shell)
    rank, noise_risk = projector.rank, SHARES["noise"] * risk / 3
    largest = max(core_terms.max(), shell_terms.max(initial=0))
    peak = min(float(signal_interval(largest, rank, noise, noise_risk / points)[1]), reach) ** 2

    # The ball holds the core and an unknown number of shell points: at worst, the largest.
    sums = np.cumsum(np.concatenate([[core_terms.sum()], np.sort(shell_terms)[::-1]]))
    sizes = len(core) + np.arange(len(sums))
    means = signal_interval(sums, rank * sizes, noise, noise_risk)[1] ** 2 / sizes
    scale = reach**2
    upper = scale * mean_upper(means / scale, sizes, peak / scale, SHARES["upper"] * risk).max()

    lower, squared = 0.0, radius**2
    if len(core) >= 2:
        degrees = sizes[-1] - 1
        root = signal_interval(projector.scatter(core), rank * degrees, noise, noise_risk)[0]
        statistic, kernel_peak = float(root**2 / degrees), 2 * min(peak, squared)
        lower = squared * variance_lower(
            statistic / squared, len(core), kernel_peak / squared, SHARES["lower"] * risk
        )
    return lower, min(upper, squared)


def sharp_residual_intervals(
    views: ArrayLike,
    *,
    anchor_view: ArrayLike,
    radii: ArrayLike,
    projectors: Projector | Sequence[Projector],
    design_views: ArrayLike,
    noise: NoiseInterval,
    risk: float,
) -> ResidualLadder | Abstention:
    """Simultaneous residual and mass intervals at one anchor, for decreasing `radii`.

    `views` (n, q) holds one view of each latent point. `design_views` (n₀, q) only place a
    centre in each ball: a few dozen other points do, such as those that trained the projectors.
    A two-sided `noise` interval lets the bound subtract the noise floor, which matters at large q.

    Premises: the latent points are iid, and each view, the anchor's too, adds its own N(0, σ² I)
    error. Points and errors of `views` are independent of the anchor, the design views, the
    calibration, the radii and the projectors; those may depend on one another. The chance that a
    ladder is returned with any false interval is then at most `risk` plus the risk of `noise`.
    A radius with an empty core gets the trivial interval [0, r²]; if all are empty, it abstains.
    """
    check_noise(noise)
    check_risk(risk)
    anchor_view = np.asarray(anchor_view, dtype=float)
    views, design = (checked_views(each, anchor_view) for each in (views, design_views))
    points, ambient = views.shape
    radii, projectors = frozen_queries(radii, projectors, ambient)
    if points == 0:
        return Abstention(Reason.TOO_FEW_POINTS, "There are no validation points.")

    nearest, farthest = signal_interval(
        distances_from(anchor_view, views) ** 2,
        ambient,
        NoiseInterval(2 * noise.lower, 2 * noise.upper),
        SHARES["localisation"] * risk / points,
    )
    members = Membership(core=farthest <= radii[:, None], possible=nearest <= radii[:, None])
    core_size, possible_size = members.core_size, members.possible_size
    if core_size[0] == 0:
        return Abstention(
            Reason.UNRESOLVED if possible_size[0] else Reason.TOO_FEW_POINTS,
            f"No point is certainly within {radii[0]:.3g} of the anchor.",
        )

    anchor_error = norm_bound(noise.upper, ambient, 1, SHARES["anchor"] * risk)
    design_distances, shell = distances_from(anchor_view, design), members.shell
    lower, upper = np.zeros_like(radii), radii**2
    for index in np.flatnonzero(core_size).tolist():
        radius, projector = radii[index], projectors[index]
        nearby = design[design_distances <= radius]
        centre = nearby.mean(axis=0) if len(nearby) else anchor_view
        lower[index], upper[index] = _ball_interval(
            views[members.core[index]] - centre,
            views[shell[index]] - centre,
            reach=radius + np.sqrt(projector.squared_norms(centre - anchor_view)) + anchor_error,
            radius=radius,
            projector=projector,
            noise=noise,
            risk=risk / len(radii),
            points=points,
        )
    masses = mass_interval(core_size, possible_size, points, SHARES["mass"] * risk / len(radii))
    return unless_incompatible(
        ResidualLadder(radii, lower, upper, *masses, core_size, possible_size - core_size)
    )
