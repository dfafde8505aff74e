"""Theorem 4: energy and slope intervals from disjoint pairs, and their schedules."""

import numpy as np
import pytest
from scipy import stats

from lowdim.geometry.abstention import Reason
from lowdim.geometry.energy import EnergyIntervals, log_slope, slope_interval
from lowdim.geometry.noise import NoiseInterval
from lowdim.geometry.paired_energy import (
    AffineSchedule,
    BoundedSchedule,
    cutoff_tail,
    paired_energy_intervals,
    scheduled_slope,
)
from lowdim.systems.cantor import Cantor
from lowdim.systems.energy_laws import Cube, Mixture, Ring
from lowdim.systems.views import averaged_views


def pairs(law, count, noise_sd, rng):
    return averaged_views(law.sample(2 * count, rng), noise_sd, rng).reshape(2, count, -1)


def slope(lower, upper):
    lower, upper = np.array(lower), np.array(upper)
    energies = EnergyIntervals(np.array([1.0, 2]), lower, lower, upper, np.ones(2, bool), 3)
    return slope_interval(energies, 0, 1)


def test_analytic_branch_is_equations_126_to_128():
    rng = np.random.default_rng(0)
    first, second = pairs(Cube(), 5000, 0.02, rng)
    result = paired_energy_intervals(
        first, second, [0.1, 0.2], NoiseInterval(3e-4, 5e-4), 0.05, rng, cutoff=1
    )
    level = np.log(12 * 2 / 0.05)
    for bound, variance, sign in [(result.lower, 3e-4, -1), (result.upper, 5e-4, 1)]:
        peak = (0.01 / (0.01 - 2 * variance)) ** 1.5
        values = peak * np.exp(-np.sum((first - second) ** 2, 1) / (0.02 - 4 * variance))
        margin = np.sqrt(2 * values.var(ddof=1) * level / 5000) + 7 * peak * level / (3 * 4999)
        assert bound[0] == pytest.approx(values.mean() + sign * margin)


@pytest.mark.parametrize("fourier", [False, True])
def test_both_branches_cover_and_are_not_slack(fourier):
    rng, law, noise = np.random.default_rng(1), Cube(), NoiseInterval(0.05**2, 0.05**2)
    errors = []
    for _ in range(150):
        result = paired_energy_intervals(
            *pairs(law, 5000, 0.05, rng), [0.2], noise, 0.05, rng, cutoff=22, force_fourier=fourier
        )
        assert result.resolved[0] != fourier
        errors.append(2 * (result.estimate - law.energy(0.2)) / (result.upper - result.lower))
    assert 0.3 < np.abs(errors).max() < 1
    assert abs(np.mean(errors)) < 0.05  # without the noise correction it is below -1


def test_cutoff_tail_is_needed_and_exact_for_an_atom():
    rng, atom = np.random.default_rng(2), np.zeros((20_000, 3))
    result = paired_energy_intervals(
        atom, atom, [0.1], NoiseInterval(0, 0), 0.05, rng, cutoff=15, force_fourier=True
    )
    assert result.estimate == pytest.approx(stats.chi2.cdf(2.25, 3), abs=0.01)
    assert cutoff_tail(0.1, 15, 3) == pytest.approx(stats.chi2.sf(2.25, 3))
    assert result.upper == 1


def test_analytic_intervals_follow_similarities():
    rng = np.random.default_rng(3)
    points = pairs(Ring(), 500, 0.02, rng)
    moved = 5 * points @ stats.ortho_group.rvs(3, random_state=0) - 3
    before = paired_energy_intervals(*points, [0.5], NoiseInterval(3e-4, 5e-4), 0.05, rng, cutoff=1)
    after = paired_energy_intervals(
        *moved, [2.5], NoiseInterval(75e-4, 125e-4), 0.05, rng, cutoff=1
    )
    assert np.allclose([after.lower, after.upper], [before.lower, before.upper])


def test_overstated_noise_leaves_no_energy():
    atom = np.zeros((1000, 3))
    result = paired_energy_intervals(
        atom, atom, [1], NoiseInterval(0.2, 0.2), 0.05, np.random.default_rng(0), cutoff=1
    )
    assert result.reason == Reason.INCOMPATIBLE


def test_slope_interval_is_equation_130():
    plain = slope([0.1, 0.4], [0.2, 0.4])
    assert (plain.lower, plain.upper, plain.estimate) == pytest.approx((1, 2, 2))
    vacuous = slope([0, 0], [0.2, 0.4])
    assert (vacuous.lower, vacuous.upper, vacuous.uncapped_upper) == (0, 3, np.inf)
    assert np.isnan(vacuous.estimate)
    assert slope([0.01, 0.5], [0.02, 0.6]).reason == Reason.INCOMPATIBLE


def test_every_law_has_its_slope_between_zero_and_q():
    rng, radii = np.random.default_rng(4), np.geomspace(1e-3, 10, 30)
    for _ in range(50):
        law = Mixture(rng.dirichlet(np.ones(3)), rng.random(3), rng.random(3) ** 4, 3, 3)
        energy = law.energy(radii)
        slopes = log_slope(energy[:-1], energy[1:], radii[1] / radii[0])
        assert np.all((slopes >= 0) & (slopes <= 3))


@pytest.mark.parametrize(
    ("schedule", "radius"),
    [(AffineSchedule(), np.log(2**15 + 1) ** -0.25), (BoundedSchedule(1.0), 15**-0.1)],
)
def test_schedules_cover_their_finite_scale_slope(schedule, radius):
    rng, law = np.random.default_rng(5), Cantor(2.0)
    points = averaged_views(law.sample(3 * 2**15, rng), 0.03, rng)
    assert schedule.plan(points[: 2**15]).radius == pytest.approx(radius)
    target = log_slope(*law.energy([radius, radius**0.5]), radius**-0.5)
    result = scheduled_slope(points, schedule, rng)
    assert result.lower < target < result.upper
    if isinstance(schedule, AffineSchedule):
        assert result.estimate == pytest.approx(target, abs=0.02)
        assert result.width < 1


def test_bounded_schedule_holds_its_estimate_between_epochs():
    points = Cube(3).sample(5000, np.random.default_rng(6))
    early, late = (
        scheduled_slope(points[:count], BoundedSchedule(0.5), np.random.default_rng(0))
        for count in (3 * 1024, 5000)
    )
    assert early == late


def test_schedules_refuse_constants_outside_the_theorem():
    with pytest.raises(ValueError, match="1/2"):
        AffineSchedule(cutoff_growth=0.5)
    with pytest.raises(ValueError, match="1/4"):
        BoundedSchedule(1.0, radius_decay=0.21)
