"""Fit the weights in `lowdim.geometry.steps` on random manifolds. About four minutes.

    python benchmarks/estimate_tuning.py

None of the manifolds of estimate_accuracy.py takes part.
"""

import numpy as np
from estimate_manifolds import add_noise, random_bounded, random_manifold, random_solid
from scipy.optimize import minimize

from lowdim.geometry.ladder import measure_ladder
from lowdim.geometry.steps import WEIGHTS, list_candidates

CLOUDS, BOUNDED = 800, 80


def tuning_cases():
    """(dimension, ladder, noise variance or None). Most clouds come with and without it."""
    for index in range(CLOUDS):
        rng = np.random.default_rng([7, index])
        solid = index % 10 == 0
        dimension, points = (random_solid if solid else random_manifold)(rng)
        size = rng.choice([0, 0.05, 0.1] if solid else [0, 0.02, 0.05, 0.1, 0.2, 0.2, 0.3, 0.5])
        kind = rng.choice(["even", "even", "points", "features"])
        ladder = measure_ladder(add_noise(points, size, rng, kind)[:, 0], rng)
        yield dimension, ladder, None
        if kind != "features":
            yield dimension, ladder, size**2 / points.shape[1]
    for index in range(BOUNDED):
        rng = np.random.default_rng([8, index])
        dimension, points = random_bounded(rng)
        yield dimension, measure_ladder(points, rng), None


def fit_weights(cases):
    """Maximise the root of a softmax choice's expected reward: hopeless cases then weigh little."""
    tables = [list_candidates(ladder, noise) for _, ladder, noise in cases]
    signs = np.concatenate([table.signs for table in tables])
    counts = [len(table.signs) for table in tables]
    starts, owner = np.cumsum(counts) - counts, np.repeat(np.arange(len(cases)), counts)
    truth = np.array([case[0] for case in cases])[owner]
    errors = np.abs(np.concatenate([table.dimensions for table in tables]) / truth - 1)
    # The second term tells a gross error from a small one.
    reward = (np.exp(-8 * errors) + np.exp(-1.5 * errors)) / 2 + 0.003
    barred = 1000 * ~np.concatenate([table.credible for table in tables])

    def loss(weights):
        scores = signs @ weights - barred
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[owner])
        total, gained = np.add.reduceat(odds, starts), np.add.reduceat(odds * reward, starts)
        root = np.sqrt(gained / total)
        slope = (root[owner] * odds * (1 / total[owner] - reward / gained[owner])) @ signs
        return 5e-5 * weights @ weights - 2 * root.mean(), 1e-4 * weights + slope / len(cases)

    return minimize(loss, np.zeros(len(WEIGHTS)), jac=True, method="L-BFGS-B").x


if __name__ == "__main__":
    for name, weight in zip(WEIGHTS, fit_weights(list(tuning_cases())), strict=True):
        print(f"{name:12} fitted {weight:5.1f}, in use {WEIGHTS[name]:5.1f}")
