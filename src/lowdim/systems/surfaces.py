"""The Swiss roll and the torus of Section 4.1. Each sampler also returns an angle, for colour."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

ROLL_ANGLES = (1.5 * np.pi, 4.5 * np.pi)
ROLL_HEIGHT = 21.0


def sample_swiss_roll(count: int, rng: np.random.Generator, scale: float) -> tuple[Array, Array]:
    """Points (t cos t, y, t sin t)/`scale`, with t and the centred height y uniform; and t."""
    along, across = rng.random((count, 2)).T
    angle = ROLL_ANGLES[0] + along * (ROLL_ANGLES[1] - ROLL_ANGLES[0])
    height = ROLL_HEIGHT * (across - 0.5)
    return np.column_stack([angle * np.cos(angle), height, angle * np.sin(angle)]) / scale, angle


def sample_torus(
    count: int, rng: np.random.Generator, major_radius: float, minor_radius: float
) -> tuple[Array, Array]:
    """Points uniform in area on a ring torus about the z axis; and their major angles."""
    if not 0 < minor_radius < major_radius:
        raise ValueError(
            f"A ring torus needs 0 < minor radius < major radius; got {minor_radius} and "
            f"{major_radius}."
        )
    major, minor, coin = rng.random((count, 3)).T
    major, minor = 2 * np.pi * major, 2 * np.pi * minor
    # Area has density ∝ 1 + (r/R) cos v. Reflecting a rejected v to π - v supplies exactly the
    # density that the mirror point lacks, so no draw is wasted.
    minor = np.where(coin < 1 + minor_radius / major_radius * np.cos(minor), minor, np.pi - minor)
    ring = major_radius + minor_radius * np.cos(minor)
    points = [ring * np.cos(major), ring * np.sin(major), minor_radius * np.sin(minor)]
    return np.column_stack(points), major
