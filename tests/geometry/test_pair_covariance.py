"""Appendices H.2 and H.3."""

import numpy as np
import pytest

from lowdim.geometry.abstention import Reason
from lowdim.geometry.pair_covariance import (
    ClippedCovariance,
    certified_argmax,
    clipped_covariance,
    clipping_bias,
    crossing_scores,
    disjoint_pairs,
    learned_plane,
    pair_fourth_moment,
)


def test_argmax_is_not_the_rank_and_ignores_noise():
    spectrum = np.pad([100.0, 1.0], (0, 14))
    scores = crossing_scores(spectrum, 101, 16)
    assert scores[0] == 100 - 6.3125 and scores.argmax() == 0
    np.testing.assert_allclose(crossing_scores(spectrum + 7, 101 + 16 * 7, 16), scores, atol=1e-12)


def test_pairs_have_the_covariance_of_a_view():
    pairs = disjoint_pairs(np.random.default_rng(0).normal(5, [1, 2], (40_001, 2)))
    assert pairs.shape == (20_000, 2)
    np.testing.assert_allclose(pairs.T @ pairs / len(pairs), np.diag([1, 4]), atol=0.1)


def test_fourth_moment_is_attained_by_opposite_points():
    pairs = np.random.default_rng(1).normal([np.sqrt(2) * 0.7, 0, 0, 0], 0.5, (100_000, 4))
    observed = np.mean(np.sum(pairs**2, axis=1) ** 2)
    assert pair_fourth_moment(0.7, 0.25, 4) == pytest.approx(observed, rel=0.015)


def test_clipping_bias_holds_and_is_attained():
    values = np.random.default_rng(2).standard_t(3, (200, 20)) + 1
    bias = np.abs(np.mean(values - np.clip(values, -1, 1), axis=1))
    assert np.all(bias <= clipping_bias(np.mean(values**2, axis=1), 1))
    assert clipping_bias(4 * 0.3 * 5**2, 5) == pytest.approx(0.3 * 5)


def test_radius_covers_the_law_that_clipping_hurts_most():
    """An atom at √2 times the clipping radius makes the bias half of the whole radius."""
    rng, count, level = np.random.default_rng(3), 2000, np.log(2 * 2 / 0.1)
    factor = level / (3 * count) + np.sqrt(level / (2 * count) + level**2 / (9 * count**2))
    for _ in range(100):
        pairs = np.outer(rng.random(count) < factor, [1.0, 0.0])
        estimate = clipped_covariance(pairs, fourth_moment=factor, risk=0.1)
        assert estimate.radius == pytest.approx(factor)
        error = np.linalg.norm(estimate.matrix - np.diag([factor, 0]), 2)
        assert estimate.radius / 4 < error < estimate.radius


def test_argmax_gate_opens_only_with_millions_of_pairs():
    pairs = np.zeros((3_000_000, 3))
    pairs[:, 1] = 1
    options = {"max_dimension": 2, "fourth_moment": 1.0, "risk": 0.5}
    found = certified_argmax(pairs, pairs, **options)
    assert found.dimension == 1
    np.testing.assert_allclose(found.scores, [2 / 3, 1 / 3])
    assert certified_argmax(pairs[:100_000], pairs, **options).reason == Reason.NO_MARGIN


def test_learned_plane_bound():
    rng, truth = np.random.default_rng(4), np.diag([1.0, 0.9, 0.3, 0.0])
    ratios = []
    for _ in range(200):
        error = rng.normal(size=(4, 4))
        error = 0.02 * (error + error.T) / np.linalg.norm(error + error.T, 2)
        plane = learned_plane(ClippedCovariance(truth + error, 0.02), 2)
        moved = plane.tangent.basis @ plane.tangent.basis.T - np.diag([1, 1, 0, 0])
        ratios.append(np.linalg.norm(moved, 2) / plane.distance)
    assert 0.2 < max(ratios) <= 1
    assert learned_plane(ClippedCovariance(truth, 0.06), 1).reason == Reason.NO_MARGIN
