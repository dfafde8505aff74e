"""A dimension for each point, by local principal components at a scale that is known to work."""

import numpy as np
from numpy.typing import NDArray
from sklearn.neighbors import NearestNeighbors

from lowdim.geometry.held_out import principal_directions

_FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS = 32, 100
_COMPONENTS = 48  # kept at most, unless the dimension itself needs more
_TREE_COMPONENTS = 15  # beyond this the search is by brute force, among fewer points
_BRUTE_FORCE_POINTS = 20_000
_SMALLEST_SHARE = 0.05
_CALIBRATION_POINTS = 500
_BATCH_VALUES = 1_000_000


class LocalRank:
    """Counts the local eigenvalues that stand above both the noise and the curvature.

    The two thresholds lie in the step that the typical point shows at `dimension`, so points of
    a part with another dimension get their own.

    Args:
        reference: (n, features) centred points, among which neighbours are sought.
        dimension: of the typical point.
        share: of the cloud that a neighbourhood must span for that dimension to show.
        noise_variance: per feature.
    """

    def __init__(
        self,
        reference: NDArray[np.float64],
        dimension: int,
        share: float,
        noise_variance: float,
        rng: np.random.Generator,
    ) -> None:
        n, q = reference.shape
        # Global directions that hold only noise would cost time and blur the neighbourhoods.
        axes = principal_directions(reference, max(_COMPONENTS, 2 * dimension))
        global_edge = noise_variance * (1 + np.sqrt(q / n)) ** 2
        signal = int(np.sum(np.var(reference @ axes, axis=0) > 1.1 * global_edge))
        self.axes = axes[:, : max(signal, dimension + 2)]
        components = self.axes.shape[1]

        fewest = max(_FEWEST_NEIGHBOURS, 6 * dimension)
        kept = min(n, round(max(_MOST_NEIGHBOURS, fewest) / share))
        if components > _TREE_COMPONENTS:
            kept = min(kept, _BRUTE_FORCE_POINTS)
        self.size = min(max(round(share * kept), fewest), kept)
        self.reference = reference[rng.permutation(n)[:kept]] @ self.axes
        self.search = NearestNeighbors(n_neighbors=self.size).fit(self.reference)

        values = np.pad(self._eigenvalues(self.reference[:_CALIBRATION_POINTS]), ((0, 0), (0, 1)))
        step = values[:, dimension - 1 : dimension + 1]
        local_edge = 1.5 * global_edge * (1 + np.sqrt(components / self.size)) ** 2
        self.least_variance = min(local_edge, np.sqrt(np.prod(np.median(step, axis=0))))
        shares = (step > self.least_variance) * step / values[:, :1].clip(np.finfo(float).tiny)
        above, below = np.median(shares, axis=0)
        self.least_share = max(np.sqrt(above * below), min(_SMALLEST_SHARE, above / 2))

    def dimensions(self, points: NDArray[np.float64]) -> NDArray[np.intp]:
        """(m,) for (m, features) points. Zero means that only noise shows around a point."""
        values = self._eigenvalues(points @ self.axes)
        threshold = np.maximum(self.least_share * values[:, :1], self.least_variance)
        return np.sum(values > threshold, axis=1)

    def _eigenvalues(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """(m, components) of the neighbourhoods' covariances, largest first."""
        neighbours = self.search.kneighbors(points, return_distance=False)
        batches = -(-neighbours.size * points.shape[1] // _BATCH_VALUES)
        values = []
        for batch in np.array_split(neighbours, batches):
            patches = self.reference[batch]
            patches -= patches.mean(axis=1, keepdims=True)
            moments = patches.mT @ patches if self.size > points.shape[1] else patches @ patches.mT
            values.append(np.linalg.eigvalsh(moments)[:, ::-1].clip(0))
        return np.concatenate(values) / (self.size - 1)
