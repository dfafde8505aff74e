import numpy as np
import pytest
from scipy import stats

from lowdim.geometry.abstention import Reason
from lowdim.geometry.binomial import mass_interval
from lowdim.geometry.local_class import LocalClass
from lowdim.geometry.mass import ratio_band, two_mass_certificate
from lowdim.systems.shapes import SHAPES

FLAT = LocalClass(0.0)


def certify(distances, **changes):
    options = {"radius": 0.5, "margin": 0.0, "ambient": 3, "declared": FLAT, "risk": 0.05}
    return two_mass_certificate(distances, **options | changes)


def ball_distances(dimension, count):
    return ((np.arange(count) + 0.5) / count) ** (1 / dimension)


@pytest.mark.parametrize("count", [0, 1, 7, 20])
def test_equal_sizes_give_clopper_pearson(count):
    expected = stats.binomtest(count, 20).proportion_ci(0.9)
    assert mass_interval(count, count, 20, 0.1) == pytest.approx(tuple(expected))


def test_the_exact_coverage_with_an_uncertain_count():
    counts, masses = np.arange(41), np.linspace(0.01, 0.99, 197)[:, None]
    lower, upper = mass_interval(np.maximum(counts - 1, 0), counts, 40, 0.1)
    law = stats.binom.pmf(counts, 40, masses)
    assert (law * (lower > masses)).sum(axis=1).max() <= 0.05
    assert 0.045 < (law * (upper < masses)).sum(axis=1).max() <= 0.05


def test_a_tiny_budget_does_not_round_the_upper_end_to_one():
    lower, upper = mass_interval(800, 820, 8192, 8193.0**-4 / 8)
    assert 0.05 < lower < upper < 0.15


def test_bands_by_hand():
    assert ratio_band(3, 3, 0.2, LocalClass(5.0)) == (8, 8)
    uneven = ratio_band(2, 2, 0.25, LocalClass(0, 0.2, 0.5))
    assert uneven == pytest.approx((4 * (1 - 0.02**0.5) / 1.1, 4 * (1 + 0.02**0.5) / 0.9))
    assert ratio_band(2, 3, 1.0, LocalClass(1.0)) == (0, np.inf)
    assert ratio_band(4000, 5000, 1.0, LocalClass(9.0)) == (0, np.inf)


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_the_true_ratio_is_in_its_band(shape):
    for radius in (0.01, 0.1, 0.2):
        low, high = ratio_band(shape.dimension, 3, radius, LocalClass(1.1))
        assert low <= shape.ball_mass(2 * radius) / shape.ball_mass(radius) <= high


@pytest.mark.parametrize("dimension", [1, 2, 3])
@pytest.mark.parametrize("unit", [1, 1e6])
def test_every_dimension_up_to_q_is_certified_in_any_unit(dimension, unit):
    declared = LocalClass(0.2 / unit, 0.05 / unit**0.5, 0.5)
    distances = unit * ball_distances(dimension, 5000)
    found = certify(distances, radius=unit / 2, margin=0.001 * unit, declared=declared)
    assert (found.dimension, found.reason) == (dimension, Reason.NONE)


def test_mass_intervals_miss_at_about_their_risk():
    rng = np.random.default_rng(0)
    found = [certify(2 * rng.random(300), risk=0.3) for _ in range(600)]
    ends = np.array([one.masses for one in found])
    missed = ((ends[..., 0] > [0.25, 0.5]) | (ends[..., 1] < [0.25, 0.5])).any(axis=1)
    assert 0.12 < missed.mean() <= 0.3
    assert all(1 in one.retained for one, miss in zip(found, missed, strict=True) if not miss)


def test_each_abstention_has_its_reason():
    assert certify(ball_distances(2, 100), margin=0.5).reason == Reason.UNRESOLVED
    assert certify(np.full(9, 0.9)).reason == Reason.TOO_FEW_POINTS
    assert certify([]).reason == Reason.TOO_FEW_POINTS
    assert certify(ball_distances(2, 5000), candidates=[1, 3]).reason == Reason.NO_CANDIDATE
    few = certify(ball_distances(2, 12))
    assert (few.dimension, few.reason) == (None, Reason.SEVERAL_CANDIDATES)
    assert "1, 2, 3" in few.abstention.detail


def test_bad_declarations_are_refused():
    with pytest.raises(ValueError, match="from 1 to 3"):
        certify([0.1], candidates=[4])
    with pytest.raises(ValueError, match="curvature"):
        LocalClass(np.nan)
    with pytest.raises(ValueError, match="holder_exponent"):
        LocalClass(1, 1, 0)
