"""Noise intervals from one view of each point."""

import numpy as np
import pytest
from scipy import stats

from lowdim.geometry.abstention import Abstention, Reason
from lowdim.geometry.single_view_noise import (
    affine_noise_interval,
    bounded_noise_interval,
    gaussian_maximum_quantiles,
    sharp_noise_interval,
)
from lowdim.systems.energy_laws import Cube
from lowdim.systems.views import averaged_views

AFFINE = [affine_noise_interval, sharp_noise_interval]


def miss_rates(interval, law, trials=1000, count=200, noise_sd=0.01):
    """How often σ² is below the interval, and above it. An abstention is no miss."""
    rng = np.random.default_rng(0)
    results = [interval(averaged_views(law(count, rng), noise_sd, rng)) for _ in range(trials)]
    results = [one for one in results if not isinstance(one, Abstention)]
    return (
        sum(noise_sd**2 < one.lower for one in results) / trials,
        sum(noise_sd**2 > one.upper for one in results) / trials,
    )


def test_affine_interval_is_equation_118():
    points = np.random.default_rng(0).standard_normal((500, 3))
    scatter = 499 * np.linalg.eigvalsh(np.cov(points.T))[0]
    floor = np.sqrt(497) - np.sqrt(3) - np.sqrt(2 * np.log(40))
    interval = affine_noise_interval(points, 0.05)
    assert interval.lower == pytest.approx(scatter / stats.chi2.ppf(0.975, 499))
    assert interval.upper == pytest.approx(scatter / floor**2)


@pytest.mark.parametrize("method", AFFINE)
def test_affine_intervals_spend_their_budget_and_no_more(method):
    # With one normal direction the lower end is almost exact: it misses at about risk/2.
    below, above = miss_rates(lambda points: method(points, 0.2), Cube(2).sample)
    assert 0.05 < below < 0.13
    assert above < 0.1


def test_sharp_interval_covers_with_many_normal_directions():
    below, above = miss_rates(
        lambda points: sharp_noise_interval(points, 0.2, codimension=7), Cube(1, 8).sample
    )
    assert 0.02 < below < 0.13
    assert 0 < above < 0.1


def test_sharp_interval_is_narrower():
    rng = np.random.default_rng(0)
    points = averaged_views(Cube().sample(30_000, rng), 0.03, rng)
    paper, sharp = (method(points, 0.025).width for method in AFFINE)
    assert sharp < paper / 1.5


@pytest.mark.parametrize("method", AFFINE)
def test_noise_free_sphere_breaks_the_affine_premise(method):
    sphere = stats.uniform_direction(3).rvs(100_000, random_state=0)
    interval = method(sphere, 0.05)
    assert (interval.lower, interval.upper) == pytest.approx((1 / 3, 1 / 3), rel=0.04)
    assert bounded_noise_interval(sphere, 1, 0.05).lower == 0


@pytest.mark.parametrize("method", AFFINE)
@pytest.mark.parametrize("noise_sd", [0, 0.05])
def test_affine_intervals_follow_similarities(method, noise_sd):
    rng = np.random.default_rng(1)
    points = averaged_views(Cube().sample(500, rng), noise_sd, rng)
    moved = 7 * points @ stats.ortho_group.rvs(3, random_state=0) + 100
    before, after = method(points, 0.05), method(moved, 0.05)
    assert (after.lower, after.upper) == pytest.approx(
        (49 * before.lower, 49 * before.upper), abs=1e-20, rel=1e-9
    )


@pytest.mark.parametrize("method", AFFINE)
def test_a_very_far_point_does_not_drown_the_noise_in_rounding(method):
    rng = np.random.default_rng(2)
    points = averaged_views(Cube().sample(500, rng), 0.01, rng)
    points[7, 0] = 1e9
    interval = method(points @ stats.ortho_group.rvs(3, random_state=0), 0.05)
    assert interval.lower <= 1e-4 <= interval.upper


def test_bounded_interval_is_exact_for_a_point_mass():
    rates = miss_rates(
        lambda points: bounded_noise_interval(points, 0, 0.2), lambda n, _: np.zeros((n, 1))
    )
    assert rates == pytest.approx((0.1, 0.1), abs=0.03)


def test_bounded_interval_covers_at_the_edge_of_its_premise():
    below, above = miss_rates(
        lambda points: bounded_noise_interval(points, 0.01, 0.2),
        lambda n, _: np.full((n, 1), 0.01),
    )
    assert 0.02 < below < 0.1
    assert above < 0.1


def test_maximum_quantiles_stay_finite():
    low, high = gaussian_maximum_quantiles(2**30, 31.0**-4 / 8)
    assert 5 < low < high < 10
    levels = (2 * stats.norm.cdf(gaussian_maximum_quantiles(50, 0.1)) - 1) ** 50
    assert levels == pytest.approx([0.05, 0.95])


def test_abstentions_and_errors():
    rng = np.random.default_rng(0)
    for method in AFFINE:
        assert method(rng.random((5, 3)), 0.05).reason == Reason.TOO_FEW_POINTS
        with pytest.raises(ValueError, match="finite"):
            method(np.full((50, 3), np.nan), 0.05)
    plane = averaged_views(Cube(2).sample(500, rng), 0.01, rng)
    assert sharp_noise_interval(plane, 0.05, codimension=2).reason == Reason.INCOMPATIBLE
