"""Theorem 1, and what it shares with the sharper interval."""

from itertools import combinations

import numpy as np
import pytest
from scipy.stats import special_ortho_group

from lowdim.geometry.abstention import Reason
from lowdim.geometry.frozen_planes import Projector
from lowdim.geometry.noise import NoiseInterval
from lowdim.geometry.residual import (
    ResidualBudget,
    hoeffding_masses,
    population_bounds,
    residual_intervals,
    shell_penalty,
)
from lowdim.geometry.sharp_residual import sharp_residual_intervals
from lowdim.systems.paraboloid import Paraboloid
from lowdim.systems.views import averaged_views

SURFACE, RADII = Paraboloid(0.4), np.array([0.8, 0.5])
PLANE = Projector(np.eye(3, 2))


def paper(views, **query):
    return residual_intervals(*views, budget=ResidualBudget(), **query)


def sharp(views, **query):
    return sharp_residual_intervals(views[0], design_views=views[2], risk=0.04, **query)


both = pytest.mark.parametrize("method", [paper, sharp])


def observe(count, noise_sd, rng):
    tested, counted = SURFACE.sample(count, rng), SURFACE.sample(count, rng)
    views = [averaged_views(points, noise_sd, rng) for points in (tested, tested, counted)]
    query = {
        "anchor_view": averaged_views(np.zeros(3), noise_sd, rng),
        "radii": RADII,
        "projectors": PLANE,
        "noise": NoiseInterval(noise_sd**2, noise_sd**2),
    }
    return views, query


def test_projector_agrees_with_its_matrix():
    rng = np.random.default_rng(0)
    basis, points = np.linalg.qr(rng.normal(size=(6, 2)))[0], rng.normal(size=(9, 6))
    plane = Projector(basis)
    for each, matrix in (plane, basis @ basis.T), (plane.orthogonal(), np.eye(6) - basis @ basis.T):
        assert each.rank == round(np.trace(matrix))
        assert each.trace(np.cov(points.T)) == pytest.approx(np.trace(matrix @ np.cov(points.T)))
        pair_sum = sum(np.sum((matrix @ (u - v)) ** 2) for u, v in combinations(points, 2))
        assert each.scatter(points) == pytest.approx(pair_sum / len(points))  # Lemma 9


