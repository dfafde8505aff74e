"""A dimension certificate that reads directions as well as distances.

It keeps the observation model, declared class and budget of Theorem 3 and needs far fewer points.
Each candidate k faces two tests, on the offsets of the views from the anchor's view:

- *Too small.* Under k every offset is within a known thickness of one k-plane. If no k-plane
  comes that close to all of them, k is refuted.
- *Too large.* Under k the offsets spread over a k-ball, so few fall close to a plane of lower
  dimension that was fitted on earlier points. Each distance gives a p-value, and their sum is
  compared with a sum of uniform variables (Edgington's method).

A wrong answer needs the true dimension to be refuted, so the budget is not split over candidates.
The statement and proof are in manuscript/proofs/sharp_mass.tex, whose symbols are used here.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from lowdim.geometry.abstention import Abstention, Reason
from lowdim.geometry.local_class import (
    DimensionCertificate,
    LocalClass,
    candidate_array,
    unless_unique,
)
from lowdim.geometry.localisation import distances_from
from lowdim.geometry.noise import check_risk, chi_square_interval

Array = NDArray[np.float64]

# The share η of points that the bound on the selected mass gives up as too noisy.
NOISY_SHARE = 0.05
REWEIGHTINGS = 12
MOST_HALVINGS = 7
# Up to this many terms, the alternating Irwin-Hall sum is accurate in double precision.
EXACT_TERMS = 30


@dataclass(frozen=True)
class Calibration:
    """Replicate evidence on the noise, as from `noise.replicate_scatter`."""

    scatter: float  # S, with S/σ² ~ χ²(degrees)
    degrees: int
    views: int = 1  # the number of raw views, of variance σ², averaged into each point


@dataclass(frozen=True)
class Budget:
    """The shares of the total risk δ."""

    calibration: float  # δ_C: the noise bound is too small
    radial: float  # δ_R: noise carries some point too far towards the anchor
    normal: float  # δ_N: noise carries some point too far off the tangent plane
    anchor: float  # δ_x: the anchor's own error is too large
    test: float  # δ_T: the crowding test refutes the truth

    @classmethod
    def split(cls, risk: float, *, calibrated: bool) -> "Budget":
        check_risk(risk)
        calibration, radial, normal, anchor = 0.04 * calibrated, 0.06, 0.06, 0.04
        test = 1 - calibration - radial - normal - anchor
        return cls(*(risk * share for share in (calibration, radial, normal, anchor, test)))


@dataclass(frozen=True)
class SharpCertificate(DimensionCertificate):
    """The retained candidates, and what it took to refute the others."""

    points: int  # views within `radius - radial_margin` of the anchor's view
    noise_upper: float  # τ̄², the bound on the variance of a view
    radial_margin: float  # a: a point is at most this much farther than it looks
    normal_margin: float  # b: the noise's share of the thickness
    smallest: int  # every lower dimension is refuted as too small
    p_values: dict[int, float]  # by candidate; one below `budget.test` is refuted as too large
    budget: Budget


def certify_dimension(
    views: ArrayLike,
    anchor: ArrayLike,
    *,
    radius: float,
    declared: LocalClass,
    noise: float | Calibration,
    rng: np.random.Generator,
    risk: float = 0.05,
    candidates: Iterable[int] | None = None,
) -> SharpCertificate:
    """Certify the dimension at an anchor; the true one is retained with probability 1 - `risk`.

    `views` (N, q) are noisy views of iid points, without the anchor's own row, and `anchor` (q,)
    is the anchor's noisy view. `declared` must hold throughout `radius` (the paper's 2r); neither
    may be chosen from these views, and nor may the anchor. Pass all the rows, not just the near
    ones: the margins count them. `rng` only shuffles the rows, so their order does not matter.

    `noise` is a `Calibration`, which is paid for from `risk`, or a known bound on the variance of
    a view. Errors are Gaussian, and independent of each other and of the points. A calibration
    needs them isotropic and equal. A known bound does not: it must only cover the variance of
    every view, the anchor's too, in every direction.
    """
    views, anchor = np.asarray(views, dtype=float), np.asarray(anchor, dtype=float)
    if views.ndim != 2 or anchor.shape != views.shape[1:]:
        raise ValueError(
            f"Expected views (points, q) and an anchor (q,); got {views.shape} and {anchor.shape}."
        )
    if not 0 < radius < np.inf:
        raise ValueError(f"The radius must be positive and finite; got {radius}.")
    distances = distances_from(anchor, views)
    if not np.isfinite(distances).all():
        raise ValueError("The views must be finite: drop rows with missing values.")
    count, ambient = max(len(views), 1), anchor.size
    dimensions = candidate_array(candidates, ambient)
    budget = Budget.split(risk, calibrated=isinstance(noise, Calibration))
    noise_upper = _noise_upper(noise, budget)

    offset_sd = np.sqrt(2 * noise_upper)  # an offset carries two errors
    radial_margin = -offset_sd * special.ndtri(budget.radial / count)
    normal_margin = offset_sd * _chi_quantile(ambient - 1, budget.normal / count)
    inside = distances <= radius - radial_margin
    offsets, distances = views[inside] - anchor, distances[inside]
    rounding = 1e-6 * radius + 1e-14 * np.linalg.norm(anchor)
    thickness = declared.curvature * (distances + radial_margin) ** 2 / 2 + normal_margin + rounding

    smallest = smallest_dimension(offsets / thickness[:, None])
    rungs = ladder(radius, declared, ambient, radial_margin)
    p_values = np.ones(len(dimensions))
    for rung in rungs:
        reach = rung - radial_margin
        order = rng.permutation(np.flatnonzero(distances <= reach))
        distortion = log_distortion(
            dimensions, ambient, rung, reach, declared, offset_sd, budget.anchor
        )
        found = crowding_p_values(offsets[order], thickness[order], reach, dimensions, distortion)
        p_values = np.minimum(p_values, len(rungs) * found)
    retained = tuple(dimensions[(dimensions >= smallest) & (p_values >= budget.test)].tolist())

    abstention = unless_unique(retained)
    if radial_margin >= radius:
        detail = f"The noise margin {radial_margin:.3g} is as large as the radius {radius:.3g}."
        abstention = Abstention(Reason.UNRESOLVED, detail)
    elif len(offsets) < 2:
        detail = f"Fewer than two points are surely within {radius:.3g} of the anchor."
        abstention = Abstention(Reason.TOO_FEW_POINTS, detail)
    return SharpCertificate(
        retained=retained,
        abstention=abstention,
        points=len(offsets),
        noise_upper=noise_upper,
        radial_margin=float(radial_margin),
        normal_margin=float(normal_margin),
        smallest=smallest,
        p_values=dict(zip(dimensions.tolist(), p_values.tolist(), strict=True)),
        budget=budget,
    )


def _noise_upper(noise: float | Calibration, budget: Budget) -> float:
    if isinstance(noise, Calibration):
        raw = chi_square_interval(noise.scatter, noise.degrees, budget.calibration, two_sided=False)
        return raw.averaged(noise.views).upper
    if not 0 <= noise < np.inf:
        raise ValueError(f"The noise bound is a variance and cannot be {noise}.")
    return float(noise)


def _chi_quantile(degrees: ArrayLike, tail: float) -> Array:
    """The norm that a standard Gaussian vector exceeds with probability `tail`."""
    return np.sqrt(special.chdtri(np.maximum(degrees, 1), tail)) * np.greater(degrees, 0)


def ladder(radius: float, declared: LocalClass, ambient: int, radial_margin: float) -> list[float]:
    """The radii tested: halve until the class is nearly flat and even, or noise takes over.

    The class also holds on every smaller ball, where its bounds are tighter, so a generous
    declared radius costs little. The ladder does not look at the views.
    """
    if radius <= radial_margin:
        return []
    rungs = [radius]
    gentle = 1 / np.sqrt(min(ambient, 16))  # curvature distorts more in more dimensions
    while rungs[-1] > max(2 * radial_margin, radius / 2**MOST_HALVINGS) and (
        declared.curvature * rungs[-1] > gentle or declared.density_drift(rungs[-1]) > 0.25
    ):
        rungs.append(rungs[-1] / 2)
    return rungs


def _fit_plane(scaled: Array, weights: Array | float) -> tuple[int, Array]:
    """The least k whose best k-plane leaves a weighted mean square of at most 1, and the axes."""
    _, singular, axes = np.linalg.svd(scaled * np.sqrt(weights), full_matrices=False)
    return int(np.count_nonzero(np.cumsum(singular[::-1] ** 2) > 1)), axes


def _squared_residuals(points: Array, axes: Array) -> Array:
    residuals = points - points @ axes.T @ axes
    return np.einsum("ij,ij->i", residuals, residuals)


def smallest_dimension(scaled: Array) -> int:
    """A lower bound on the dimension of any subspace that is within 1 of every row.

    Such a subspace leaves a mean squared residual of at most 1 under any weights, so each
    weighting gives a bound. Lawson's iteration moves weight to the rows that fit worst.
    """
    if not len(scaled):
        return 0
    smallest, weights = 0, np.ones((len(scaled), 1))
    for _ in range(REWEIGHTINGS):
        dimension, axes = _fit_plane(scaled, weights / weights.sum())
        smallest = max(smallest, dimension)
        squared = _squared_residuals(scaled, axes[:smallest])
        if squared.max() <= 1:
            break  # this plane fits every row, so no weighting can refute it
        # Damped, since rows that fit exactly would otherwise lose all their weight for good.
        weights *= 0.25 + np.sqrt(squared / squared.max())[:, None]
    return smallest


def log_distortion(
    dimensions: NDArray[np.int64],
    ambient: int,
    radius: float,
    reach: float,
    declared: LocalClass,
    offset_sd: float,
    anchor_risk: float,
) -> Array:
    """log C_k: how much denser than uniform on the k-ball a selected tangent offset can be.

    Points are selected within `reach` of the anchor's view and lie within `radius` of the anchor.
    The value is infinite where the class and the noise allow any law.
    """
    drift = declared.density_drift(radius)
    if drift >= 1:
        return np.full(len(dimensions), np.inf)
    codimensions = ambient - dimensions
    curvature = declared.curvature * (codimensions > 0)
    bend = (curvature * radius) ** 2
    # Halved for the two directions, and again so that one event serves errors of unequal laws.
    tail = NOISY_SHARE * anchor_risk / 4
    along, across = offset_sd * _chi_quantile(np.stack([dimensions, codimensions]), tail)
    # Every graph point over the tangent ball of this radius is within `radius` of the anchor.
    chart = radius * np.sqrt(2 / (1 + np.sqrt(1 + bend)))
    height = curvature * np.minimum(chart, reach + along) ** 2 / 2 + across
    sure = np.minimum(np.sqrt(np.maximum(reach**2 - height**2, 0)), np.maximum(chart - along, 0))
    area = np.minimum(dimensions, codimensions) / 2 * np.log1p(bend)
    density = np.log((1 + drift) / ((1 - drift) * (1 - NOISY_SHARE)))
    with np.errstate(divide="ignore"):
        return area + density + dimensions * np.log(reach / sure)


def crowding_p_values(
    offsets: Array, thickness: Array, reach: float, dimensions: NDArray[np.int64], distortion: Array
) -> Array:
    """For each candidate k, a p-value against "these offsets crowd near a plane of lower rank".

    The rows must be in random order. They are taken in blocks of doubling size, each scored
    against a plane fitted on the rows before it, so that every row is scored out of sample.
    """
    if not len(offsets):
        return np.ones(len(dimensions))
    # Volumes of the unit balls, less the powers of π, which cancel.
    log_volume = -special.gammaln(np.arange(dimensions[-1] + 1) / 2 + 1)
    scaled = offsets / thickness[:, None]
    total = np.zeros(len(dimensions))
    start, rank, axes = 0, 0, offsets[:0]
    while start < len(offsets):
        if start:
            rank, axes = _fit_plane(scaled[:start], 1 / start)
        block = offsets[start : max(2 * start, 1)] / reach
        start += len(block)
        # Column j is the squared distance to the plane of the first j axes, for j up to `rank`.
        parts = np.column_stack(
            [(block @ axes[:rank].T) ** 2, _squared_residuals(block, axes[:rank])]
        )
        squared = np.cumsum(parts[:, ::-1], axis=1)[:, ::-1]
        plane = np.minimum(rank, dimensions - 1)
        normal = dimensions - plane
        cylinder = log_volume[plane] + log_volume[normal] - log_volume[dimensions]
        log_p = distortion + cylinder + normal / 2 * np.log(squared + 1e-300)[:, plane]
        total += np.exp(np.minimum(log_p, 0)).sum(axis=0)
    return uniform_sum_tail(total, len(offsets))


def uniform_sum_tail(total: Array, count: int) -> Array:
    """An upper bound on the chance that `count` uniform variables sum to at most `total`.

    Below the mean it is the Irwin-Hall law for a few terms, and the sub-Gaussian bound with
    variance 1/12 for many.
    """
    shortfall = np.maximum(count / 2 - total, 0)
    if count > EXACT_TERMS:
        return np.exp(-6 * shortfall**2 / count)
    steps = np.arange(count // 2 + 1)
    signed = (-1.0) ** steps * special.binom(count, steps) / special.gamma(count + 1)
    return np.where(shortfall > 0, np.maximum(total[:, None] - steps, 0) ** count @ signed, 1)
