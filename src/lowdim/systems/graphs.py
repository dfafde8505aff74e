"""Laws on the edge of the paper's local class, for trying to break a dimension certificate.

Each is a density on a graph u ↦ (u, g(u)) over the unit d-ball, with its anchor at the origin.
A bent graph has |Dg(u)| = K|u| everywhere, and an uneven density has |f/f(0) - 1| = ℓ|u|^α
everywhere, so neither bound has any slack.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def _directions(count: int, dimension: int, rng: np.random.Generator) -> Array:
    vectors = rng.standard_normal((count, dimension))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@dataclass(frozen=True)
class GraphLaw:
    """With u = (s, v), `bend` chooses g and `density` the sign of ℓ|u|^α.

    - bowl: K(s² + |v|²)/2, the greatest height everywhere.
    - saddle: K(s² - |v|²)/2, which no tilt of the plane absorbs.
    - twist: K(s² - |v|², 2sv)/2, in d normal directions; for d = 2 the greatest height and area.
    - peak and pit: densest, or sparsest, at the anchor, which imitates a lower or higher dimension.
    - ridge: densest near the hyperplane s = 0, which imitates one dimension fewer.

    A share `decoys` of the mass lies just outside the unit ball, in all directions, where the class
    says nothing and noise can carry it in.
    """

    dimension: int
    ambient: int
    bend: Literal["flat", "bowl", "saddle", "twist"] = "flat"
    curvature: float = 0.0
    density: Literal["even", "peak", "pit", "ridge"] = "even"
    holder_constant: float = 0.0
    holder_exponent: float = 1.0
    decoys: float = 0.0

    def __post_init__(self) -> None:
        needed = self.dimension + self.heights(np.zeros((0, self.dimension))).shape[1]
        if needed > self.ambient:
            raise ValueError(f"This graph needs {needed} coordinates, not {self.ambient}.")
        if not 0 <= self.holder_constant <= 1:
            raise ValueError("holder_constant must lie in [0, 1], or the density is negative.")

    def heights(self, tangent: Array) -> Array:
        """g(u) for u of shape (n, d), in as many columns as the bend needs."""
        if self.bend == "flat":
            return tangent[:, :0]
        first, rest = tangent[:, :1], tangent[:, 1:]
        sign = 1 if self.bend == "bowl" else -1
        height = (first**2 + sign * (rest**2).sum(axis=1, keepdims=True)) / 2
        columns = [height, first * rest] if self.bend == "twist" else [height]
        return self.curvature * np.hstack(columns)

    def weights(self, tangent: Array) -> Array:
        """The density of u up to a constant: f/f(0) times the area element √det(I + DgᵀDg)."""
        squared, first = (tangent**2).sum(axis=1), tangent[:, 0] ** 2
        area = np.sqrt(1 + (self.bend != "flat") * self.curvature**2 * squared)
        if self.bend == "twist" and self.dimension > 1:
            area = area**2 * (1 + self.curvature**2 * first) ** (self.dimension / 2 - 1)
        near_ridge = np.where(2 * self.dimension * first < squared, 1, -1)
        sign = (
            near_ridge
            if self.density == "ridge"
            else {"even": 0, "peak": -1, "pit": 1}[self.density]
        )
        return area * (1 + sign * self.holder_constant * squared ** (self.holder_exponent / 2))

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        """`count` iid points, by rejection from the uniform law on the tangent ball."""
        stretched = self.dimension if self.bend == "twist" else 1
        ceiling = (1 + self.holder_constant) * (1 + self.curvature**2) ** (stretched / 2)
        tangent = np.empty((0, self.dimension))
        while len(tangent) < count:
            batch = int(np.ceil(ceiling * count))
            lengths = rng.random((batch, 1)) ** (1 / self.dimension)
            proposed = lengths * _directions(batch, self.dimension, rng)
            kept = ceiling * rng.random(batch) < self.weights(proposed)
            tangent = np.vstack([tangent, proposed[kept]])
        graph = np.hstack([tangent[:count], self.heights(tangent[:count])])
        points = np.zeros((count, self.ambient))
        points[:, : graph.shape[1]] = graph
        outside = rng.random(count) < self.decoys
        points[outside] = (1 + 1e-9) * _directions(int(outside.sum()), self.ambient, rng)
        return points
