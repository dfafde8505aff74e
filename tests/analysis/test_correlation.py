"""`correlation` against slopes that are known exactly."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import special, stats

from lowdim.analysis.correlation import correlation
from lowdim.analysis.errors import InputError
from lowdim.analysis.noise_bend import fit_noise
from lowdim.analysis.series import decorrelation_lag, delay_embedding
from lowdim.cli.samples import henon_series
from lowdim.systems.shapes import sample_circle


def circle_slope(radii):
    """On the unit circle E(r) = exp(-1/r²) I₀(1/r²)."""
    fine, coarse = special.i0e(np.power(radii, -2.0))
    return np.log(coarse / fine) / np.log(radii[1] / radii[0])


def circle(count, sd, seed=0, replicates=2):
    rng = np.random.default_rng(seed)
    return sample_circle(count, rng)[:, None] + sd * rng.standard_normal((count, replicates, 3))


def test_white_noise_in_five_dimensions_gives_nearly_five():
    result = correlation(np.random.default_rng(0).standard_normal((3000, 5)))
    assert result.dimension == pytest.approx(5, abs=0.4)
    for slope in (result.slope, result.coarser):
        fine, coarse = (1 + 2 / np.square(slope.radii)) ** -2.5
        exact = np.log(coarse / fine) / np.log(slope.radii[1] / slope.radii[0])
        assert slope.interval[0] <= exact <= slope.interval[1]
    assert result.coarser.width < 2


def test_the_noise_is_corrected_for():
    views, radii = circle(2000, 0.07), (0.1, 0.4)
    exact = circle_slope(radii)
    assert correlation(views, radii=radii).dimension == pytest.approx(exact, abs=0.04)
    means, sd = views.mean(axis=1), 0.07 / np.sqrt(2)
    assert correlation(means, radii=radii, noise_sd=sd).dimension == pytest.approx(exact, abs=0.04)
    assert correlation(means, radii=radii, noise_sd=0).dimension > exact + 0.2


def test_unknown_noise_is_found_in_single_views():
    rng = np.random.default_rng(1)
    points = np.pad(sample_circle(2000, rng), [(0, 0), (0, 5)]) + rng.normal(0, 0.03, (2000, 8))
    result = correlation(points)
    assert result.noise_sd == pytest.approx(0.03, rel=0.15)
    assert result.dimension == pytest.approx(1, abs=0.15)
    assert result.interval[0] <= circle_slope(result.radii) <= result.interval[1]


def test_the_fit_recovers_the_noise_from_an_exact_correlation_sum():
    radii, variance = np.geomspace(1e-3, 1, 21), 0.02**2
    widened = np.sqrt(radii**2 + 2 * variance)
    observed = (radii / widened) ** 3 * special.i0e(widened**-2)
    assert fit_noise(radii, observed, 10**6, 3) == pytest.approx(variance, rel=0.05)
    assert fit_noise(radii, special.i0e(radii**-2), 10**6, 3) == 0
    assert fit_noise(radii, (1 + 2 / radii**2) ** -1.5, 10**9, 3) == 0


def test_noise_that_fills_the_space_is_corrected_for_without_an_interval():
    rng = np.random.default_rng(4)
    result = correlation(
        henon_series(3000, rng) + rng.normal(0, 0.01, (3000, 1)), embedding=3, delay=1
    )
    assert result.noise_sd == pytest.approx(0.01, rel=0.2)
    assert result.dimension == pytest.approx(1.21, abs=0.08)
    assert "declare noise_sd" in result.no_interval


def test_the_interval_covers_at_radii_chosen_from_the_data():
    results = [correlation(circle(800, 0.02, seed), risk=0.2) for seed in range(25)]
    misses = sum(not r.interval[0] <= circle_slope(r.radii) <= r.interval[1] for r in results)
    assert misses <= stats.binom.ppf(0.999, 25, 0.2)
    assert max(result.slope.width for result in results) < 2


def test_the_cantor_set_has_its_fractional_dimension():
    digits = 2 * np.random.default_rng(2).integers(0, 2, (3000, 30))
    result = correlation(digits @ 3.0 ** -np.arange(1, 31), noise_sd=0)
    assert result.dimension == pytest.approx(np.log(2) / np.log(3), abs=0.03)
    assert result.interval[0] < result.dimension < result.interval[1]


@pytest.mark.parametrize("change", ["shift", "scale", "outlier", "duplicates"])
def test_a_flat_patch_stays_two_dimensional(change):
    rng = np.random.default_rng(3)
    patch = rng.random((400, 2)) @ np.linalg.qr(rng.standard_normal((30, 2))).Q.T
    result = correlation(
        {
            "shift": patch + 1e6,
            "scale": patch * 1e-6,
            "outlier": np.vstack([patch, np.full(30, 180)]),
            "duplicates": np.vstack([patch, patch[:40]]),
        }[change]
    )
    assert result.dimension == pytest.approx(2, abs=0.25)
    assert (result.interval is None) == (change == "duplicates") == ("40 rows" in repr(result))


def test_a_delay_embedding_finds_the_henon_attractor():
    series = henon_series(3000, np.random.default_rng(0))[:, 0]
    result = correlation(series, embedding=3, delay=1)
    assert result.dimension == pytest.approx(1.21, abs=0.08)
    assert result.interval is None
    assert result.theiler_window >= 2
    assert result.to_xarray()["interval"].isnull().all()
    assert result.plot(Figure()).get_suptitle() == result.headline()


def test_the_theiler_window_keeps_neighbours_in_time_from_passing_for_a_curve():
    time = np.arange(3000)[:, None] * 0.004
    torus = np.sin(time * np.sqrt([2, 3, 5, 7, 11, 13]) * 2.0)
    options = {"radii": (0.1, 0.2), "noise_sd": 0}
    blind, windowed = (
        correlation(torus, theiler_window=0, **options),
        correlation(torus, **options),
    )
    assert blind.dimension < 1.5 < 2.5 < windowed.dimension
    assert windowed.interval is None
    assert "time series" in windowed.no_interval


@pytest.mark.parametrize(
    ("stretch", "noise_sd", "cause"), [(10, None, "not isotropic"), (1, 0.001, "replicates show")]
)
def test_refuted_noise_gets_no_interval_and_radii_beyond_its_reach(stretch, noise_sd, cause):
    result = correlation(circle(1000, 0.01) * [1, 1, stretch], noise_sd=noise_sd)
    assert result.dimension == pytest.approx(circle_slope(result.radii), abs=0.05)
    assert result.interval is None
    assert cause in result.no_interval


def test_a_constant_feature_changes_nothing():
    views = circle(500, 0.05)
    assert correlation(np.pad(views, [(0, 0), (0, 0), (0, 4)])).slope == correlation(views).slope


@pytest.mark.parametrize("count", [50, 80])
def test_few_points_give_a_rough_slope_and_not_that_of_the_whole_cloud(count):
    result = correlation(np.random.default_rng(0).random((count, 2)))
    assert result.dimension == pytest.approx(1.8, abs=0.4)
    assert "Few pairs" in result.notes[0]


def test_a_dimension_beyond_the_points_reach_is_flagged():
    result = correlation(np.random.default_rng(0).standard_normal((512, 50)))
    assert "may be far above" in result.notes[0]


def test_embedding_and_lag():
    series = np.arange(6.0)[:, None]
    assert delay_embedding(series, 3, 2).tolist() == [[0, 2, 4], [1, 3, 5]]
    wave = np.cos(np.arange(5000) / 10)[:, None]
    assert decorrelation_lag(wave) == int(np.ceil(10 * np.arccos(1 / np.e)))


def test_no_answer_says_why():
    assert "50 distinct points" in correlation(circle(20, 0.01)).reason
    assert "50 distinct points" in correlation(np.ones((200, 3))).reason
    ordered = circle(500, 0.01)
    ordered = ordered[np.argsort(np.arctan2(ordered[:, 0, 1], ordered[:, 0, 0]))]
    assert "shuffle" in correlation(ordered[:, 1]).reason
    assert "below the noise" in correlation(circle(200, 0.1), radii=(0.01, 0.5)).reason


@pytest.mark.parametrize(
    "mistake",
    [
        {"radii": (2, 1)},
        {"delay": 2},
        {"embedding": 0},
        {"embedding": 900},
        {"theiler_window": 150},
    ],
)
def test_a_wrong_option_is_named(mistake):
    with pytest.raises(InputError, match=next(iter(mistake))):
        correlation(circle(200, 0.01), **mistake)
