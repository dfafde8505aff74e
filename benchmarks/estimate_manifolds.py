"""Point clouds of known dimension, for tuning `lowdim.estimate` and for judging it."""

import numpy as np

LATENTS = ("cube", "gauss", "sphere", "torus", "skewed")
MAPS = ("linear", "waves", "waves", "quadratic", "tanh")


def unit_radius(points):
    centred = points - points.mean(axis=0)
    return centred / np.sqrt(np.mean(np.sum(centred**2, axis=1)))


def add_noise(points, size, rng, kind="even", replicates=1):
    """(n, replicates, q) views whose noise has root mean square length `size`.

    The noise's standard deviation is the same everywhere ("even"), or log-normal with σ = 0.4
    across "points" or across "features".
    """
    n, q = points.shape
    shape = {"even": (1, 1, 1), "points": (n, 1, 1), "features": (1, 1, q)}[kind]
    weights = np.exp(0.4 * rng.normal(size=shape))
    weights *= size / np.sqrt(q * np.mean(weights**2))
    return points[:, None] + weights * rng.normal(size=(n, replicates, q))


def random_manifold(rng):
    """(dimension, points): the graph of a random map over a random latent shape."""
    d = int(rng.choice([1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 8, 10, 14, 20, 30]))
    n = int(rng.choice([150, 400, 1000, 2500, 2500, 5000, 20_000]))
    n = max(n, 50 * d)
    latent = rng.choice(LATENTS)
    d = min(d, 6) if latent == "torus" else d
    base = _latent(latent, n, d, rng)
    m = base.shape[1]
    base = (base - base.mean(axis=0)) * np.geomspace(1, rng.choice([1, 1, 1, 0.6, 0.35, 0.2]), m)
    extra = int(max(rng.integers(1, 4), rng.choice([3, 3, 8, 20, 50, 50, 100, 200]) - m))
    first, second = (base @ rng.normal(size=(2, m, extra))) / np.sqrt(m)
    frequency = rng.choice([0.7, 1.2, 2]) * (2 if d == 1 else 1)
    height = {
        "linear": lambda: 0 * first,
        "waves": lambda: np.cos(frequency * first + rng.uniform(0, 2 * np.pi, extra)),
        "tanh": lambda: np.tanh(frequency * first + rng.normal(size=extra)),
        "quadratic": lambda: 0.4 * first * second,
    }[rng.choice(MAPS)]()
    height *= np.sqrt(m / max(extra, m)) * rng.choice([1, 2, 4])
    return d, unit_radius(rotate(np.c_[base, height], m + extra, rng))


def random_solid(rng):
    """(dimension, points): a box or a Gaussian that fills its space."""
    q, n = int(rng.choice([2, 3, 4, 5, 8, 12, 25])), int(rng.choice([100, 300, 1000, 5000]))
    points = _latent(rng.choice(["cube", "gauss"]), n, q, rng)
    return q, unit_radius(points * np.geomspace(1, rng.choice([1, 1, 0.7, 0.5]), q))


def rotate(points, q, rng):
    """The points in a random subspace of R^q."""
    return points @ np.linalg.qr(rng.normal(size=(q, points.shape[1])))[0].T


def _latent(name, n, d, rng):
    if name == "cube":
        return rng.uniform(-1.7, 1.7, (n, d))
    if name == "skewed":
        return 6 * rng.beta(2, 5, (n, d))
    if name == "torus":
        angles = rng.uniform(0, 2 * np.pi, (n, d))
        return 1.4 * np.c_[np.cos(angles), np.sin(angles)]
    if name == "sphere":
        return np.sqrt(d + 1) * _sphere(n, d, rng)
    return rng.normal(size=(n, d))


def _sphere(n, d, rng):
    points = rng.normal(size=(n, d + 1))
    return points / np.linalg.norm(points, axis=1, keepdims=True)
