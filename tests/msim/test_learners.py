"""The compiled SGD and the spectral estimator against dense simulation."""

from functools import cache, reduce

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from lowdim.msim import kernel, network, proxy, spectral
from lowdim.msim.links import CELLS_PER_UNIT, make_link, tanh_link
from lowdim.msim.sgd import dense_step, run_sgd

LINK = tanh_link(1.0)
SOFTPLUS = make_link(lambda x: np.logaddexp(0, x))


def pair(depth, width, overlap=0.5):
    rng = np.random.default_rng(depth)
    teacher = network.random_directions(depth, width, rng)
    return teacher, network.favourable_start(teacher, overlap, rng)


def test_normals_are_box_muller_on_splitmix64():
    def uniform(index):
        z = (1234567 + index * 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return ((z ^ z >> 31) >> 12) / 2**52

    drawn, state = np.empty((2, 1001)), np.array([1234567], np.uint64)
    kernel.fill_normals(state, drawn[0, :600], drawn[1, :600])
    kernel.fill_normals(state, drawn[0, 600:], drawn[1, 600:])
    radial, angular = np.array([uniform(i + 1) for i in range(2002)]).reshape(-1, 2).T
    exact = np.sqrt(-2 * np.log1p(-radial)) * np.exp(2j * np.pi * (angular - 0.5))
    assert_allclose(drawn, [exact.real, exact.imag], atol=1e-11)


def test_normals_are_normal_and_uncorrelated():
    drawn = np.empty((2, 200_000))
    kernel.fill_normals(np.array([7], np.uint64), *drawn)
    assert stats.kstest(drawn.ravel(), "norm").pvalue > 0.001
    lagged = np.vstack([drawn[:, 1:], drawn[:, :-1]])
    assert_allclose(np.corrcoef(np.vstack([lagged, lagged**2])), np.eye(8), atol=0.01)


@pytest.mark.parametrize("link", [LINK, SOFTPLUS, make_link(lambda x: np.maximum(x, 0))])
def test_the_table_keeps_its_stated_error(link):
    table = link.table
    assert table.value_error < 1e-9
    assert table.slope_error < 1e-6
    x = np.concatenate([np.linspace(-15.9, 15.9, 1000), [-40, 16, 40]])
    plain, values, slopes = x.copy(), x.copy(), np.empty_like(x)
    kernel.apply_link(table.cubics, float(CELLS_PER_UNIT), plain)
    kernel.apply_link_with_slopes(table.cubics, float(CELLS_PER_UNIT), values, slopes)
    assert_allclose(plain, values, atol=1e-13)
    assert_allclose(values[:-3], link(x[:-3]), rtol=0, atol=2 * table.value_error + 1e-13)
    assert_allclose(slopes, link.slope(x), rtol=0, atol=1e-6)
    assert_allclose(values[-3:], link(x[-3:]), rtol=0, atol=1e-4)


CASES = [
    (LINK, "correlation", 2, 7),
    (LINK, "linear", 3, 5),
    (SOFTPLUS, "squared", 3, 4),
    (tanh_link(), "correlation", 4, 3),
    (LINK, "squared", 1, 6),
]
RUNS, STEPS, STEP_SIZE = 1000, 12, 0.03


@cache
def dense_students(case):
    link, objective, depth, width = CASES[case]
    teacher, start = pair(depth, width)
    rng, students = np.random.default_rng(10), []
    for _ in range(RUNS):
        student = start
        for x, y in zip(*network.sample(link, teacher, STEPS, rng), strict=True):
            student = dense_step(
                link, student, x[None], y[None], objective=objective, step_size=STEP_SIZE
            )
        students.append(student)
    return np.array(students)


def least_p_value(case, step_size):
    """Compare, layer by layer, the overlap, the distance moved and a mixed moment."""
    link, objective, depth, width = CASES[case]
    teacher, start = pair(depth, width)
    rng = np.random.default_rng(11)
    options = {"objective": objective, "step_size": step_size, "steps": STEPS, "records": 1}
    reduced = [run_sgd(link, teacher, start, rng, **options).students[-1] for _ in range(3 * RUNS)]
    return min(
        stats.ks_2samp(
            network.overlaps(probe, dense_students(case)),
            network.overlaps(probe, np.array(reduced)),
            method="asymp",
        ).pvalue.min()
        for probe in (teacher, start, teacher**2)
    )


@pytest.mark.parametrize("case", range(len(CASES)))
def test_the_reduced_sampler_has_the_dense_law_and_a_wrong_step_shows(case):
    # 39 comparisons in all, so a correct sampler fails one with probability below 2%.
    assert least_p_value(case, STEP_SIZE) > 5e-4
    assert least_p_value(case, 1.2 * STEP_SIZE) < 1e-5


def test_records_do_not_affect_the_path_and_the_hit_is_the_first():
    teacher, start = pair(3, 8, overlap=0.4)

    def train(**options):
        rng = np.random.default_rng(3)
        return run_sgd(LINK, teacher, start, rng, objective="squared", step_size=0.01, **options)

    every, few = train(steps=900, records=900), train(steps=900, records=3)
    assert_array_equal(every.students[::300], few.students)
    assert_allclose(few.mixed_moment(1, 1), few.overlaps)
    first = np.argmax(every.overlaps.min(axis=1) >= 0.7)
    stopped = train(steps=900, records=3, target=0.7)
    assert stopped.hit == stopped.steps[-1] == first > 0
    assert_array_equal(stopped.students[-1], every.students[first])
    assert train(steps=first, target=0.7).hit == first
    assert train(steps=first - 1, target=0.7).hit is None
    assert train(steps=5, target=0.3).hit == 0


@pytest.mark.parametrize("objective", ["linear", "correlation", "squared"])
def test_sgd_started_at_the_teacher_settles_at_the_predicted_floor(objective):
    link, (teacher, _) = tanh_link(), pair(2, 200)
    rng = np.random.default_rng(4)
    run = run_sgd(link, teacher, teacher, rng, objective=objective, step_size=2e-4, steps=40_000)
    floor = np.mean(1 - run.overlaps[25:] ** 2) / (2e-4 * 200)
    assert floor == pytest.approx(proxy.noise_floor(link, 2, objective), rel=0.12, abs=1e-9)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"objective": "hinge"}, ValueError, "one of"),
        ({"step_size": np.nan}, ValueError, "positive"),
        ({"steps": 0}, ValueError, "positive"),
        ({"target": 2}, ValueError, "overlap"),
        ({"start": np.eye(3)}, ValueError, "shape"),
        ({"link": make_link(lambda x: np.maximum(x, 0.3))}, ValueError, "table is off"),
        ({"step_size": 1e300}, FloatingPointError, "overflowed"),
    ],
)
def test_bad_sgd_input_is_refused(change, error, message):
    teacher, start = pair(2, 5)
    good = {"link": LINK, "start": start, "objective": "linear", "step_size": 0.1, "steps": 9}
    with pytest.raises(error, match=message):
        run_sgd(teacher=teacher, rng=np.random.default_rng(0), **good | change)


