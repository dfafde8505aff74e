"""Theorem 1: population residuals, masses and Jones numbers on a ladder of balls.

The residual of a ball is R_Q(x, r) = tr(Q Cov(Z | Z ∈ B(x, r))), equation (7): the mean squared
distance, inside the ball, from the best translate of the plane that Q annihilates.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lowdim.geometry.abstention import Abstention, Reason
from lowdim.geometry.energy import check_noise
from lowdim.geometry.frozen_planes import Projector, frozen_queries
from lowdim.geometry.localisation import distances_from, localise, pair_margin
from lowdim.geometry.noise import NoiseInterval, check_risk


@dataclass(frozen=True)
class ResidualBudget:
    """Failure probabilities of Theorem 1, beyond that of the noise interval.

    For A anchors at once, divide each share by A: that is the paper's union over K queries.
    """

    localisation: float = 0.01
    noise: float = 0.01
    population: float = 0.01
    mass: float = 0.01

    def __post_init__(self) -> None:
        for name, share in vars(self).items():
            check_risk(share, name)


@dataclass(frozen=True)
class ResidualLadder:
    """Simultaneous intervals for R_Q(x, r) and for the mass of B(x, r), one entry a radius."""

    radii: NDArray[np.float64]
    lower: NDArray[np.float64]
    upper: NDArray[np.float64]
    mass_lower: NDArray[np.float64]
    mass_upper: NDArray[np.float64]
    core_size: NDArray[np.int64]
    shell_size: NDArray[np.int64]

    def jones_upper(self, dimension: int) -> NDArray[np.float64]:
        """Bounds (18) on the squared Jones numbers β₂(x, r)², if Q has rank q - `dimension`."""
        return self.mass_upper * self.upper / self.radii ** (dimension + 2)

    def covers(self, residuals: ArrayLike, masses: ArrayLike) -> bool:
        """Whether every interval holds the given value."""
        residuals, masses = np.asarray(residuals), np.asarray(masses)
        inside = (self.lower <= residuals) & (residuals <= self.upper)
        return bool(np.all(inside & (self.mass_lower <= masses) & (masses <= self.mass_upper)))


def checked_views(views: ArrayLike, anchor_view: NDArray[np.float64]) -> NDArray[np.float64]:
    """A finite (points, features) array in the anchor's coordinates, or a clear error."""
    views = np.asarray(views, dtype=float)
    if views.ndim != 2 or views.shape[1:] != anchor_view.shape:
        raise ValueError(
            "Views must have shape (points, features) and the anchor (features,); "
            f"got {views.shape} and {anchor_view.shape}."
        )
    if not (np.isfinite(views).all() and np.isfinite(anchor_view).all()):
        raise ValueError("The views must be finite: drop rows with missing values.")
    return views


def unless_incompatible(ladder: ResidualLadder) -> ResidualLadder | Abstention:
    """Withhold a ladder in which some interval is empty."""
    if np.any(ladder.lower > ladder.upper):
        return Abstention(
            Reason.INCOMPATIBLE,
            "A lower bound exceeds its upper bound: the noise interval or the model is wrong.",
        )
    return ladder


