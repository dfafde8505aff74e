import numpy as np
import pytest
from scipy import optimize, special, stats

from lowdim.geometry import sharp_mass
from lowdim.geometry.abstention import Reason
from lowdim.geometry.local_class import LocalClass
from lowdim.geometry.noise import replicate_scatter
from lowdim.systems.graphs import GraphLaw
from lowdim.systems.views import averaged_views, replicated_views


def certify(views, anchor=None, **changes):
    options = {"radius": 1.0, "declared": LocalClass(0.0), "noise": 0.0}
    anchor = np.zeros(np.shape(views)[1]) if anchor is None else anchor
    return sharp_mass.certify_dimension(
        views, anchor, rng=np.random.default_rng(0), **options | changes
    )


def declared_by(law):
    return LocalClass(law.curvature, law.holder_constant, law.holder_exponent)


@pytest.mark.parametrize(
    "law",
    [
        GraphLaw(1, 1),
        GraphLaw(1, 2, "bowl", 3.0),
        GraphLaw(2, 300, "twist", 0.2),
        GraphLaw(3, 3, density="peak", holder_constant=1.0),
        GraphLaw(6, 9, "saddle", 0.2, "ridge", 0.1, 0.5),
        GraphLaw(40, 40),
    ],
    ids=str,
)
def test_it_certifies_from_replicates_of_the_same_points(law):
    rng = np.random.default_rng(1)
    latent = np.vstack([np.zeros(law.ambient), law.sample(300, rng)])
    raw = replicated_views(latent, 0.002, rng, 4)
    means, noise = raw.mean(axis=1), sharp_mass.Calibration(*replicate_scatter(raw), views=4)
    found = certify(means[1:], means[0], declared=declared_by(law), noise=noise)
    assert found.dimension == law.dimension
    assert found.noise_upper == pytest.approx(1e-6, rel=0.3)


@pytest.mark.parametrize("calibrated", [True, False])
def test_the_shares_add_up_to_the_risk(calibrated):
    budget = sharp_mass.Budget.split(0.05, calibrated=calibrated)
    assert sum(vars(budget).values()) == pytest.approx(0.05)


def test_the_answer_follows_rigid_motion_and_scale():
    rng = np.random.default_rng(2)
    views = averaged_views(GraphLaw(2, 5, "twist", 0.4).sample(25, rng), 0.01, rng)
    first = certify(views, declared=LocalClass(0.4, 0.1, 0.5), noise=1e-4)
    shift = np.full(5, 1e4)
    second = certify(
        100 * views @ stats.ortho_group.rvs(5, random_state=0) + shift,
        shift,
        radius=100,
        declared=LocalClass(0.004, 0.01, 0.5),
        noise=1.0,
    )
    assert second.retained == first.retained == (2,)
    assert second.p_values == pytest.approx(first.p_values, rel=1e-6)


def test_rounding_does_not_refute_an_exact_plane():
    points = GraphLaw(2, 6).sample(200, np.random.default_rng(3))
    shift = np.full(6, 1e9)
    assert certify(points @ stats.ortho_group.rvs(6, random_state=1) + shift, shift).dimension == 2


def test_sorted_rows_do_not_mislead_it():
    """Unshuffled, rows in order of angle would each lie on the line through the last."""
    points = GraphLaw(2, 2).sample(400, np.random.default_rng(4))
    arc = points[np.argsort(np.abs(points[:, 1] / points[:, 0]))]
    assert certify(arc).dimension == 2


@pytest.mark.parametrize("count", [1, 2, 9, 30, 31, 200])
def test_the_tail_bounds_the_irwin_hall_law(count):
    totals = np.linspace(0, count, 41)
    bound, exact = sharp_mass.uniform_sum_tail(totals, count), stats.irwinhall(count).cdf(totals)
    assert np.all(bound >= exact * (1 - 1e-9))
    if count <= sharp_mass.EXACT_TERMS:
        assert bound[:20] == pytest.approx(exact[:20], rel=1e-9)


def test_no_plane_that_fits_every_point_is_refuted():
    rng = np.random.default_rng(5)
    for _ in range(100):
        dimension, count = rng.integers(1, 4), rng.integers(1, 30)
        normal = rng.normal(size=(count, 3))
        normal *= (1 - 1e-9) / np.linalg.norm(normal, axis=1, keepdims=True)
        tangent = 10 ** rng.uniform(-1, 2) * rng.normal(size=(count, dimension))
        assert sharp_mass.smallest_dimension(np.hstack([tangent, normal])) <= dimension


def test_reweighting_finds_what_the_mean_hides():
    points = np.array([[5.0, 0]] * 100 + [[0, 2]])
    assert sharp_mass.smallest_dimension(points) == 2


@pytest.mark.parametrize(
    ("law", "noise_sd"),
    [
        (GraphLaw(2, 4, "twist", 1.0), 0.0),
        (GraphLaw(2, 3, "bowl", 0.5, "ridge", 0.4, 0.01), 0.0),
        (GraphLaw(3, 3), 0.03),
        (GraphLaw(1, 50), 0.04),
    ],
    ids=str,
)
def test_the_distortion_bounds_the_selected_density(law, noise_sd):
    """Step 4 of the proof: no cell of the tangent ball gets over C times its share."""
    rng = np.random.default_rng(6)
    d, reach = law.dimension, 1 - 6 * noise_sd
    latent = law.sample(40_000, rng)
    offsets = averaged_views(latent, noise_sd, rng) - noise_sd * rng.normal(size=law.ambient)
    genuine = (np.linalg.norm(offsets, axis=1) <= reach) & (np.linalg.norm(latent, axis=1) <= 1)
    counts, _ = np.histogramdd(offsets[genuine, :d] / reach, bins=4, range=[(-0.8, 0.8)] * d)
    densest = counts.max() / genuine.sum() / 0.4**d * [2, np.pi, 4 * np.pi / 3][d - 1]
    bound = sharp_mass.log_distortion(
        np.array([d]), law.ambient, 1.0, reach, declared_by(law), np.sqrt(2) * noise_sd, 0.002
    )
    assert 1 < densest <= np.exp(bound[0]) < 3.5


