"""Local spectra on a ladder of neighbourhood sizes, from 8 points to the whole cloud.

Only a few hundred anchors are looked at, so the cost is linear in the number of points.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from lowdim.geometry.held_out import MAX_DIRECTIONS, principal_directions, typical_spectrum

ANCHORS = 200
_SMALLEST, _GROWTH = 8, 2**0.75
_POINTS_PER_RUNG = 8000  # anchors times neighbours, within the two limits below
_FEWEST_ANCHORS, _LARGEST_PATCH = 8, 1200
_DISTANCE_NEIGHBOURS, _DISTANCE_POOL = 10, 256
_RIM_STEP = 3.5  # a ratio of variances that the rim of a solid stays below
_INWARD_MOVES = 2
_SMALLEST_CLUSTER = 30  # smaller clumps are taken for the grain of the set, not for its parts
_CHUNK = 20_000


@dataclass(frozen=True)
class Rung:
    """One scale: the size of a neighbourhood, its median radius and its typical spectrum."""

    neighbours: int
    radius: float
    variances: NDArray[np.float64]


@dataclass(frozen=True)
class Ladder:
    """Rungs from fine to coarse, and what the nearest neighbours' distances say.

    Attributes:
        distance_dimension: the Levina-Bickel likelihood estimate from ten neighbours. Noise
            inflates it, and it falls short in high dimension.
        projected_dimensions: (directions,) the same within the first 1, 2, ... principal
            directions, where the noise of all the others cannot inflate it.
        rim: True if the step before the last feature is only the rim of a solid.
    """

    rungs: tuple[Rung, ...]
    distance_dimension: float
    projected_dimensions: NDArray[np.float64]
    rim: bool
    n_points: int
    n_features: int


@dataclass(frozen=True)
class Neighbours:
    """(anchors, k) positions and distances, nearest first. An anchor is its own nearest."""

    positions: NDArray[np.intp]
    distances: NDArray[np.float64]


def nearest(
    anchors: NDArray[np.float64], blocks: Iterable[NDArray[np.float64]], k: int
) -> Neighbours:
    """The k nearest of the points in `blocks` to each anchor, in one pass over them.

    The points should be centred: squared distances come from inner products.
    """
    positions = np.empty((len(anchors), 0), np.intp)
    squares = np.empty((len(anchors), 0))
    seen, step = 0, max(_CHUNK, k)
    for block in blocks:
        for first in range(0, len(block), step):
            chunk = block[first : first + step]
            fresh = np.einsum("ij,ij->i", chunk, chunk) - 2 * anchors @ chunk.T
            index = np.broadcast_to(np.arange(seen, seen + len(chunk)), fresh.shape)
            squares, positions = np.hstack([squares, fresh]), np.hstack([positions, index])
            seen += len(chunk)
            if seen > k:
                kept = np.argpartition(squares, k - 1, axis=1)[:, :k]
                squares = np.take_along_axis(squares, kept, axis=1)
                positions = np.take_along_axis(positions, kept, axis=1)
    order = np.argsort(squares, axis=1)
    squares = np.take_along_axis(squares, order, axis=1) + np.sum(anchors**2, axis=1)[:, None]
    return Neighbours(np.take_along_axis(positions, order, axis=1), np.sqrt(squares.clip(0)))


def measure_ladder(points: NDArray[np.float64], rng: np.random.Generator) -> Ladder:
    """The ladder of (n, features) distinct, centred points, with n at least 20."""
    n, n_features = points.shape
    anchors = points[rng.permutation(n)[:ANCHORS]]
    close = nearest(anchors, [points], min(n, _LARGEST_PATCH))
    # Only the first few anchors serve the coarse rungs, so only they need every distance.
    far = nearest(anchors[: 4 * _FEWEST_ANCHORS], [points], n)
    rungs = []
    for size in [*_sizes(0.75 * n), n]:
        found = close if size <= _LARGEST_PATCH else far
        rungs.append(_rung(found, size, points[_patch_positions(found, size, rng)]))
    return Ladder(
        tuple(rungs),
        _distance_dimension(close.distances[:, 1:]),
        _projected_dimensions(points, close.positions[:, :_DISTANCE_POOL], rng),
        _is_rim(points, anchors, rungs, rng),
        n,
        n_features,
    )


def refine_ladder(
    ladder: Ladder,
    anchors: NDArray[np.float64],
    blocks: Iterable[NDArray[np.float64]],
    fetch: Callable[[NDArray[np.intp]], NDArray[np.float64]],
    n_points: int,
    rng: np.random.Generator,
) -> Ladder:
    """Extend a random subsample's ladder to the fine scales that only all points resolve.

    Args:
        ladder: of the subsample.
        anchors: (anchors, features), random points of the cloud.
        blocks: all `n_points` points, a part at a time. They are read once.
        fetch: gives the points at sorted positions. It is called once.
    """
    found = nearest(anchors, blocks, min(n_points, _LARGEST_PATCH))
    sizes = _sizes(found.positions.shape[1])
    patches = [_patch_positions(found, size, rng) for size in sizes]
    pool = found.positions[:, :_DISTANCE_POOL]
    needed = np.unique(np.concatenate([patch.ravel() for patch in (*patches, pool)]))
    points = fetch(needed)
    rungs = [
        _rung(found, size, points[np.searchsorted(needed, patch)])
        for size, patch in zip(sizes, patches, strict=True)
    ]
    for rung in ladder.rungs:
        size = round(rung.neighbours * n_points / ladder.n_points)
        if size > 1.3 * sizes[-1]:
            rungs.append(Rung(size, rung.radius, rung.variances))
    return replace(
        ladder,
        rungs=tuple(rungs),
        distance_dimension=_distance_dimension(found.distances[:, 1:]),
        projected_dimensions=_projected_dimensions(points, np.searchsorted(needed, pool), rng),
        n_points=n_points,
    )


def within_clusters(ladder: Ladder) -> Ladder:
    """The ladder up to where neighbourhoods leap across empty space, or all of it.

    Beyond a leap, two clusters would pass for a line. On a connected set the radius grows no
    faster than the number of neighbours, and smoothly.
    """
    # The last rung reaches the farthest point, which is a leap of its own.
    sizes, radii = np.log([(rung.neighbours, rung.radius) for rung in ladder.rungs[:-1]]).T
    growth = np.diff(radii) / np.diff(sizes)
    around = np.maximum(np.r_[np.inf, growth[:-1]], np.r_[growth[1:], 0])
    leaps = (growth > 1.6) | ((growth > 0.6) & (growth > 4 * around))
    leaps &= sizes[:-1] > np.log(_SMALLEST_CLUSTER)
    return replace(ladder, rungs=ladder.rungs[: np.argmax(leaps) + 1]) if leaps.any() else ladder


def _sizes(limit: float) -> list[int]:
    steps = np.arange(np.log(limit / _SMALLEST) / np.log(_GROWTH))
    return np.round(_SMALLEST * _GROWTH**steps).astype(int).tolist()


def _anchor_count(size: int) -> int:
    return max(_POINTS_PER_RUNG // min(size, _LARGEST_PATCH), _FEWEST_ANCHORS)


def _patch_positions(found: Neighbours, size: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """Random neighbours among the nearest `size`, for as many anchors as the budget allows."""
    return rng.permuted(found.positions[: _anchor_count(size), :size], axis=1)[:, :_LARGEST_PATCH]


def _rung(found: Neighbours, size: int, patches: NDArray[np.float64]) -> Rung:
    return Rung(size, float(np.median(found.distances[:, size - 1])), typical_spectrum(patches))


def _is_rim(
    points: NDArray[np.float64],
    anchors: NDArray[np.float64],
    rungs: list[Rung],
    rng: np.random.Generator,
) -> bool:
    """Whether most of the last step vanishes when neighbourhoods move to their own centroids.

    A neighbourhood at the rim of a solid is cut off on one side, and fills out as it moves
    inwards. One on a surface stays thin.
    """
    q = points.shape[1]
    # The last rung is the whole cloud, which cannot move.
    full = [rung for rung in rungs[:-1] if len(rung.variances) == q > 1]
    if not full:
        return False
    rung = max(full, key=lambda rung: rung.variances[-2] / rung.variances[-1])
    step = rung.variances[-2] / rung.variances[-1]
    if step > _RIM_STEP:
        return False
    centres = anchors[: _anchor_count(rung.neighbours)]
    for _ in range(1 + _INWARD_MOVES):
        found = nearest(centres, [points], rung.neighbours)
        patches = points[_patch_positions(found, rung.neighbours, rng)]
        centres = patches.mean(axis=1)
    moved = typical_spectrum(patches)
    return bool((moved[-2] / moved[-1]) ** 2 < step)


def _distance_dimension(distances: NDArray[np.float64]) -> float:
    """From (anchors, neighbours) distances in rising order."""
    distances = distances[:, :_DISTANCE_NEIGHBOURS]
    # A near-copy of the anchor must not outweigh all the other neighbours.
    ratios = (distances[:, :-1] / distances[:, -1:].clip(1e-300)).clip(1e-3)
    return float(1 / max(-np.log(ratios).mean(), 1e-3))


def _projected_dimensions(
    points: NDArray[np.float64], pool: NDArray[np.intp], rng: np.random.Generator
) -> NDArray[np.float64]:
    """Neighbours are sought within each anchor's `pool`, so that far parts cannot fold onto it."""
    # Offsets within the pools give the directions: those between clusters are of no use here.
    some = rng.permuted(pool[:, 1:], axis=1)[:, :_DISTANCE_NEIGHBOURS]
    offsets = (points[some] - points[pool[:, :1]]).reshape(some.size, -1)
    coordinates = (points @ principal_directions(offsets, MAX_DIRECTIONS))[pool]
    squares = np.cumsum((coordinates[:, 1:] - coordinates[:, :1]) ** 2, axis=2)
    # The estimate changes slowly with the number of directions, so a few are enough.
    width = squares.shape[2]
    counts = np.unique(np.geomspace(1, width, 20).round().astype(int))
    found = [_distance_dimension(np.sqrt(np.sort(squares[..., m - 1]))) for m in counts]
    return np.interp(np.arange(1, width + 1), counts, found)
