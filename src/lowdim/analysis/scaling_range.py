"""Choose the radii between which the slope of the correlation sum E(r) is read."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from lowdim.analysis.correlation_result import Slope
from lowdim.geometry.abstention import Abstention
from lowdim.geometry.energy import EnergyIntervals, log_slope, slope_interval

Array = NDArray[np.float64]

SLOPE_ERROR = 0.03  # the sampling error, relative to the slope, that sets the finest radius
_OCTAVE = 2  # radii of the grid in a factor of two
_PLATEAU = 0.04  # how far the slope may drift within the scaling range, relative to its size


def radius_grid(distances: Array) -> Array:
    """Radii from well below the closest of some pairs to their typical distance."""
    top = np.quantile(distances, 0.75)
    steps = int(np.clip(_OCTAVE * np.log2(8 * top / distances.min()), 5 * _OCTAVE, 24 * _OCTAVE))
    return top * 2 ** (-np.arange(steps, -1, -1) / _OCTAVE)


def is_precise(
    grid: Array, energies: Array, pairs: int, variance: float, ambient: int, error: float
) -> NDArray[np.bool_]:
    """Whether enough pairs are near for a slope from each radius to have that relative error.

    Where the slope is d, the sum over P pairs has a relative variance of 2^(-d/2) / (P E), which
    the noise correction multiplies by (1 - 4σ⁴/r⁴)^(-q/2).
    """
    slopes = log_slope(energies[:-_OCTAVE], energies[_OCTAVE:], 2)
    slopes = np.clip(np.append(slopes, np.ones(_OCTAVE)), 0.5, ambient)
    needed = np.maximum(2 ** (-slopes / 2) / (error * np.log(2) * slopes) ** 2, 30)
    deflation = np.maximum(1 - 4 * (variance / grid**2) ** 2, 0) ** (ambient / 2)
    precise = pairs * energies * deflation >= needed
    return np.logical_and.accumulate(precise[::-1])[::-1]


def slope_between(
    grid: Array, energies: Array, bounds: EnergyIntervals | None, fine: int, coarse: int
) -> Slope:
    """The slope between two positions of the grid."""
    value = float(log_slope(energies[fine], energies[coarse], grid[coarse] / grid[fine]))
    found = slope_interval(bounds, fine, coarse) if bounds else None
    ends = None if found is None or isinstance(found, Abstention) else (found.lower, found.upper)
    return Slope(value, (float(grid[fine]), float(grid[coarse])), ends)


def choose_slopes(
    grid: Array, energies: Array, bounds: EnergyIntervals | None, usable: list[int]
) -> tuple[Slope, Slope | None, bool]:
    """The slope to report, a better bounded one if its interval says little, and whether the
    slope is steady over more than an octave. `usable` holds two positions of the grid or more.
    """
    first, last = usable[0], _end_of_plateau(energies, usable[0], usable[-1])
    steady = slope_between(grid, energies, bounds, first, last)
    slopes = {
        (fine, coarse): slope_between(grid, energies, bounds, fine, coarse)
        for fine, coarse in combinations(usable if bounds else [], 2)
        if coarse - fine >= _OCTAVE
    }
    alike = [
        slope
        for (_, coarse), slope in slopes.items()
        if coarse <= last and abs(slope.value - steady.value) <= steady.value * SLOPE_ERROR / 2
    ]
    chosen = min([steady, *alike], key=lambda slope: slope.width)
    # The wider the radii, the better a slope is bounded, but the further it is from its limit.
    telling = [slope for slope in slopes.values() if slope.width <= slope.value / 2]
    coarser = max(telling, key=lambda slope: slope.value, default=None)
    return chosen, coarser if chosen.width > chosen.value else None, last - first > _OCTAVE


def _end_of_plateau(energies: Array, first: int, end: int) -> int:
    """A fractal's slope oscillates, so each further octave is compared with all those before."""

    def slope(fine: int, coarse: int) -> float:
        return float(log_slope(energies[fine], energies[coarse], 2 ** ((coarse - fine) / _OCTAVE)))

    for last in range(first + _OCTAVE, end):
        so_far = slope(first, last)
        drift = (slope(last + 1 - _OCTAVE, last + 1) - so_far) / max(so_far, 1)
        if drift > 5 * _PLATEAU or (drift < -_PLATEAU and not _recovers(energies, last, so_far)):
            return last
    return end


def _recovers(energies: Array, last: int, slope: float) -> bool:
    """Whether the slope is back at its level within the next two octaves."""
    ahead = energies[last : last + 2 * _OCTAVE + 1]
    slopes = log_slope(ahead[:-_OCTAVE], ahead[_OCTAVE:], 2)
    return bool(np.any(slopes >= slope * (1 - SLOPE_ERROR)))
