"""Tell the short sides of a solid from noise.

A box or a Gaussian cloud with unequal sides has the local spectra of a flat patch with noise:
all directions at fine scales, and a step that grows with the scale. Only the law of the points
across the patch can set them apart, so those directions are noise only if they look like it.
"""

import numpy as np
from numpy.typing import NDArray

from lowdim.geometry.held_out import MAX_DIRECTIONS, principal_directions
from lowdim.geometry.ladder import ANCHORS, Ladder, nearest
from lowdim.geometry.steps import fine_scales_fill, step_ratios

_POINTS, _NEIGHBOURS = 5000, 8
_RIPPLE = 1.4  # by which chance and the rim make a growing step fall back
_FLAT_SHARE = 0.6  # of a direction's variance that remains once the counted ones are fixed
_SAME_FLOOR = 2.0  # a ratio of variances
_FEW = 2  # directions, whose equal widths could be a coincidence
_WIDE = 0.18  # a ratio of standard deviations: a fifth, less its sampling error
_LIGHT = 0.85  # of the Gaussian kurtosis; a box of up to five sides is below it


def count_sides(
    points: NDArray[np.float64],
    ladder: Ladder,
    dimension: int,
    noise_variance: float | None,
    rng: np.random.Generator,
) -> int:
    """`dimension`, plus the further directions of a flat cloud that do not look like noise.

    Args:
        points: (n, features), of which `ladder` was measured.
        dimension: the reading of that ladder.
        noise_variance: per feature, if known. Directions that it explains are never counted.
    """
    if not (fine_scales_fill(ladder, dimension) and _step_only_grows(ladder, dimension)):
        return dimension
    points = points[rng.permutation(len(points))[:_POINTS]]
    centred = points - points.mean(axis=0)
    coordinates = centred @ principal_directions(centred, MAX_DIRECTIONS)
    variances = coordinates.var(axis=0)
    # The largest sample variance that the known noise would give (Marchenko-Pastur).
    edge = (noise_variance or 0) * (1 + np.sqrt(ladder.n_features / len(points))) ** 2
    while fine_scales_fill(ladder, dimension) and variances[dimension] > _SAME_FLOOR * edge:
        end = int(np.sum(variances > variances[dimension] / _SAME_FLOOR))
        counted, floor = coordinates[:, :dimension], coordinates[:, dimension:end]
        # The whole cloud's spectrum lacks what quadratic terms explain, in any dimension.
        bent = ladder.rungs[-1].variances[dimension] < _FLAT_SHARE * variances[dimension]
        if bent or _looks_like_noise(counted, floor) or _is_curved(counted, floor):
            break
        dimension = end
    return dimension


def _step_only_grows(ladder: Ladder, dimension: int) -> bool:
    """Curvature closes a step again at coarse scales. Thickness does not."""
    steps = step_ratios(ladder, dimension)
    return not np.any(np.fmax.accumulate(steps) > _RIPPLE * steps)


def _looks_like_noise(counted: NDArray[np.float64], floor: NDArray[np.float64]) -> bool:
    """Noise has no edge, and is either narrow or the same in many directions."""
    if _has_edges(floor):
        return False
    # Gaussian tails are better evidence of noise where the counted directions lack them.
    widest = _WIDE * (2 if _has_edges(counted[:, -1:]) else 1)
    return floor.shape[1] > _FEW or bool(floor[:, 0].std() < widest * counted[:, -1].std())


def _is_curved(counted: NDArray[np.float64], floor: NDArray[np.float64]) -> bool:
    """Whether the floor is a function of the counted directions, or closes them into a shell."""
    both = np.hstack([counted, floor])
    q = both.shape[1]
    # The kurtosis is q / (q + 2) on a sphere, and (q + 2) / (q + 4) in a ball.
    if _kurtosis(both) < (q + 1.5) / (q + 3.5):
        return True
    found = nearest(counted[:ANCHORS], [counted], _NEIGHBOURS)
    remaining = floor[found.positions].var(axis=1, ddof=1).mean()
    return bool(remaining < _FLAT_SHARE * floor.var(axis=0).mean())


def _has_edges(coordinates: NDArray[np.float64]) -> bool:
    """Whether the tails are lighter than Gaussian ones, clearly and by three standard errors."""
    n, q = coordinates.shape
    return _kurtosis(coordinates) < min(_LIGHT, 1 - 3 * float(np.sqrt(8 / (q * (q + 2) * n))))


def _kurtosis(coordinates: NDArray[np.float64]) -> float:
    """Mardia's kurtosis of (n, q) principal coordinates, as a share of a Gaussian's."""
    q = coordinates.shape[1]
    squares = np.sum(coordinates**2 / coordinates.var(axis=0), axis=1)
    return float(np.mean(squares**2)) / (q * (q + 2))
