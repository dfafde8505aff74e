"""Bounds on latent distances from a random projection of noisy views (Propositions 7 and 8)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from lowdim.geometry.abstention import Abstention, Reason
from lowdim.geometry.localisation import Membership, pair_margin
from lowdim.geometry.noise import check_risk


@dataclass(frozen=True)
class Distortion:
    """The projection multiplies every queried squared distance by a factor in this range."""

    lower: float
    upper: float


@dataclass(frozen=True)
class SquaredDistances:
    """Simultaneous bounds L ≤ |Z_i - Z_j|² ≤ U."""

    lower: NDArray[np.float64]
    upper: NDArray[np.float64]

    def membership(self, radius: float) -> Membership:
        """The core and possible sets of (57)."""
        return Membership(core=self.upper <= radius**2, possible=self.lower <= radius**2)


def _check_sizes(ambient: int, projected: int) -> None:
    if not 1 <= projected <= ambient:
        raise ValueError(f"Project onto 1 to {ambient} coordinates, not {projected}.")


def haar_projection(ambient: int, projected: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """The (D, p) matrix of (35): `views @ matrix` keeps p Haar-rotated coordinates, times √(D/p).

    Only those p directions are drawn, so the cost is D p² and not D³.
    """
    _check_sizes(ambient, projected)
    frame, triangle = np.linalg.qr(rng.standard_normal((ambient, projected)))
    return frame * np.sign(np.diag(triangle)) * np.sqrt(ambient / projected)


def johnson_lindenstrauss_distortion(
    projected: int, pairs: int, risk: float
) -> Distortion | Abstention:
    """The range 1 ± ε_JL of (37), for `pairs` pairs fixed before the projection is drawn."""
    check_risk(risk)
    needed = 64 * np.log(4 * pairs / risk)
    if projected <= needed:
        return Abstention(
            Reason.UNRESOLVED,
            f"Proposition 7 needs over {needed:.0f} coordinates; beta_distortion has no minimum.",
        )
    spread = float(np.sqrt(needed / projected))
    return Distortion(1 - spread, 1 + spread)


def beta_distortion(ambient: int, projected: int, pairs: int, risk: float) -> Distortion:
    """The exact range [κ₋, κ₊] of (53), from the Beta(p/2, (D - p)/2) law."""
    check_risk(risk)
    _check_sizes(ambient, projected)
    if projected == ambient:
        return Distortion(1.0, 1.0)
    law = projected / 2, (ambient - projected) / 2, risk / (2 * pairs)
    scale = ambient / projected
    return Distortion(scale * special.betaincinv(*law), scale * special.betainccinv(*law))


def projected_margin(
    noise_upper: float, ambient: int, projected: int, pairs: int, risk: float
) -> float:
    """η_N of (38): the pair margin once the projection has scaled the noise variance by D/p."""
    _check_sizes(ambient, projected)
    return pair_margin(noise_upper * ambient / projected, projected, pairs, risk)


def squared_distance_bounds(
    projected_distances: ArrayLike, margin: float, distortion: Distortion
) -> SquaredDistances:
    """The intervals (39) and (55).

    They all hold except with the summed risks of the noise bound, the margin and the distortion.
    """
    distances = np.asarray(projected_distances, dtype=float)
    return SquaredDistances(
        lower=np.maximum(distances - margin, 0) ** 2 / distortion.upper,
        upper=(distances + margin) ** 2 / distortion.lower,
    )
