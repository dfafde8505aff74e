"""The all-pairs energy interval, its grid of distances and its sampling of pairs."""

import tracemalloc

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist, pdist

from lowdim.geometry.energy import slope_interval
from lowdim.geometry.noise import NoiseInterval
from lowdim.geometry.pair_sums import DistanceGrid, sum_pairs
from lowdim.geometry.sharp_energy import (
    energy_estimates,
    resolution_factor,
    sharp_energy_intervals,
)
from lowdim.systems.cantor import Cantor
from lowdim.systems.energy_laws import Cube, Mixture
from lowdim.systems.views import averaged_views


def kernel(points, squared_radius, variance):
    bandwidth = squared_radius - 2 * variance
    peak = (squared_radius / bandwidth) ** (points.shape[1] / 2)
    return peak * np.exp(-cdist(points, points, "sqeuclidean") / (2 * bandwidth))


def oracle(points, radius, variance, risk):
    """The interval of the proof at a known variance, from the whole Gram matrix."""
    count, ambient = points.shape
    squared = max(radius**2, resolution_factor(count, ambient) * variance)
    gram = kernel(points, squared, variance)
    peak, mean, level = gram[0, 0], gram.mean(), np.log(4 / (0.65 * risk))
    delta = np.sqrt(peak / count) * (1 + np.sqrt(np.log(5 / risk)))
    spread = gram.mean(1).std(ddof=1) + (peak * mean) ** 0.25 * delta * (1 - 1 / count) ** -0.5
    span = np.sqrt(peak) * (np.sqrt(mean) + delta)
    margin = 2 * (spread * np.sqrt(2 * level / count) + 7 * span * level / (3 * (count - 1)))
    lower = (mean - margin - delta**2) * (radius**2 / squared) ** (ambient / 2)
    return max(lower, 0), min(mean + margin, 1)


def test_grid_encloses_the_kernel_at_every_distance():
    rng = np.random.default_rng(0)
    bandwidths = np.array([1e-4, 3e-3, 0.7])
    grid = DistanceGrid.covering(bandwidths)
    tables = np.vstack([grid.below(bandwidths), grid.above(bandwidths)])
    for squared in [0, *grid.nodes[[1, 64, -1]], 1e300, *10 ** rng.uniform(-7, 3, 1000)]:
        sums = sum_pairs(np.array([[0], [np.sqrt(squared)]]), grid, tables, 2, rng)
        below, above = np.split(sums.row_sums / 2, 2)
        exact = np.exp(-squared / (2 * bandwidths))
        assert np.all(below <= exact * (1 + 1e-12))
        assert np.all(exact <= above * (1 + 1e-12))
        assert np.all(above - below < 1e-4)


def test_sampled_partners_are_uniform_among_the_other_points():
    rng, points = np.random.default_rng(1), np.array([[0.0], [1], [3], [7]])
    grid = DistanceGrid.covering(np.array([0.5]))  # whole numbers below 64 are nodes
    weights = sum(
        sum_pairs(points, grid, np.empty((0, len(grid.nodes))), 8, rng).weights for _ in range(1500)
    )
    assert grid.nodes[weights > 0] == pytest.approx(np.sort(pdist(points) ** 2))
    assert stats.chisquare(weights[weights > 0]).pvalue > 0.001


@pytest.mark.parametrize("window", [0, 7])
def test_estimates_are_the_mean_over_pairs_outside_the_window(window):
    rng = np.random.default_rng(2)
    walk = rng.standard_normal((600, 4)).cumsum(axis=0)
    estimates = energy_estimates(walk, [0.5, 2, 9], 0.2, rng, theiler_window=window)
    apart = np.triu_indices(600, window + 1)
    assert np.isnan(estimates[0])
    assert estimates[1:] == pytest.approx(
        [kernel(walk, squared, 0.2)[apart].mean() for squared in (4, 81)], rel=1e-3
    )
    sampled = energy_estimates(walk, [9], 0.2, rng, theiler_window=window, max_pairs=200_000)
    assert sampled == pytest.approx(estimates[2], rel=0.03)


