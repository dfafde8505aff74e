"""The quadrature against brute-force Gauss-Hermite sums, and its parts against each other."""

import math
from functools import reduce

import numpy as np
import pytest
from numpy.polynomial import hermite_e
from numpy.testing import assert_allclose

from lowdim.msim import chains, flows, network, proxy, stein
from lowdim.msim.chaos import balanced_spectrum, chaos_tensor, leading_chaos
from lowdim.msim.correlation import chaos_energies, correlation_and_gradient, limit_energies
from lowdim.msim.links import IDENTITY, make_link, tanh_link
from lowdim.msim.quadrature import Grid
from lowdim.msim.shallow import shallow_lower_bound, train_shallow

LINK = tanh_link(1.0)
# Entire and unbounded, so that a small Gauss-Hermite rule is a sharp reference.
WAVY = make_link(lambda x: x + np.sin(0.8 * x + 1))


def directions(depth, width, seed=0):
    return network.random_directions(depth, width, np.random.default_rng(seed))


@pytest.fixture(scope="module")
def cubature():
    """Nodes and weights for four standard normals."""
    nodes, weights = hermite_e.hermegauss(28)
    points = np.stack(np.meshgrid(*[nodes] * 4, indexing="ij"), axis=-1).reshape(-1, 4)
    return points, reduce(np.multiply.outer, [weights / weights.sum()] * 4).ravel()


@pytest.mark.parametrize(("depth", "width"), [(2, 4), (3, 2)])
@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_chaoses_match_cubature(cubature, depth, width, order):
    points, weights = cubature
    teacher = directions(depth, width)
    weighted = weights * network.output_from_projections(WAVY, teacher, points)
    hermite = hermite_e.hermevander(points.T, order)
    tensor = chaos_tensor(WAVY, teacher, order) * math.sqrt(math.factorial(order))
    exact = {}
    for index in np.ndindex(tensor.shape):
        counts = tuple(np.bincount(index, minlength=4))
        if counts not in exact:
            exact[counts] = weighted @ math.prod(hermite[i, :, n] for i, n in enumerate(counts))
        assert tensor[index] == pytest.approx(exact[counts], abs=2e-6)


def test_the_correlation_and_the_stein_tensor_match_cubature(cubature):
    points, weights = cubature
    inputs = points.reshape(-1, 2, 2)
    teacher, student = directions(2, 2), directions(2, 2, seed=1)
    weighted = weights * network.output(WAVY, teacher, inputs)
    outputs, gradients = network.output_and_gradient(WAVY, student, inputs)
    value, gradient = correlation_and_gradient(WAVY, teacher, student)
    assert value == pytest.approx(weighted @ outputs, abs=1e-7)
    exact = network.tangent(student, np.tensordot(weighted, gradients, 1))
    assert_allclose(gradient, exact, atol=1e-6)
    dense = stein.stein_tensor(WAVY, teacher).dense()
    assert_allclose(dense, np.tensordot(weighted, inputs, 1), atol=1e-7)
    squared = network.tangent(student, np.tensordot(weighted - weights * outputs, gradients, 1))
    assert_allclose(flows.landscape(WAVY, teacher, "squared").gradient(student), squared, atol=1e-6)


def test_the_gradient_of_a_deep_correlation_matches_differences():
    teacher, rng = directions(4, 7), np.random.default_rng(1)
    student = network.favourable_start(teacher, 0.6, rng)
    move = 1e-5 * network.tangent(student, rng.standard_normal(student.shape))
    ahead, behind = (
        correlation_and_gradient(LINK, teacher, network.normalise(student + s * move))[0]
        for s in (1, -1)
    )
    gradient = correlation_and_gradient(LINK, teacher, student)[1]
    assert np.sum(gradient * move) == pytest.approx((ahead - behind) / 2, rel=1e-5)


@pytest.mark.parametrize(("depth", "width", "order"), [(1, 5, 3), (2, 9, 4), (3, 4, 3), (4, 3, 2)])
def test_energies_are_the_squared_norms_of_the_chaoses(depth, width, order):
    teacher = directions(depth, width)
    norms = [np.sum(chaos_tensor(LINK, teacher, r) ** 2) for r in range(1, order + 1)]
    assert_allclose(chaos_energies(LINK, teacher, order)[1:], norms, rtol=1e-5)


def test_limit_energies_compose_the_kernel():
    series = limit_energies(LINK, 3, 40)
    composed = LINK.kernel(LINK.kernel(LINK.kernel(0.5)))
    assert series @ 0.5 ** np.arange(41) == pytest.approx(composed, abs=1e-12)
    assert_allclose(chaos_energies(LINK, directions(3, 300), 4), series[:5], atol=0.01)


def test_rounding_does_not_grow_with_depth():
    teacher = directions(10, 60)
    student = network.favourable_start(teacher, 0.9, np.random.default_rng(1))
    m = network.overlaps(teacher, student)
    value, gradient = correlation_and_gradient(IDENTITY, teacher, student)
    assert value == pytest.approx(m.prod())
    assert_allclose(network.overlaps(teacher, gradient), m.prod() / m * (1 - m**2), rtol=1e-6)
    assert_allclose(chaos_energies(IDENTITY, teacher, 2), [0, 1, 0], atol=1e-7)
    assert stein.stein_tensor(IDENTITY, teacher, powers=2).core.flat[0] == pytest.approx(1)


def test_a_finer_grid_changes_little():
    teacher = directions(3, 6)
    fine = chaos_tensor(LINK, teacher, 2, grid=Grid(modes=128, reach=16))
    assert_allclose(chaos_tensor(LINK, teacher, 2), fine, atol=1e-6)


