import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from lowdim.systems.ks import machine, rollout, solver, trajectory
from lowdim.systems.ks.fields import random_fields, refine, sensor_states


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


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


# Powers of two, multiples of three, odd primes, and long lines that are smooth, prime or both.
GRIDS = [(n, 1) for n in (2, 4, 6, 14, 50, 64, 134, 1024, 1156, 1500)]
GRIDS += [(10, 2), (32, 2), (48, 2), (94, 2), (6, 3), (16, 3)]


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


@pytest.mark.parametrize(("points", "dimension"), [(32, 2), (16, 3), (1024, 1)])
def test_bits_depend_on_neither_batch_nor_lanes(points, dimension, monkeypatch):
    initial = starts(11, points, dimension)
    settings = {"length": 0.75 * points, "dt": 0.25, "t_end": 10}
    whole = rollout(initial, **settings)
    for part in (slice(9, 10), slice(3, 6), slice(None, None, -1)):
        np.testing.assert_array_equal(rollout(initial[part], **settings), whole[part])
    other_width = 12 - solver.vector_lanes()
    monkeypatch.setattr(solver, "vector_lanes", lambda: other_width)
    np.testing.assert_array_equal(rollout(initial, **settings), whole)


def test_threads_share_a_kernel():
    def solve(length):
        return rollout(starts(9, 32, 2), length=length, dt=0.25, t_end=20)

    lengths = [12, 18, 20, 24]
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(solve, lengths)), list(map(solve, lengths)))


def test_snapshots_are_the_rollouts_to_their_times():
    initial, times = starts(3, 64, 1), [0, 0.3, 0.3, 20.7]
    snapshots = trajectory(initial, length=22, dt=0.1, times=times)
    for index, time in enumerate(times):
        final = rollout(initial, length=22, dt=0.1, t_end=time)
        np.testing.assert_array_equal(snapshots[:, index], final)


def test_a_shorter_last_step_lands_on_t_end():
    field = starts(1, 64, 1)
    expected = plain_rollout(plain_rollout(field[0], 64, 0.25, 4), 64, 0.15, 1)
    np.testing.assert_allclose(
        rollout(field, length=64, dt=0.25, t_end=1.15)[0], expected, 0, 1e-12
    )


def test_any_real_array_is_accepted_and_left_alone():
    integers = np.random.default_rng(0).integers(-1, 2, (3, 10, 10))
    floats = np.asfortranarray(integers, dtype=np.float32)
    settings = {"length": 10, "dt": 0.1, "t_end": 1}
    np.testing.assert_array_equal(
        rollout(floats, **settings), rollout(integers.tolist(), **settings)
    )
    np.testing.assert_array_equal(floats, integers)
    assert rollout(integers[:0], **settings).shape == (0, 10, 10)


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


def test_blow_up_names_the_rollout():
    initial = starts(11, 64, 1)
    initial[9] *= 1e4
    with pytest.raises(FloatingPointError, match="Rollout 9 blew up"):
        rollout(initial, length=22, dt=0.25, t_end=50)


def test_cache_builds_once_and_repairs_a_torn_file(tmp_path):
    builds = []

    def build():
        builds.append(1)
        return b"machine code"

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: machine._cached("source", build), range(8)))
    assert (set(results), len(builds)) == ({b"machine code"}, 1)
    (entry,) = (tmp_path / "lowdim").iterdir()
    entry.write_bytes(entry.read_bytes()[:-1])
    assert (machine._cached("source", build), len(builds)) == (b"machine code", 2)
    assert machine._cached("other source", lambda: b"other code") == b"other code"


def test_fresh_cached_and_uncacheable_processes_agree(tmp_path):
    (tmp_path / "file").touch()
    script = (
        "from lowdim.systems.ks import rollout;"
        "print(rollout([[1, 0, 2, 0, 0, 1]], length=9, dt=0.1, t_end=1).tolist())"
    )
    expected = rollout([[1, 0, 2, 0, 0, 1]], length=9, dt=0.1, t_end=1).tolist()
    for folder in ("new", "new", "file"):
        extra = {"XDG_CACHE_HOME": str(tmp_path / folder), "PYTHONPATH": os.pathsep.join(sys.path)}
        output = subprocess.check_output([sys.executable, "-c", script], env=os.environ | extra)
        assert output.decode().strip() == str(expected)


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
