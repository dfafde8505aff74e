"""The paper's local affine projection at the mean-crossing rank (Section 4.3 and Appendix J).

A query x goes to x̄_I + U Uᵀ (x - x̄_I), where I is the core of its ball and U holds the
eigenvectors of the core's raw covariance whose eigenvalues exceed their mean. No theorem covers
the result: the plane passes through the centroid, which lies off a curved surface by an amount
of order r². To reduce noise, use `lowdim.geometry.denoise`.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import KDTree

from lowdim.geometry.abstention import Abstention, Reason
from lowdim.geometry.localisation import distances_from, localise
from lowdim.geometry.moments import Array, PrincipalAxes, as_points, principal_axes
from lowdim.geometry.spectra import mean_crossing_rank

# Up to this many features a tree finds the cores, and whole batches are diagonalised at once.
TREE_FEATURES = 8
# Queries per batch times pilot points: a bound on the memory of the neighbour lists.
BATCH_PAIRS = 2_000_000


@dataclass(frozen=True)
class Plane:
    """An affine plane: a point on it and orthonormal directions, of shape (q, rank)."""

    centre: Array
    basis: Array

    @property
    def rank(self) -> int:
        return self.basis.shape[1]

    def project(self, points: ArrayLike) -> Array:
        """The nearest points of the plane to `points`, of shape (..., q)."""
        return self.centre + (np.asarray(points) - self.centre) @ self.basis @ self.basis.T


def mean_crossing_plane(core: PrincipalAxes) -> Plane | Abstention:
    """The plane of a core, from `principal_axes(points)` or `Moments.principal_axes()`."""
    if core.count < 2:
        return Abstention(Reason.TOO_FEW_POINTS, f"The core holds {core.count} points, under two.")
    rank = int(mean_crossing_rank(core.variances))
    if rank == 0:
        return Abstention(Reason.TIED_SPECTRUM, "The core's eigenvalues are all equal.")
    return Plane(core.mean, core.axes[:, :rank])


@dataclass(frozen=True)
class Projections:
    """One row per query. Where `reason` is not `Reason.NONE`, the point is NaN and the rank 0."""

    points: Array  # (queries, q)
    rank: NDArray[np.int64]
    eigenvalues: Array  # (queries, q), decreasing; NaN for a core of under two points
    core_size: NDArray[np.int64]
    possible_size: NDArray[np.int64]
    reason: NDArray[np.int8]

    @property
    def emitted(self) -> NDArray[np.bool_]:
        return self.reason == Reason.NONE


def local_project(
    pilot: ArrayLike, queries: ArrayLike, radius: float, margin: float = 0.0
) -> Projections:
    """Project each of (m, q) `queries` on the mean-crossing plane of its core in (n, q) `pilot`.

    `margin` is h of equation (100), from `localisation.view_margin`; zero takes the points as
    exact. The core is the pilot within `radius - margin` of the query. The eigenvalues and the two
    sizes are what `spectra.averaged_view_error` and `spectra.spectral_gate` need.
    """
    pilot = as_points(pilot, "pilot")
    queries = as_points(queries, "queries", pilot.shape[1])
    if not (radius > 0 and margin >= 0):
        raise ValueError(f"Need radius > 0 and margin >= 0; got {radius} and {margin}.")
    count = len(queries)
    result = Projections(
        points=np.full(queries.shape, np.nan),
        rank=np.zeros(count, np.int64),
        eigenvalues=np.full(queries.shape, np.nan),
        core_size=np.zeros(count, np.int64),
        possible_size=np.zeros(count, np.int64),
        reason=np.full(count, Reason.UNRESOLVED, np.int8),
    )
    if margin < radius:
        fill = _fill_in_batches if pilot.shape[1] <= TREE_FEATURES else _fill_one_by_one
        fill(result, pilot, queries, radius, margin)
        result.reason[:] = np.select(
            [result.core_size < 2, result.rank == 0], [Reason.TOO_FEW_POINTS, Reason.TIED_SPECTRUM]
        )
        result.eigenvalues[result.core_size < 2] = np.nan
        result.points[~result.emitted] = np.nan
    return result


def _fill_one_by_one(
    result: Projections, pilot: Array, queries: Array, radius: float, margin: float
) -> None:
    for row, query in enumerate(queries):
        ball = localise(distances_from(query, pilot), radius, margin)
        result.core_size[row], result.possible_size[row] = ball.core_size, ball.possible_size
        if ball.core_size < 2:
            continue
        core = principal_axes(pilot[ball.core] - query)
        result.eigenvalues[row] = core.variances
        plane = mean_crossing_plane(core)
        if isinstance(plane, Plane):
            result.rank[row] = plane.rank
            result.points[row] = query + plane.project(np.zeros_like(query))


def _fill_in_batches(
    result: Projections, pilot: Array, queries: Array, radius: float, margin: float
) -> None:
    tree, ambient = KDTree(pilot), pilot.shape[1]
    result.possible_size[:] = tree.query_ball_point(queries, radius + margin, return_length=True)
    batch = np.cumsum(result.possible_size) // (BATCH_PAIRS // ambient)
    for rows in np.split(np.arange(len(queries)), np.flatnonzero(np.diff(batch)) + 1):
        cores = tree.query_ball_point(queries[rows], radius - margin, return_sorted=False)
        result.core_size[rows] = [len(core) for core in cores]
        eligible = result.core_size[rows] >= 2
        if not eligible.any():
            continue
        rows, members = rows[eligible], np.concatenate(cores[eligible])
        sizes = result.core_size[rows]
        starts = np.cumsum(sizes) - sizes
        # Features first, so that each sum over a core runs along memory.
        offsets = pilot.T[:, members] - np.repeat(queries[rows].T, sizes, axis=1)
        centroid = np.add.reduceat(offsets, starts, axis=1) / sizes
        offsets -= np.repeat(centroid, sizes, axis=1)
        covariance = np.empty((len(rows), ambient, ambient))
        for i, j in zip(*np.tril_indices(ambient), strict=True):
            covariance[:, i, j] = np.add.reduceat(offsets[i] * offsets[j], starts) / sizes
        values, axes = np.linalg.eigh(covariance, UPLO="L")
        values, axes = np.maximum(values[:, ::-1], 0), axes[:, :, ::-1]
        rank = mean_crossing_rank(values)
        normal = np.einsum("im,mij->mj", centroid, axes) * (np.arange(ambient) >= rank[:, None])
        result.points[rows] = queries[rows] + np.einsum("mij,mj->mi", axes, normal)
        result.rank[rows], result.eigenvalues[rows] = rank, values
