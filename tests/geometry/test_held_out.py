import numpy as np
import pytest
from scipy.spatial import KDTree

from lowdim.geometry.held_out import typical_spectrum
from lowdim.geometry.ladder import nearest
from lowdim.geometry.whitening import fit_whitening


@pytest.mark.parametrize(("neighbours", "features"), [(12, 3), (30, 100), (200, 20)])
def test_white_noise_gives_a_flat_spectrum_at_its_variance(neighbours, features):
    patches = 3 * np.random.default_rng(0).normal(size=(300, neighbours, features))
    np.testing.assert_allclose(typical_spectrum(patches), 9, rtol=0.15)


def test_curvature_is_removed():
    rng = np.random.default_rng(0)
    x, y = rng.uniform(-1, 1, (2, 30, 4000))
    patches = np.stack([x, 0.8 * y, 0.5 * x * y], axis=-1)
    spectrum = typical_spectrum(patches)
    np.testing.assert_allclose(spectrum[:2], [1 / 3, 0.64 / 3], rtol=0.03)
    assert spectrum[2] < 0.01 * patches[..., 2].var()


@pytest.mark.parametrize("k", [5, 700])
def test_streamed_neighbours_match_a_tree(k):
    points = np.random.default_rng(0).normal(size=(1000, 4))
    found = nearest(points[:20], np.array_split(points, 7), k)
    distances, positions = KDTree(points).query(points[:20], k)
    np.testing.assert_array_equal(found.positions, positions)
    np.testing.assert_allclose(found.distances, distances, atol=1e-6)


@pytest.mark.parametrize(("draws", "features"), [(4000, 8), (100, 200)])
def test_whitening_levels_fresh_noise_and_can_be_undone(draws, features):
    rng = np.random.default_rng(0)
    sd = np.r_[30, 10, np.ones(features - 2)]
    whitening = fit_whitening(sd * rng.normal(size=(draws, features)))
    fresh = sd * rng.normal(size=(4000, features))
    assert whitening.variance == pytest.approx(1, rel=0.1)
    top = np.linalg.eigvalsh(np.cov(whitening.apply(fresh), rowvar=False))[-1]
    assert top < 2 * (1 + features / draws)
    np.testing.assert_allclose(whitening.undo(whitening.apply(fresh)), fresh, atol=1e-9)
