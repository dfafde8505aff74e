"""The exact references of the energy studies."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy import integrate

from lowdim.systems.cantor import DIMENSION, Cantor, endpoint_moments
from lowdim.systems.energy_laws import Cube, Mixture, Ring

LAWS = [
    Cantor(2.0),
    Cube(1),
    Cube(3, 5),
    Ring(2),
    Mixture((0.7, 0.2, 0.1), (0, 0.5, 9), (0.2, 0.05, 0), dimension=2),
]


@pytest.mark.parametrize("law", LAWS, ids=repr)
def test_samples_have_the_stated_energy(law):
    first, second = law.sample(200_000, np.random.default_rng(0)).reshape(2, 100_000, -1)
    radii = np.array([0.1, 0.3, 1.0])
    kernels = np.exp(-np.sum((first - second) ** 2, axis=1) / (2 * radii[:, None] ** 2))
    errors = kernels.std(axis=1) / np.sqrt(len(first))
    assert first.shape[1] == law.ambient
    assert np.all(np.abs(kernels.mean(axis=1) - law.energy(radii)) < 4 * errors)


@pytest.mark.parametrize("radius", [0.02, 0.3, 5.0])
def test_segment_energy_is_its_integral(radius):
    value, _ = integrate.quad(lambda t: 2 * (1 - t) * np.exp(-0.5 * (t / radius) ** 2), 0, 1)
    assert Cube().energy(radius) == pytest.approx(value, rel=1e-9)


def test_truncated_cantor_energy_is_the_mean_over_all_pairs():
    points = np.array(
        [
            2 * (bits @ (2 * 3.0 ** -np.arange(1, 5))) - 1
            for bits in np.array(list(product([0, 1], repeat=4)))
        ]
    )
    direct = np.exp(-(np.subtract.outer(points, points) ** 2) / (2 * 0.1**2)).mean()
    assert Cantor(2.0).truncated_energy(0.1, depth=4) == pytest.approx(direct, rel=1e-13)


@pytest.mark.parametrize("depth", [2, 5, 8])
def test_truncation_bounds_hold(depth):
    law, radii = Cantor(2.0), np.array([0.01, 0.07, 0.4])
    error = np.abs(law.truncated_energy(radii, depth) - law.energy(radii))
    assert np.all(error <= law.truncation_error(radii, depth))
    assert np.all(error <= (law.length * 3.0**-depth / radii) ** 2 / 8)


def test_cantor_energy_halves_when_the_radius_falls_by_three():
    radii = 0.01 / np.array([1, 3])
    coarse, fine = Cantor().energy(radii)
    assert coarse / fine == pytest.approx(2, rel=1e-6)
    # The Ahlfors bounds (135), with c = 1/2 and C = 4.
    assert np.exp(-0.5) / 2 < coarse / radii[0] ** DIMENSION < 4 * 2 ** (DIMENSION / 2)


def test_cantor_moments():
    assert endpoint_moments() == (Fraction(3, 8), Fraction(1, 8))
    digits = Cantor().sample(100_000, np.random.default_rng(0))[:, 0] + 0.5
    assert np.mean(digits**2) == pytest.approx(3 / 8, abs=0.004)
    assert not np.any((digits > 1 / 3 + 1e-12) & (digits < 2 / 3 - 1e-12))
