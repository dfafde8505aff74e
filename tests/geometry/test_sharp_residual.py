"""The lemmas behind the sharper residual interval, each at a risk where errors can be counted."""

import numpy as np
import pytest
from scipy import optimize, special, stats

from lowdim.geometry.frozen_planes import Projector
from lowdim.geometry.noise import NoiseInterval
from lowdim.geometry.sharp_residual import (
    kl_upper,
    mean_upper,
    sharp_residual_intervals,
    signal_interval,
    variance_lower,
)


@pytest.mark.parametrize("degrees", [1, 3, 50, 5000])
@pytest.mark.parametrize("signal", [0.0, 1.0, 300.0])
def test_signal_interval_covers(degrees, signal):
    observed = 0.25 * stats.ncx2.rvs(degrees, 4 * signal**2, size=4000, random_state=degrees)
    lower, upper = signal_interval(observed, degrees, NoiseInterval(0.25, 0.25), 0.2)
    rate = np.mean((lower > signal) | (upper < signal))
    assert rate <= 0.2
    if signal == 300:  # the normal term dominates, and its two tails are spent in full
        assert rate > 0.02


def test_kl_inverse_is_never_below_the_root_and_is_close():
    for mean in (0, 1e-9, 1e-3, 0.2, 0.5, 0.9, 0.999):
        for level in (1e-7, 1e-3, 0.1, 5):

            def excess(y, mean=mean, level=level):
                return special.rel_entr(mean, y) + special.rel_entr(1 - mean, 1 - y) - level

            top = 1 - 1e-15
            root = optimize.brentq(excess, mean, top, xtol=1e-18) if excess(top) > 0 else top
            assert root * (1 - 1e-9) <= kl_upper(mean, level) <= root * (1 + 1e-4)
    assert kl_upper(1.0, 0.1) == 1


@pytest.mark.parametrize("small", [0.0, 0.02, 0.3])
def test_mean_upper_exact_error_against_a_hidden_atom(small):
    """W is `small`, or 1 with probability p: the error is a binomial sum."""
    size, risk = 60, 0.1
    counts = np.arange(size + 1)
    means = small + (1 - small) * counts / size
    bounds = np.array([mean_upper(mean, size, 1.0, risk) for mean in means])
    bounds[0] = mean_upper(small, size, small, risk)
    errors = [
        stats.binom.pmf(counts, size, p)[bounds < small + (1 - small) * p].sum()
        for p in np.linspace(0.001, 0.999, 500)
    ]
    assert risk / 5 < max(errors) <= risk


def test_variance_lower_covers_a_rare_atom_and_is_consistent():
    counts, size = np.arange(201), 200
    statistics = counts * (size - counts) / (size * (size - 1))
    bounds = np.array([variance_lower(each, size, 0.5, 0.3) for each in statistics])
    for p in np.geomspace(1e-4, 0.5, 100):
        assert stats.binom.pmf(counts, size, p)[bounds > p * (1 - p)].sum() <= 0.3
    assert 0.24 < variance_lower(0.25, 10**6, 0.5, 0.01) < 0.25


def flat_interval(count, ambient, noise_sd, noise, radii=1.0):
    rng = np.random.default_rng(0)
    views = rng.normal(scale=noise_sd, size=(count + 1, ambient))
    views[1:, 0] += rng.uniform(-0.5, 0.5, count)
    return sharp_residual_intervals(
        views[1:],
        anchor_view=views[0],
        radii=radii,
        projectors=Projector(np.eye(ambient, 1), complement=True),
        design_views=np.zeros((1, ambient)),
        noise=noise,
        risk=0.05,
    )


def test_flat_noiseless_data_give_a_bound_of_order_one_over_n():
    ladder = flat_interval(1000, 2, 0.0, NoiseInterval(0, 0), radii=[1.0, 1e-9])
    assert ladder.upper[0] == pytest.approx(1 - (0.62 * 0.05 / 4) ** (1 / 1000))
    assert (ladder.lower[1], ladder.upper[1]) == (0, pytest.approx(1e-18, abs=0))  # an empty core


def test_a_lower_noise_bound_removes_the_noise_floor():
    floor = 49 * 0.02**2
    assert flat_interval(4000, 50, 0.02, NoiseInterval(0, 0.02**2)).upper[0] > floor
    known = flat_interval(4000, 50, 0.02, NoiseInterval(0.02**2, 0.02**2))
    assert known.lower[0] == 0 and known.upper[0] < floor / 4


