"""The paraboloid of Section 4.8.2, whose balls about the vertex have exact moments."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Paraboloid:
    """The law of (U, c|U|²) in R³, for U uniform in the unit disk and c = `bend`.

    Both principal curvatures at the vertex are 2c.
    """

    bend: float

    @property
    def density_lower(self) -> float:
        """A constant c₋ with μ(B(x, t)) ≥ c₋t² for every point x of the surface and t ≤ 1.

        The graph stretches by at most √(1 + 4c²), and a disk of radius s ≤ 1 about a point of the
        unit disk shares with it a disk of radius s/2.
        """
        return 1 / (4 * (1 + 4 * self.bend**2))

    def sample(
        self, count: int, rng: np.random.Generator, mass: float = 1.0
    ) -> NDArray[np.float64]:
        """`count` points (count, 3), conditioned on the ball about the vertex of this `mass`."""
        uniform = rng.random((count, 2))
        squared, angle = mass * uniform[:, 0], 2 * np.pi * uniform[:, 1]
        length = np.sqrt(squared)
        return np.column_stack(
            [length * np.cos(angle), length * np.sin(angle), self.bend * squared]
        )

    def ball_mass(self, radius: ArrayLike) -> NDArray[np.float64]:
        """v(r) = 2r² / (1 + √(1 + 4c²r²)), at most 1: the largest |U|² in the ball."""
        squared = np.square(radius)
        return np.minimum(2 * squared / (1 + np.sqrt(1 + 4 * self.bend**2 * squared)), 1)

    def ball_covariance(self, radius: float) -> NDArray[np.float64]:
        """diag(v/4, v/4, c²v²/12): in the ball, |U|² is uniform on [0, v]."""
        mass = float(self.ball_mass(radius))
        return np.diag([mass / 4, mass / 4, (self.bend * mass) ** 2 / 12])

    def scaling_remainders(
        self, radii: ArrayLike, tilt: float
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """How far the tangent and transverse variances can lie from r²/2 and c²r⁴/12.

        It holds for radii up to 1 and planes whose angle to the tangent plane has a sine of at
        most `tilt`. As r² - c²r⁴ ≤ v ≤ r², curvature lowers both variances. A tilt moves at most
        tilt²·r²/4 between them, provided c²r² ≤ 3.
        """
        squared = np.square(radii)
        moved = tilt**2 * squared / 4
        return (
            self.bend**2 * squared**2 / 2 + moved,
            np.maximum(self.bend**4 * squared**3 / 6, moved),
        )


def tilted_normal(angle: float) -> NDArray[np.float64]:
    """The unit vector (sin θ, 0, cos θ), as a (3, 1) basis."""
    return np.array([[np.sin(angle)], [0.0], [np.cos(angle)]])
