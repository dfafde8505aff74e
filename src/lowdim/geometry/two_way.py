"""The procedure of Figure 21: each half of the data learns the planes that the other half tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lowdim.geometry.abstention import Abstention, Reason
from lowdim.geometry.frozen_planes import Projector, checked_radii
from lowdim.geometry.localisation import distances_from
from lowdim.geometry.moments import principal_axes
from lowdim.geometry.noise import NoiseInterval, check_risk
from lowdim.geometry.residual import (
    ResidualBudget,
    ResidualLadder,
    checked_views,
    residual_intervals,
)
from lowdim.geometry.scaling import Enclosure, equivalent, richardson_enclosure
from lowdim.geometry.sharp_residual import sharp_residual_intervals
from lowdim.geometry.spectra import mean_crossing_rank

Method = Literal["paper", "sharp"]


@dataclass(frozen=True)
class ScalingModel:
    """The premises of Proposition 23 on three geometric radii, fixed before the data are seen.

    Remainders follow the ladder, largest radius first. `tolerances` are the half-widths of the
    bands around 2 and 4.
    """

    tangent_remainders: Sequence[float]
    transverse_remainders: Sequence[float]
    tolerances: tuple[float, float]
    domain: tuple[float, float]


@dataclass(frozen=True)
class ScalingTest:
    """The tangent variances, both exponents' enclosures, and whether they lie in their bands."""

    tangent: ResidualLadder | Abstention
    exponents: tuple[Enclosure | Abstention, Enclosure | Abstention]
    accepted: bool


@dataclass(frozen=True)
class Direction:
    """What one half certifies about the planes that the other half proposed."""

    dimension: int
    planes: Sequence[Projector]
    transverse: ResidualLadder
    scaling: ScalingTest | None

    @property
    def jones_upper(self) -> NDArray[np.float64]:
        return self.transverse.jones_upper(self.dimension)


def learn_planes(
    points: NDArray[np.float64],
    anchor_view: NDArray[np.float64],
    radii: NDArray[np.float64],
    dimension: int | None = None,
) -> list[Projector] | Abstention:
    """Step 1: a principal plane at each radius, all of one dimension.

    Unless it is given, the dimension is the mean-crossing rank in the largest ball. It is only a
    proposal: a wrong one gives large residuals, never false intervals.
    """
    ambient, distances = anchor_view.size, distances_from(anchor_view, points)
    if dimension is not None and not 1 <= dimension < ambient:
        raise ValueError(f"The dimension must lie between 1 and {ambient - 1}.")
    planes = []
    for radius in radii:
        nearby = points[distances <= radius]
        if len(nearby) <= (dimension or 1):
            return Abstention(
                Reason.TOO_FEW_POINTS, f"Too few design points within {radius:.3g} to fit a plane."
            )
        principal = principal_axes(nearby)
        dimension = dimension or int(mean_crossing_rank(principal.variances))
        if not 0 < dimension <= principal.axes.shape[1]:
            return Abstention(Reason.TIED_SPECTRUM, "The design points single out no plane.")
        # Axes recovered from a Gram matrix are orthonormal only roughly.
        planes.append(Projector(np.linalg.qr(principal.axes[:, :dimension])[0]))
    return planes


def _exponent(
    ladder: ResidualLadder | Abstention, remainders: Sequence[float], domain: tuple[float, float]
) -> Enclosure | Abstention:
    if isinstance(ladder, Abstention):
        return ladder
    return richardson_enclosure(
        ladder.lower[::-1],
        ladder.upper[::-1],
        ratio=ladder.radii[0] / ladder.radii[1],
        domain=domain,
        remainders=np.flip(remainders),
    )


def two_way_certificate(
    views: ArrayLike,
    *,
    anchor_view: ArrayLike,
    radii: ArrayLike,
    noise: NoiseInterval,
    risk: float,
    dimension: int | None = None,
    scaling: ScalingModel | None = None,
    method: Method = "paper",
) -> tuple[Direction | Abstention, Direction | Abstention]:
    """Certify learned planes at one anchor, in both directions, for decreasing `radii`.

    `views` (n, 2, q) holds a localisation view and an analysis view of each point. The first
    result has planes from the first half of the rows, tested on the second; the other is the
    reverse. With `method="paper"` a tested half is halved again into the residual and mass blocks
    of Theorem 1. With "sharp" its localisation views go whole to `sharp_residual_intervals`.

    Premises: the rows are iid (shuffle them if they are sorted), and independent of the anchor
    and of the calibration; each view adds its own N(0, σ² I) error. The chance of any false
    interval in either direction is at most `risk` plus the risk of `noise`. If `scaling` holds for
    the learned planes, that covers its enclosures and a false equivalence too.
    """
    check_risk(risk)
    views, anchor = np.asarray(views, dtype=float), np.asarray(anchor_view, dtype=float)
    if views.ndim != 3 or views.shape[1] != 2:
        raise ValueError(f"Views must have shape (points, 2, features); got {views.shape}.")
    if method not in ("paper", "sharp"):
        raise ValueError(f"The method is 'paper' or 'sharp'; got {method!r}.")
    located, analysed = (
        checked_views(np.ascontiguousarray(views[:, view]), anchor) for view in range(2)
    )
    ladder = checked_radii(radii)
    if scaling and not (len(ladder) == 3 and np.isclose(ladder[0] * ladder[2] / ladder[1] ** 2, 1)):
        raise ValueError("The scaling test needs exactly three radii in geometric progression.")
    share = risk / (4 if scaling else 2)

    def intervals(
        design: slice, tested: slice, projectors: Sequence[Projector]
    ) -> ResidualLadder | Abstention:
        if method == "sharp":
            return sharp_residual_intervals(
                located[tested],
                anchor_view=anchor,
                radii=ladder,
                projectors=projectors,
                design_views=located[design],
                noise=noise,
                risk=share,
            )
        cut = len(located[tested]) // 2
        return residual_intervals(
            located[tested][:cut],
            analysed[tested][:cut],
            located[tested][cut:],
            anchor_view=anchor,
            radii=ladder,
            projectors=projectors,
            noise=noise,
            budget=ResidualBudget(*[share / 4] * 4),
        )

    def direction(design: slice, tested: slice) -> Direction | Abstention:
        planes = learn_planes((located[design] + analysed[design]) / 2, anchor, ladder, dimension)
        if isinstance(planes, Abstention):
            return planes
        transverse = intervals(design, tested, [plane.orthogonal() for plane in planes])
        if isinstance(transverse, Abstention):
            return transverse
        test = None
        if scaling:
            tangent = intervals(design, tested, planes)
            exponents = (
                _exponent(tangent, scaling.tangent_remainders, scaling.domain),
                _exponent(transverse, scaling.transverse_remainders, scaling.domain),
            )
            test = ScalingTest(tangent, exponents, equivalent(exponents, scaling.tolerances))
        return Direction(planes[0].rank, planes, transverse, test)

    first, second = slice(len(views) // 2), slice(len(views) // 2, None)
    return direction(first, second), direction(second, first)