def hoeffding_masses(
    core_size: ArrayLike, possible_size: ArrayLike, points: int, risk: float
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Hoeffding's intervals (17) for the masses of K balls, from K pairs of counts."""
    core_size, possible_size = np.asarray(core_size), np.asarray(possible_size)
    slack = np.sqrt(np.log(2 * core_size.size / risk) / (2 * points))
    return np.maximum(core_size / points - slack, 0), np.minimum(possible_size / points + slack, 1)


def shell_penalty(core_size: ArrayLike, shell_size: ArrayLike) -> NDArray[np.float64]:
    """2(1 - ω) of (65): the most, over r², that the unresolved points add to a ball's residual."""
    return 2 * (1 - (np.asarray(core_size) / np.add(core_size, shell_size)) ** 2)


def population_bounds(
    statistic: NDArray[np.float64],
    core_size: NDArray[np.int64],
    shell_size: NDArray[np.int64],
    *,
    radii: NDArray[np.float64],
    rank: int,
    noise: NoiseInterval,
    budget: ResidualBudget,
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Equations (8)-(15), from the unbiased core residuals Û of cores with two or more points.

    The last radius is the terminal query. The total-variation bound (10) is left out of the
    minimum (12), since Lemma 12 shows that the endpoint bound (11) is never larger.
    """
    squared, degrees = radii**2, core_size - 1
    normalisation = core_size / degrees  # ν
    penalty = shell_penalty(core_size, shell_size)
    weight = 1 - penalty / 2  # ω

    level = np.log(2 * len(radii) / budget.noise) / degrees
    noise_error = 2 * np.sqrt(noise.upper * (rank * noise.upper + 4 * squared) * level)
    noise_error += 2 * noise.upper * level  # e
    transfer = squared * np.sqrt(2 * np.log(2 * len(radii) / budget.population) / (core_size // 2))

    # The noise floor mσ² is the same at every radius, so the terminal statistic cancels it.
    endpoint = statistic + noise_error + 2 * squared[-1] - statistic[-1] + noise_error[-1]
    endpoint[-1] = np.inf
    direct = statistic + noise_error - rank * noise.lower
    core_upper = np.clip(np.minimum(endpoint, direct), 0, normalisation * squared)
    core_lower = np.maximum(statistic - noise_error - rank * noise.upper, 0)

    lower = np.maximum(weight / normalisation * core_lower - transfer, 0)
    upper = weight * core_upper + squared * normalisation * penalty + transfer
    return lower, np.minimum(upper, squared)


def residual_intervals(
    localisation_views: ArrayLike,
    analysis_views: ArrayLike,
    mass_views: ArrayLike,
    *,
    anchor_view: ArrayLike,
    radii: ArrayLike,
    projectors: Projector | Sequence[Projector],
    noise: NoiseInterval,
    budget: ResidualBudget,
    pairs: int | None = None,
) -> ResidualLadder | Abstention:
    """Theorem 1 and equation (18) at one anchor, for decreasing `radii`.

    `localisation_views` and `analysis_views` (n, q) are two views of the same latent points;
    `mass_views` (n_M, q) shows other points. `pairs` is M⁰, the size of the localisation union;
    it defaults to n + n_M, which suffices because one distance serves every radius.

    Premises (Assumption 5): the latent points are iid and independent of the anchor, the radii
    and the projectors; every view, the anchor's too, adds its own N(0, σ² I) error. The chance
    that a ladder is returned with any false interval is then at most the sum of `budget` and the
    risk of `noise`. The whole ladder is withheld if a core has fewer than two points.
    """
    check_noise(noise)
    anchor_view = np.asarray(anchor_view, dtype=float)
    located, analysed, counted = (
        checked_views(views, anchor_view)
        for views in (localisation_views, analysis_views, mass_views)
    )
    if len(located) != len(analysed):
        raise ValueError("The localisation and analysis views must show the same points.")
    radii, projectors = frozen_queries(radii, projectors, anchor_view.size)
    compared = len(located) + len(counted)
    if pairs is not None and pairs < compared:
        raise ValueError(f"pairs must count at least the {compared} points that are localised.")
    if len(counted) == 0:
        return Abstention(Reason.TOO_FEW_POINTS, "The mass block is empty.")

    margin = pair_margin(noise.upper, anchor_view.size, pairs or compared, budget.localisation)
    if margin >= radii[-1]:
        return Abstention(
            Reason.UNRESOLVED,
            f"The localisation margin {margin:.3g} reaches the smallest radius {radii[-1]:.3g}.",
        )
    members = localise(distances_from(anchor_view, located), radii[:, None], margin)
    core_size = members.core_size
    if core_size[-1] < 2:
        return Abstention(
            Reason.TOO_FEW_POINTS, f"The core at radius {radii[-1]:.3g} has fewer than two points."
        )
    shell_size = members.possible_size - core_size
    scatter = [
        projector.scatter(analysed[core])
        for projector, core in zip(projectors, members.core, strict=True)
    ]
    lower, upper = population_bounds(
        np.array(scatter) / (core_size - 1),
        core_size,
        shell_size,
        radii=radii,
        rank=projectors[0].rank,
        noise=noise,
        budget=budget,
    )
    counts = localise(distances_from(anchor_view, counted), radii[:, None], margin)
    masses = hoeffding_masses(counts.core_size, counts.possible_size, len(counted), budget.mass)
    return unless_incompatible(ResidualLadder(radii, lower, upper, *masses, core_size, shell_size))