@pytest.mark.parametrize("dimension", [1, 2, 4])
def test_crowding_p_values_are_valid_and_not_idle(dimension):
    rng = np.random.default_rng(7)
    law, candidate = GraphLaw(dimension, dimension), np.array([dimension])
    p_values = [
        sharp_mass.crowding_p_values(law.sample(8, rng), np.full(8, 1e-6), 1.0, candidate, 0)[0]
        for _ in range(600)
    ]
    assert 0.01 < np.mean(np.less(p_values, 0.2)) < 0.25


@pytest.mark.parametrize("k", [1, 3, 5])
def test_the_distortion_is_the_proofs(k):
    q, t, reach, sd, risk, drift = 5, 0.8, 0.7, 0.02, 0.002, 0.3 * 0.8**0.5
    bend = 0.6 * (k < q)
    # A tail of η δ_x / 4, and not / 2, is what lets Step 3 cover errors of unequal laws.
    along, across = (sd * stats.chi.isf(risk / 80, p) if p else 0 for p in (k, q - k))
    chart = optimize.brentq(lambda y: y**2 + bend**2 * y**4 / 4 - t**2, 0, 1)
    height = bend * min(chart, reach + along) ** 2 / 2 + across
    sure = min(np.sqrt(reach**2 - height**2), chart - along)
    area = (1 + (bend * t) ** 2) ** (min(k, q - k) / 2)
    found = sharp_mass.log_distortion(
        np.array([k]), q, t, reach, LocalClass(0.6, 0.3, 0.5), sd, risk
    )
    expected = (1 + drift) / (1 - drift) * area / 0.95 * (reach / sure) ** k
    assert np.exp(found[0]) == pytest.approx(expected)


@pytest.mark.parametrize("k", [1, 2, 3, 4])
def test_each_row_is_scored_against_earlier_rows_alone(k):
    """The proof's U_i, one row at a time."""
    rng = np.random.default_rng(9)
    offsets, thickness = rng.normal(size=(21, 4)) * [0.3, 0.1, 0.02, 0.01], rng.uniform(1, 2, 21)
    thickness *= 0.03
    volume = np.pi ** (np.arange(5) / 2) / special.gamma(np.arange(5) / 2 + 1)
    total = 0
    for i, point in enumerate(offsets):
        seen = 2 ** i.bit_length() // 2
        scaled = offsets[:seen] / thickness[:seen, None]
        values, axes = np.linalg.eigh(scaled.T @ scaled / max(seen, 1))
        j = min(k - 1, np.sum(np.cumsum(values) > 1))
        distance = np.linalg.norm(point @ axes[:, : 4 - j])
        total += min(1, 1.2 * volume[j] * volume[k - j] / volume[k] * (distance / 0.9) ** (k - j))
    found = sharp_mass.crowding_p_values(offsets, thickness, 0.9, np.array([k]), np.log([1.2]))
    assert total < 21 / 2
    assert found[0] == pytest.approx(stats.irwinhall(21).cdf(total), rel=1e-6, abs=0)


def test_a_known_bound_covers_errors_of_unequal_laws():
    """Each row has its own noise in each coordinate, and the anchor has the most."""
    rng, law = np.random.default_rng(10), GraphLaw(2, 4, "saddle", 0.2)
    noise_sd = 0.02 * np.vstack([np.ones(4), rng.integers(2, size=(120, 4))])

    def kept_and_certified(bound):
        views = noise_sd * rng.normal(size=noise_sd.shape)
        views[1:] += law.sample(120, rng)
        found = certify(views[1:], views[0], declared=declared_by(law), noise=bound)
        return 2 in found.retained, found.dimension == 2

    assert np.mean([kept_and_certified(0.02**2) for _ in range(150)], axis=0).min() >= 0.95
    assert np.mean([kept_and_certified(0.002**2)[0] for _ in range(20)]) < 0.5


def test_abstentions_say_what_remains():
    points = GraphLaw(2, 9).sample(100, np.random.default_rng(8))
    assert certify(points, noise=1.0).reason == Reason.UNRESOLVED
    assert certify(points[:0]).reason == Reason.TOO_FEW_POINTS
    assert certify(points, candidates=[1, 3]).reason == Reason.NO_CANDIDATE
    vague = certify(points, declared=LocalClass(0, 5, 0.01))
    assert vague.retained == tuple(range(2, 10))
    assert "2, 3, 4, 5, ..., 9" in vague.abstention.detail


def test_bad_input_names_its_cause():
    with pytest.raises(ValueError, match="finite"):
        certify([[np.nan, 0]])
    with pytest.raises(ValueError, match="anchor"):
        certify(np.ones((4, 2)), np.ones(3))
    with pytest.raises(ValueError, match="variance"):
        certify(np.ones((4, 2)), noise=-1)
    with pytest.raises(ValueError, match="one view"):
        certify(np.ones((4, 2)), noise=sharp_mass.Calibration(1.0, 8, views=-2))
    with pytest.raises(ValueError, match="radius"):
        certify(np.ones((4, 2)), radius=0)
