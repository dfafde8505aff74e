import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.stats import kstest

from lowdim.systems.flows import lorenz, rossler
from lowdim.systems.surfaces import sample_swiss_roll, sample_torus

FLOWS = [
    (
        lorenz,
        28,
        lambda _, s: [10 * (s[1] - s[0]), s[0] * (28 - s[2]) - s[1], s[0] * s[1] - s[2] * 8 / 3],
    ),
    (rossler, 5.7, lambda _, s: [-s[1] - s[2], s[0] + 0.2 * s[1], 0.2 + s[2] * (s[0] - 5.7)]),
]


def test_torus_is_uniform_in_area():
    points, angle = sample_torus(20_000, np.random.default_rng(0), 2, 0.65)
    outward = np.hypot(points[:, 0], points[:, 1]) - 2
    np.testing.assert_allclose(np.hypot(outward, points[:, 2]), 0.65)
    np.testing.assert_allclose(np.arctan2(points[:, 1], points[:, 0]) % (2 * np.pi), angle)
    minor = np.arctan2(points[:, 2], outward)
    assert kstest(minor, lambda v: (v + np.pi + 0.325 * np.sin(v)) / (2 * np.pi)).pvalue > 0.01


def test_swiss_roll_winds_out_with_its_angle():
    points, angle = sample_swiss_roll(2000, np.random.default_rng(1), scale=15)
    np.testing.assert_allclose(15 * (points[:, 0] + 1j * points[:, 2]), angle * np.exp(1j * angle))
    np.testing.assert_allclose([np.ptp(angle), 15 * np.ptp(points[:, 1])], [3 * np.pi, 21], 0.01)


@pytest.mark.parametrize(("flow", "parameter", "velocity"), FLOWS)
def test_flows_converge_at_fourth_order(flow, parameter, velocity):
    start = [1.0, 2.0, 3.0]
    exact = solve_ivp(velocity, (0, 0.5), start, "DOP853", rtol=1e-13, atol=1e-13).y[:, -1]
    errors = [
        np.linalg.norm(flow([start], parameter, dt=dt, t_end=0.5) - exact) for dt in (2e-3, 1e-3)
    ]
    assert np.log2(errors[0] / errors[1]) == pytest.approx(4, abs=0.3)


def test_a_chaotic_endpoint_does_not_depend_on_its_batch():
    initial = np.random.default_rng(2).standard_normal((300, 3))
    together = lorenz(initial, 28, dt=0.02, t_end=40.02)
    np.testing.assert_array_equal(lorenz(initial[7:8], 28, dt=0.02, t_end=40.02), together[7:8])


def test_blow_up_and_partial_steps_are_refused():
    with pytest.raises(FloatingPointError, match="smaller step"):
        lorenz([[1, 1, 1]], 28, dt=0.5, t_end=50)
    with pytest.raises(ValueError, match="whole number"):
        rossler([[1, 1, 1]], 4, dt=0.3, t_end=1)
