import numpy as np
import pytest
from scipy import stats

from lowdim.geometry import haar
from lowdim.geometry.abstention import Abstention
from lowdim.geometry.localisation import distances_from, localise, pair_margin, view_margin


def test_the_two_margins_are_the_papers():
    assert pair_margin(0.25, 9, 10, 10 / np.e**8) == pytest.approx(np.sqrt(2) * 0.5 * (3 + 4))
    assert view_margin(0.25, 9, 9, 10 / np.e**8) == pytest.approx(2 * 0.5 * (3 + 4))


@pytest.mark.parametrize("margin_of", [pair_margin, view_margin])
def test_margins_cover_every_distance_error(margin_of):
    """Points on top of the anchor are the worst case, as all the noise counts."""
    errors = np.random.default_rng(0).normal(size=(1000, 21, 30))
    worst = distances_from(errors[:, :1], errors[:, 1:]).max(axis=1)
    margin = margin_of(1.0, 30, 20, 0.1)
    assert np.mean(worst > margin) <= 0.1
    assert np.mean(worst > margin / 2) > 0.1


def test_the_sets_are_nested_as_in_equation_101():
    rng = np.random.default_rng(1)
    latent, margin, radii = rng.uniform(0, 2, 500), 0.1, np.array([[0.05], [0.5], [1.0]])
    ball = localise(np.abs(latent + rng.uniform(-margin, margin, 500)), radii, margin)
    chain = [
        latent <= radii - 0.2,
        ball.core,
        latent <= radii,
        ball.possible,
        latent <= radii + 0.2,
    ]
    assert np.all(np.diff(np.array(chain, dtype=int), axis=0) >= 0)
    assert ball.core_size[0] == 0
    assert np.array_equal(ball.shell.sum(axis=1), ball.possible_size - ball.core_size)


def test_a_haar_projection_has_the_beta_law():
    rng = np.random.default_rng(2)
    matrices = np.array([haar.haar_projection(12, 3, rng) for _ in range(2000)])
    assert np.allclose(matrices[0].T @ matrices[0], 4 * np.eye(3))
    assert abs(matrices[:, 0, 0].mean()) < 0.05
    factors = np.sum(matrices[:, 0] ** 2, axis=1)
    assert stats.kstest(factors / 4, stats.beta(1.5, 4.5).cdf).pvalue > 1e-3
    bounds = haar.beta_distortion(12, 3, pairs=2, risk=0.4)
    assert np.mean(factors < bounds.lower) == pytest.approx(0.1, abs=0.025)
    assert np.mean(factors > bounds.upper) == pytest.approx(0.1, abs=0.025)


def test_haar_intervals_cover_near_and_far_pairs_at_once():
    rng = np.random.default_rng(3)
    latent = rng.normal(size=(10, 40)) * np.append(0, np.geomspace(1e-3, 30, 9))[:, None]
    truth = np.sum(latent[1:] ** 2, axis=1)
    distortion = haar.beta_distortion(40, 8, 9, 0.05)
    margin = haar.projected_margin(0.01, 40, 8, 9, 0.05)
    misses = 0
    for _ in range(500):
        views = (latent + 0.1 * rng.normal(size=latent.shape)) @ haar.haar_projection(40, 8, rng)
        found = haar.squared_distance_bounds(
            distances_from(views[0], views[1:]), margin, distortion
        )
        covered = np.all((found.lower <= truth) & (truth <= found.upper))
        ball = found.membership(20.0)
        assert not covered or np.all(ball.core <= (truth <= 400))
        assert not covered or np.all(ball.possible >= (truth <= 400))
        misses += not covered
    assert misses <= 50
    assert ball.core[0]
    assert not ball.possible[-1]


def test_the_beta_range_improves_on_proposition_7():
    crude = haar.johnson_lindenstrauss_distortion(2560, 10, 40 / np.e**10)
    assert (crude.lower, crude.upper) == pytest.approx((0.5, 1.5))
    exact = haar.beta_distortion(10**5, 2560, 10, 40 / np.e**10)
    assert crude.lower < exact.lower < 1 < exact.upper < crude.upper
    assert isinstance(haar.johnson_lindenstrauss_distortion(100, 10, 0.05), Abstention)
    assert haar.beta_distortion(5, 5, 10, 0.05) == haar.Distortion(1, 1)