def test_a_false_noise_bound_gives_a_false_interval():
    assert flat_interval(4000, 50, 0.02, NoiseInterval(0, 0)).lower[0] > 0


def ladder_of_the_proof(views, anchor, design, radius, matrix, noise, risk, queries):
    """One query of the appendix, point by point and with a matrix for the projector."""
    (count, ambient), rank, sd = views.shape, round(np.trace(matrix)), noise.upper**0.5

    def lengths(observed, degrees, level):
        t, slack, across = np.log(4 / level), sd * stats.norm.isf(level / 4), degrees - 1
        least = observed - noise.upper * (across + 2 * (across * t) ** 0.5 + 2 * t)
        most = observed - noise.lower * max(across - 2 * (across * t) ** 0.5, 0)
        return max(max(least, 0) ** 0.5 - slack, 0), max(most, 0) ** 0.5 + slack

    halves = np.sum((views - anchor) ** 2, axis=1) / 2
    ends = 2**0.5 * np.array([lengths(each, ambient, 0.06 * risk / count) for each in halves])
    possible, core = (ends <= radius).T
    n, p, share = core.sum(), possible.sum(), risk / queries
    assert 2 <= n < p
    centre = design[np.linalg.norm(design - anchor, axis=1) <= radius].mean(axis=0)
    terms, level = np.sum(((views - centre) @ matrix) ** 2, axis=1), 0.06 * share / 3
    anchor_error = sd * (ambient**0.5 + (2 * np.log(1 / (0.02 * risk))) ** 0.5)
    span = (radius + np.linalg.norm(matrix @ (centre - anchor)) + anchor_error) ** 2
    peak = min(span, lengths(terms[possible].max(), rank, level / count)[1] ** 2)

    def upper_at(size):
        total = terms[core].sum() + sum(sorted(terms[possible & ~core], reverse=True)[: size - n])
        w = min(peak, lengths(total, rank * size, level)[1] ** 2 / size) / span
        tau = np.log(2 / (0.62 * share)) / size
        root = optimize.brentq(
            lambda y: special.rel_entr(w, y) + special.rel_entr(1 - w, 1 - y) - tau, w, 1 - 1e-15
        )
        if peak == span:
            return root
        return min(root, 1 - (1 - peak / span) ** (w * span / peak) * np.exp(-tau))

    scatter = np.sum(((views[core] - views[core].mean(axis=0)) @ matrix) ** 2)
    statistic = lengths(scatter, rank * (p - 1), level)[0] ** 2 / (p - 1)
    top, stakes = 2 * min(peak, radius**2), 4.0 ** np.arange(-4, 8) / radius**2
    wealth = (1 + stakes * top) ** min(1, statistic / top) * (0.12 * share / 12) ** (1 / (n // 2))
    return (
        max(np.max((wealth - 1) / stakes), 0),
        min(radius**2, span * max(map(upper_at, range(n, p + 1)))),
        stats.beta.ppf(0.06 * share, n, count - n + 1),
        stats.beta.isf(0.06 * share, p + 1, count - p),
    )


@pytest.mark.parametrize("thickness", [0.03, 0.5])
@pytest.mark.parametrize("ambient", [2, 12])
def test_ladder_is_that_of_the_proof(ambient, thickness):
    """Coverage cannot see a wrong constant in a conservative bound; this comparison can."""
    rng, radii, noise = np.random.default_rng(1), [1.2, 0.7], NoiseInterval(0.9e-4, 1.1e-4)
    points = rng.normal(scale=0.01, size=(1551, ambient))
    points[1:, :2] += rng.normal([0, 0.1], [0.8, thickness], (1550, 2))
    anchor, design, views = points[0], points[1:51], points[51:]
    projector = Projector(np.eye(ambient, 1), complement=True)
    ladder = sharp_residual_intervals(
        views,
        anchor_view=anchor,
        radii=radii,
        projectors=projector,
        design_views=design,
        noise=noise,
        risk=0.05,
    )
    matrix = np.diag(np.arange(ambient) > 0).astype(float)
    expected = [
        ladder_of_the_proof(views, anchor, design, r, matrix, noise, 0.05, 2) for r in radii
    ]
    found = np.column_stack([ladder.lower, ladder.upper, ladder.mass_lower, ladder.mass_upper])
    np.testing.assert_allclose(found, expected, rtol=1e-7)
    assert np.all((ladder.lower > 0) & (ladder.upper < ladder.radii**2))
