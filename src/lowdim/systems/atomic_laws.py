"""Laws with finitely many atoms, built to strain a bound on the unit ball about the origin.

Their ball masses and covariances are finite sums, so the truth is exact in any dimension.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

CLOUD_ATOMS = 4096
EDGE = 0.98  # far from the anchor, yet certainly in the ball when the noise is small
HAIR = 1e-9


@dataclass(frozen=True)
class AtomicLaw:
    """`atoms` (k, q) with probabilities `weights` (k,)."""

    atoms: NDArray[np.float64]
    weights: NDArray[np.float64]

    def sample(self, count: int, rng: np.random.Generator) -> NDArray[np.float64]:
        return self.atoms[rng.choice(len(self.atoms), count, p=self.weights)]

    def ball(self, radius: float) -> tuple[float, NDArray[np.float64]]:
        """The mass and the conditional covariance of the closed ball about the origin."""
        weights = self.weights * (np.linalg.norm(self.atoms, axis=1) <= radius)
        return float(weights.sum()), np.cov(self.atoms.T, aweights=weights, bias=True)


def _law(atoms: ArrayLike, ambient: int, weights: ArrayLike = 1.0) -> AtomicLaw:
    atoms = np.asarray(atoms, dtype=float)
    weights = np.broadcast_to(weights, len(atoms))
    return AtomicLaw(
        np.pad(atoms, [(0, 0), (0, ambient - atoms.shape[1])]), weights / weights.sum()
    )


def stress_law(name: str, ambient: int, rare_mass: float, rng: np.random.Generator) -> AtomicLaw:
    """The law of this name in R^q, q ≥ 2. Those with a few atoms hide them off the first axis.

    far_atom       all at the anchor, but for `rare_mass` at the edge of the ball
    opposite_atom  all at one edge, but for `rare_mass` at the opposite edge
    two_point      a tenth at the edge: the law for which Hoeffding's bound is tight
    boundary       far atoms a hair inside the ball, and flat ones a hair outside it
    heavy_tail     a segment with Cauchy offsets
    sphere         a unit sphere through the anchor (a circle if q = 2)
    cube           full-dimensional, with about half of its mass in the ball
    """
    match name:
        case "far_atom":
            return _law([(0, 0), (0, EDGE)], ambient, [1 - rare_mass, rare_mass])
        case "opposite_atom":
            return _law([(0, -EDGE), (0, EDGE)], ambient, [1 - rare_mass, rare_mass])
        case "two_point":
            return _law([(0, 0), (0, EDGE)], ambient, [0.9, 0.1])
        case "boundary":
            atoms = [(0, 0), (0, 1 - HAIR), (0, HAIR - 1), (1 + HAIR, 0)]
            return _law(atoms, ambient, [0.5, 0.1, 0.1, 0.3])
        case "heavy_tail":
            along, across = rng.uniform(-1, 1, CLOUD_ATOMS), rng.standard_cauchy(CLOUD_ATOMS)
            return _law(np.column_stack([along, 0.02 * across]), ambient)
        case "sphere":
            normal = rng.standard_normal((CLOUD_ATOMS, min(ambient, 3)))
            sphere = normal / np.linalg.norm(normal, axis=1, keepdims=True)
            sphere[:, -1] += 1
            return _law(sphere, ambient)
        case "cube":
            return _law(np.sqrt(3 / ambient) * rng.uniform(-1, 1, (CLOUD_ATOMS, ambient)), ambient)
    raise ValueError(f"No stress law is called {name!r}.")
