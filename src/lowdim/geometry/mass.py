"""The two-mass dimension certificate of Theorem 3 (Appendices E.4 and E.5).

Doubling the radius multiplies a ball's mass by about 2^d. A candidate is retained while its band
for that ratio meets a confidence interval, and a dimension is emitted when one candidate is left.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lowdim.geometry.abstention import Abstention, Reason
from lowdim.geometry.binomial import mass_interval
from lowdim.geometry.bridge import mass_distortion
from lowdim.geometry.local_class import (
    DimensionCertificate,
    LocalClass,
    candidate_array,
    unless_unique,
)
from lowdim.geometry.localisation import localise
from lowdim.geometry.noise import check_risk


@dataclass(frozen=True)
class MassCertificate(DimensionCertificate):
    """The retained candidates, and the intervals behind them."""

    masses: tuple[tuple[float, float], tuple[float, float]]  # bounds on p_x(r), then on p_x(2r)
    ratio: tuple[float, float]  # R_N of (115), which bounds p_x(2r)/p_x(r)


def ratio_band(
    dimension: int, ambient: int, radius: float, declared: LocalClass
) -> tuple[float, float]:
    """The band B_k(r) of (116) for p_x(2r)/p_x(r); all of (0, ∞) where the class says nothing."""
    inner, outer = (mass_distortion(dimension, ambient, t, declared) for t in (radius, 2 * radius))
    if outer >= 1:
        return 0.0, np.inf
    with np.errstate(over="ignore"):
        band = np.ldexp([(1 - outer) / (1 + inner), (1 + outer) / (1 - inner)], dimension)
    return float(band[0]), float(band[1])


def two_mass_certificate(
    distances: ArrayLike,
    *,
    radius: float,
    margin: float,
    ambient: int,
    declared: LocalClass,
    risk: float,
    candidates: Iterable[int] | None = None,
) -> MassCertificate:
    """Certify the dimension from the distances (N,) of all the averaged views to the anchor's.

    `declared` must hold throughout twice `radius`, and `margin` is `localisation.view_margin`.
    A wrong dimension is emitted with probability at most `risk` (δ_M) plus the risks spent on the
    margin (δ_C + δ_L), by (117). The dimension may equal `ambient`.
    """
    check_risk(risk)
    distances = np.asarray(distances, dtype=float)
    if distances.ndim != 1:
        raise ValueError(f"Expected one distance for each point; got shape {distances.shape}.")
    dimensions = candidate_array(candidates, ambient).tolist()
    balls = localise(distances, [[radius], [2 * radius]], margin)
    lower, upper = mass_interval(balls.core_size, balls.possible_size, len(distances), risk / 2)
    ratio = float(lower[1] / upper[0]), float(upper[1] / lower[0]) if lower[0] > 0 else np.inf

    abstention: Abstention | None
    if margin >= radius:
        detail = f"The localisation margin {margin:.3g} is as large as the radius {radius:.3g}."
        abstention = Abstention(Reason.UNRESOLVED, detail)
    elif lower[0] == 0:
        detail = f"No point is surely within {radius:.3g} of the anchor."
        abstention = Abstention(Reason.TOO_FEW_POINTS, detail)
    else:
        bands = {k: ratio_band(k, ambient, radius, declared) for k in dimensions}
        # Closed intervals: for k = q and constant density the band is one point.
        dimensions = [k for k, (low, high) in bands.items() if low <= ratio[1] and ratio[0] <= high]
        abstention = unless_unique(tuple(dimensions))
    inner, outer = zip(lower.tolist(), upper.tolist(), strict=True)
    return MassCertificate(tuple(dimensions), abstention, (inner, outer), ratio)
