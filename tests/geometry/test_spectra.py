import numpy as np
import pytest
from scipy import stats

from lowdim.geometry import bridge, crossing, spectra
from lowdim.geometry.abstention import Reason
from lowdim.geometry.local_class import LocalClass
from lowdim.geometry.localisation import distances_from, localise
from lowdim.geometry.schedules import decay_limit, scheduled_epoch
from lowdim.systems.graphs import GraphLaw
from lowdim.systems.shapes import SHAPES


def norm(matrix):
    return np.linalg.norm(matrix, 2)


def symmetric(rng, size):
    matrix = rng.normal(size=(size, size))
    return matrix + matrix.T


def raw(points):
    return spectra.covariance(points, unbiased=False)


def test_ranks_in_a_batch_with_ties_and_omitted_zeros():
    rows = [[3, 0.12, 0], [0, 1, 1], [0.1, 0.1, 0.1], [0, 0, 0], [0.3, 0.2, 0.1]]
    assert spectra.mean_crossing_rank(rows).tolist() == [1, 2, 0, 0, 1]
    assert spectra.mean_crossing_rank([1, 1], ambient=5) == 2
    assert spectra.crossing_margin([1, 1], ambient=5) == pytest.approx(0.4)


def test_the_rank_ignores_rigid_motion_scale_and_a_noise_floor():
    points = np.random.default_rng(0).normal(size=(200, 5)) * [1, 1, 1, 0.1, 0]
    rotation = stats.ortho_group.rvs(5, random_state=0)
    moved = raw(1e-9 * (points @ rotation + 40))
    assert crossing.plug_in_dimension(moved) == 3
    assert crossing.plug_in_dimension(raw(points) + 50 * np.eye(5)) == 3
    assert crossing.cross_fitted_dimension(moved, moved + 1e-17 * np.eye(5)) == 3
    assert crossing.plug_in_dimension(rotation @ rotation.T).reason == Reason.TIED_SPECTRUM


def test_a_core_of_one_point_abstains_everywhere():
    matrix = crossing.core_covariance(np.eye(3), localise([0, 2, 2], 1, 0.1), unbiased=True)
    assert crossing.plug_in_dimension(matrix).reason == Reason.TOO_FEW_POINTS
    assert crossing.cross_fitted_dimension(np.eye(3), matrix) is matrix
    assert crossing.certify_rank(matrix, 0.0, "original") is matrix
    options = {"radius": 1, "margin": 0.1, "ambient": 3, "population_risk": 0.1}
    assert np.isinf(spectra.averaged_view_error([0, 1], [0, 5], **options)).all()


def test_the_shell_inequality_110_on_endpoint_sets():
    rng = np.random.default_rng(1)
    for _ in range(300):
        size = rng.integers(2, 12)
        points = rng.normal(size=(size, rng.integers(1, 4)))
        points /= np.linalg.norm(points, axis=1, keepdims=True)
        core = rng.integers(1, size + 1)
        bound = spectra.shell_constant(core / size)
        assert norm(raw(points) - raw(points[:core])) <= bound + 1e-12
        assert bound <= 2 * (1 - (core / size) ** 2) + 1e-12
    assert raw([[1.0], [1], [1], [-1]]).item() == spectra.shell_constant(0.75)


def test_the_perturbation_inequalities_108_111_and_112():
    rng = np.random.default_rng(2)
    for _ in range(100):
        q = rng.integers(2, 7)
        truth, first, second = (symmetric(rng, q) for _ in range(3))
        scores = crossing.cross_fitted_scores(truth + first, truth + second)
        exact = np.linalg.eigvalsh(truth)[::-1] - np.trace(truth) / q
        gap = np.abs(scores - np.cumsum(exact)[:-1])
        assert np.all(gap <= crossing.score_error(q, norm(first), norm(second)))

        moved = np.linalg.eigvalsh(truth + first)[::-1]
        shift = np.abs(moved - moved.mean() - exact).max()
        assert shift <= spectra.gate_threshold(norm(first), q, "sharpened")

        points, errors = rng.choice([-1, 1], (2, 4, 1)) * np.array([1, 0.1])[:, None, None]
        bound = spectra.averaged_view_error(
            1e30, 1e30, radius=1, margin=0.2, ambient=1, population_risk=0.5
        )
        assert norm(raw(points + errors) - raw(points)) <= bound + 1e-12
    worst = np.array([1, -1, -1, -1])
    assert np.max(worst - worst.mean()) == spectra.gate_threshold(1, 4, "sharpened")


def test_error_radii_by_hand():
    """n = 101 of p = 202, r = 2, σ̄² = 1 and q = 1, with budgets that make t_G = 4 and t_P = 2."""
    population = 4 * (np.sqrt(16 / 101) + (14 / 3) * 2 / 101)
    shared = {"radius": 2, "ambient": 1, "population_risk": 4 / np.e**2}
    noise = {"noise_upper": 1, "noise_risk": 18 / np.e**4}
    rest = 4 * np.sqrt(17 * 0.04) + 0.16 + 0.04 + population
    assert spectra.analysis_view_error(101, 202, **shared, **noise) == pytest.approx(rest + 6)
    sharp = spectra.analysis_view_error(101, 202, **shared, **noise, sharpened=True)
    assert sharp == pytest.approx(rest + 4)
    averaged = spectra.averaged_view_error(101, 202, **shared, margin=1)
    assert averaged == pytest.approx(2.25 + 4 + population)