@pytest.mark.parametrize("depth", [1, 2, 3, 4, 5])
def test_unfolding_recovers_a_rank_one_tensor(depth):
    teacher, _ = pair(depth, 4)
    estimate = spectral.unfolding_estimate(-3 * reduce(np.multiply.outer, teacher))
    assert_allclose(np.abs(network.overlaps(teacher, estimate)), 1)


def test_the_simulated_stein_tensor_has_the_dense_law():
    teacher, other = pair(3, 3)
    rng = np.random.default_rng(5)
    dense = [spectral.empirical_stein(*network.sample(LINK, teacher, 6, rng)) for _ in range(800)]
    reduced = [
        list(spectral.simulate_empirical_stein(LINK, teacher, [2, 6], rng))[-1] for _ in range(800)
    ]

    def summaries(tensors):
        spikes = [np.einsum("nijk,i,j,k->n", tensors, *probe) for probe in (teacher, other)]
        return np.column_stack([*spikes, np.sum(np.square(tensors), axis=(1, 2, 3))])

    assert stats.ks_2samp(summaries(dense), summaries(reduced)).pvalue.min() > 0.001
    assert stats.ks_2samp(summaries(dense), summaries(1.2 * np.array(reduced))).pvalue.min() < 1e-5


def test_the_warm_start_finds_the_signs():
    teacher, _ = pair(3, 8)
    rng = np.random.default_rng(6)
    for signs in ([1, 1, 1], [-1, 1, -1], [1, -1, 1]):
        signed = teacher * np.array(signs)[:, None]
        start = spectral.spectral_start(LINK, *network.sample(LINK, signed, 1000, rng))
        assert network.overlaps(signed, start).min() > 0.9
