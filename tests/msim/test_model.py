"""Links, the network and the Gaussian proxy."""

import math
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

from lowdim.msim import chaos, network, proxy, sgd, spectral, stein
from lowdim.msim.links import IDENTITY, make_link, tanh_link

LINK = tanh_link(1.0)


def test_hermite_coefficients_of_the_sine():
    link = make_link(np.sin)
    exact = [
        (r % 2) * (-1) ** (r // 2) / math.sqrt(math.factorial(r) * math.sinh(1)) for r in range(12)
    ]
    assert_allclose(link.hermite[:12], exact, atol=1e-13)
    assert_allclose(link.kernel([-0.4, 1]), np.sinh([-0.4, 1]) / math.sinh(1))
    assert link.kernel_slope(0.3) == pytest.approx(math.cosh(0.3) / math.sinh(1))
    assert link.moment(0, 2) == pytest.approx(link.kernel_slope(1.0))


def test_a_link_is_centred_and_normalised():
    relu = make_link(lambda x: np.maximum(x, 0))
    assert relu.mean == pytest.approx((2 * math.pi) ** -0.5, abs=1e-6)
    assert relu.scale**2 == pytest.approx(0.5 - 0.5 / math.pi, abs=1e-6)
    assert (LINK.moment(1, 0), LINK.moment(2, 0)) == pytest.approx((0, 1))
    assert LINK.kappa == pytest.approx(LINK.moment(0, 1))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.cos,), "no spike"),
        ((np.ones_like,), "no spike"),
        ((lambda x: 1.0,), "same shape"),
        ((lambda x: np.where(x > 9, np.inf, x),), "finite"),
        ((np.tanh, np.cos), "derivative differs"),
    ],
)
def test_bad_links_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        make_link(*arguments)


def test_the_output_follows_the_definition():
    rng = np.random.default_rng(0)
    teacher = network.random_directions(3, 4, rng)
    inputs, labels = network.sample(LINK, teacher, 2, rng)
    for x, label in zip(inputs, labels, strict=True):
        for direction in teacher:
            x = LINK(sum(weight * part for weight, part in zip(direction, x, strict=True)))
        assert label == pytest.approx(x)
    multilinear = np.einsum("nijk,i,j,k->n", inputs, *teacher)
    assert_allclose(network.output(IDENTITY, teacher, inputs), multilinear)


@pytest.mark.parametrize("depth", [1, 2, 4])
def test_the_gradient_matches_differences(depth):
    rng = np.random.default_rng(depth)
    student = network.random_directions(depth, 3, rng)
    inputs, labels = network.sample(LINK, student, 5, rng)
    outputs, gradient = network.output_and_gradient(LINK, student, inputs)
    move = 1e-6 * rng.standard_normal(student.shape)
    ahead, behind = (network.output(LINK, student + s * move, inputs) for s in (1, -1))
    assert_allclose(outputs, labels)
    assert_allclose((gradient * move).sum(axis=(1, 2)), (ahead - behind) / 2, atol=1e-14)


def test_a_favourable_start_has_the_overlaps_asked_for():
    rng = np.random.default_rng(1)
    teacher = network.random_directions(3, 9, rng)
    start = network.favourable_start(teacher, [0.1, -0.5, 1], rng)
    assert_allclose(network.overlaps(teacher, start), [0.1, -0.5, 1])
    assert_allclose(np.linalg.norm(start, axis=1), 1)
    with pytest.raises(ValueError, match="between -1 and 1"):
        network.favourable_start(teacher, 1.5, rng)


@pytest.mark.parametrize("bad", [np.ones((2, 3)), np.ones((2, 1)), np.full((2, 3), np.nan), [1, 0]])
def test_bad_directions_are_refused(bad):
    with pytest.raises(ValueError, match=r"[Dd]irection"):
        network.as_directions(bad)


def test_the_drift_is_the_derivative_of_the_proxy():
    m = np.array([0.3, 0.8, -0.5, 0.6])
    differences = [
        (proxy.layer_correlations(LINK, m + h) - proxy.layer_correlations(LINK, m - h))[-1] / 2e-6
        for h in 1e-6 * np.eye(4)
    ]
    assert_allclose(proxy.drift(LINK, m), differences, rtol=1e-6)
    linear = proxy.drift(LINK, 1e-7 * m, "linear")
    assert_allclose(proxy.drift(LINK, 1e-7 * m), LINK.kappa**4 * linear, rtol=1e-6)


def test_the_linear_ode_has_its_closed_form():
    # At K = 2, dm/dt = lambda m (1 - m^2) makes m^2 logistic.
    exact = math.log((0.49 / 0.51) / (0.01 / 0.99)) / (2 * LINK.kappa**2)
    assert proxy.hitting_time(LINK, [0.1, 0.1], 0.7, "linear") == pytest.approx(exact)
    assert_allclose(proxy.overlap_path(LINK, [0.1, 0.1], np.array([exact]), "linear"), 0.7, 1e-6)
    assert proxy.hitting_time(make_link(np.negative), [0.1] * 3, 0.7, "linear") == math.inf


@pytest.mark.parametrize(
    "build",
    [
        lambda teacher, rng: network.sample(LINK, teacher, 1, rng),
        lambda teacher, rng: chaos.chaos_tensor(LINK, teacher, 30),
        lambda teacher, rng: chaos.leading_chaos(LINK, teacher, 2),
        lambda teacher, rng: stein.stein_tensor(LINK, teacher, powers=2).dense(),
        lambda teacher, rng: next(spectral.simulate_empirical_stein(LINK, teacher, [1], rng)),
        lambda teacher, rng: sgd.run_sgd(
            LINK, teacher, teacher, rng, objective="linear", step_size=0.1, steps=1
        ),
    ],
)
def test_a_huge_tensor_is_refused_with_its_size_before_allocation(build):
    rng = np.random.default_rng(2)
    teacher = network.random_directions(9, 100, rng)
    tracemalloc.start()
    with pytest.raises(MemoryError, match=r"has 1\.00e\+\d+ entries and needs .* GB"):
        build(teacher, rng)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