def test_interval_at_a_known_variance_is_that_of_the_proof():
    rng = np.random.default_rng(3)
    points = averaged_views(Cantor().sample(1000, rng), 0.05, rng)
    result = sharp_energy_intervals(points, [0.2], NoiseInterval(0.0025, 0.0025), 0.05, rng)
    assert np.r_[result.lower, result.upper] == pytest.approx(
        oracle(points, 0.2, 0.0025, 0.05), abs=1e-4
    )


@pytest.mark.parametrize("radius", [0.12, 0.158, 0.3], ids=["below", "mixed", "resolved"])
def test_sampled_interval_is_that_of_the_proof(radius):
    count, partners, risk = 4000, 8, 0.05
    rng, law = np.random.default_rng(3), Mixture((0.8, 0.2), (0, 2), (0, 0.1), 1, 2)
    points, noise = averaged_views(law.sample(count, rng), 0.1, rng), NoiseInterval(0.009, 0.011)
    result = sharp_energy_intervals(
        points, [radius], noise, risk, np.random.default_rng(0), max_pairs=count * partners
    )
    steps = np.random.default_rng(0).integers(1, count, (count, partners), dtype=np.int32)
    others = points[(np.arange(count)[:, None] + steps) % count]
    squared = np.sum((others - points[:, None]) ** 2, axis=2)

    variances = np.linspace(noise.lower, noise.upper, 20_001)
    rho = np.maximum(radius**2, 2.5 * variances)  # ρ², which at q = 2 is also ρ^q
    bands = rho - 2 * variances
    peaks = rho / bands
    narrow, wide = (np.exp(-squared / (2 * b)).mean(axis=1) for b in (bands.min(), bands.max()))
    eta = np.sqrt(np.log(20 / risk) / (2 * partners * (count - 1)))
    p_low, p_high = (np.sqrt(wide.mean()) - eta) ** 2, (np.sqrt(narrow.mean() + eta**2) + eta) ** 2
    v_low = rho[0] / bands.max() * (p_low + (1 - p_low) / count)
    v_high = rho[-1] / bands.min() * (p_high + (1 - p_high) / count)
    delta = np.sqrt(peaks[-1] / count) * (1 + np.sqrt(np.log(5 / risk)))
    top, bottom = peaks[-1] * wide, peaks[0] * narrow
    unseen = np.linalg.norm(top - bottom) / 2 + (peaks[-1] * v_high) ** 0.25 * delta * count**0.5
    spread = np.std(top + bottom, ddof=1) / 2 + unseen / np.sqrt(count - 1) + peaks[-1] * eta
    span, level = np.sqrt(peaks[-1]) * (np.sqrt(v_high) + delta), np.log(4 / (0.65 * risk))
    margin = 2 * (spread * np.sqrt(2 * level / count) + 7 * span * level / (3 * (count - 1)))
    expected = [radius**2 / rho[-1] * (v_low - margin - delta**2), min(v_high + margin, 1)]
    assert np.r_[result.lower, result.upper] == pytest.approx(expected, abs=3e-4)


@pytest.mark.parametrize("max_pairs", [10**6, 20_000, 1000])
def test_interval_contains_the_oracle_interval_of_every_admitted_variance(max_pairs):
    # The radii fall below, inside and above the range √(κL) to √(κU).
    rng = np.random.default_rng(4)
    for _ in range(25):
        ambient = rng.choice([1, 2, 3, 12])
        law = Mixture((0.6, 0.4), (0, 2), (0.01, 0.1), 1, ambient)
        points = averaged_views(law.sample(500, rng), 0.1, rng)
        noise = NoiseInterval(0.01 * rng.uniform(0.7, 1), 0.01 * rng.uniform(1, 1.3))
        radius = np.sqrt(resolution_factor(500, ambient) * 0.01 * 2 ** rng.uniform(-0.6, 2))
        result = sharp_energy_intervals(points, [radius], noise, 0.05, rng, max_pairs=max_pairs)
        for variance in np.linspace(noise.lower, noise.upper, 3):
            lower, upper = oracle(points, radius, variance, 0.05)
            assert result.lower <= lower
            assert result.upper >= upper


