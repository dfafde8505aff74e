import numpy as np
import pytest

from lowdim.geometry.frozen_planes import Projector
from lowdim.systems.paraboloid import Paraboloid, tilted_normal


@pytest.mark.parametrize("radius", [0.5, 0.8, 2.0])
def test_exact_moments_match_a_sample(radius):
    surface = Paraboloid(0.9)
    points = surface.sample(200_000, np.random.default_rng(0))
    inside = points[np.linalg.norm(points, axis=1) <= radius]
    assert len(inside) / len(points) == pytest.approx(surface.ball_mass(radius), rel=0.02)
    np.testing.assert_allclose(inside.var(axis=0), np.diag(surface.ball_covariance(radius)), 0.03)


def test_remainders_bound_the_departure_from_a_power_law():
    for bend, radius, share in np.random.default_rng(1).random((300, 3)) * [1.7, 1, 1]:
        surface, normal = Paraboloid(bend), Projector(tilted_normal(np.arcsin(0.2 * share)))
        along, across = surface.scaling_remainders(radius, tilt=0.2)
        covariance = surface.ball_covariance(radius)
        assert abs(normal.orthogonal().trace(covariance) - radius**2 / 2) <= along
        assert abs(normal.trace(covariance) - bend**2 * radius**4 / 12) <= across


def test_density_bound_holds_at_the_rim():
    surface = Paraboloid(1.5)
    distances = np.linalg.norm(
        surface.sample(50_000, np.random.default_rng(2)) - [1, 0, 1.5], axis=1
    )
    for radius in (0.2, 1.0):
        assert np.mean(distances <= radius) >= surface.density_lower * radius**2
