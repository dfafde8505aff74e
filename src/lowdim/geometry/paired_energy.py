"""Theorem 4: energy intervals from disjoint pairs of single views, and their schedules (F.3-F.6).

Premises: the latent points are iid, the errors are independent N(0, σ² I), the radii are fixed
beforehand, and the noise interval comes from other points than the pairs.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from lowdim.geometry.abstention import Abstention
from lowdim.geometry.energy import (
    Array,
    EnergyIntervals,
    SlopeInterval,
    as_points,
    as_radii,
    bernstein_margin,
    check_noise,
    clip_energies,
    kernel_peak,
    slope_interval,
)
from lowdim.geometry.noise import NoiseInterval, check_risk
from lowdim.geometry.single_view_noise import affine_noise_interval, bounded_noise_interval


def paired_energy_intervals(
    first: ArrayLike,
    second: ArrayLike,
    radii: ArrayLike,
    noise: NoiseInterval,
    risk: float,
    rng: np.random.Generator,
    *,
    cutoff: float,
    force_fourier: bool = False,
) -> EnergyIntervals | Abstention:
    """Bound E(r) at all `radii` at once from N pairs of views, each of shape (N, q): (127).

    The bounds fail with probability at most `risk` plus that of `noise`. A radius with
    r² ≥ 4 `noise.upper` uses the bounded kernel (128) and is `resolved`. Any other draws one
    frequency a pair (124), drops those beyond `cutoff`, and adds their mass to the upper end.
    """
    first, second, radii = as_points(first, "first"), as_points(second, "second"), as_radii(radii)
    if first.shape != second.shape:
        raise ValueError(f"Pairs need equal shapes; got {first.shape} and {second.shape}.")
    if not 0 < cutoff < np.inf:
        raise ValueError(f"cutoff is a frequency and must be positive and finite; got {cutoff}.")
    check_noise(noise)
    check_risk(risk)
    pairs, ambient = first.shape
    differences = first - second
    squared_distances = np.einsum("ij,ij->i", differences, differences)
    resolved = (radii**2 >= 4 * noise.upper) & (not force_fourier)
    if not resolved.all():
        # Every radius rescales the same Gaussian draws G into its frequencies G/r.
        draws = rng.standard_normal(differences.shape)
        phases = np.einsum("ij,ij->i", draws, differences)
        squared_norms = np.einsum("ij,ij->i", draws, draws)

    variances = np.array([noise.lower, noise.midpoint, noise.upper])
    means, margins = np.empty((2, len(radii), 3))
    for index, radius in enumerate(radii):
        if resolved[index]:
            bandwidths = radius**2 - 2 * variances
            span = kernel_peak(radius**2, bandwidths, ambient)
            values = span[:, None] * np.exp(np.outer(-0.5 / bandwidths, squared_distances))
        else:
            kept = squared_norms <= (radius * cutoff) ** 2
            span = 2 * np.exp(variances * cutoff**2)
            gains = np.exp(np.outer(variances / radius**2, squared_norms[kept]))
            values = np.zeros((3, pairs))
            values[:, kept] = gains * np.cos(phases[kept] / radius)
        means[index] = values.mean(axis=1)
        margins[index] = bernstein_margin(
            values.std(axis=1, ddof=1), span, pairs, risk / (3 * len(radii))
        )
    tail = np.where(resolved, 0, cutoff_tail(radii, cutoff, ambient))
    lower, upper = means[:, 0] - margins[:, 0], means[:, 2] + margins[:, 2] + tail
    return clip_energies(radii, means[:, 1], lower, upper, resolved, ambient)


def cutoff_tail(radii: ArrayLike, cutoff: float, ambient: int) -> Array:
    """The most energy that frequencies beyond `cutoff` can hold: P(χ²_q > r²T²) of (125)."""
    return special.chdtrc(ambient, np.multiply(radii, cutoff) ** 2)


def fourier_cutoff(pairs: int, noise_upper: float, *, growth: float, length: float) -> float:
    """The cutoff T of (132), T² = c_T log(N + 1) / (s₀² + U), with c_T = `growth`.

    s₀ = `length` keeps T finite without noise. It has the data's unit: rescale it with them.
    """
    return float(np.sqrt(growth * np.log(pairs + 1) / (length**2 + noise_upper)))


@dataclass(frozen=True)
class Plan:
    """What a schedule fixes for one sample."""

    noise: NoiseInterval
    radius: float
    cutoff: float
    risk: float


@dataclass(frozen=True)
class AffineSchedule:
    """Schedule (132), for a latent support inside a proper affine subspace."""

    radius_decay: float = 0.25
    """a, in r = log(N + 1)^(-a)."""
    cutoff_growth: float = 0.25
    """c_T."""
    length: float = 0.01
    """s₀."""

    def __post_init__(self) -> None:
        if not (0 < self.radius_decay < 0.5 and 0 < self.cutoff_growth < 0.5 and self.length > 0):
            raise ValueError("radius_decay and cutoff_growth must lie in (0, 1/2), and length > 0.")

    def block_size(self, available: int) -> int:
        """The size N of each of the three blocks."""
        return available // 3

    def plan(self, calibration: Array) -> Plan | Abstention:
        """Calibrate on one block, with the summable budget (N + 1)⁻⁴/8."""
        size = len(calibration)
        risk = (size + 1.0) ** -4 / 8
        noise = affine_noise_interval(calibration, risk)
        if isinstance(noise, Abstention):
            return noise
        cutoff = fourier_cutoff(size, noise.upper, growth=self.cutoff_growth, length=self.length)
        return Plan(noise, float(np.log(size + 1) ** -self.radius_decay), cutoff, risk)


@dataclass(frozen=True)
class BoundedSchedule:
    """The dyadic schedule of Appendix F.6, for a latent law with |Z₁| ≤ `bound`."""

    bound: float
    radius_decay: float = 0.1
    """a, in r = j^(-a) at epoch j."""
    cutoff_growth: float = 0.2
    """b, in T = j^b / √(s₀² + U)."""
    length: float = 0.01
    """s₀."""

    def __post_init__(self) -> None:
        if not (0 < self.radius_decay < self.cutoff_growth < 0.25 and self.length > 0):
            raise ValueError(
                "The schedule needs 0 < radius_decay < cutoff_growth < 1/4, length > 0."
            )

    def block_size(self, available: int) -> int:
        """The size 2^j of each block at the last complete epoch: estimates hold between epochs."""
        return 2 ** int(np.log2(available // 3))

    def plan(self, calibration: Array) -> Plan:
        """Calibrate on one block of 2^j points, with the summable budget (j + 1)⁻⁴/8."""
        epoch = float(np.log2(len(calibration)))
        risk = (epoch + 1) ** -4 / 8
        noise = bounded_noise_interval(calibration, self.bound, risk)
        cutoff = epoch**self.cutoff_growth / (self.length**2 + noise.upper) ** 0.5
        return Plan(noise, epoch**-self.radius_decay, cutoff, risk)


def scheduled_slope(
    points: ArrayLike,
    schedule: AffineSchedule | BoundedSchedule,
    rng: np.random.Generator,
    *,
    coarse_power: float = 0.5,
) -> SlopeInterval | Abstention:
    """Theorem 4's estimator (134): the slope between a scheduled r and R = r^`coarse_power`.

    `points` (n, q) are iid single views in the order drawn, split into a calibration block and
    two paired blocks. If the latent law is also Ahlfors regular (131), the estimate tends to its
    dimension almost surely, but only as fast as 1/log log n. The interval is for the slope at
    these two radii, not for the limit.
    """
    points = as_points(points)
    if len(points) < 12:
        raise ValueError(f"A schedule starts at 12 points; got {len(points)}.")
    if not 0 < coarse_power < 1:
        raise ValueError(f"coarse_power must lie in (0, 1); got {coarse_power}.")
    size = schedule.block_size(len(points))
    calibration, first, second = points[: 3 * size].reshape(3, size, -1)
    plan = schedule.plan(calibration)
    if isinstance(plan, Abstention):
        return plan
    radii = [plan.radius, plan.radius**coarse_power]
    energies = paired_energy_intervals(
        first, second, radii, plan.noise, plan.risk, rng, cutoff=plan.cutoff
    )
    return energies if isinstance(energies, Abstention) else slope_interval(energies, 0, 1)
