"""Uniform laws on the circle, the sphere and a rectangle in R³, with exact ball moments.

These are the references of Sections 4.7 and 4.8.1. Balls are Euclidean and centred at the anchor.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

RECTANGLE_HALF_SIDES = (3.0, 0.6)


@dataclass(frozen=True)
class Shape:
    """A law in R³, an anchor on it, and its exact moments in the ball B(anchor, r)."""

    dimension: int
    anchor: tuple[float, float, float]
    sample: Callable[[int, np.random.Generator], Array]  # (count, rng) -> (count, 3)
    ball_covariance: Callable[[float], Array]  # r -> C_x(r), shape (3, 3)
    ball_mass: Callable[[float], float]  # r -> p_x(r)
    ball_shift: Callable[[float], float]  # r -> the distance from the anchor to the ball's mean

    def radial_moment(self, radius: float) -> float:
        """The ball's mean squared distance from the anchor over r², τ_x(r) of (139)."""
        spread = np.trace(self.ball_covariance(radius))
        return float(spread + self.ball_shift(radius) ** 2) / radius**2


def sample_circle(count: int, rng: np.random.Generator) -> Array:
    """Uniform points on the unit circle in the plane z = 0."""
    angle = rng.uniform(-np.pi, np.pi, count)
    return np.column_stack([np.cos(angle), np.sin(angle), np.zeros(count)])


def _half_arc(radius: float) -> float:
    return 2 * np.arcsin(min(radius / 2, 1))


def circle_mass(radius: float) -> float:
    return _half_arc(radius) / np.pi


def circle_shift(radius: float) -> float:
    return float(1 - np.sinc(circle_mass(radius)))


def circle_covariance(radius: float) -> Array:
    """Equation (142) at (1, 0, 0): the radial, tangent and unused variances."""
    arc = _half_arc(radius)
    if arc < 0.1:
        # The closed forms cancel to rounding error here: the radial one is only r⁴/45.
        square = arc**2
        radial = square**2 * np.polyval([-4 / 467775, 1 / 4725, -1 / 315, 1 / 45], square)
        tangent = square * np.polyval([-1 / 2835, 2 / 315, -1 / 15, 1 / 3], square)
    else:
        tangent = 1 / 2 - np.sin(2 * arc) / (4 * arc)
        radial = 1 - tangent - (np.sin(arc) / arc) ** 2
    return np.diag([radial, tangent, 0.0])


def sample_sphere(count: int, rng: np.random.Generator) -> Array:
    """Uniform points on the unit sphere."""
    points = rng.standard_normal((count, 3))
    points /= np.sqrt(np.einsum("ij,ij->i", points, points))[:, None]
    return points


def sphere_mass(radius: float) -> float:
    return min(radius, 2) ** 2 / 4


def sphere_covariance(radius: float) -> Array:
    """At the north pole, where the depth 1 - Z₃ is uniform on [0, r²/2]."""
    square = min(radius, 2) ** 2
    tangent = square / 4 - square**2 / 24
    return np.diag([tangent, tangent, square**2 / 48])


def sample_rectangle(count: int, rng: np.random.Generator) -> Array:
    """Uniform points on [-3, 3] × [-0.6, 0.6] × {0}."""
    points = np.zeros((count, 3))
    points[:, :2] = rng.uniform(-1, 1, (count, 2)) * RECTANGLE_HALF_SIDES
    return points


def _rectangle_moments(radius: float) -> Array:
    """The integrals of 1, x² and y² over the first quadrant of disc ∩ rectangle.

    The region is a sector between two right triangles, one against each side that cuts the disc.
    """
    length, width = RECTANGLE_HALF_SIDES
    radius = min(radius, np.hypot(length, width))
    start, stop = np.arccos(min(length / radius, 1)), np.arcsin(min(width / radius, 1))
    angle, skew = stop - start, (np.sin(2 * stop) - np.sin(2 * start)) / 2
    sector = radius**2 * np.array([4 * angle, angle + skew, angle - skew]) / 8
    sector[1:] *= radius**2
    rise, run = (np.sqrt(max(radius**2 - side**2, 0)) for side in (length, width))
    right = length * rise * np.array([1 / 2, length**2 / 4, rise**2 / 12])
    top = width * run * np.array([1 / 2, run**2 / 12, width**2 / 4])
    return sector + right + top


def rectangle_mass(radius: float) -> float:
    return float(_rectangle_moments(radius)[0] / np.prod(RECTANGLE_HALF_SIDES))


def rectangle_covariance(radius: float) -> Array:
    """At the origin: (r²/4) diag(1, 1, 0) up to r = 0.6, then tending to diag(3, 0.12, 0)."""
    area, along, across = _rectangle_moments(radius)
    return np.diag([along / area, across / area, 0.0])


SHAPES = {
    "circle": Shape(
        1, (1.0, 0.0, 0.0), sample_circle, circle_covariance, circle_mass, circle_shift
    ),
    # By Archimedes, the mean depth of a cap equals its share of the sphere's area.
    "sphere": Shape(2, (0.0, 0.0, 1.0), sample_sphere, sphere_covariance, sphere_mass, sphere_mass),
    "rectangle": Shape(
        2, (0.0, 0.0, 0.0), sample_rectangle, rectangle_covariance, rectangle_mass, lambda _: 0.0
    ),
}
