import numpy as np
import pytest
from scipy.stats import ortho_group

from lowdim.geometry.denoise import denoise
from lowdim.geometry.local_fits import patch_moves
from lowdim.geometry.moments import principal_axes
from lowdim.geometry.shrinkage import fit_shrinkage, kept_shares
from lowdim.systems.shapes import sample_circle, sample_sphere


def observe(clean, noise_sd, rng):
    return clean + noise_sd * rng.standard_normal(clean.shape)


def error_ratio(cleaned, noisy, clean):
    return np.linalg.norm(cleaned - clean) / np.linalg.norm(noisy - clean)


def test_a_query_lands_on_the_nearest_point_of_an_exact_parabola():
    along = np.linspace(-1, 1, 41)
    curve = np.column_stack([along, 0.4 * along**2])
    foot, normal = np.array([0.5, 0.1]), np.array([-0.4, 1]) / np.hypot(0.4, 1)
    query = foot + 1e-3 * normal
    move = patch_moves((curve - query)[None], noise_variance=1e-6)[0]
    np.testing.assert_allclose(query + move, foot, atol=1e-6)


@pytest.mark.parametrize("in_sample", [False, True])
def test_factors_are_the_least_squares_ones_of_a_spiked_sample(in_sample):
    rng = np.random.default_rng(0)
    count, ambient, cross, square, factors = 300, 150, 0, 0, []
    for _ in range(12):
        clean = np.zeros((2 * count, ambient))
        clean[:, 0] = np.sqrt(2) * rng.standard_normal(2 * count)
        noisy = observe(clean, 1, rng)
        axes = principal_axes(noisy[:count])
        rows = slice(count) if in_sample else slice(count, None)
        scores = noisy[rows] @ axes.axes[:, 0]
        cross, square = cross + scores @ clean[rows] @ axes.axes[:, 0], square + scores @ scores
        factors.append(kept_shares(axes.variances[0], 1, ambient / count, in_sample))
    assert np.mean(factors) == pytest.approx(cross / square, abs=0.04)  # Wiener's would be 0.73


@pytest.mark.parametrize("in_sample", [False, True])
@pytest.mark.parametrize("decay", [1, 0.95])
def test_wide_data_are_not_harmed_and_the_error_is_estimated(in_sample, decay):
    """With fewer points than features, the pilot's span misses much of the signal."""
    rng = np.random.default_rng(1)
    clean = rng.standard_normal((200, 300)) * decay ** np.arange(300)
    noisy = observe(clean, 0.5, rng)
    rows = slice(100) if in_sample else slice(100, None)
    result = denoise(noisy[:100], 0.5, rng, None if in_sample else noisy[rows])
    ratio = error_ratio(result.points, noisy[rows], clean[rows])
    assert ratio < (1 if decay == 1 else 0.5)
    assert result.estimated_error_ratio == pytest.approx(ratio, abs=0.05)


@pytest.mark.parametrize(
    ("sample", "dimension", "noise_sd"),
    [(sample_circle, 1, 1e-4), (sample_circle, 1, 0.05), (sample_sphere, 2, 0.01)],
)
def test_a_sample_cleans_itself_nearly_to_the_limit(sample, dimension, noise_sd):
    rng = np.random.default_rng(2)
    clean = sample(1200, rng)
    noisy = observe(clean, noise_sd, rng)
    result = denoise(noisy, noise_sd, rng)
    ratio = error_ratio(result.points, noisy, clean)
    assert ratio == pytest.approx(np.sqrt(dimension / 3), abs=0.05)
    assert result.estimated_error_ratio == pytest.approx(ratio, abs=0.1)
    assert sum(result.weights.values()) == pytest.approx(1)


def test_local_fits_beat_global_shrinkage_on_a_curve_through_many_dimensions():
    rng = np.random.default_rng(3)
    clean = np.cos(np.outer(rng.uniform(0, np.pi, 700), np.arange(1, 41)))
    clean /= np.arange(1, 41)
    noisy = observe(clean, 0.002, rng)
    linear = fit_shrinkage(principal_axes(noisy[100:]), 0.002).apply(noisy[:100])
    assert error_ratio(linear, noisy[:100], clean[:100]) > 0.95
    cleaned = denoise(noisy[100:], 0.002, rng, noisy[:100]).points
    assert error_ratio(cleaned, noisy[:100], clean[:100]) < 0.5


def test_outliers_move_no_further_than_noise_could():
    rng = np.random.default_rng(4)
    pilot = observe(sample_circle(300, rng), 0.01, rng)
    outliers = np.array([[1, 0, 2], [1.5, 0, 0], [300, 200, 0]])
    moves = denoise(pilot, 0.01, rng, outliers).points - outliers
    assert np.linalg.norm(moves, axis=1).max() < 5 * 0.01


def test_rotation_translation_and_scale_commute_with_the_fits():
    rng = np.random.default_rng(5)
    pilot = observe(sample_sphere(2000, rng), 0.01, rng)
    near = pilot[np.argsort(np.linalg.norm(pilot - pilot[0], axis=1))[:60]]
    offsets, turn = (near[1:] - near[0])[None], 1e3 * ortho_group.rvs(3, random_state=rng)
    expected = patch_moves(offsets, 1e-4) @ turn
    np.testing.assert_allclose(patch_moves(offsets @ turn, 100), expected, atol=1e-6)
    flat = pilot * [1, 0.01, 0.01]
    expected = fit_shrinkage(principal_axes(flat), 0.004).apply(flat) @ turn + 7
    moved = flat @ turn + 7
    np.testing.assert_allclose(fit_shrinkage(principal_axes(moved), 4).apply(moved), expected)


def test_degenerate_and_bad_input():
    rng = np.random.default_rng(6)
    points = np.repeat(rng.standard_normal((2, 4)), 50, axis=0)
    np.testing.assert_array_equal(denoise(points, 0, rng).points, points)
    np.testing.assert_allclose(denoise(points, 0.01, rng).points, points, atol=1e-3)
    np.testing.assert_allclose(denoise(np.ones((30, 40)), 1, rng).points, 1)
    with pytest.raises(ValueError, match="noise_sd"):
        denoise(points, -1, rng)
    with pytest.raises(ValueError, match="two points"):
        denoise(points[:1], 1, rng)
