"""The mass-slope and radial estimators, and the exact failures of Appendix G.4."""

from fractions import Fraction

import numpy as np
import pytest

from lowdim.geometry.abstention import Reason
from lowdim.geometry.fractal import mass_slope, radial_dimension, radial_moment
from lowdim.geometry.localisation import distances_from, view_margin
from lowdim.geometry.schedules import scheduled_epoch
from lowdim.systems.cantor import DIMENSION, Cantor, endpoint_moments
from lowdim.systems.energy_laws import Cube
from lowdim.systems.views import averaged_views

END = [-0.5, 0, 0]


def test_radial_inversion_fails_exactly_at_the_cantor_endpoint():
    second_moment, variance = endpoint_moments()
    assert radial_dimension(second_moment) == Fraction(6, 5)
    assert radial_dimension(variance) == Fraction(2, 7)
    distances = distances_from(END, Cantor().sample(100_000, np.random.default_rng(0)))
    assert radial_moment(distances, 1 / 9, 0, 0.05).dimension == pytest.approx(1.2, abs=0.04)


def test_adjacent_radii_give_a_zero_mass_slope():
    distances = distances_from(END, Cantor().sample(10_000, np.random.default_rng(0)))
    assert mass_slope(distances, 1 / 27, 2 / 27, 0).dimension == 0


def test_scheduled_mass_slope_finds_the_cantor_dimension():
    rng, count = np.random.default_rng(1), 3**11
    epoch = scheduled_epoch(count, 3 / 11)
    fine, coarse, views = epoch.radius, epoch.radius ** (1 / 3), epoch.views
    points = averaged_views(Cantor().sample(count, rng), 0.01, rng, views)
    margin = view_margin(0.01**2 / views, 3, count, 0.01)
    slope = mass_slope(distances_from(END, points), fine, coarse, margin)
    assert slope.dimension == pytest.approx(DIMENSION, abs=0.04)


@pytest.mark.parametrize("noise_sd", [0, 0.002])
def test_radial_bound_covers_in_a_disk(noise_sd):
    rng, errors = np.random.default_rng(2), []
    for _ in range(100):
        points = averaged_views(Cube(2).sample(2000, rng), noise_sd, rng)
        margin = view_margin(noise_sd**2, 3, 2000, 0.01)
        result = radial_moment(distances_from(np.zeros(3), points), 0.4, margin, 0.04)
        errors.append(abs(result.moment - 0.5) / result.error)
        assert result.dimension_bounds[0] < result.dimension < result.dimension_bounds[1]
    assert 0.1 < max(errors) < 1


def test_radial_bound_is_nearly_tight_for_a_two_point_law():
    rng = np.random.default_rng(3)
    results = [radial_moment(rng.integers(2, size=400), 1, 0, 0.2) for _ in range(1000)]
    assert 0.01 < np.mean([abs(one.moment - 0.5) > one.error for one in results]) < 0.2


def test_abstentions():
    assert mass_slope([0.5], 0.1, 1, 0.2).reason == Reason.UNRESOLVED
    assert mass_slope([0.5], 0.1, 1, 0).reason == Reason.TOO_FEW_POINTS
    assert radial_moment([0.5], 0.1, 0.2, 0.05).reason == Reason.UNRESOLVED
    assert radial_moment([0.5], 0.1, 0, 0.05).reason == Reason.TOO_FEW_POINTS
