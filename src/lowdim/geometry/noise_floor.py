"""The noise that a ladder of local spectra shows, where nothing else tells it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lowdim.geometry.held_out import NEGLIGIBLE
from lowdim.geometry.ladder import Ladder

_FLAT = 1.4  # between the two halves of a tail
_STEADY_RUNGS, _STEADY_SLOPE = 4, 0.2  # of the tail against the first variance, in logarithms
_SAME_LEVEL = 0.4  # a logarithm


def noise_floor(ladder: Ladder) -> float:
    """The lowest level that the tail of a full-length spectrum settles on."""
    length = len(ladder.rungs[-1].variances)
    enough = min(max(60, 4 * length), ladder.rungs[-1].neighbours)
    return min(
        float(np.median(rung.variances[-max(1, length // 4) :]))
        for rung in ladder.rungs
        if len(rung.variances) == length and rung.neighbours >= enough
    )


def left_over_variance(ladder: Ladder, dimension: int, run: range) -> float | None:
    """The noise per feature, from what the rungs in `run` show after `dimension` directions.

    None if that could as well be curvature which was not removed.
    """
    tails = [ladder.rungs[rung].variances[dimension:] for rung in run]
    # Short spectra end before the floor, and curvature lifts the start of a tail.
    longest = max(map(len, tails))
    levels = [np.median(tail[longest // 3 :]) for tail in tails if len(tail) == longest > 0]
    if not levels:
        return None
    level = float(min(np.median(levels), 2 * noise_floor(ladder)))
    if level <= 10 * NEGLIGIBLE * ladder.rungs[-1].variances.max():
        return 0.0
    return _confirmed(ladder, dimension, level)


def _confirmed(ladder: Ladder, dimension: int, level: float) -> float | None:
    """Noise is the same in many directions, or at many scales. Curvature is seldom either."""
    length = len(ladder.rungs[-1].variances)
    spectra = np.array([rung.variances for rung in ladder.rungs if len(rung.variances) == length])
    tails = spectra[:, dimension + (length - dimension) // 3 :]
    heights = np.log(np.median(tails, axis=1) / level)
    tail = tails[np.argmin(np.abs(heights))]
    half = len(tail) // 2
    if half and tail[:half].mean() < _FLAT * tail[half:].mean():
        return level
    if len(spectra) < _STEADY_RUNGS:
        return None
    low, top = sliding_window_view([heights, np.log(spectra[:, 0])], _STEADY_RUNGS, axis=1)
    height = low.mean(axis=1)
    steady = (np.ptp(low, axis=1) < _STEADY_SLOPE * np.ptp(top, axis=1)) & (height < _SAME_LEVEL)
    # Curvature only adds, so the lowest steady stretch is the nearest to the noise.
    return level * float(np.exp(height[steady].min())) if steady.any() else None
