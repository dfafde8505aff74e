"""Curved manifolds kept for judging `lowdim.estimate`. Do not tune on them.

Once a change to the rule has been guided by these, they are development data, and a new family
must take their place.
"""

import numpy as np
from estimate_manifolds import rotate, unit_radius
from scipy import linalg, special
from scipy.spatial.transform import Rotation


def pulse(n, rng):
    """A pulse that travels round a ring of 60 sensors."""
    sensors = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    return np.exp(3 * np.cos(sensors - rng.uniform(0, 2 * np.pi, (n, 1))))


def enneper(n, rng):
    u, v = rng.uniform(-1.3, 1.3, (2, n))
    return np.c_[u - u**3 / 3 + u * v**2, v - v**3 / 3 + v * u**2, u**2 - v**2]


def gabor(n, rng):
    """Images of a windowed grating, with its direction and phase."""
    x, y = np.indices((11, 11)).reshape(2, -1) / 5 - 1
    turn, phase = rng.uniform(0, 2 * np.pi, (2, n, 1))
    return np.exp(-2 * (x**2 + y**2)) * np.cos(4 * (x * np.cos(turn) + y * np.sin(turn)) + phase)


def signal_strengths(n, rng):
    """Of a source in a room, at 40 receivers."""
    offsets = rng.uniform(-1, 1, (n, 1, 3)) - rng.uniform(-1.2, 1.2, (40, 3))
    return 1 / (0.5 + np.sum(offsets**2, axis=2))


def growth_curves(n, rng):
    height, middle, rate = rng.uniform([0.6, 0.25, 5], [1.4, 0.75, 25], (n, 3)).T[..., None]
    return height * special.expit(rate * (np.linspace(0, 1, 30) - middle))


def qutrits(n, rng):
    """Pure states of three levels: the complex projective plane."""
    states = rng.normal(size=(n, 3, 2)) @ [1, 1j]
    states /= np.linalg.norm(states, axis=1, keepdims=True)
    density = states[:, :, None] * states[:, None].conj()
    return density.real + density.imag


def oscillators(n, rng):
    """Four phases, seen with the beats of adjacent pairs."""
    phases = rng.uniform(0, 2 * np.pi, (n, 4))
    angles = np.c_[phases, np.diff(phases)]
    sizes = np.r_[np.ones(4), np.full(3, 0.5)]
    return np.c_[sizes * np.cos(angles), sizes * np.sin(angles)]


def hyperboloid(n, rng):
    base = rng.normal(size=(n, 5))
    return np.c_[base, np.sqrt(1 + np.sum(base**2, axis=1))]


def camera(n, rng):
    """Perspective views of 25 landmarks on a rigid body."""
    turns = Rotation.from_rotvec(rng.uniform(-1, 1, (n, 3))).as_matrix()
    shifts = rng.uniform([-0.7, -0.7, 3], [0.7, 0.7, 6], (n, 3))
    seen = rng.uniform(-1, 1, (25, 3)) @ turns + shifts[:, None]
    return seen[..., :2] / seen[..., 2:]


def spheres(n, rng):
    """A product of spheres of dimensions 2, 2 and 3, and of unequal radii."""
    parts = [rng.normal(size=(n, width)) for width in (3, 3, 4)]
    units = [part / np.linalg.norm(part, axis=1, keepdims=True) for part in parts]
    return np.hstack([radius * unit for radius, unit in zip((1, 0.7, 1.2), units, strict=True)])


def shares(n, rng):
    """Roots of a softmax over 150 classes."""
    scores = rng.uniform(-1, 1, (n, 8)) @ rng.normal(size=(8, 150))
    return np.sqrt(special.softmax(0.8 * scores, axis=1))


def correlations(n, rng):
    """Cholesky factors of 5 × 5 correlation matrices."""
    factors = np.tril(rng.normal(scale=0.7, size=(n, 5, 5)), -1) + np.eye(5)
    return factors / np.linalg.norm(factors, axis=2, keepdims=True)


def molecule(n, rng):
    """Inverse distances among six atoms that shake about a bent chain."""
    chain = np.arange(6)
    rest = np.c_[np.cos(1.7 * chain), np.sin(1.7 * chain), 0.6 * chain]
    atoms = rest + rng.uniform(-0.3, 0.3, (n, 6, 3))
    first, second = np.triu_indices(6, 1)
    return 1 / np.linalg.norm(atoms[:, first] - atoms[:, second], axis=2)


def rotations(n, rng):
    """Moderate rotations of 6-space."""
    generators = np.triu(rng.uniform(-0.6, 0.6, (n, 6, 6)), 1)
    return linalg.expm(generators - generators.mT)


# name: (dimension, features, sampler)
HELD_OUT = {
    "travelling pulse": (1, 60, pulse),
    "Enneper's surface": (2, 20, enneper),
    "Gabor patches": (2, 121, gabor),
    "signal strengths": (3, 40, signal_strengths),
    "growth curves": (3, 30, growth_curves),
    "qutrit states": (4, 50, qutrits),
    "coupled phases": (4, 64, oscillators),
    "hyperboloid": (5, 24, hyperboloid),
    "camera views": (6, 50, camera),
    "product of spheres": (7, 100, spheres),
    "softmax shares": (8, 150, shares),
    "correlation factors": (10, 50, correlations),
    "shaking molecule": (12, 60, molecule),
    "rotations of 6-space": (15, 72, rotations),
}


def held_out_manifolds(n, rng):
    """{name: (dimension, points)}, each in a random subspace of its features."""
    return {
        name: (dimension, unit_radius(rotate(sampler(n, rng).reshape(n, -1), features, rng)))
        for name, (dimension, features, sampler) in HELD_OUT.items()
    }
