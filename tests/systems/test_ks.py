import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from lowdim.systems.ks import generator, rollout, trajectory
from lowdim.systems.ks.fields import random_fields, refine, sensor_states


def starts(batch, points, dimension, rms=0.5):
    generators = np.random.default_rng(points).spawn(batch)
    return random_fields(generators, points=points, dimension=dimension, rms=rms)


def plain_equation(shape, length):
    """The mask, linear rate and nonlinear term on complex FFT modes."""
    modes = np.meshgrid(*[np.fft.fftfreq(n, 1 / n).round() for n in shape], indexing="ij")
    kept = np.all([3 * np.abs(k) < shape[0] for k in modes], axis=0)
    kept.flat[0] = False
    waves = [2 * np.pi / length * k for k in modes]
    squared = sum(k**2 for k in waves)

    def nonlinear(v):
        return kept * np.fft.fftn(sum(np.fft.ifftn(1j * k * v).real ** 2 for k in waves)) / -2

    return kept, kept * (squared - squared**2), nonlinear


def plain_rollout(field, length, dt, steps):
    """ETDRK4 as printed, with its φ functions by Gauss-Legendre quadrature."""
    kept, rate, nonlinear = plain_equation(field.shape, length)
    nodes, weights = np.polynomial.legendre.leggauss(60)
    s, weights = (nodes + 1) / 2, weights / 2
    decay = np.exp(np.multiply.outer(rate * dt, 1 - s))
    phi1, phi2, phi3 = decay @ weights, decay @ (weights * s), decay @ (weights * s**2 / 2)
    half, q = np.exp(rate * dt / 2), dt / 2 * np.sqrt(decay) @ weights
    v = kept * np.fft.fftn(field)
    for _ in range(steps):
        n_v = nonlinear(v)
        a = half * v + q * n_v
        n_a = nonlinear(a)
        n_b = nonlinear(half * v + q * n_a)
        n_c = nonlinear(half * a + q * (2 * n_b - n_v))
        v = half**2 * v + dt * (
            (phi1 - 3 * phi2 + 4 * phi3) * n_v
            + (2 * phi2 - 4 * phi3) * (n_a + n_b)
            + (4 * phi3 - phi2) * n_c
        )
    return np.fft.ifftn(v).real


# Each grid costs a compilation, so few serve: the paper's two, a multiple of three, a prime that
# moves the kernel to a finer grid, and the smallest. The last is a long line, with radices 2 to 5.
GRIDS = [(32, 2), (16, 3), (12, 2), (14, 1), (2, 1), (718, 1)]


@pytest.mark.parametrize(("points", "dimension"), GRIDS)
def test_agrees_with_a_plain_fft_solver(points, dimension):
    # Raw noise has a mean and dealiased modes, which both solvers must drop.
    initial = np.random.default_rng(1).normal(0.3, 1, (2, *[points] * dimension))
    final = rollout(initial, length=points, dt=0.1, t_end=1.2)
    assert final.shape == initial.shape
    np.testing.assert_allclose(final[1], plain_rollout(initial[1], points, 0.1, 12), atol=1e-11)


def test_order_is_four_against_an_adaptive_solver():
    field = starts(1, 12, 2)
    _, rate, nonlinear = plain_equation((12, 12), 18.0)
    exact = solve_ivp(
        lambda _, v: (rate * v.reshape(12, 12) + nonlinear(v.reshape(12, 12))).ravel(),
        (0, 2),
        np.fft.fftn(field[0]).ravel(),
        method="DOP853",
        rtol=1e-13,
        atol=1e-13,
    )
    reference = np.fft.ifftn(exact.y[:, -1].reshape(12, 12)).real
    errors = [
        np.abs(rollout(field, length=18, dt=dt, t_end=2)[0] - reference).max()
        for dt in (1 / 16, 1 / 32, 1 / 64)
    ]
    np.testing.assert_allclose(-np.diff(np.log2(errors)), 4, atol=0.2)


@pytest.mark.parametrize(("points", "dimension"), [(12, 2), (16, 3), (718, 1)])
def test_bits_do_not_depend_on_the_batch(points, dimension):
    initial = starts(11, points, dimension)
    settings = {"length": 0.75 * points, "dt": 0.25, "t_end": 10}
    whole = rollout(initial, **settings)
    for part in (slice(9, 10), slice(3, 6), slice(None, None, -1)):
        np.testing.assert_array_equal(rollout(initial[part], **settings), whole[part])


@pytest.mark.parametrize(("points", "dimension"), [(14, 2), (10, 3)])
def test_the_long_kernel_serves_planes_and_volumes(monkeypatch, points, dimension):
    monkeypatch.setattr(generator, "LONGEST_UNROLLED", 0)
    monkeypatch.setattr(generator, "compiled", cache(generator.compiled.__wrapped__))
    initial = starts(2, points, dimension)
    final = rollout(initial, length=12, dt=0.25, t_end=3)
    np.testing.assert_allclose(final[1], plain_rollout(initial[1], 12, 0.25, 12), atol=1e-12)