@pytest.mark.parametrize("noise_sd", [0, 10])
def test_the_analysis_view_radius_covers(noise_sd):
    """Sampling error rules without noise, and the Gaussian term with it."""
    rng = np.random.default_rng(3)
    points = rng.choice([-1.0, 1.0], (300, 2000, 1)) * np.eye(2)[rng.integers(2, size=(300, 2000))]
    found = spectra.covariance(points + noise_sd * rng.normal(size=points.shape), unbiased=True)
    errors = np.linalg.norm(found - (0.5 + noise_sd**2) * np.eye(2), 2, axis=(1, 2))
    bound = spectra.analysis_view_error(
        2000,
        2000,
        radius=1,
        noise_upper=noise_sd**2,
        ambient=2,
        noise_risk=0.05,
        population_risk=0.05,
    )
    assert bound / 10 < errors.max() < bound


@pytest.mark.parametrize(
    ("share", "margin", "hidden"), [(0.2, 0, False), (0.5, 0.4, False), (0.2, 0, True)]
)
def test_the_averaged_view_radius_covers(share, margin, hidden):
    """Atoms at ±1. Sampling, outward errors and a core that misses one atom each rule in turn."""
    rng = np.random.default_rng(4)
    for _ in range(30):
        points = rng.choice([-1.0, 1.0], 20_000, p=[share, 1 - share])
        core = points[points > 0] if hidden else points
        found = spectra.covariance(core[:, None] * (1 + margin / 2), unbiased=False).item()
        bound = spectra.averaged_view_error(
            len(core), len(points), radius=1, margin=margin, ambient=1, population_risk=0.05
        )
        error = abs(found - 4 * share * (1 - share))
        assert bound - 0.07 < error < bound


def test_marginally_gaussian_noise_is_not_enough():
    """Appendix B.2.1: the error -Z is N(0, I), yet every view is 0 and the bound fails."""
    rng = np.random.default_rng(4)
    latent = rng.normal(size=(200_000, 2))
    ball = localise(distances_from([0, 0], latent), 1.0, 0.0)
    residual = (1 - 1.5 * np.exp(-0.5)) / (1 - np.exp(-0.5))
    assert np.mean(latent[ball.core, 0] ** 2) == pytest.approx(residual, rel=0.02)
    sizes = ball.core_size, ball.possible_size
    bound = spectra.analysis_view_error(
        *sizes, radius=1, noise_upper=1, ambient=2, noise_risk=0.01, population_risk=0.01
    )
    honest, dependent = (
        norm(crossing.core_covariance(views, ball, unbiased=True) - (residual + 1) * np.eye(2))
        for views in (latent + rng.normal(size=latent.shape), latent - latent)
    )
    assert honest < bound < dependent


def test_each_rule_emits_just_when_its_margin_allows():
    matrix = np.diag([1.0, 1, 0])  # the crossing margin is 1/3
    for rule, limit in [("original", 1 / 6), ("sharpened", 1 / 4), ("averaged", 1 / 4)]:
        assert crossing.certify_rank(matrix, 0.99 * limit, rule).rank == 2
        assert crossing.certify_rank(matrix, 1.01 * limit, rule).reason == Reason.NO_MARGIN
    assert not spectra.spectral_gate([1, 1, 1], 0.0, "original")


@pytest.mark.parametrize("name", SHAPES)
def test_the_bridge_on_the_exact_shapes(name):
    shape, declared = SHAPES[name], LocalClass(1.1)
    d = shape.dimension
    for radius in np.geomspace(1e-3, 0.4, 12):
        scaled = np.linalg.eigvalsh(shape.ball_covariance(radius))[::-1] / radius**2
        error = np.abs(scaled - (np.arange(3) < d) / (d + 2)).max()
        assert error <= bridge.geometric_error(d, 3, radius, declared)
        if bridge.bridge_holds(d, 3, radius, declared):
            assert spectra.mean_crossing_rank(scaled) == d
            assert spectra.crossing_margin(scaled) >= bridge.crossing_gap(d, 3) / 2
    assert bridge.bridge_holds(d, 3, 0.01, declared)
    assert not bridge.bridge_holds(d, 3, 0.14, declared)


@pytest.mark.parametrize("density", ["peak", "pit"])
def test_the_mass_distortion_98_on_an_extreme_graph(density):
    law = GraphLaw(2, 4, "twist", 0.6, density, 0.3, 0.1)
    lengths = np.sqrt((np.arange(4000) + 0.5) / 4000)  # rings of equal area
    tangent = np.column_stack([lengths, np.zeros(4000)])
    inside = lengths**2 + np.sum(law.heights(tangent) ** 2, axis=1) <= 1
    change = abs(np.mean(law.weights(tangent) * inside) - 1)
    assert 0.2 < change <= bridge.mass_distortion(2, 4, 1.0, LocalClass(0.6, 0.3, 0.1))


def test_schedules_give_the_published_designs():
    assert scheduled_epoch(65536, 0.08, radius=0.2, at=1024).measurements() == 4_347_855_651
    first = scheduled_epoch(256, 0.12, radius=0.55, at=256)
    assert (first.views, first.measurements(blocks=2)) == (565, 290_869)
    assert first.risk == pytest.approx(1 / (8 * 257**4), rel=1e-12, abs=0)
    assert (decay_limit(3, "analysis"), decay_limit(3, "averaged")) == (1 / 6, 1 / 3)
