import numpy as np
import pytest
from scipy import stats

from lowdim.geometry.noise import chi_square_interval, replicate_interval, replicate_scatter
from lowdim.systems.views import calibration_pairs, replicated_views


def test_pairs_give_the_papers_upper_bound():
    rng = np.random.default_rng(0)
    pairs = calibration_pairs(rng.normal(size=(40, 3)), 0.3, rng)
    scatter = np.sum((pairs[:, 0] - pairs[:, 1]) ** 2) / 2
    interval = replicate_interval(pairs, 0.01, two_sided=False)
    assert interval.upper == pytest.approx(scatter / stats.chi2.ppf(0.01, 120))
    assert interval.lower == 0


@pytest.mark.parametrize("replicates", [2, 5])
def test_each_end_misses_at_half_the_risk(replicates):
    rng = np.random.default_rng(replicates)
    points = 50 * rng.normal(size=(3, 2))
    found = [
        replicate_interval(replicated_views(points, 0.5, rng, replicates), 0.2) for _ in range(3000)
    ]
    assert np.mean([one.lower > 0.25 for one in found]) == pytest.approx(0.1, abs=0.02)
    assert np.mean([one.upper < 0.25 for one in found]) == pytest.approx(0.1, abs=0.02)


def test_the_interval_follows_rigid_motion_and_scale():
    views = np.random.default_rng(1).normal(size=(30, 3, 4))
    moved = 7 * views @ stats.ortho_group.rvs(4, random_state=0) + 100
    first, second = replicate_interval(views, 0.05), replicate_interval(moved, 0.05)
    assert (second.lower, second.upper) == pytest.approx((49 * first.lower, 49 * first.upper))
    assert second.averaged(49).midpoint == pytest.approx(first.midpoint)


def test_identical_replicates_give_exactly_zero():
    assert replicate_interval(np.full((5, 3, 2), 0.1), 0.05).upper == 0


def test_a_budget_below_machine_epsilon_stays_finite():
    interval = chi_square_interval(3e5, 300_000, 65537.0**-4 / 8)
    assert 0.95 < interval.lower < 1 < interval.upper < 1.05


def test_bad_input_names_its_cause():
    with pytest.raises(ValueError, match="two replicates"):
        replicate_scatter(np.zeros((5, 1, 2)))
    with pytest.raises(ValueError, match="finite"):
        replicate_interval(np.full((5, 2, 2), np.nan), 0.05)
    with pytest.raises(ValueError, match="probability"):
        chi_square_interval(1.0, 4, 5)
