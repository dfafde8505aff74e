import numpy as np
import pytest

from lowdim.geometry import projection
from lowdim.geometry.abstention import Reason
from lowdim.geometry.moments import Moments, principal_axes
from lowdim.geometry.projection import local_project, mean_crossing_plane
from lowdim.systems.shapes import sample_circle


def by_singular_values(pilot, query, radius):
    core = pilot[np.linalg.norm(pilot - query, axis=1) <= radius]
    _, values, rows = np.linalg.svd(core - core.mean(axis=0), full_matrices=False)
    rows = rows[values**2 > np.sum(values**2) / pilot.shape[1]]
    return core.mean(axis=0) + rows.T @ rows @ (query - core.mean(axis=0)), len(rows), len(core)


@pytest.mark.parametrize(("ambient", "count"), [(3, 400), (8, 400), (12, 400), (200, 60)])
def test_projection_matches_a_singular_value_reference(ambient, count):
    rng = np.random.default_rng(0)
    points = rng.standard_normal((count + 10, ambient)) * 0.8 ** np.arange(ambient) + 100
    pilot, queries = points[:count], points[count:]
    result = local_project(pilot, queries, radius=3.1, margin=0.1)
    for row, query in enumerate(queries):
        point, rank, size = by_singular_values(pilot, query, 3.0)
        np.testing.assert_allclose(result.points[row], point, atol=1e-10)
        assert (result.rank[row], result.core_size[row]) == (rank, size)
        assert result.possible_size[row] == by_singular_values(pilot, query, 3.2)[2]


def test_circle_is_pulled_to_the_centroid_of_its_arc():
    angle = np.linspace(0, 2 * np.pi, 100_000, endpoint=False)
    pilot = np.column_stack([np.cos(angle), np.sin(angle), 0 * angle])
    arc = 2 * np.arcsin(0.3 / 2)
    result = local_project(pilot, [[1, 0, 0]], 0.3)
    np.testing.assert_allclose(result.points[0], [np.sin(arc) / arc, 0, 0], atol=1e-5)


def test_result_does_not_depend_on_the_batch(monkeypatch):
    rng = np.random.default_rng(1)
    pilot, queries = sample_circle(500, rng), sample_circle(50, rng)
    whole = local_project(pilot, queries, 0.3)
    monkeypatch.setattr(projection, "BATCH_PAIRS", 300)
    np.testing.assert_array_equal(local_project(pilot, queries, 0.3).points, whole.points)


@pytest.mark.parametrize("ambient", [2, 10])
def test_each_abstention_has_its_reason(ambient):
    tied = np.vstack([np.eye(ambient), -np.eye(ambient)])
    pilot = np.vstack([tied, np.full((3, ambient), 50.1), np.full((1, ambient), 9.0)])
    queries = np.outer([0, 50, 9, 20], np.ones(ambient))
    result = local_project(pilot, queries, 2.0)
    assert list(result.reason) == 2 * [Reason.TIED_SPECTRUM] + 2 * [Reason.TOO_FEW_POINTS]
    assert np.isnan(result.points).all()
    assert (local_project(pilot, queries, 2.0, margin=2.0).reason == Reason.UNRESOLVED).all()


def test_moments_add_and_subtract():
    points = np.random.default_rng(2).standard_normal((90, 5)) * [5, 4, 1, 1, 1] + 1e4
    streamed = Moments.of(points[:0]) + Moments.of(points[:31]) + Moments.of(points[31:])
    ball = streamed - Moments.of(points[70:])
    np.testing.assert_allclose(ball.scatter / 69, np.cov(points[:70].T), atol=1e-9)
    planes = [mean_crossing_plane(a) for a in (ball.principal_axes(), principal_axes(points[:70]))]
    np.testing.assert_allclose(planes[0].project(points), planes[1].project(points), atol=1e-8)
    assert mean_crossing_plane((ball - ball).principal_axes()).reason == Reason.TOO_FEW_POINTS


@pytest.mark.parametrize(
    ("queries", "radius", "message"),
    [([[0, np.nan]], 1, "finite"), ([[0, 0, 0]], 1, "2 features"), ([[0, 0]], 0, "radius")],
)
def test_bad_input_is_named(queries, radius, message):
    with pytest.raises(ValueError, match=message):
        local_project(np.eye(2), queries, radius)