def test_a_link_too_steep_for_the_grid_is_refused():
    steep = make_link(lambda x: np.tanh(8 * x))
    with pytest.raises(ValueError, match="finer"):
        stein.stein_tensor(steep, directions(2, 8))
    assert stein.stein_tensor(steep, directions(2, 8), grid=Grid(modes=192)).core[0, 0] > 0.5


def test_the_stein_tensor_is_the_first_chaos():
    teacher, student = directions(4, 5), directions(4, 5, seed=1)
    tensor = stein.stein_tensor(LINK, teacher)
    dense = tensor.dense()
    first = np.outer(teacher[0], chaos_tensor(LINK, teacher, 1))
    assert_allclose(dense.reshape(5, -1), first, atol=1e-12)
    exact = np.einsum("ijkl,i,j,l->k", dense, *student[[0, 1, 3]])
    assert_allclose(tensor.gradient(student)[2], exact, atol=1e-12)


def test_each_edgeworth_level_removes_most_of_what_is_left():
    tensor = stein.stein_tensor(LINK, directions(3, 2000))
    spike, first = (stein.explicit_level(LINK, tensor, order) for order in (0, 1))
    assert tensor.distance(spike) == pytest.approx(np.linalg.norm(first), rel=0.05)
    assert tensor.distance(spike + first) < 0.15 * tensor.distance(spike)
    assert tensor.residual(2) < tensor.residual(1) <= tensor.distance(spike + first)
    linear = stein.stein_tensor(IDENTITY, directions(3, 10))
    assert linear.distance(stein.explicit_level(IDENTITY, linear, 0)) < 1e-7


def test_the_rank_bound_counts_the_profiles():
    assert [stein.rank_bound(4, q) for q in range(4)] == [1, 3, 8, 16]
    for depth in range(2, 6):
        for order in range(6):
            assert stein.rank_bound(depth, order) == len(stein.profiles(depth, order))


def test_chains_are_counted_and_cross_as_stated():
    assert [len(chains.partitions(n)) for n in range(6)] == [1, 1, 2, 5, 15, 52]
    # The coefficients of exp(x) - 1 composed three times.
    assert [len(set(chains.chains(3, order))) for order in range(1, 6)] == [1, 3, 12, 60, 358]
    for depth, order in [(2, 2), (3, 3), (3, 4), (4, 5)]:
        side = range(order // 2)
        crossings = [chains.crossing_complexity(c, side) for c in chains.chains(depth, order)]
        assert max(crossings) == chains.largest_crossing(depth, order)


@pytest.mark.parametrize(("depth", "width", "order"), [(2, 300, 2), (3, 30, 2), (2, 60, 3)])
def test_the_chain_formula_is_the_leading_order(depth, width, order):
    teacher = np.random.default_rng(0).choice([-1, 1], (depth, width)) / math.sqrt(width)
    exact, leading = chaos_tensor(LINK, teacher, order), leading_chaos(LINK, teacher, order)
    assert np.linalg.norm(exact - leading) < 2 / math.sqrt(width) * np.linalg.norm(exact)


@pytest.mark.parametrize("order", [1, 2, 3, 4, 5])
def test_the_balanced_spectrum_drops_only_zeros(order):
    tensor = chaos_tensor(LINK, directions(2, 4), order)
    full = np.linalg.svd(tensor.reshape(4 ** (order // 2), -1), compute_uv=False)
    spectrum = balanced_spectrum(tensor)
    assert_allclose(np.pad(spectrum, (0, len(full) - len(spectrum))), full, atol=1e-13)


def test_an_odd_link_has_no_even_chaos():
    assert np.abs(chaos_tensor(tanh_link(), directions(3, 5), 2)).max() < 1e-12


@pytest.mark.parametrize("objective", ["linear", "correlation"])
def test_a_flow_keeps_the_time_of_the_overlap_ode(objective):
    link, teacher = tanh_link(), directions(2, 48)
    start = network.favourable_start(teacher, 0.2, np.random.default_rng(1))
    landscape = flows.landscape(link, teacher, objective)
    flow = flows.gradient_flow(landscape, start, 20, target=0.7, tolerance=1e-4)
    assert flow.hit == pytest.approx(proxy.hitting_time(link, [0.2] * 2, 0.7, objective), rel=0.03)
    assert flows.gradient_flow(landscape, start, 0.01, target=0.7).hit is None


def test_only_the_squared_loss_rests_at_the_teacher():
    teacher = directions(2, 12)
    for objective in ("linear", "correlation", "squared"):
        landscape = flows.landscape(LINK, teacher, objective)
        rest = flows.maximiser(landscape)
        assert np.abs(landscape.gradient(rest)).max() < 1e-6
        assert (np.abs(rest - teacher).max() < 1e-9) == (objective == "squared")


def test_a_trained_shallow_network_lies_between_the_bound_and_the_best_linear_fit():
    teacher, rng = directions(2, 8), np.random.default_rng(0)
    spectra = [balanced_spectrum(chaos_tensor(LINK, teacher, order)) for order in (2, 3, 4)]
    energies = chaos_energies(LINK, teacher, 4)
    assert shallow_lower_bound(spectra, 0) == pytest.approx(energies[2:].sum())
    fit = train_shallow(LINK, teacher, 3, rng, batches=600)
    projections = rng.standard_normal((20_000, 8))
    errors = fit(projections) - network.output_from_projections(LINK, teacher, projections)
    assert 0.01 < shallow_lower_bound(spectra, 3) < np.mean(errors**2) < 0.6 * (1 - energies[1])