def test_coverage_is_nearly_tight_where_the_row_means_vary_most():
    rng, law = np.random.default_rng(5), Mixture((0.8, 0.2), (0, 9), (0, 0), 1, 1)
    truth, errors = law.energy(1), []
    for _ in range(300):
        result = sharp_energy_intervals(law.sample(1000, rng), [1], NoiseInterval(0, 0), 0.5, rng)
        errors.append(2 * abs(result.estimate - truth) / (result.upper - result.lower))
        assert result.lower <= truth <= result.upper
    assert max(errors) > 0.5


def test_no_point_estimate_below_the_resolution():
    rng, law = np.random.default_rng(6), Cantor()
    points = averaged_views(law.sample(4000, rng), 0.05, rng)
    radii = np.sqrt([0.001, 2.5 * 0.0025, 0.01, 0.1])
    result = sharp_energy_intervals(points, radii, NoiseInterval(0.0024, 0.0026), 0.05, rng)
    assert list(result.resolved) == list(np.isfinite(result.estimate)) == [False, False, True, True]
    assert np.all((result.lower > 0) & (result.lower < law.energy(radii)))
    assert np.all(law.energy(radii) < result.upper)
    assert np.isnan(slope_interval(result, 0, 3).estimate)


def test_intervals_follow_similarities():
    rng = np.random.default_rng(7)
    points = averaged_views(Cube(2).sample(800, rng), 0.02, rng)
    moved = 1e3 * points @ stats.ortho_group.rvs(3, random_state=0) + 1e6
    before = sharp_energy_intervals(points, [0.2, 0.5], NoiseInterval(3e-4, 5e-4), 0.05, rng)
    after = sharp_energy_intervals(moved, [200, 500], NoiseInterval(300, 500), 0.05, rng)
    assert np.allclose([after.lower, after.upper], [before.lower, before.upper], rtol=1e-8)


@pytest.mark.filterwarnings("error")
def test_large_q_neither_overflows_nor_loses_its_power():
    rng, law = np.random.default_rng(8), Cube(1, 1000)
    points, radii = averaged_views(law.sample(800, rng), 0.003, rng), [1e-3, 0.03, 0.3]
    result = sharp_energy_intervals(points, radii, NoiseInterval(8.9e-6, 9.1e-6), 0.05, rng)
    assert np.all((result.lower <= law.energy(radii)) & (law.energy(radii) <= result.upper))
    assert result.upper[2] < 1.7 * result.lower[2]
    vague = sharp_energy_intervals(points, radii, NoiseInterval(0, 1), 0.05, rng)
    assert np.all((vague.lower == 0) & (vague.upper == 1))


def test_memory_is_linear():
    rng = np.random.default_rng(9)
    points, noise = rng.random((20_000, 2)), NoiseInterval(0, 0)
    sharp_energy_intervals(points[:9], [0.1], noise, 0.05, rng)  # compile first
    tracemalloc.start()
    sharp_energy_intervals(points, [0.1], noise, 0.05, rng, max_pairs=2**22)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"points": np.ones(5)}, "shape"),
        ({"points": np.full((5, 2), np.inf)}, "finite"),
        ({"radii": [0.1, -1]}, "positive"),
        ({"noise": NoiseInterval(2, 1)}, "lower <= upper"),
        ({"risk": 1}, "probability"),
        ({"max_pairs": 3}, "at least"),
    ],
)
def test_bad_input_is_named(change, message):
    good = {"points": np.eye(5), "radii": [1], "noise": NoiseInterval(0, 0), "risk": 0.05}
    with pytest.raises(ValueError, match=message):
        sharp_energy_intervals(**good | change, rng=np.random.default_rng(0))