def test_threads_share_a_kernel():
    def solve(length):
        return rollout(starts(9, 32, 2), length=length, dt=0.25, t_end=20)

    lengths = [12, 18, 20, 24]
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(solve, lengths)), list(map(solve, lengths)))


def test_snapshots_are_the_rollouts_to_their_times():
    initial, times = starts(3, 32, 2), [0, 0.3, 0.3, 20.7]
    snapshots = trajectory(initial, length=22, dt=0.1, times=times)
    for index, time in enumerate(times):
        final = rollout(initial, length=22, dt=0.1, t_end=time)
        np.testing.assert_array_equal(snapshots[:, index], final)


def test_a_shorter_last_step_lands_on_t_end():
    field = starts(2, 32, 2)
    expected = plain_rollout(plain_rollout(field[0], 22, 0.25, 4), 22, 0.15, 1)
    np.testing.assert_allclose(
        rollout(field, length=22, dt=0.25, t_end=1.15)[0], expected, 0, 1e-12
    )


def test_any_real_array_is_accepted_and_left_alone():
    integers = np.random.default_rng(0).integers(-1, 2, (3, 12, 12))
    floats = np.asfortranarray(integers, dtype=np.float32)
    settings = {"length": 10, "dt": 0.1, "t_end": 1}
    np.testing.assert_array_equal(
        rollout(floats, **settings), rollout(integers.tolist(), **settings)
    )
    np.testing.assert_array_equal(floats, integers)
    assert rollout(integers[:0], **settings).shape == (0, 12, 12)


@pytest.mark.parametrize(
    ("initial", "change", "message"),
    [
        (np.zeros(8), {}, r"field\[None\]"),
        (np.zeros((1, 8, 6)), {}, "shape"),
        (np.zeros((1, 4, 4, 4, 4)), {}, "shape"),
        (np.zeros((1, 7)), {}, "even"),
        (np.zeros((1, 8), complex), {}, "real numbers"),
        ([[0, 0], [0, np.nan]], {}, r"initial\[1\] has a non-finite"),
        (np.zeros((1, 8)), {"dt": 0}, "dt must"),
        (np.zeros((1, 8)), {"length": np.nan}, "length must"),
        (np.zeros((1, 8)), {"t_end": -1}, "t_end must"),
    ],
)
def test_bad_input_is_named(initial, change, message):
    with pytest.raises(ValueError, match=message):
        rollout(initial, **{"length": 10, "dt": 0.1, "t_end": 1} | change)


@pytest.mark.parametrize("points", [14, 718])
def test_blow_up_names_the_rollout(points):
    initial = starts(11, points, 1)
    initial[9] *= 1e4
    with pytest.raises(FloatingPointError, match="Rollout 9 blew up"):
        rollout(initial, length=0.6 * points, dt=0.25, t_end=5)


def test_concurrent_processes_fill_the_cache_and_repair_a_torn_module(tmp_path):
    script = (
        "from lowdim.systems.ks import generator;"
        "print(len(generator.compiled(2, 1, 1)[0].stats.cache_misses))"
    )
    extra = {"XDG_CACHE_HOME": str(tmp_path), "PYTHONPATH": os.pathsep.join(sys.path)}

    def compilations(_=None):
        return int(subprocess.check_output([sys.executable, "-c", script], env=os.environ | extra))

    with ThreadPoolExecutor(2) as pool:
        assert 1 in list(pool.map(compilations, range(2)))
    assert compilations() == 0
    (module,) = (tmp_path / "lowdim").glob("*.py")
    module.write_bytes(module.read_bytes()[:100])
    compilations()
    assert module.read_text(encoding="utf-8") == generator.source(2, 1, 1)


def test_an_unwritable_cache_is_replaced_by_a_private_one(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    folder = generator._cache_folder()
    assert folder.is_dir() and not folder.is_relative_to(tmp_path)


def test_random_fields_have_their_rms_and_ignore_the_batch():
    fields = starts(9, 10, 2, rms=0.1)
    np.testing.assert_allclose(fields.std(axis=(1, 2)), 0.1)
    np.testing.assert_array_equal(starts(1, 10, 2, rms=0.1), fields[:1])


def test_refined_fields_have_the_same_sensor_states():
    fields, settings = starts(2, 16, 3), {"length": 8, "dt": 0.1, "times": [0]}
    states = sensor_states(fields, sensors=8, **settings)
    np.testing.assert_allclose(states[:, 0], fields[:, ::2, ::2, ::2].reshape(2, 512) / 512**0.5)
    np.testing.assert_allclose(sensor_states(refine(fields, 24), sensors=8, **settings), states)
    with pytest.raises(ValueError, match="do not divide"):
        sensor_states(fields, sensors=5, **settings)
