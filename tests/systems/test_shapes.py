import numpy as np
import pytest
from scipy import integrate, stats

from lowdim.geometry.noise import replicate_scatter
from lowdim.systems import shapes, views
from lowdim.systems.graphs import GraphLaw


@pytest.mark.parametrize("shape", shapes.SHAPES.values(), ids=shapes.SHAPES)
def test_samples_have_the_exact_ball_moments(shape):
    points = shape.sample(200_000, np.random.default_rng(0))
    distances = np.linalg.norm(points - shape.anchor, axis=1)
    for radius in (0.5, 1.5, 3.03, 9):
        inside, exact = distances <= radius, shape.ball_covariance(radius)
        assert inside.mean() == pytest.approx(shape.ball_mass(radius), rel=0.03)
        assert np.cov(points[inside].T) == pytest.approx(exact, abs=0.03 * exact.max())
        moment = np.mean(distances[inside] ** 2) / radius**2
        assert moment == pytest.approx(shape.radial_moment(radius), rel=0.02)


@pytest.mark.parametrize("radius", [1e-4, 0.0999, 0.1001, 1.2])
def test_the_circle_against_quadrature(radius):
    nodes, weights = np.polynomial.legendre.leggauss(40)
    angles = 2 * np.arcsin(radius / 2) * nodes
    offsets = [-2 * np.sin(angles / 2) ** 2, np.sin(angles)]
    expected = np.diag(np.cov(offsets, aweights=weights, bias=True))
    assert np.diag(shapes.circle_covariance(radius))[:2] == pytest.approx(expected, rel=1e-8, abs=0)


@pytest.mark.parametrize("radius", [0.3, 0.7, 2.0, 3.03, 4.0])
def test_the_rectangle_against_quadrature(radius):
    def integrands(y):
        x = min(3, np.sqrt(radius**2 - y**2))
        return np.array([x, x**3 / 3, x * y**2])

    area, *second = integrate.quad_vec(integrands, 0, min(radius, 0.6))[0]
    assert np.diag(shapes.rectangle_covariance(radius))[:2] == pytest.approx(second / area)


def test_averages_and_the_calibration_statistic_have_the_law_of_raw_views():
    rng, points = np.random.default_rng(1), np.ones((2000, 2))
    raw = views.replicated_views(points, 0.3, rng, 9).mean(axis=1)
    direct = views.averaged_views(points, 0.3, rng, 9)
    assert stats.ks_2samp(raw.ravel(), direct.ravel()).pvalue > 1e-3
    paired = [replicate_scatter(views.calibration_pairs(points[:3], 0.3, rng)) for _ in range(800)]
    drawn = [views.calibration_scatter(3, 2, 0.3, rng) for _ in range(800)]
    assert paired[0][1] == drawn[0][1] == 6
    assert stats.ks_2samp(np.array(paired)[:, 0], np.array(drawn)[:, 0]).pvalue > 1e-3


@pytest.mark.parametrize("bend", ["bowl", "saddle", "twist"])
@pytest.mark.parametrize("dimension", [1, 2, 4])
def test_graphs_attain_the_curvature_bound_and_know_their_area(bend, dimension):
    law = GraphLaw(dimension, 8, bend, 0.7)
    point = np.random.default_rng(2).uniform(-0.5, 0.5, (1, dimension))
    step = np.eye(dimension)  # central differences of a quadratic are exact
    slope = (law.heights(point + step) - law.heights(point - step)) / 2
    assert np.linalg.norm(slope, 2) == pytest.approx(0.7 * np.linalg.norm(point))
    assert law.weights(point)[0] ** 2 == pytest.approx(np.linalg.det(step + slope @ slope.T))


def test_graph_samples_follow_their_density():
    law = GraphLaw(1, 2, "bowl", 2.0, "peak", 0.8, 0.5, decoys=0.25)
    points = law.sample(8000, np.random.default_rng(3))
    on_graph = np.isclose(points[:, 1], points[:, 0] ** 2, rtol=1e-12)
    assert on_graph.mean() == pytest.approx(0.75, abs=0.02)
    grid = np.linspace(0, 1, 2001)
    mass = np.cumsum((1 - 0.8 * grid**0.5) * np.sqrt(1 + 4 * grid**2))
    levels = np.interp(np.abs(points[on_graph, 0]), grid, mass / mass[-1])
    assert stats.kstest(levels, "uniform").pvalue > 1e-3
