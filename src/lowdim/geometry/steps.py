"""Read a dimension from a ladder of local spectra. The rule is fitted, not proved.

A d-dimensional manifold shows, between the scale of the noise and that of its curvature, d
equal variances and then a step down. Every pair of a rung and a dimension is scored by a
weighted sum of eight signs of that pattern, and the best pair wins. A step no larger than
chance makes is taken only if there is no other.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lowdim.geometry.held_out import NEGLIGIBLE
from lowdim.geometry.ladder import Ladder
from lowdim.geometry.noise_floor import noise_floor

# Fitted on random manifolds by benchmarks/estimate_tuning.py, which prints this table.
WEIGHTS = {
    "step": 7.0,  # the root of its logarithm, averaged over this rung and the two next to it
    "opening": 1.3,  # a step further out that only coarser rungs show, as curvature makes
    "clearance": 1.6,  # of the last counted variance above the noise
    "unevenness": -4.5,  # of the counted variances, which are equal in a ball
    "coarseness": -5.2,  # the share of all points that a neighbourhood holds
    "excess": -12.9,  # over the dimension from distances: counted directions must be filled
    "shortfall": -4.8,  # below that dimension, as far as directions stand above the noise
    "filling": 8.3,  # with unknown noise, d = q has only the lack of any step to show
}
CLEAR_STEP = 2.0  # a ratio of variances
_FILLED_STEP = 5.0  # likewise: below it, the next direction is not thin
_CHANCE_STEP = 0.1  # a logarithm
_SOLID_STEP, _SOLID_SHARE = 1.6, 0.4  # a solid shows no such ratio in such a share of its points
_ABOVE_NOISE = 1.5  # a ratio of variances
_PROJECTION = 1.5  # directions for each dimension: room for curvature, but little for noise
_NOISE_REMOVED = 0.65  # not all of it, so that chance ripples on the floor stay small
_SOFT_FLOOR = 0.04  # variances far below this share of the counted ones are all alike
_LARGE_STEP = 2.3  # a logarithm: steps beyond ten are all alike to their neighbours
_CLEAR = 1.5  # likewise for the height above the noise
_LARGE_SHORTFALL = 2.0  # likewise: only noise sets distances further from a clear step
_DISTANCE_BIAS = 0.11


@dataclass(frozen=True)
class Candidates:
    """Every pair of a rung and a dimension, with its signs in the order of `WEIGHTS`.

    `credible` is False where chance could have made the step.
    """

    rungs: NDArray[np.intp]
    dimensions: NDArray[np.intp]
    signs: NDArray[np.float64]
    credible: NDArray[np.bool_]


@dataclass(frozen=True)
class Reading:
    """The best pair, and the best dimension at each rung: 0 where it has too few neighbours."""

    dimension: int
    rung: int
    by_rung: NDArray[np.intp]


def step_ratios(ladder: Ladder, dimension: int) -> NDArray[np.float64]:
    """(rungs,) variance d over the largest after it, or NaN where a spectrum ends too soon."""
    return np.array(
        [
            rung.variances[dimension - 1] / rung.variances[dimension:].max()
            if len(rung.variances) > dimension
            else np.nan
            for rung in ladder.rungs
        ]
    )


def fine_scales_fill(ladder: Ladder, dimension: int) -> bool:
    """Whether the finest rung that resolves one direction more has points along it too."""
    steps = step_ratios(ladder, dimension)
    return bool(np.any(steps[~np.isnan(steps)][:1] < _FILLED_STEP))


def corrected_distance_dimension(ladder: Ladder) -> float:
    """The dimension from the distances between neighbours, in all features."""
    return float(_corrected(np.array(ladder.distance_dimension), ladder.n_points))


def list_candidates(ladder: Ladder, noise_variance: float | None) -> Candidates:
    """The signs for each candidate. `noise_variance` is per feature, or None if unknown."""
    floor = noise_floor(ladder) if noise_variance is None else noise_variance
    floor = max(floor, 1e3 * NEGLIGIBLE * ladder.rungs[0].variances.max())
    shape = (len(ladder.rungs), max(len(rung.variances) for rung in ladder.rungs))
    step, last, level = np.zeros(shape), np.ones(shape), np.ones(shape)
    valid = np.zeros(shape, dtype=bool)
    for row, rung in enumerate(ladder.rungs):
        values = rung.variances
        if len(values) == ladder.n_features:
            # After the last feature only noise can come, and only known noise makes a step.
            values = np.append(values, values[-1] if noise_variance is None else floor)
        count = len(values) - 1
        valid[row, :count], last[row, :count] = True, values[:-1]
        level[row, :count] = np.exp(np.cumsum(np.log(values[:-1])) / np.arange(1, count + 1))
        shift = _SOFT_FLOOR * level[row, :count] - _NOISE_REMOVED * min(floor, values.min())
        step[row, :count] = np.log((values[:-1] + shift) / (_beyond(values)[:-1] + shift)).clip(0)

    if ladder.rim:
        step[:, ladder.n_features - 2] = 0

    capped = step.clip(max=_LARGE_STEP)
    padded = np.pad(capped, ((1, 1), (0, 0)), mode="edge")
    lasting = (padded[:-2] + capped + padded[2:]) / 3
    further = np.maximum.accumulate(np.pad(_beyond(capped), ((1, 0), (0, 0))), axis=0)
    rungs, dimensions = np.indices(shape)
    dimensions += 1
    sizes = np.array([rung.neighbours for rung in ladder.rungs])
    # Noise inflates the dimension from distances. So it is measured in few directions when it
    # is to bound d from above, and held to the directions above the noise when from below.
    projected = ladder.projected_dimensions
    within = np.interp(_PROJECTION * dimensions, np.arange(len(projected)) + 1, projected)
    above_noise = int(np.sum(ladder.rungs[-1].variances > _ABOVE_NOISE * floor))
    least = min(corrected_distance_dimension(ladder), max(above_noise, 1))
    filling = (dimensions == ladder.n_features) & (noise_variance is None and _is_solid(ladder))
    signs = {
        "step": np.sqrt(lasting),
        "opening": further[-1] - further[:-1],
        "clearance": np.log(last / floor).clip(-7, _CLEAR),
        "unevenness": np.log(level / last).clip(0),
        "coarseness": sizes[rungs] / ladder.n_points,
        "excess": np.log(dimensions / _corrected(within, ladder.n_points)).clip(0),
        "shortfall": np.log(least / dimensions).clip(0, _LARGE_SHORTFALL),
        "filling": filling,
    }
    table = np.stack([signs[name][valid] for name in WEIGHTS], axis=1)
    credible = filling | (lasting >= _CHANCE_STEP)
    return Candidates(rungs[valid], dimensions[valid], table, credible[valid])


def read_dimension(ladder: Ladder, noise_variance: float | None, sides: int = 0) -> Reading:
    """Score the candidates and take the best, or the best of dimension `sides` if that is known."""
    candidates = list_candidates(ladder, noise_variance)
    scores = candidates.signs @ np.array(list(WEIGHTS.values()))
    ranking = np.lexsort((-scores, ~candidates.credible, candidates.dimensions != sides))
    rungs, dimensions = candidates.rungs[ranking], candidates.dimensions[ranking]
    by_rung = dimensions[np.unique(rungs, return_index=True)[1]]
    longest = len(ladder.rungs[-1].variances)
    for row, (rung, dimension) in enumerate(zip(ladder.rungs, by_rung, strict=True)):
        # A spectrum that ends early, with no step, says only that the dimension is higher.
        cut_short = len(rung.variances) < min(longest, 3 * dimensions[0]) and row != rungs[0]
        if cut_short and step_ratios(ladder, dimension)[row] < CLEAR_STEP:
            by_rung[row] = 0
    by_rung[by_rung < sides] = 0
    return Reading(int(dimensions[0]), int(rungs[0]), by_rung)


def _is_solid(ladder: Ladder) -> bool:
    """Whether no local spectrum has a step. The coarsest show only the shape of the whole."""
    return all(
        np.all((rung.variances < _SOLID_STEP * _beyond(rung.variances))[: -1 - ladder.rim])
        for rung in ladder.rungs
        if len(rung.variances) == ladder.n_features
        and rung.neighbours <= _SOLID_SHARE * ladder.n_points
    )


def _corrected(raw: NDArray[np.float64], n_points: int) -> NDArray[np.float64]:
    """Likelihood estimates, less the shortfall that they have on boxes of this many points."""
    return raw / np.maximum(1 - _DISTANCE_BIAS * raw / np.log(n_points), 0.3)


def _beyond(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Along the last axis, the largest of the later values, or zero after the last."""
    result = np.zeros_like(values)
    result[..., :-1] = np.maximum.accumulate(values[..., :0:-1], axis=-1)[..., ::-1]
    return result
