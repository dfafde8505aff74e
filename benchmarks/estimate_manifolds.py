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


def random_bounded(rng):
    """(dimension, points): an even ball or box, whose rim thins the neighbourhoods near it."""
    q, n = int(rng.choice([2, 3, 3, 4, 5, 6, 10])), int(rng.choice([100, 300, 1000, 3000]))
    if rng.random() < 0.5:
        return q, unit_radius(rng.uniform(size=(n, q)))
    return q, unit_radius(_sphere(n, q - 1, rng) * rng.uniform(size=(n, 1)) ** (1 / q))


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


def development_manifolds(n, rng):
    """{name: (dimension, points)} in R^50 or more. These were looked at while shaping the rule."""

    def uniform(count, low=0.0, high=1.0):
        return rng.uniform(low, high, (count, n))

    def frames(rows, columns):
        basis, triangle = np.linalg.qr(rng.normal(size=(n, rows, columns)))
        return basis * np.sign(np.diagonal(triangle, axis1=1, axis2=2))[:, None]

    def arm(joints):
        headings = np.cumsum(uniform(joints, -1.5, 1.5), axis=0)
        return np.cumsum([np.cos(headings), np.sin(headings)], axis=1).reshape(-1, n).T

    def peaks(count):
        centres = (np.arange(count)[:, None] + uniform(count, 0.25, 0.75)) / count
        offsets = (np.linspace(0, 1, 100) - centres[..., None]) * count / 0.15
        return np.sum(uniform(count, 0.4)[..., None] * np.exp(-(offsets**2) / 2), axis=0)

    def network(d):
        hidden = np.logaddexp(0, 2 * rng.normal(size=(n, d)) @ rng.normal(size=(d, 64)) / d**0.5)
        return np.sin(hidden @ rng.normal(size=(64, 80)) / 12)

    u, v = uniform(2, 0, 2 * np.pi)
    tube, knot = 2 + np.cos(v), 2 + np.cos(3 * u)
    klein = [
        tube * np.cos(u),
        tube * np.sin(u),
        np.sin(v) * np.cos(u / 2),
        np.sin(v) * np.sin(u / 2),
    ]
    axis, planes, turns = _sphere(n, 3, rng), frames(5, 2), frames(3, 3)
    turns *= np.linalg.det(turns)[:, None, None]
    x, y, width = uniform(3)[..., None]
    across, down = np.indices((12, 12)).reshape(2, -1)
    blob = ((across - 3 - 5 * x) ** 2 + (down - 3 - 5 * y) ** 2) / (1.2 + 1.3 * width) ** 2
    rate, pitch, phase, height = uniform(4)[..., None]
    time = np.linspace(0, 1, 64)
    ring = (0.5 + height) * np.exp(-3 * rate * time) * np.cos((8 + 8 * pitch) * time + 3 * phase)
    shapes = {
        "trefoil knot": (1, np.c_[knot * np.cos(2 * u), knot * np.sin(2 * u), np.sin(3 * u)]),
        "Klein bottle": (2, np.transpose(klein)),
        "rotations of space": (3, turns),
        "projective 3-space": (3, axis[:, :, None] * axis[:, None]),
        "images of a blob": (3, np.exp(-blob / 2)),
        "damped oscillations": (4, ring),
        "arm with 5 joints": (5, arm(5)),
        "planes in 5-space": (6, planes @ planes.mT),
        "spectra with 3 peaks": (6, peaks(3)),
        "rank-one matrices": (8, _sphere(n, 4, rng)[:, :, None] * _sphere(n, 4, rng)[:, None]),
        "2-frames in 6-space": (9, frames(6, 2)),
        "network with 7 inputs": (7, network(7)),
        "network with 16 inputs": (16, network(16)),
    }
    flat = {name: (d, points.reshape(n, -1)) for name, (d, points) in shapes.items()}
    return {
        name: (d, unit_radius(rotate(points, max(50, points.shape[1]), rng)))
        for name, (d, points) in flat.items()
    }
