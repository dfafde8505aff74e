"""Appendix I: enclosures, the profile exponent and the curvature radius."""

import numpy as np
import pytest
from scipy import optimize

from lowdim.geometry.abstention import Abstention, Reason
from lowdim.geometry.profile_exponent import profile_exponent, profile_loss, scale_contrasts
from lowdim.geometry.scaling import (
    Enclosure,
    curvature_radius,
    equivalent,
    richardson_enclosure,
    transverse_amplitude,
)

RATIOS = np.array([1.5, 2.0, 3.0])


def test_the_worked_enclosure():
    found = richardson_enclosure([10, 12, 14], [11, 12, 14], ratio=2, domain=(0.5, 2))
    assert (found.lower, found.upper) == pytest.approx((0.5, np.log2(3)))


def test_enclosure_holds_with_extreme_remainders_and_shrinks_with_them():
    rng = np.random.default_rng(0)
    for _ in range(500):
        exponent, ratio, size = rng.uniform(1, 5), rng.uniform(1.5, 3), 10 ** rng.uniform(-7, 0)
        remainders, width = size * rng.random((2, 3))
        values = 4 + ratio ** (exponent * np.arange(3)) + remainders * rng.choice([-1, 1], 3)
        lower = values - width * rng.integers(2, size=3)
        found = richardson_enclosure(
            lower, lower + width, ratio=ratio, domain=(0.5, 6), remainders=remainders
        )
        assert found.lower - 1e-12 <= exponent <= found.upper + 1e-12
        assert found.upper - found.lower < 200 * size


def test_no_contrast_an_empty_set_and_missing_input():
    options = {"ratio": 2, "domain": (1, 5)}
    assert richardson_enclosure([0, 0, 5], [1, 2, 6], **options) == Enclosure(1, 5)
    assert richardson_enclosure([0, 1, 1.1], [0, 1, 1.1], **options).reason == Reason.NO_CANDIDATE
    assert richardson_enclosure([0, 2, 5], [0, 1, 5], **options).reason == Reason.INCOMPATIBLE
    assert richardson_enclosure([0, 1, 5], [0, 1, np.nan], **options).reason == Reason.INCOMPATIBLE


def test_equivalence_needs_both_enclosures():
    tangent, bands = Enclosure(1.9, 2.2), (0.25, 0.5)
    assert equivalent([tangent, Enclosure(3.5, 4.5)], bands)
    assert not equivalent([tangent, Enclosure(3.4, 4.1)], bands)
    assert not equivalent([Enclosure(1.9, 2.3), Enclosure(4, 4)], bands)
    assert not equivalent([tangent, Abstention(Reason.NO_CANDIDATE, "")], bands)


def test_curvature_radius_against_quadrature():
    nodes, weights = np.polynomial.legendre.leggauss(4)
    squared, angle = (nodes[:, None] + 1) / 2, np.linspace(0, np.pi, 8, endpoint=False)
    for first, second in np.random.default_rng(1).normal(size=(100, 2)):
        height = squared * (first * np.cos(angle) ** 2 + second * np.sin(angle) ** 2) / 2
        mean, square = (weights @ (height**power).mean(axis=1) / 2 for power in (1, 2))
        amplitude = transverse_amplitude(first, second)
        assert amplitude == pytest.approx(square - mean**2)
        assert 1 / max(abs(first), abs(second)) in curvature_radius(amplitude, amplitude)
    extremes = curvature_radius(transverse_amplitude(2, -2), transverse_amplitude(2, -2))
    assert (extremes.lower, extremes.upper) == pytest.approx((0.5 / np.sqrt(3), 0.5))
    assert curvature_radius(0, transverse_amplitude(3, 1)) == Enclosure(
        pytest.approx(1 / 3), np.inf
    )


def test_the_worked_profile_loss():
    weight = [[25.1, -5], [-5, 1.1]]
    assert profile_loss([1, 3], [2, 4], weight, 3) == pytest.approx((5, 0))
    assert profile_loss([-1, -3], [2, 4], weight, 3)[0] == pytest.approx(3.8826446)


def test_fit_and_sandwich_agree_with_nonlinear_least_squares():
    contrasts, covariance = 0.3 * (RATIOS**2.7 - 1) + [0.02, -0.03, 0.01], np.diag([1, 2, 3]) + 0.5
    fit = profile_exponent(
        contrasts, covariance, ratios=RATIOS, domain=(0.5, 8), weight=np.linalg.inv(covariance)
    )
    found, spread = optimize.curve_fit(
        lambda x, c, beta: c * (x**beta - 1), RATIOS, contrasts, [1, 2], covariance, True
    )
    assert (fit.amplitude, fit.exponent) == pytest.approx(found, rel=1e-4)
    assert fit.standard_error == pytest.approx(np.sqrt(spread[1, 1]), rel=1e-3)


def test_wald_interval_has_its_level_under_a_noise_floor():
    rng, misses = np.random.default_rng(2), 0
    for _ in range(400):
        blocks = [rng.exponential(2 + ratio**4, 2000) for ratio in (1, *RATIOS)]
        fit = profile_exponent(*scale_contrasts(blocks), ratios=RATIOS, domain=(0.5, 8))
        misses += 4 not in fit.wald_interval(0.2)
    assert 56 <= misses <= 104  # three standard errors about 80


def test_profile_abstains_where_its_variance_is_meaningless():
    options = {"covariance": np.eye(3), "ratios": RATIOS, "domain": (1, 3)}
    assert profile_exponent(-RATIOS, **options).reason == Reason.NOT_POSITIVE
    assert profile_exponent(RATIOS**5 - 1, **options).reason == Reason.NO_SOLUTION
