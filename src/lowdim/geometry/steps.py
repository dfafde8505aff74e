"""Read a dimension from a ladder of local spectra. The rule is fitted, not proved.

A d-dimensional manifold shows, between the scale of the noise and that of its curvature, d
equal variances and then a step down. Every pair of a rung and a dimension is scored by a
weighted sum of ten signs of that pattern, and the best pair wins.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lowdim.geometry.held_out import NEGLIGIBLE
from lowdim.geometry.ladder import Ladder

# Fitted on random manifolds by benchmarks/estimate_tuning.py, which prints this table.
WEIGHTS = {
    "step": 5.5,  # the square root of the step's logarithm
    "persistence": 2.6,  # the step at this rung and the two next to it
    "opening": 2.8,  # a step further out that only coarser rungs show, as curvature makes
    "clearance": 2.9,  # of the last counted variance above the noise
    "unevenness": -3.1,  # of the counted variances, which are equal in a ball
    "coarseness": -3.7,  # the share of all points that a neighbourhood holds
    "excess": -10.5,  # over the dimension from distances, which noise can only inflate
    "shortfall": -3.5,  # below it
    "filling": 7.8,  # with unknown noise, d = q has no step to show for itself
    "rim": -4.4,  # and the rim of such a solid makes a faint step before the last direction
}
CLEAR_STEP = 2.0  # a ratio of variances
RIM_STEP = 3.5  # the rim of a solid stays below this, in the last direction
_NOISE_REMOVED = 0.65  # not all of it, so that chance ripples on the floor stay small
_SOFT_FLOOR = 0.04  # variances far below this share of the counted ones are all alike
_LARGE_STEP = 2.3  # a logarithm: steps beyond ten are all alike to their neighbours
_CLEAR = 1.5  # likewise for the height above the noise
_DISTANCE_BIAS = 0.11


@dataclass(frozen=True)
class Candidates:
    """Every pair of a rung and a dimension, with its signs in the order of `WEIGHTS`."""

    rungs: NDArray[np.intp]
    dimensions: NDArray[np.intp]
    signs: NDArray[np.float64]


@dataclass(frozen=True)
class Reading:
    """The best pair, and the best dimension at each rung: 0 where it has too few neighbours."""

    dimension: int
    rung: int
    by_rung: NDArray[np.intp]


def noise_floor(ladder: Ladder) -> float:
    """The lowest level that the tail of a full-length spectrum settles on."""
    length = len(ladder.rungs[-1].variances)
    enough = min(max(60, 4 * length), ladder.rungs[-1].neighbours)
    return min(
        float(np.median(rung.variances[-max(1, length // 4) :]))
        for rung in ladder.rungs
        if len(rung.variances) == length and rung.neighbours >= enough
    )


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


def corrected_distance_dimension(ladder: Ladder) -> float:
    """The likelihood estimate, less the shortfall that it has on boxes of this many points."""
    raw = ladder.distance_dimension
    return raw / max(1 - _DISTANCE_BIAS * raw / np.log(ladder.n_points), 0.3)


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

    capped = step.clip(max=_LARGE_STEP)
    padded = np.pad(capped, ((1, 1), (0, 0)), mode="edge")
    further = _beyond(capped)
    finer = np.maximum.accumulate(np.pad(further, ((1, 0), (0, 0))), axis=0)
    rungs, dimensions = np.indices(shape)
    dimensions += 1
    mismatch = np.log(dimensions / corrected_distance_dimension(ladder))
    sizes = np.array([rung.neighbours for rung in ladder.rungs])
    faint = step_ratios(ladder, ladder.n_features - 1)[rungs] < RIM_STEP
    unknown = float(noise_variance is None)
    signs = {
        "step": np.sqrt(step),
        "persistence": (padded[:-2] + capped + padded[2:]) / 3,
        "opening": finer[-1] - finer[:-1],
        "clearance": np.log(last / floor).clip(-7, _CLEAR),
        "unevenness": np.log(level / last),
        "coarseness": sizes[rungs] / ladder.n_points,
        "excess": mismatch.clip(0),
        "shortfall": (-mismatch).clip(0),
        "filling": (dimensions == ladder.n_features) * unknown,
        "rim": (dimensions == ladder.n_features - 1) * faint * unknown,
    }
    table = np.stack([signs[name][valid] for name in WEIGHTS], axis=1)
    return Candidates(rungs[valid], dimensions[valid], table)


def read_dimension(ladder: Ladder, noise_variance: float | None) -> Reading:
    """Score the candidates and take the best."""
    candidates = list_candidates(ladder, noise_variance)
    ranking = np.argsort(-candidates.signs @ np.array(list(WEIGHTS.values())), kind="stable")
    rungs, dimensions = candidates.rungs[ranking], candidates.dimensions[ranking]
    by_rung = dimensions[np.unique(rungs, return_index=True)[1]]
    longest = len(ladder.rungs[-1].variances)
    for row, (rung, dimension) in enumerate(zip(ladder.rungs, by_rung, strict=True)):
        # A spectrum that ends early, with no step, says only that the dimension is higher.
        cut_short = len(rung.variances) < min(longest, 3 * dimensions[0]) and row != rungs[0]
        if cut_short and step_ratios(ladder, dimension)[row] < CLEAR_STEP:
            by_rung[row] = 0
    return Reading(int(dimensions[0]), int(rungs[0]), by_rung)


def _beyond(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Along the last axis, the largest of the later values, or zero after the last."""
    result = np.zeros_like(values)
    result[..., :-1] = np.maximum.accumulate(values[..., :0:-1], axis=-1)[..., ::-1]
    return result