def test_bounds_follow_the_printed_equations():
    """Equations (8)-(15) term by term, with the total-variation bound that the code leaves out."""
    rng, budget = np.random.default_rng(1), ResidualBudget(0.01, 0.02, 0.03, 0.01)
    for _ in range(100):
        r, n = np.sort(rng.uniform(0.02, 1, 4))[::-1], rng.integers(2, 10 ** rng.integers(1, 7), 4)
        a, m, high = rng.binomial(n, 0.01), 3, rng.uniform(0, 0.3) ** 2
        low, stat = high * rng.integers(2) * 0.9, r**2 * rng.random(4) + m * high
        lower, upper = population_bounds(
            stat, n, a, radii=r, rank=m, noise=NoiseInterval(low, high), budget=budget
        )
        t_r, t_p = np.log(8 / 0.02), np.log(8 / 0.03)
        e = 2 * np.sqrt((m * high**2 + 4 * high * r**2) * t_r / (n - 1)) + 2 * high * t_r / (n - 1)
        for j in range(4):
            nu, omega = n[j] / (n[j] - 1), (n[j] / (n[j] + a[j])) ** 2
            g = r[j] ** 2 * np.sqrt(2 * t_p / (n[j] // 2))
            options = [nu * r[j] ** 2, max(stat[j] + e[j] - m * low, 0)]
            if j < 3:
                ends = 2 * r[3] ** 2 + e[j] + e[3]
                options.append(max(ends + stat[j] - stat[3], 0))
                options.append(ends + np.abs(np.diff(stat[j:])).sum() + 2 * e[j + 1 : 3].sum())
            top = omega * min(options) + 2 * r[j] ** 2 * nu * (1 - omega) + g
            assert upper[j] == pytest.approx(min(r[j] ** 2, top))
            bottom = omega / nu * max(stat[j] - e[j] - m * high, 0) - g
            assert lower[j] == pytest.approx(max(bottom, 0))


def test_shell_inequality_holds_and_its_factor_two_is_sharp():
    rng = np.random.default_rng(2)
    for _ in range(300):
        core, shell = rng.integers(1, 9, 2)
        points = rng.choice([-1.0, 1.0], core + shell) * rng.random(core + shell) ** 0.1
        ball, penalty = points[: core + rng.integers(shell + 1)], shell_penalty(core, shell)
        kept = (1 - penalty / 2) * points[:core].var()
        assert kept - 1e-12 <= ball.var() <= kept + penalty  # equation (80)
    assert np.r_[np.ones(9999), -1].var() / shell_penalty(9999, 1) == pytest.approx(1, abs=1e-3)


def test_mass_interval_spends_some_of_its_budget():
    counts = np.random.default_rng(3).binomial(400, 0.5, 4000)
    intervals = np.array([hoeffding_masses(count, count, 400, 0.2) for count in counts])
    assert 0.01 < np.mean((intervals[:, 0] > 0.5) | (intervals[:, 1] < 0.5)) < 0.2


@both
def test_informative_intervals_cover(method):
    """The tangent variance is large enough for both ends to say something."""
    rng = np.random.default_rng(4)
    truth = np.array([PLANE.trace(SURFACE.ball_covariance(radius)) for radius in RADII])
    for _ in range(10):
        views, query = observe(20_000, 0.001, rng)
        ladder = method(views, **query)
        assert ladder.covers(truth, SURFACE.ball_mass(RADII))
        assert np.all(ladder.lower > 0.5 * truth) and np.all(ladder.upper < 2 * truth)


@both
def test_rotation_translation_and_scale(method):
    rng = np.random.default_rng(5)
    views, query = observe(3000, 0.002, rng)
    rotation, shift, scale = special_ortho_group.rvs(3, random_state=rng), [5, -2, 9], 1e3
    before = method(views, **query)
    after = method(
        [scale * (each @ rotation.T + shift) for each in views],
        anchor_view=scale * (rotation @ query["anchor_view"] + shift),
        radii=scale * RADII,
        projectors=Projector(rotation @ PLANE.basis),
        noise=NoiseInterval(4.0, 4.0),
    )
    np.testing.assert_allclose(after.lower, scale**2 * before.lower, rtol=1e-8)
    np.testing.assert_allclose(after.upper, scale**2 * before.upper, rtol=1e-8)
    np.testing.assert_allclose(after.jones_upper(1), before.jones_upper(1) / scale, rtol=1e-8)


def test_marginally_gaussian_noise_is_not_enough():
    """Appendix B.2.1: errors that cancel the latent points defeat the theorem."""
    rng = np.random.default_rng(6)
    latent = rng.normal(size=(100_000, 2))
    # Localisation is exact there, so its counts go straight to the bounds.
    core_size = np.array([np.sum(np.linalg.norm(latent, axis=1) <= 1)])
    truth = (1 - 1.5 * np.exp(-0.5)) / (1 - np.exp(-0.5))
    inside = latent[np.linalg.norm(latent, axis=1) <= 1, 0]

    def upper(errors):
        return population_bounds(
            np.var(inside + errors, ddof=1, keepdims=True),
            core_size,
            0 * core_size,
            radii=np.ones(1),
            rank=1,
            noise=NoiseInterval(1, 1),
            budget=ResidualBudget(),
        )[1]

    assert upper(-inside) < truth < upper(rng.normal(size=len(inside)))


@both
def test_abstentions(method):
    views, query = observe(200, 0.001, np.random.default_rng(7))
    assert method(views, **query | {"noise": NoiseInterval(0, 1)}).reason == Reason.UNRESOLVED
    far = query | {"anchor_view": np.full(3, 9.0)}
    assert method(views, **far).reason == Reason.TOO_FEW_POINTS
    assert method([each[:0] for each in views], **query).reason == Reason.TOO_FEW_POINTS


@both
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"radii": [0.5, 0.8]}, "decreasing"),
        ({"radii": [0.5, np.nan]}, "decreasing"),
        ({"anchor_view": np.zeros(2)}, "shape"),
        ({"anchor_view": np.full(3, np.nan)}, "finite"),
        ({"projectors": [PLANE]}, "one for each radius"),
        ({"projectors": [PLANE, PLANE.orthogonal()]}, "rank"),
        ({"noise": NoiseInterval(1, 1e-6)}, "lower <= upper"),
        ({"noise": NoiseInterval(0, np.nan)}, "lower <= upper"),
    ],
)
def test_bad_input_is_named(method, change, message):
    views, query = observe(20, 0.001, np.random.default_rng(8))
    with pytest.raises(ValueError, match=message):
        method(views, **query | change)


def test_a_basis_must_be_orthonormal():
    with pytest.raises(ValueError, match="orthonormal"):
        Projector(np.ones((3, 1)))
