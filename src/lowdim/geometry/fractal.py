"""Real-valued local dimensions from averaged views: mass slope and radial moment (G.2, G.3).

Both take the observed distances from an anchor's view to the views of iid points, and a
`margin` that bounds their errors, such as `localisation.view_margin`.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lowdim.geometry.abstention import Abstention, Reason
from lowdim.geometry.energy import log_slope
from lowdim.geometry.localisation import localise
from lowdim.geometry.noise import check_risk


@dataclass(frozen=True)
class MassSlope:
    """The estimate (136) and the core counts behind it."""

    dimension: float
    fine_size: int
    coarse_size: int


@dataclass(frozen=True)
class RadialMoment:
    """The mean squared distance in a ball over r², τ of (138), to within `error` (140)."""

    moment: float
    error: float

    @property
    def dimension(self) -> float:
        return radial_dimension(self.moment)

    @property
    def dimension_bounds(self) -> tuple[float, float]:
        """Bounds on 2τ/(1 - τ) at this radius, not on its limit."""
        lowest = max(self.moment - self.error, 0)
        return radial_dimension(lowest), radial_dimension(self.moment + self.error)


def mass_slope(
    distances: ArrayLike, fine: float, coarse: float, margin: float
) -> MassSlope | Abstention:
    """The slope of the log core count between the radii `fine` and `coarse`: equation (136).

    For an Ahlfors regular law (131) it tends to the dimension when `fine` and the replicates
    follow `schedules.scheduled_epoch` with a decay below 1/q, and `coarse` = `fine`^β for some
    0 < β < 1. The ratio must grow: at a fixed ratio the Cantor measure can give zero (141).
    """
    if not 0 < fine < coarse:
        raise ValueError(f"The radii must obey 0 < fine < coarse; got {fine} and {coarse}.")
    if margin >= fine:
        return _unresolved(margin, fine)
    inner, outer = localise(distances, [[fine], [coarse]], margin).core_size
    if inner == 0:
        return _empty(fine)
    return MassSlope(float(log_slope(inner, outer, coarse / fine)), int(inner), int(outer))


def radial_moment(
    distances: ArrayLike, radius: float, margin: float, risk: float
) -> RadialMoment | Abstention:
    """Estimate τ in the latent ball of this radius, with the error bound (140).

    The bound fails with probability at most `risk` plus that of the margin, for any latent law.
    """
    check_risk(risk)
    distances = np.asarray(distances, dtype=float)
    ball = localise(distances, radius, margin)
    if margin >= radius:
        return _unresolved(margin, radius)
    if ball.core_size == 0:
        return _empty(radius)
    blur = margin / radius
    shell = 1 - ball.core_size / ball.possible_size
    sampling = np.sqrt(np.log(2 / risk) / (2 * ball.core_size))
    moment = np.mean(distances[ball.core] ** 2) / radius**2
    return RadialMoment(float(moment), float(2 * blur + blur**2 + shell + sampling))


def radial_dimension(moment: float) -> float:
    """Invert τ = s/(s + 2). Premise: the ball's mass varies regularly with its radius (137).

    Ahlfors regularity is not enough: the end of the Cantor set gives 6/5.
    """
    return 2 * moment / (1 - moment) if moment < 1 else np.inf


def _unresolved(margin: float, radius: float) -> Abstention:
    return Abstention(
        Reason.UNRESOLVED, f"The margin {margin:.3g} is not below the radius {radius:.3g}."
    )


def _empty(radius: float) -> Abstention:
    return Abstention(Reason.TOO_FEW_POINTS, f"No point is surely within {radius:.3g}.")
