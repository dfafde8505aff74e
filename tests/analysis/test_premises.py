import numpy as np
import pytest

from lowdim.analysis.inputs import as_sample
from lowdim.analysis.premises import Premise, check_premises, repeated_rows


def refuted(data):
    return [found.premise for found in check_premises(as_sample(data))]


@pytest.mark.parametrize("shape", [(300, 2, 1), (200, 2, 3), (12, 3, 200), (60, 4, 10)])
def test_the_model_itself_is_hardly_ever_refuted(shape):
    rng = np.random.default_rng(0)
    n, _, q = shape
    draws = (rng.exponential(size=(n, 1, q)) + 0.1 * rng.normal(size=shape) for _ in range(150))
    assert sum(bool(refuted(data)) for data in draws) <= 1


def one_bad_point(rng, noise):
    noise[7] = 3 * rng.normal(size=(3, 10))
    return noise


@pytest.mark.parametrize("unit", [1e-90, 1, 1e90])
@pytest.mark.parametrize(
    ("spoil", "premise"),
    [
        (lambda rng, noise: noise * np.r_[1.5, np.ones(9)], Premise.ISOTROPY),
        (lambda rng, noise: noise + 0.5 * rng.normal(size=(500, 3, 1)), Premise.ISOTROPY),
        (lambda rng, noise: noise * rng.uniform(0.7, 1.3, (500, 1, 1)), Premise.EQUAL_NOISE),
        (one_bad_point, Premise.EQUAL_NOISE),
        (lambda rng, noise: rng.laplace(size=noise.shape), Premise.GAUSSIAN_TAILS),
        (lambda rng, noise: rng.uniform(size=noise.shape), Premise.GAUSSIAN_TAILS),
        (lambda rng, noise: noise + np.roll(noise, 1, axis=0), Premise.INDEPENDENT_NOISE),
        (lambda rng, noise: noise + np.arange(3)[:, None], Premise.INDEPENDENT_NOISE),
        (lambda rng, noise: 0 * noise, Premise.DISTINCT_ROWS),
    ],
)
def test_each_fault_is_named(spoil, premise, unit):
    rng = np.random.default_rng(1)
    noise = spoil(rng, rng.normal(size=(500, 3, 10)))
    assert refuted(unit * (rng.normal(size=(500, 1, 10)) + 0.01 * noise)) == [premise]


@pytest.mark.parametrize("step", [0.05, np.pi / 2 + 0.01])
def test_a_trajectory_is_refuted_until_it_is_shuffled(step):
    angle = step * np.arange(400)
    orbit = np.c_[np.cos(angle), np.sin(angle)]
    assert refuted(orbit) == [Premise.INDEPENDENT_ROWS]
    assert refuted(np.random.default_rng(0).permutation(orbit)) == []


def test_duplicates_are_counted_and_located():
    points = np.random.default_rng(0).normal(size=(100, 4))
    points[[50, 80]] = points[3]
    (found,) = check_premises(as_sample(points))
    assert found.detail.startswith("2 of 100 rows are duplicates of earlier ones (at 50, 80)")


def test_rows_that_coincide_by_fine_rounding_are_no_duplicates():
    rng = np.random.default_rng(2)
    angle = rng.uniform(0, 2 * np.pi, (1000, 1))
    views = np.stack([np.cos(angle), np.sin(angle)], axis=-1) + rng.normal(0, 0.01, (1000, 4, 2))
    views = views.round(3)
    assert repeated_rows(views.reshape(-1, 2)).sum() > 10
    assert refuted(views) == []
    assert Premise.DISTINCT_ROWS in refuted(np.concatenate([views, views[:20]]))
    assert Premise.DISTINCT_ROWS in refuted(views.round(1))
